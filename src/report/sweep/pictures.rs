//! The pictures of `sweep`: cost against risk, and a few replica curves.

use super::point::{CostUnit, Dot, Point, cost_and_risk, describe_settings};
use crate::report::render::figure::{Colour, Mark, Panel, Shape, XAxis, YAxis, points_of};
use crate::report::run::panels;
use crate::sim::Score;
use crate::study::sweep::Sweep;

pub fn pareto_panel(sweep: &Sweep, all: &[Dot]) -> Panel {
    let (title, axis, factor) = match sweep.risk {
        Score::SlowShare => (
            "Failed or slow requests (log scale)",
            YAxis::LogPercent,
            100.0,
        ),
        Score::FailedShare => ("Failed requests (log scale)", YAxis::LogPercent, 100.0),
        Score::OverloadSeconds => ("Overload (log scale)", YAxis::Duration, 1.0),
        _ => ("Scale events", YAxis::Number, 1.0),
    };
    let place = |point: Point<'_>| (point.cost, factor * point.scores.of(sweep.risk));
    let mut passing = Vec::new();
    let mut others = Vec::new();
    for dot in all {
        if dot.meets_objectives {
            passing.push((dot.cost, factor * dot.risk));
        } else {
            others.push((dot.cost, factor * dot.risk));
        }
    }
    let front = sweep
        .front
        .iter()
        .map(|&configuration| place(Point::of(sweep, configuration)));
    let today = vec![place(Point::today(sweep))];
    let dots = |radius| Shape::Dots { radius };
    let mut marks = vec![
        Mark::new("configurations", Colour::PALE, dots(2), others),
        Mark::new("meet the objectives", Colour::GREEN, dots(2), passing),
        Mark::new("Pareto front", Colour::BLUE, Shape::Line, front.collect()),
        Mark::new("today", Colour::RED, dots(8), today),
    ];
    marks.retain(|mark| !mark.points.is_empty());
    let cost_axis = XAxis::Number(CostUnit::of(sweep).name().into());
    Panel::new(title, cost_axis, axis, marks)
}

pub fn curve_panels(sweep: &Sweep) -> Vec<Panel> {
    let current = &sweep.current;
    let today = Mark::new(
        "today",
        Colour::GREY,
        Shape::Area,
        points_of(&current.timeline.replicas),
    );
    let mut curve_panels = Vec::new();
    for (index, ((configuration, curve), colour)) in
        sweep.curves.iter().zip(Colour::CYCLE).enumerate()
    {
        let settings = describe_settings(sweep, *configuration);
        let varied = Mark::new(settings, colour, Shape::Steps, points_of(curve)).of_run(index + 1);
        let point = Point::of(sweep, *configuration);
        let panel = Panel::new(
            format!("Replicas: {}", cost_and_risk(sweep, point)),
            panels::time_axis(current.scenario.demand()),
            YAxis::Number,
            vec![today.clone().of_run(0), varied],
        );
        let workload = &current.scenario.model.workload;
        curve_panels.push(panels::with_disruptions(workload, panel));
    }
    curve_panels
}
