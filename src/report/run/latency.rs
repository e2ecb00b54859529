//! The curve of latency against load, in words and as a picture.

use std::collections::BTreeSet;

use super::panels;
use crate::base::words::{self, count, percent};
use crate::report::Report;
use crate::report::render::figure::{Colour, Figure, Mark, Panel, Points, Shape, XAxis, YAxis};
use crate::scenario::{LatencyFit, Scenario, unit_of};

/// The picture reaches this many times the SLO or the curve's top, so that outliers do not flatten it.
const HEADROOM: f64 = 1.5;
/// It never reaches beyond this many times the SLO, so that the crossing stays easy to see.
const MOST_SLOS: f64 = 4.0;
/// Samples are thinned to one in each cell of a grid with this many columns and rows.
const GRID: f64 = 150.0;

/// Adds the picture, or has that of an earlier run removed.
pub fn draw(scenario: &Scenario, report: &mut Report<'_>) {
    let Some(fit) = scenario.latency_fit() else {
        report.outdated = &["latency-curve.png", "latency-curve.svg"];
        return;
    };
    let figure = Figure {
        title: report.title.clone(),
        subtitle: format!("Latency is {}.", finding(fit)),
        panels: vec![panel(fit)],
    };
    report.figures.push(("latency-curve", figure));
}

/// The row of a run's table.
pub fn describe(scenario: &Scenario) -> Option<String> {
    let fit = scenario.latency_fit()?;
    let mut text = format!(
        "{} ({}, {})",
        finding(fit),
        count(fit.samples.len(), "sample"),
        held_out_error(fit)
    );
    if scenario.settings().pods.capacity.contains_key(&fit.signal) {
        text += "; the stated capacity is used instead";
    }
    Some(text)
}

fn finding(fit: &LatencyFit) -> String {
    let while_cold = fit.while_cold.map_or(String::new(), |cold| {
        let amount = words::amount(cold, unit_of(&fit.signal));
        format!(" once all are warm, and {amount} while some warm up")
    });
    format!(
        "within {} s up to {} of {} for each pod{while_cold}",
        fit.slo_seconds,
        capacity(fit),
        fit.signal
    )
}

fn capacity(fit: &LatencyFit) -> String {
    let hedge = if fit.has_knee { "" } else { "at least " };
    let amount = words::amount(fit.per_pod, unit_of(&fit.signal));
    format!("{hedge}{amount}")
}

fn held_out_error(fit: &LatencyFit) -> String {
    let error = percent(fit.held_out_error);
    format!("median error {error} on samples that the fit did not see")
}

fn panel(fit: &LatencyFit) -> Panel {
    let unit = unit_of(&fit.signal);
    let top = HEADROOM * fit.slo_seconds.max(fit.curve.highest().latency_seconds);
    let top = top.min(MOST_SLOS * fit.slo_seconds);
    let (within, above): (Points, Points) = thinned(fit, top)
        .into_iter()
        .partition(|&(_, latency)| latency < top);
    let dots = Shape::Dots { radius: 3 };
    let mut marks = vec![Mark::new("recorded", Colour::SKY, dots.clone(), within)];
    if !above.is_empty() {
        marks.push(Mark::new("off the scale", Colour::PURPLE, dots, above));
    }
    marks.push(Mark::new(
        "curve",
        Colour::BLUE,
        Shape::Line,
        curve(fit, top),
    ));
    let slo = format!("SLO {} s", fit.slo_seconds);
    marks.push(Mark::level(slo, Colour::RED, fit.slo_seconds));
    let load = unit.value(fit.per_pod);
    let upright = vec![(load, 0.0), (load, fit.slo_seconds)];
    marks.push(Mark::new(
        capacity(fit),
        Colour::GREEN,
        Shape::Line,
        upright,
    ));

    let title = format!(
        "Latency (seconds): median error {}",
        percent(fit.held_out_error)
    );
    let axis = format!(
        "{} for each Ready pod{}",
        fit.signal,
        panels::unit_suffix(unit)
    );
    Panel::new(title, XAxis::Number(axis), YAxis::Number, marks)
}

/// The curve as far as it stays under `top`.
fn curve(fit: &LatencyFit, top: f64) -> Points {
    let points = fit.curve.points.iter();
    let mut points: Points = points
        .map(|point| (point.load, point.latency_seconds))
        .filter(|&(_, latency)| latency <= top)
        .collect();
    if let Some(load) = fit.curve.crossing(top) {
        points.push((load, top));
    }
    points
}

/// The rare samples at high loads all stay. Those above `top` are moved down to it.
fn thinned(fit: &LatencyFit, top: f64) -> Points {
    let loads = fit.samples.iter().map(|sample| sample.load);
    let widest = loads.fold(0.0, f64::max);
    let mut taken = BTreeSet::new();
    let mut points = Points::new();
    for sample in &fit.samples {
        let latency = sample.latency_seconds.min(top);
        let column = (sample.load / widest * GRID) as u32;
        let row = (latency / top * GRID) as u32;
        if taken.insert((column, row)) {
            points.push((sample.load, latency));
        }
    }
    points
}
