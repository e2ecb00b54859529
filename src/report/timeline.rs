//! `timeline.csv`: a row for each reconcile, written as the replay makes it.

use std::io::{self, Write};

use super::render::csv::Csv;
use crate::autoscaler::hpa::Target;
use crate::base::units::{Milli, Seconds};
use crate::scenario::Scenario;
use crate::sim::{self, Step, Timeline};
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

pub fn write(scenario: &Scenario, timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let (model, demand) = (&scenario.model, scenario.demand());
    let is_utilization =
        |index: usize| matches!(model.hpa.metrics[index].target, Target::Utilization { .. });
    let mut header = COLUMNS.map(String::from).to_vec();
    header.extend(
        demand
            .signals
            .iter()
            .map(|signal| format!("demand_{}", signal.name)),
    );
    let names = scenario.metric_names().into_iter().enumerate();
    header.extend(names.map(|(index, name)| {
        format!(
            "{}_{name}",
            if is_utilization(index) {
                "utilization"
            } else {
                "observed"
            }
        )
    }));
    header.extend(model.queue.map(|_| "backlog".into()));
    header.extend(model.nodes.map(|_| "nodes".into()));
    header.extend(model.keda.as_ref().map(|_| "keda_scaled_to".into()));
    let mut csv = Csv::new(out, header)?;
    let mut row = |step: &Step<'_>| {
        csv.plain(step.now)?;
        match demand.epoch {
            Some(epoch) => csv.plain(Millis::from(Seconds(epoch) + step.now).rfc3339())?,
            None => csv.plain(step.now)?,
        }
        [
            Some(step.decision.current),
            Some(step.ready),
            step.decision.proposed(),
            Some(step.decision.desired),
        ]
        .into_iter()
        .try_for_each(|count| csv.optional(count))?;
        step.decision
            .conditions(&model.hpa)
            .reasons()
            .into_iter()
            .try_for_each(|reason| csv.plain(reason))?;
        let sample = demand.index_at(step.now);
        demand
            .signals
            .iter()
            .try_for_each(|signal| csv.plain(signal.unit.value(signal.values[sample])))?;
        for (index, gauge) in model.gauges.iter().enumerate() {
            let observed = step
                .proposals
                .get(index)
                .and_then(|own| own.as_ref().ok())
                .map(|own| own.observed);
            csv.optional(observed.map(|own| {
                if is_utilization(index) {
                    own as f64
                } else {
                    gauge.unit.value(gauge.unit.amount(Milli(own)))
                }
            }))?;
        }
        model
            .queue
            .iter()
            .try_for_each(|_| csv.plain(step.backlog.as_f64() / 1000.0))?;
        model
            .nodes
            .iter()
            .try_for_each(|_| csv.plain(timeline.nodes.at(step.now)))?;
        model
            .keda
            .iter()
            .try_for_each(|_| csv.optional(step.keda_writes.last().map(|write| write.to)))?;
        csv.end_row()
    };
    let mut written = Ok(());
    sim::replay(model, demand, |step| {
        if written.is_ok() {
            written = row(step);
        }
    });
    written.and_then(|()| csv.finish())
}
