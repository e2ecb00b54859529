//! The picture of a benchmark.

use crate::report::figure::{Figure, Ink, Mark, Panel, Shape, XAxis, YAxis};
use crate::study::bench::{Bench, Measurement, Standing};

pub fn figure(bench: &Bench, title: String, subtitle: String) -> Figure {
    Figure {
        title,
        subtitle,
        panels: panels(bench),
    }
}

/// As many of the best candidates as there are colours, and two references. The optimum is left out, since its cost
/// is 1 by definition.
fn panels(bench: &Bench) -> Vec<Panel> {
    let references = bench
        .standings
        .iter()
        .filter(|standing| standing.is_reference);
    let shown: Vec<(&Standing, Ink)> = bench
        .ranking()
        .zip(Ink::CYCLE)
        .chain(references.zip([Ink::GREY, Ink::PALE]))
        .collect();
    let panel = |title: &str, y_axis, value: fn(&Measurement) -> f64| {
        let mut marks = Vec::new();
        for (slot, &(standing, ink)) in shown.iter().enumerate() {
            let results = standing.results.iter().enumerate();
            let points = results.map(|(workload, result)| (workload as f64, value(result)));
            let shape = Shape::Bars {
                slot,
                of: shown.len(),
            };
            marks.push(Mark::new(&standing.name, ink, shape, points.collect()));
        }
        Panel::new(
            title,
            XAxis::Categories(bench.workloads.clone()),
            y_axis,
            marks,
        )
    };
    vec![
        panel("Cost, in optimums", YAxis::Number, |result| {
            result.cost_multiple
        }),
        panel("Time in overload", YAxis::Percent, |result| {
            100.0 * result.overload_share()
        }),
        panel("Scale events", YAxis::Number, Measurement::scale_events),
    ]
}
