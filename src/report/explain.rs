//! One decision, or the worst stretches of a run with their causes.

use serde_json::{Value, json};

use super::run::about;
use super::scores::when;
use super::{Cell, Report, Table, Tone};
use crate::base::words::{count, duration, number, percent};
use crate::scenario::Scenario;
use crate::study::cause::Cause;
use crate::study::episodes::{Episode, main_cause};
use crate::study::explain::Explanation;

const SHOWN: usize = 5;

pub fn decision<'a>(scenario: &Scenario, explanation: &Explanation) -> Report<'a> {
    let Explanation {
        now,
        ready,
        decision,
        conditions,
        outcome,
        chain,
    } = explanation;
    let mut report = about(
        scenario,
        "explain",
        Tone::Plain,
        format!("At {} {outcome}.", when(scenario, now.as_f64())),
    );
    report.table(Table::of_pairs("", chain.iter().cloned()));
    let [able_to_scale, scaling_active, scaling_limited] = conditions.reasons();
    report.summarise(json!({
        "elapsed_seconds": now,
        "replicas": decision.current,
        "ready": ready,
        "recommended": decision.proposed(),
        "desired": decision.desired,
        "able_to_scale": able_to_scale,
        "scaling_active": scaling_active,
        "scaling_limited": scaling_limited,
        "outcome": outcome,
        "chain": chain.iter().map(|(stage, text)| json!({"stage": stage, "text": text})).collect::<Value>(),
    }));
    report
}

/// Both lists have the longest first.
pub fn survey<'a>(scenario: &Scenario, overloads: &[Episode], waste: &[Episode]) -> Report<'a> {
    let mostly = |episodes| {
        main_cause(episodes)
            .map(|(cause, share)| format!(", {} of it from {}", percent(share), cause.name()))
            .unwrap_or_default()
    };
    let total = |episodes: &[Episode]| episodes.iter().map(Episode::total).sum::<f64>() + 0.0;
    let of_overload = match (scenario.model.scores_overload(), overloads.len()) {
        (false, _) => "Overload is not scored".into(),
        (_, 0) => "There is no overload".into(),
        (_, episodes) => format!(
            "Overload lasts {} in {}{}",
            duration(total(overloads)),
            count(episodes, "episode"),
            mostly(overloads)
        ),
    };
    let verdict = format!(
        "{of_overload}. {} pod-hours are beyond what the targets ask for{}.",
        number(total(waste) / 3600.0),
        mostly(waste)
    );
    let mut report = about(scenario, "explain", Tone::Plain, verdict);
    let cause = |episode: &Episode| main_cause([episode]).map(|cause| cause.0);
    let row = |episode: &Episode, size: Cell| {
        vec![
            when(scenario, episode.from).into(),
            Cell::number(episode.length(), duration),
            size,
            cause(episode).map_or("", Cause::name).into(),
        ]
    };
    let short = overloads
        .iter()
        .take(SHOWN)
        .map(|own| row(own, Cell::number(own.most_pods as f64, number)));
    report.table(Table::new(
        "Worst overloads",
        ["from", "for", "pods short", "cause"],
        short,
    ));
    let spare = waste
        .iter()
        .take(SHOWN)
        .map(|own| row(own, Cell::number(own.total() / 3600.0, number)));
    report.table(Table::new(
        "Longest stretches of waste",
        ["from", "for", "pod-hours", "cause"],
        spare,
    ));
    let causes: std::collections::BTreeSet<Cause> = overloads
        .iter()
        .take(SHOWN)
        .chain(waste.iter().take(SHOWN))
        .filter_map(cause)
        .collect();
    report.list(
        "What bears on them",
        causes
            .into_iter()
            .map(|cause| format!("{}: {}.", cause.name(), cause.setting(scenario))),
    );
    if let Some(first) = overloads.first().or(waste.first()) {
        report.text(format!(
            "To see one decision, add --at {}",
            first.from.ceil()
        ));
    }
    let listed = |episodes: &[Episode]| {
        let entry = |own: &Episode| json!({"from_seconds": own.from, "to_seconds": own.to, "most_pods": own.most_pods, "cause": cause(own)});
        episodes.iter().take(100).map(entry).collect::<Value>()
    };
    report.summarise(
        json!({"waste_pod_hours": total(waste) / 3600.0, "overloads": listed(overloads), "waste": listed(waste)}),
    );
    report
}
