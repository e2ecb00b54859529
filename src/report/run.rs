//! What an autoscaler would have done.

use serde_json::json;

use super::figure::Figure;
use super::scores::{self, money, show, when};
use super::{Report, Table, Tone, panels, timeline};
use crate::base::words::{count, duration, number, percent};
use crate::scenario::Scenario;
use crate::sim::Score;
use crate::study::episodes::main_cause;
use crate::study::run::Run;

pub fn report(run: &Run) -> Report<'_> {
    let (scenario, scores) = (&run.scenario, &run.scores);
    let (tone, judgement) = match (run.checks.is_empty(), run.meets_objectives()) {
        (true, _) => (Tone::Plain, String::new()),
        (_, true) => (Tone::Good, " It meets its objectives.".into()),
        (_, false) => (
            Tone::Bad,
            format!(
                " Objective missed: {}.",
                scores::misses(run.checks.iter().copied())
            ),
        ),
    };
    let mut report = about(
        scenario,
        "run",
        tone,
        format!("{}{judgement}", headline(run)),
    );
    report.table(Table::of_pairs("", facts(run)));
    if let Some(text) = cause_of_overload(run) {
        report.text(text);
    }
    report.summarise(scores::to_json(scores));
    report.summarise(summary(run));
    report.figures.push((
        "replicas",
        Figure {
            title: report.title.clone(),
            subtitle: headline(run),
            panels: panels::of_run(run),
        },
    ));
    report.file("timeline.csv", |out| {
        timeline::write(scenario, &run.timeline, out)
    });
    Report {
        explained: Some((run, "today's")),
        ..report
    }
}

/// The start of any report on one scenario.
pub fn about<'a>(scenario: &Scenario, command: &str, tone: Tone, verdict: String) -> Report<'a> {
    let title = format!(
        "hpasim {command}: {}",
        scenario.autoscaler.object.full_name()
    );
    Report {
        description: scenario.settings().description.clone(),
        ..Report::new(title, tone, verdict, scenario.notes())
    }
}

/// All but the scores.
pub fn summary(run: &Run) -> serde_json::Value {
    let (scenario, pod_hours) = (&run.scenario, run.scores.of(Score::PodHours));
    json!({
        "autoscaler": scenario.autoscaler.object.full_name(),
        "duration_seconds": scenario.demand().end(),
        "reconciles": scenario.model.timing.reconciles(scenario.demand().end()),
        "cost": scenario.pod_hour_price().map(|price| price * pod_hours),
        "optimum_pod_hours": run.optimum_pod_hours,
        "cost_multiple": run.cost_multiple(),
        "main_cause": main_cause(&run.overloads).map(|cause| cause.0),
        "meets_objectives": run.meets_objectives(),
        "objectives": scores::checks_to_json(run.checks.iter().copied()),
    })
}

pub fn headline(run: &Run) -> String {
    let of = |score| run.scores.of(score);
    let overload = match run.scores.get(Score::OverloadSeconds) {
        None => String::new(),
        Some(0.0) => " and is never overloaded".into(),
        Some(seconds) => {
            format!(
                " and is overloaded for {} ({})",
                duration(seconds),
                percent(of(Score::OverloadShare))
            )
        }
    };
    let (name, length) = (
        run.scenario.autoscaler.object.full_name(),
        duration(run.scenario.demand().end().as_f64()),
    );
    format!(
        "Over {length}, {name} uses {} pod-hours{overload}.",
        number(of(Score::PodHours))
    )
}

pub fn cause_of_overload(run: &Run) -> Option<String> {
    let (cause, share) = main_cause(&run.overloads)?;
    Some(format!(
        "The main cause of overload ({} of it) is {}: {}.",
        percent(share),
        cause.name(),
        cause.setting(&run.scenario)
    ))
}

fn facts(run: &Run) -> Vec<(String, String)> {
    let (scenario, scores) = (&run.scenario, &run.scores);
    let (shown, whole) = (
        |score| show(score, scores.of(score)),
        |score| scores.of(score) as i64,
    );
    let (min, max) = scenario.model.bounds();
    let mean = scores.of(Score::PodHours) * 3600.0 / scenario.demand().end().as_f64();
    let at_max = if whole(Score::SecondsAtMax) > 0 {
        format!(", {} at the maximum", shown(Score::SecondsAtMax))
    } else {
        String::new()
    };
    let cost = [
        Some(format!("{} pod-hours", shown(Score::PodHours))),
        run.cost_multiple()
            .map(|multiple| format!("{multiple:.2} times the optimum")),
        scenario.pod_hour_price().map(|price| {
            format!(
                "{} at your prices",
                money(price * scores.of(Score::PodHours))
            )
        }),
    ];
    let longest = run.overloads.iter().max_by(|a, b| {
        a.length()
            .total_cmp(&b.length())
            .then(b.from.total_cmp(&a.from))
    });
    let overload = longest.map(|longest| {
        let unserved = scores
            .get(Score::UnservedShare)
            .map(|share| format!("; {} of demand unserved", percent(share)))
            .unwrap_or_default();
        format!(
            "{}, the longest {} from {}{unserved}",
            count(run.overloads.len(), "episode"),
            duration(longest.length()),
            when(scenario, longest.from)
        )
    });
    let facts = [
        (
            "Replicas",
            Some(format!(
                "{} on average, peak {} (bounds {min} to {max}){at_max}",
                number(mean),
                shown(Score::PeakReplicas)
            )),
        ),
        (
            "Cost",
            Some(cost.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ),
        ("Overload", overload),
        (
            "Throttled",
            (whole(Score::ThrottledSeconds) > 0)
                .then(|| format!("{} at the CPU limit", shown(Score::ThrottledSeconds))),
        ),
        (
            "Churn",
            Some(format!(
                "{}, {}, {} started",
                count(whole(Score::ScaleEvents), "scale event"),
                count(whole(Score::Reversals), "reversal"),
                count(whole(Score::PodsStarted), "pod")
            )),
        ),
        (
            "Backlog",
            scenario.model.queue.map(|_| {
                format!(
                    "peak {} messages, at most {} to drain",
                    shown(Score::PeakBacklog),
                    shown(Score::TimeToDrainSeconds)
                )
            }),
        ),
        (
            "Waits",
            scenario.model.queue.map(|_| {
                format!(
                    "95% within {}, the longest {}",
                    shown(Score::P95WaitSeconds),
                    shown(Score::LongestWaitSeconds)
                )
            }),
        ),
        (
            "Nodes",
            scenario.model.nodes.map(|_| {
                format!(
                    "peak {}, {} node-hours",
                    shown(Score::PeakNodes),
                    shown(Score::NodeHours)
                )
            }),
        ),
    ];
    facts
        .into_iter()
        .filter_map(|(name, text)| Some((name.to_owned(), text?)))
        .collect()
}
