//! The panels that show a run over time.

use super::figure::{Ink, Mark, Panel, Points, Shape, XAxis, YAxis, points_of};
use crate::autoscaler::hpa::Target;
use crate::base::units::{Amount, Replicas, Unit};
use crate::base::words::{self, GIB};
use crate::sim::{Capacity, Curve, Demand};
use crate::study::run::Run;
use crate::study::thin::thin;

/// Of demand, and of metrics. More would not fit a page.
const MOST_PANELS: usize = 3;
/// Demand can be finer than the reconciles, and is kept finer than a picture's pixels.
const FEWEST_BUCKETS: f64 = 4000.0;
/// A maximum further than this above the curves would flatten them, so it is only named.
const OFF_SCALE: f64 = 2.5;

pub fn time_axis(demand: &Demand) -> XAxis {
    XAxis::Time {
        end: demand.end().as_f64(),
        epoch: demand.epoch,
    }
}

/// The name of what a unit is drawn in, and the amounts in one of that.
fn drawn_unit(unit: Unit) -> (&'static str, f64) {
    match unit {
        Unit::Millicores => (" (cores)", 1000.0),
        Unit::Bytes => (" (GiB)", GIB),
        Unit::MilliUnits => ("", 1000.0),
    }
}

/// Demand, replicas, the metrics, and the backlog and nodes if there are any.
pub fn of_run(run: &Run) -> Vec<Panel> {
    let mut panels = demand(run);
    panels.push(replicas(
        run,
        [
            ("desired", Ink::ORANGE, &run.timeline.replicas),
            ("Ready", Ink::GREEN, &run.timeline.ready),
        ],
    ));
    panels.extend(metrics(run));
    panels.extend(backlog(run));
    if run.scenario.model.nodes.is_some() {
        let nodes = Mark::new(
            "nodes, starting ones included",
            Ink::PURPLE,
            Shape::Steps,
            points_of(&run.timeline.nodes),
        );
        panels.push(Panel::new(
            "Nodes",
            time_axis(run.scenario.demand()),
            YAxis::Number,
            vec![nodes],
        ));
    }
    panels
}

/// Each scored signal against what the Ready pods can serve; if none is scored, the signals alone.
pub fn demand(run: &Run) -> Vec<Panel> {
    let (model, demand) = (&run.scenario.model, run.scenario.demand());
    let mut shown = model.serving_capacities();
    if shown.is_empty() {
        shown.extend((0..demand.signals.len()).map(|signal| Capacity {
            signal,
            per_pod: Amount::ZERO,
        }));
    }
    let width = run
        .bucket
        .as_f64()
        .min(demand.end().as_f64() / FEWEST_BUCKETS);
    let panel = |capacity: &Capacity| {
        let signal = &demand.signals[capacity.signal];
        let (unit, size) = drawn_unit(signal.unit);
        let samples = demand
            .times
            .iter()
            .zip(&signal.values)
            .map(|(time, value)| (time.as_f64(), value.as_f64() / size));
        let mut marks = vec![Mark::new(
            "demand",
            Ink::BLUE,
            Shape::Area,
            thin(samples, width),
        )];
        if capacity.per_pod > Amount::ZERO {
            let most = model
                .queue
                .map_or(Replicas::MAX, |queue| queue.partitions)
                .as_f64();
            let points = points_of(&run.timeline.ready)
                .into_iter()
                .map(|(time, ready)| (time, ready.min(most) * capacity.per_pod.as_f64() / size));
            marks.insert(
                0,
                Mark::new("Ready capacity", Ink::GREEN, Shape::Steps, points.collect()),
            );
        }
        let title = format!(
            "Demand: {}{unit}{}",
            signal.name,
            if model.queue.is_some() {
                " a second"
            } else {
                ""
            }
        );
        Panel {
            shades: run.timeline.overloads.clone(),
            ..Panel::new(title, time_axis(demand), YAxis::Number, marks)
        }
    };
    shown.iter().take(MOST_PANELS).map(panel).collect()
}

/// These curves of replicas, with the run's bounds.
pub fn replicas(run: &Run, curves: [(&str, Ink, &Curve); 2]) -> Panel {
    let (min, max) = run.scenario.model.bounds();
    let peak = curves.iter().map(|curve| curve.2.peak()).max().unwrap_or(0);
    let curves = curves
        .into_iter()
        .zip([Shape::Area, Shape::Steps])
        .map(|((label, ink, curve), shape)| Mark::new(label, ink, shape, points_of(curve)));
    let bounds = [
        Mark::level(format!("min {min}"), Ink::GREY, min.as_f64()),
        ceiling("max", max.as_f64(), peak as f64),
    ];
    Panel::new(
        "Replicas",
        time_axis(run.scenario.demand()),
        YAxis::Number,
        curves.chain(bounds).collect(),
    )
}

/// An upper bound on curves that reach `peak`.
pub fn ceiling(name: &str, value: f64, peak: f64) -> Mark {
    match value <= OFF_SCALE * peak {
        true => Mark::level(format!("{name} {}", words::number(value)), Ink::RED, value),
        false => Mark::new(
            format!("{name} {} (off the scale)", words::number(value)),
            Ink::RED,
            Shape::Dashed,
            Points::new(),
        ),
    }
}

fn metrics(run: &Run) -> Vec<Panel> {
    let (model, names) = (&run.scenario.model, run.scenario.metric_names());
    let panel = |index: usize| {
        let (name, unit) = (&names[index], model.gauges[index].unit);
        let (drawn_in, size) = drawn_unit(unit);
        let of_value = |target, each| {
            let amount = unit.amount(target);
            (
                format!("Metric: {name}{each}{drawn_in}"),
                YAxis::Number,
                amount.as_f64() / size,
                words::amount(amount, unit),
            )
        };
        let (title, axis, target, label) = match model.hpa.metrics[index].target {
            Target::Utilization { percent, .. } => (
                format!("Utilization: {name}"),
                YAxis::Percent,
                percent as f64,
                format!("{percent}%"),
            ),
            Target::PodAverage(target) | Target::AverageValue(target) => {
                of_value(target, " for each pod")
            }
            Target::Value(target) => of_value(target, ""),
            Target::Unusable(_) => return None,
        };
        let level = |ratio: f64| vec![(0.0, target * ratio.max(0.0))];
        let mut marks = vec![
            Mark::new(
                "tolerance",
                Ink::GREY,
                Shape::Band(level(1.0 - model.hpa.tolerance.down)),
                level(1.0 + model.hpa.tolerance.up),
            ),
            Mark::new(
                "as the HPA saw it",
                Ink::PURPLE,
                Shape::Steps,
                run.ratios[index]
                    .iter()
                    .map(|&(time, ratio)| (time, ratio * target))
                    .collect(),
            ),
            Mark::level(format!("target {label}"), Ink::GREY, target),
        ];
        // The band is see-through, and a dense curve would hide it.
        marks.swap(0, 1);
        Some(Panel::new(
            title,
            time_axis(run.scenario.demand()),
            axis,
            marks,
        ))
    };
    (0..names.len())
        .filter_map(panel)
        .take(MOST_PANELS)
        .collect()
}

pub fn backlog(run: &Run) -> Option<Panel> {
    run.scenario.model.queue?;
    let marks = vec![Mark::new(
        "messages waiting",
        Ink::SKY,
        Shape::Area,
        run.backlog.clone(),
    )];
    Some(Panel {
        shades: run.timeline.overloads.clone(),
        ..Panel::new(
            "Backlog",
            time_axis(run.scenario.demand()),
            YAxis::Number,
            marks,
        )
    })
}
