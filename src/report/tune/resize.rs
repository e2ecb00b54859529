//! What `tune --resize` tried and what bounded it.

use crate::base::units::{Amount, Replicas};
use crate::base::words::{amount, list, percent};
use crate::kube::workload::pod::Resource;
use crate::report::run::suggest_resize;
use crate::report::scores::{money, monthly};
use crate::report::{Block, Cell, Report, Table};
use crate::scenario::Scenario;
use crate::study::tune::resize::{
    Cpu, FixedCpu, Floor, LEAST_SAVING, MEMORY_MARGIN, Memory, Range, Refusal, Resizing, Trial,
};
use crate::study::tune::{Tuning, Verdict};

fn cpu(millicores: Amount) -> String {
    amount(millicores, Resource::Cpu.unit())
}

fn request(scenario: &Scenario, resource: Resource) -> Amount {
    let request = scenario.pod.main.request(resource).unwrap_or_default();
    resource.unit().amount(request)
}

pub fn add(report: &mut Report<'_>, tuning: &Tuning) {
    let Some(resizing) = &tuning.resizing else {
        suggest_resize(report, &tuning.after);
        return;
    };
    let mut lines = Vec::new();
    match &resizing.cpu {
        Cpu::Fixed(reason) => lines.push(describe_fixed(*reason)),
        Cpu::Searched {
            millicores: range,
            most_pods,
            trials,
        } => {
            report.detail(table(tuning, range, trials));
            lines.push(ceiling(range));
            lines.push(floor(range, *most_pods, trials));
            lines.extend(limit(tuning));
            lines.extend(lower_limit_risk(tuning));
        }
    }
    lines.push(memory(resizing.memory, tuning));
    lines.extend(scenario_changes(resizing, tuning.verdict));
    report.detail(Block::list("Requests", lines));
    for sentence in summary(resizing, tuning) {
        report.brief(sentence);
    }
}

/// What the short answer must say beside the list of changes.
fn summary(resizing: &Resizing, tuning: &Tuning) -> Vec<String> {
    let mut sentences = Vec::new();
    let chosen = request(&tuning.after.scenario, Resource::Cpu);
    match &resizing.cpu {
        Cpu::Fixed(reason) => sentences.push(describe_fixed(*reason)),
        Cpu::Searched { millicores, .. } if millicores.today == chosen => sentences.push(format!(
            "The CPU request stays at {}: no other that was tried passes and saves {} or more.",
            cpu(chosen),
            percent(LEAST_SAVING)
        )),
        Cpu::Searched { .. } => sentences.extend(lower_limit_risk(tuning)),
    }
    if is_memory_tight(resizing.memory, tuning) {
        sentences.push(memory(resizing.memory, tuning));
    }
    sentences.extend(scenario_changes(resizing, tuning.verdict));
    sentences
}

fn describe_fixed(reason: FixedCpu) -> String {
    format!("The CPU request stays: {}.", why(reason))
}

fn is_memory_tight(memory: Memory, tuning: &Tuning) -> bool {
    let request = request(&tuning.after.scenario, Resource::Memory);
    matches!(memory, Memory::Peak { bytes } if bytes.scaled(1.0 + MEMORY_MARGIN) > request)
}

fn why(reason: FixedCpu) -> &'static str {
    match reason {
        FixedCpu::NoRequest => "the main container has none to start from (pods.requests.cpu)",
        FixedCpu::NoSignal => "the trace has no signal `cpu`",
        FixedCpu::Queue => "nothing says how a worker's rate depends on its CPU",
    }
}

fn table(tuning: &Tuning, range: &Range, trials: &[Trial]) -> Table {
    let chosen = request(&tuning.after.scenario, Resource::Cpu);
    let today = &tuning.before.scenario;
    let (cost_heading, scale) = match tuning.before.cost() {
        Some(_) => ("lowest cost a month", monthly(today, 1.0)),
        None => ("fewest pod-hours", 1.0),
    };
    let row = |trial: &Trial| -> Vec<Cell> {
        let mut remarks = Vec::new();
        if trial.request == range.today {
            remarks.push("today's");
        }
        match trial.refusal {
            Some(Refusal::Infeasible) => remarks.push("misses an objective or a guard rail"),
            Some(Refusal::TooManyPods) => remarks.push("too many pods"),
            None if trial.request == chosen => remarks.push("chosen"),
            None => {}
        }
        vec![
            cpu(trial.request).into(),
            Cell::number(trial.cost * scale, money),
            Cell::number(trial.peak_replicas.as_f64(), |pods| pods.to_string()),
            remarks.join(", ").into(),
        ]
    };
    let headings = ["CPU request", cost_heading, "peak replicas", ""];
    Table::new("", headings, trials.iter().map(row).collect::<Vec<_>>())
}

fn ceiling(range: &Range) -> String {
    let most = cpu(range.most());
    if range.accepted.is_some() {
        return format!(
            "No request above {most} was tried, since a LimitRange, the pod's own resources, \
             the nodes or the quota would not take it."
        );
    }
    if range.most() == range.today {
        return format!(
            "No request above today's {most} was tried, \
             since nothing shows that a pod can use much more."
        );
    }
    let seen = cpu(range.seen);
    if range.is_recorded {
        format!("No request above {most} was tried, since the recorded pods sustained {seen} each.")
    } else {
        format!(
            "No request above {most} was tried, since today's simulated pods sustain {seen} each. \
             Add the recorded replicas to the trace, to check that real pods do too."
        )
    }
}

fn floor(range: &Range, most_pods: Replicas, trials: &[Trial]) -> String {
    let is_tried = |request| trials.iter().any(|trial| trial.request == request);
    let is_too_many = |trial: &Trial| trial.refusal == Some(Refusal::TooManyPods);
    let least = cpu(range.least);
    let bound = if trials.iter().any(is_too_many) {
        format!("A smaller one is refused if it takes more than {most_pods} pods")
    } else if !range.requests().into_iter().all(is_tried) {
        "The search stopped when smaller requests were no better".into()
    } else {
        let reason = match range.floor {
            Floor::Default => "it would save next to nothing",
            Floor::Refused => "the cluster would refuse such a pod",
            Floor::Idle => "idle use would take over half of it",
            Floor::StartupBurn => "its limit would slow a pod's start-up or warm-up",
        };
        format!("No request under {least} was tried, since {reason}")
    };
    format!(
        "{bound}. A new request restarts the pods, so it must save {}.",
        percent(LEAST_SAVING)
    )
}

fn limit(tuning: &Tuning) -> Option<String> {
    let old = tuning.before.scenario.pod.main.limit(Resource::Cpu)?;
    let new = tuning.after.scenario.pod.main.limit(Resource::Cpu)?;
    (new != old).then(|| {
        format!(
            "The CPU limit keeps its ratio to the request, and goes from {} to {}.",
            Resource::Cpu.show(old),
            Resource::Cpu.show(new)
        )
    })
}

/// None unless the CPU limit falls.
fn lower_limit_risk(tuning: &Tuning) -> Option<String> {
    let pod = &tuning.after.scenario.pod;
    let old = tuning.before.scenario.pod.main.limit(Resource::Cpu)?;
    if pod.main.limit(Resource::Cpu)? >= old {
        return None;
    }
    let mut text =
        "The lower CPU limit may throttle bursts that are too short for the trace to show."
            .to_owned();
    let profile = pod.profile(&pod.main);
    if profile.is_none_or(|profile| profile.startup_cpu.is_none()) {
        text += &format!(
            " It may also slow start-up: to test that, state the CPU that a start uses \
             (pods.containers.{}.startupCpu).",
            pod.main.name
        );
    }
    Some(text)
}

fn memory(memory: Memory, tuning: &Tuning) -> String {
    let bytes = |bytes| amount(bytes, Resource::Memory.unit());
    let reason = match memory {
        Memory::NoSignal => "the trace has no usable signal `memory`",
        Memory::NoRequest => "the main container has none to start from (pods.requests.memory)",
        Memory::Scaled => "the autoscaler scales on memory",
        Memory::Implausible { bytes: peak } => &format!(
            "no pod runs on {}, so check the unit of the signal `memory`",
            bytes(peak)
        ),
        Memory::MayBeOnePod { bytes: peak } => {
            return format!(
                "The signal `memory` peaks at {}, which may be one pod's use, so the request is \
                 not cut below that. If it is the total, set trace.signals.memory.sum.",
                bytes(peak)
            );
        }
        Memory::Peak { bytes: peak } => {
            let old = request(&tuning.before.scenario, Resource::Memory);
            let new = request(&tuning.after.scenario, Resource::Memory);
            let peak = bytes(peak);
            if is_memory_tight(memory, tuning) {
                return format!(
                    "A pod's memory peaks at {peak}, which leaves less than {} of room in its request \
                     of {}. Raise the request.",
                    percent(MEMORY_MARGIN),
                    bytes(new)
                );
            }
            if old == new {
                return format!(
                    "The memory request stays at {}; a pod peaks at {peak}.",
                    bytes(old)
                );
            }
            return format!(
                "The memory request goes from {} to {}: that is a pod's peak of {peak}, plus {}.",
                bytes(old),
                bytes(new),
                percent(MEMORY_MARGIN)
            );
        }
    };
    format!("The memory request stays: {reason}.")
}

fn scenario_changes(resizing: &Resizing, verdict: Verdict) -> Option<String> {
    if verdict != Verdict::Change || resizing.scenario_changes.is_empty() {
        return None;
    }
    let changes = resizing.scenario_changes.iter();
    let settings = list(changes.map(|(path, value)| format!("{path}: {value}")));
    Some(format!(
        "To replay this trace on the resized pods, the scenario also needs {settings}."
    ))
}
