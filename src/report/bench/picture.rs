//! The picture of a benchmark: cost against overload, and then who does best on each workload.

use crate::report::render::figure::{Colour, Figure, Mark, Panel, Shape, XAxis, YAxis};
use crate::study::bench::{Bench, Measurement, Standing, mean};

/// The table shows only the best candidates.
const MAX_ROWS: usize = 30;
/// A score that is this share above the best has the strongest colour.
const FARTHEST: f64 = 0.25;
const REFERENCE_COLOURS: [Colour; 3] = [Colour::PALE, Colour::GREY, Colour(30, 36, 44)];

pub fn figure(bench: &Bench, title: String, subtitle: String) -> Figure {
    Figure {
        title,
        subtitle,
        panels: vec![cost_against_overload(bench), table(bench)],
    }
}

/// The fronts, as many of the best other candidates as there are colours, and the references.
fn cost_against_overload(bench: &Bench) -> Panel {
    let mut colours = Colour::CYCLE.into_iter();
    let mut marks = Vec::new();
    let mut dots = Vec::new();
    let references = bench.standings.iter().filter(|one| one.is_reference);
    for (standing, colour) in references.zip(REFERENCE_COLOURS) {
        // It is larger, so that it still shows behind a candidate that does the same.
        marks.push(dot(standing, &standing.name, colour, 9));
    }
    for (front, colour) in bench.fronts.iter().zip(&mut colours) {
        let points = front.points.iter();
        let points = points.map(|point| (point.cost_multiple, 100.0 * point.overload_share));
        marks.push(Mark::new(
            &front.candidate,
            colour,
            Shape::Line,
            points.collect(),
        ));
        if let Some(standing) = bench.ranking().find(|one| one.name == front.candidate) {
            dots.push(dot(standing, "", colour, 7));
        }
    }
    let has_front = |name: &str| bench.fronts.iter().any(|front| front.candidate == name);
    let others = bench.ranking().filter(|one| !has_front(&one.name));
    for (standing, colour) in others.zip(colours) {
        dots.push(dot(standing, &standing.name, colour, 7));
    }
    marks.append(&mut dots);
    let title = if bench.fronts.is_empty() {
        "Time in overload"
    } else {
        "Overload by target (large dots: today's)"
    };
    let x = XAxis::Number("cost, as a multiple of the optimum's".into());
    Panel::new(title, x, YAxis::LogPercent, marks)
}

fn dot(standing: &Standing, label: &str, colour: Colour, radius: i32) -> Mark {
    let cost = mean(&standing.results, |result| result.cost_multiple);
    let overload = 100.0 * mean(&standing.results, Measurement::overload_share);
    Mark::new(
        label,
        colour,
        Shape::Dots { radius },
        vec![(cost, overload)],
    )
}

fn table(bench: &Bench) -> Panel {
    let score = |standing: &Standing, workload: usize| {
        standing.results[workload].score(bench.overload_weight)
    };
    let names: Vec<&str> = bench.ranking().map(|one| one.name.as_str()).collect();
    let mut rows = Vec::new();
    for standing in bench.ranking().take(MAX_ROWS) {
        let mut texts = Vec::new();
        let mut points = Vec::new();
        for workload in 0..bench.workloads.len() {
            let all = bench.ranking().map(|other| score(other, workload));
            let best = all.fold(f64::INFINITY, f64::min);
            let value = score(standing, workload);
            let distance = if value > best {
                value / best - 1.0
            } else {
                0.0
            };
            texts.push(format!("{value:.2}"));
            points.push((workload as f64, distance / FARTHEST));
        }
        rows.push(Mark::new(
            distinct_part(&standing.name, &names),
            Colour::ORANGE,
            Shape::Cells(texts),
            points,
        ));
    }
    let title = "Score on each workload. Less is better, \
                 and the colour deepens with the distance from the best";
    let x = XAxis::Categories(bench.workloads.clone());
    Panel::new(title, x, YAxis::Number, rows)
}

/// Candidates whose files have one name are known by their paths, which a row has no room for.
/// This leaves out the folders and the file's name that all of them have.
fn distinct_part(name: &str, names: &[&str]) -> String {
    let is_shared = |part: &str| {
        let has_it = |other: &&str| other.split('/').any(|its| its == part);
        names.iter().all(has_it)
    };
    let parts: Vec<&str> = name.split('/').filter(|part| !is_shared(part)).collect();
    if parts.is_empty() {
        name.to_owned()
    } else {
        parts.join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_named_by_what_tells_them_apart() {
        let paths = ["k8s/eager/hpa.yaml", "k8s/calm/hpa.yaml"];
        assert_eq!(distinct_part(paths[0], &paths), "eager");
        assert_eq!(distinct_part("web", &["web"]), "web");
    }
}
