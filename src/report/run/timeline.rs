//! `timeline.csv`: a row for each reconcile, written as the replay makes it.

use std::io::{self, Write};

use crate::autoscaler::{Goal, Step, Target};
use crate::base::units::{Milli, Seconds};
use crate::report::render::csv::Csv;
use crate::scenario::Scenario;
use crate::sim::Timeline;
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

pub fn write(scenario: &Scenario, timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let goals = scenario.model.autoscaler.goals();
    let mut csv = Csv::new(out, header(scenario, &goals))?;
    let mut written = Ok(());
    scenario.model.replay(scenario.demand(), |step| {
        if written.is_ok() {
            written = write_row(&mut csv, scenario, &goals, timeline, step);
        }
    });
    written?;
    csv.finish()
}

fn header(scenario: &Scenario, goals: &[Goal]) -> Vec<String> {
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
    header
}

fn has_pod_columns(scenario: &Scenario) -> bool {
    scenario.settings().disruptions.is_some()
}

fn write_row(
    csv: &mut Csv<'_>,
    scenario: &Scenario,
    goals: &[Goal],
    timeline: &Timeline,
    step: &Step<'_>,
) -> io::Result<()> {
    let demand = scenario.demand();
    let workload = step.world.workload();
    let now = step.world.now();
    csv.plain(now)?;
    match demand.epoch {
        Some(epoch) => csv.plain(Millis::from(Seconds(epoch) + now).rfc3339())?,
        None => csv.plain(now)?,
    }
    csv.plain(step.world.replicas())?;
    csv.plain(step.world.pods().ready())?;
    csv.optional(step.recommended)?;
    csv.plain(step.desired)?;
    for reason in step.reasoning.conditions() {
        csv.plain(reason)?;
    }
    let sample = demand.index_at(now);
    for (index, signal) in demand.signals.iter().enumerate() {
        let value = match workload.queue {
            Some(queue) if queue.arrivals == index && queue.has_fine_arrivals => {
                demand.unrounded_at(index, now)
            }
            _ => signal.unit.value(signal.values[sample]),
        };
        csv.plain(value)?;
    }
    for (index, (gauge, goal)) in workload.gauges.iter().zip(goals).enumerate() {
        let reading = step.reasoning.metric(index);
        csv.optional(reading.map(|reading| match goal.target {
            Target::Utilization { .. } => reading.observed as f64,
            _ => gauge.unit.value(gauge.unit.amount(Milli(reading.observed))),
        }))?;
    }
    if workload.queue.is_some() {
        csv.plain(step.world.backlog().as_f64() / 1000.0)?;
    }
    if workload.nodes.is_some() {
        csv.plain(timeline.nodes.at(now))?;
    }
    for column in 0..scenario.model.autoscaler.extra_columns().len() {
        csv.optional(step.reasoning.extra_value(column))?;
    }
    if has_pod_columns(scenario) {
        csv.plain(step.world.pods().total())?;
        csv.plain(step.world.updated())?;
        csv.plain(step.world.pods().terminating())?;
    }
    csv.end_row()
}
