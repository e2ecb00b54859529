//! A run as a table, with a row for each reconcile. Rows are handed on as a replay makes them, so
//! that a long run is never held in memory.

use std::fmt::Display;
use std::io;

use crate::autoscaler::{Goal, Step, Target};
use crate::base::units::{Milli, Seconds};
use crate::scenario::Scenario;
use crate::sim::{Score, Timeline};
use crate::trace::time::Millis;

const COLUMNS: [&str; 9] = [
    "elapsed_seconds",
    "time",
    "replicas",
    "ready",
    "recommended",
    "desired",
    "able_to_scale",
    "scaling_active",
    "scaling_limited",
];

const POD_COLUMNS: [&str; 3] = ["pods", "updated", "terminating"];

const REQUEST_COLUMNS: [&str; 4] = [
    "failed_share",
    "slow_share",
    "mean_latency_seconds",
    "restarts",
];

/// Takes a row, one cell at a time.
pub trait RowWriter {
    fn value(&mut self, value: impl Display) -> io::Result<()>;
    /// None is an empty cell.
    fn optional(&mut self, value: Option<impl Display>) -> io::Result<()>;
    fn end_row(&mut self) -> io::Result<()>;
}

/// `timeline` is that of an earlier run of the scenario.
pub fn replay(
    scenario: &Scenario,
    timeline: &Timeline,
    out: &mut impl RowWriter,
) -> io::Result<()> {
    let goals = scenario.model.autoscaler.goals();
    let mut written = Ok(());
    scenario.model.replay(scenario.demand(), |step| {
        if written.is_ok() {
            written = write_row(out, scenario, &goals, timeline, step);
        }
    });
    written
}

pub fn header(scenario: &Scenario) -> Vec<String> {
    let goals = scenario.model.autoscaler.goals();
    let workload = &scenario.model.workload;
    let mut header = COLUMNS.map(String::from).to_vec();
    for signal in &scenario.demand().signals {
        header.push(format!("demand_{}", signal.name));
    }
    for (name, goal) in scenario.metric_names().iter().zip(goals) {
        header.push(match goal.target {
            Target::Utilization { .. } => format!("utilization_{name}"),
            _ => format!("observed_{name}"),
        });
    }
    if workload.queue.is_some() {
        header.push("backlog".into());
    }
    if workload.nodes.is_some() {
        header.push("nodes".into());
    }
    for &column in scenario.model.autoscaler.extra_columns() {
        header.push(column.into());
    }
    if has_pod_columns(scenario) {
        header.extend(POD_COLUMNS.map(String::from));
    }
    if workload.requests.is_some() {
        header.extend(REQUEST_COLUMNS.map(String::from));
    }
    header
}

fn has_pod_columns(scenario: &Scenario) -> bool {
    scenario.settings().disruptions.is_some()
}

fn write_row(
    out: &mut impl RowWriter,
    scenario: &Scenario,
    goals: &[Goal],
    timeline: &Timeline,
    step: &Step<'_>,
) -> io::Result<()> {
    let demand = scenario.demand();
    let workload = step.world.workload();
    let now = step.world.now();
    out.value(now)?;
    match demand.epoch {
        Some(epoch) => out.value(Millis::from(Seconds(epoch) + now).rfc3339())?,
        None => out.value(now)?,
    }
    out.value(step.world.replicas())?;
    out.value(step.world.pods().ready())?;
    out.optional(step.recommended)?;
    out.value(step.desired)?;
    for reason in step.reasoning.conditions() {
        out.value(reason)?;
    }
    let sample = demand.index_at(now);
    for (index, signal) in demand.signals.iter().enumerate() {
        let value = match workload.queue {
            Some(queue) if queue.arrivals == index && queue.has_fine_arrivals => {
                demand.unrounded_at(index, now)
            }
            _ => signal.unit.value(signal.values[sample]),
        };
        out.value(value)?;
    }
    for (index, (gauge, goal)) in workload.gauges.iter().zip(goals).enumerate() {
        let reading = step.reasoning.metric(index);
        out.optional(reading.map(|reading| match goal.target {
            Target::Utilization { .. } => reading.observed as f64,
            _ => gauge.unit.value(gauge.unit.amount(Milli(reading.observed))),
        }))?;
    }
    if workload.queue.is_some() {
        out.value(step.world.backlog().as_f64() / 1000.0)?;
    }
    if workload.nodes.is_some() {
        out.value(timeline.nodes.at(now))?;
    }
    for column in 0..scenario.model.autoscaler.extra_columns().len() {
        out.optional(step.reasoning.extra_value(column))?;
    }
    if has_pod_columns(scenario) {
        out.value(step.world.pods().total())?;
        out.value(step.world.updated())?;
        out.value(step.world.pods().terminating())?;
    }
    if workload.requests.is_some() {
        let row = timeline.requests[workload.timing.reconciles(now) as usize - 1];
        out.value(row.failed_share())?;
        out.optional(workload.has(Score::SlowShare).then(|| row.slow_share()))?;
        out.optional(
            row.mean_latency()
                .map(|seconds| (seconds * 1e4).round() / 1e4),
        )?;
        out.value(timeline.restarts.at(now))?;
    }
    out.end_row()
}
