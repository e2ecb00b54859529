//! What `tune --resize` tried and what bounded it.

use crate::base::units::{Amount, Replicas};
use crate::base::words::{amount, list, percent};
use crate::kube::workload::pod::Resource;
use crate::report::run::suggest_resize;
use crate::report::scores::money;
use crate::report::{Cell, Report, Table};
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
        Cpu::Fixed(reason) => lines.push(format!("The CPU request stays: {}.", why(*reason))),
        Cpu::Searched {
            millicores: range,
            most_pods,
            trials,
        } => {
            report.table(table(tuning, range, trials));
            lines.push(ceiling(range));
            lines.push(floor(range, *most_pods, trials));
            lines.extend(limit(tuning));
        }
    }
    lines.push(memory(resizing.memory, tuning));
    lines.extend(scenario_changes(resizing, tuning.verdict));
    report.list("Requests", lines);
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
    let row = |trial: &Trial| -> Vec<Cell> {
        let mut remarks = Vec::new();
        if trial.request == range.today {
            remarks.push("today's");
        }
        match trial.refusal {
            Some(Refusal::Infeasible) => remarks.push("misses an objective or a rail"),
            Some(Refusal::TooManyPods) => remarks.push("too many pods"),
            None if trial.request == chosen => remarks.push("chosen"),
            None => {}
        }
        vec![
            cpu(trial.request).into(),
            Cell::number(trial.cost, money),
            Cell::number(trial.peak_replicas.as_f64(), |pods| pods.to_string()),
            remarks.join(", ").into(),
        ]
    };
    let headings = ["CPU request", "least cost found", "peak replicas", ""];
    Table::new("", headings, trials.iter().map(row).collect::<Vec<_>>())
}

fn ceiling(range: &Range) -> String {
    let most = cpu(range.most());
    if range.most() == range.today {
        return format!(
            "No request above today's {most} was tried, since nothing shows that a pod can use much more."
        );
    }
    let seen = cpu(range.seen);
    if range.is_recorded {
        format!("No request above {most} was tried, since the recorded pods sustained {seen} each.")
    } else {
        format!(
            "No request above {most} was tried, since today's simulated pods sustain {seen} each. \
             Record the replicas to show that real pods do."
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
    let pod = &tuning.after.scenario.pod;
    let old = tuning.before.scenario.pod.main.limit(Resource::Cpu)?;
    let new = pod.main.limit(Resource::Cpu).filter(|&new| new != old)?;
    let mut text = format!(
        "The CPU limit keeps its ratio to the request, and goes from {} to {}.",
        Resource::Cpu.show(old),
        Resource::Cpu.show(new)
    );
    if new < old {
        text += " Bursts shorter than the trace's step may be throttled unseen.";
        let profile = pod.profile(&pod.main);
        if profile.is_none_or(|profile| profile.startup_cpu.is_none()) {
            text += &format!(
                " Start-up is assumed to be as fast under it: state what it burns \
                 (pods.containers.{}.startupCpu).",
                pod.main.name
            );
        }
    }
    Some(text)
}

fn memory(memory: Memory, tuning: &Tuning) -> String {
    let bytes = |bytes| amount(bytes, Resource::Memory.unit());
    let reason = match memory {
        Memory::NoSignal => "the trace has no usable signal `memory`",
        Memory::NoRequest => "the main container has none to start from (pods.requests.memory)",
        Memory::Scaled => "the autoscaler scales on memory",
        Memory::Peak { bytes: peak } => {
            let old = request(&tuning.before.scenario, Resource::Memory);
            let new = request(&tuning.after.scenario, Resource::Memory);
            let is_tight = peak.scaled(1.0 + MEMORY_MARGIN) > new;
            let peak = bytes(peak);
            if is_tight {
                return format!(
                    "A pod's memory peaks at {peak}, which leaves less than {} of room in its request \
                     of {}: raise that.",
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
                "The memory request goes from {} to {}: a pod's peak of {peak}, and {} more.",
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
