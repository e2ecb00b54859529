//! The panels of `plan.png`.

use super::fleet;
use crate::report::figure::{Ink, Mark, Panel, Points, Shape, XAxis, YAxis};
use crate::report::panels::{ceiling, time_axis, with_disruptions};
use crate::sim::Score;
use crate::study::plan::{Fan, Headroom, Outlook, Plan, ServicePlan};

/// The panel of required replicas has at most this many lines for the maximum that is needed.
const MAX_LINES: usize = 5;

pub fn panels(plan: &Plan) -> Vec<Panel> {
    let first = &plan.services[0];
    let mut panels = if plan.is_fleet() {
        Vec::new()
    } else {
        service_fans(plan, first)
    };
    panels.extend(fleet::panels(plan));
    panels.push(replicas_against_growth(plan));
    if !plan.is_fleet() && first.headroom.len() > 1 {
        panels.push(headroom_by_hour(&first.headroom));
    }
    panels
}

/// The first future as it would go today, and the heaviest with the bounds that it needs.
fn service_fans(plan: &Plan, service: &ServicePlan) -> Vec<Panel> {
    let first = &service.outlooks[0];
    let title = format!("Replicas at {}, with today's settings", first.future);
    let max = service.input.max_replicas().as_f64();
    let mut panels = vec![fan_panel(plan, title, &first.fan, Some(("max", max)))];
    for outlook in service.outlooks.iter().rev() {
        if let Some(bounds) = &outlook.bounds {
            let title = format!("Replicas at {}, with the least bounds", outlook.future);
            let max = bounds.max_replicas as f64;
            panels.push(fan_panel(plan, title, &bounds.fan, Some(("max", max))));
            break;
        }
    }
    panels
}

/// `limit` is the name and the height of a line across the panel.
pub fn fan_panel(plan: &Plan, title: String, fan: &Fan, limit: Option<(&str, f64)>) -> Panel {
    let Fan { p5, p50, p95, p99 } = fan.clone();
    let highest = p99.iter().map(|&(_, value)| value).fold(0.0, f64::max);
    let mut marks = vec![
        Mark::new(
            "to the 99th percentile",
            Ink::ORANGE,
            Shape::Band(p95.clone()),
            p99,
        ),
        Mark::new("5th to 95th", Ink::BLUE, Shape::Band(p5), p95),
        Mark::new("median", Ink::BLUE, Shape::Steps, p50),
    ];
    if let Some((name, value)) = limit {
        marks.push(ceiling(name, value, highest));
    }
    let axis = time_axis(&plan.services[0].input.stretch.demand);
    let panel = Panel::new(title, axis, YAxis::Number, marks);
    match &plan.services[..] {
        [only] => with_disruptions(&only.input.model.workload, panel),
        _ => panel,
    }
}

fn replicas_against_growth(plan: &Plan) -> Panel {
    let peaks = sums_by_growth(plan, None, |outlook| {
        Some(outlook.today.spread(Score::PeakReplicas)?.p95)
    });
    let max_today: f64 = plan
        .services
        .iter()
        .map(|service| service.input.max_replicas().as_f64())
        .sum();
    let max_line = peaks
        .iter()
        .map(|&(growth, _)| (growth, max_today))
        .collect();
    let mut marks = vec![
        Mark::new("peak today (95th)", Ink::GREY, Shape::Line, peaks),
        Mark::new("today's maximum", Ink::RED, Shape::Line, max_line),
    ];

    let mut events: Vec<Option<&str>> = plan
        .futures
        .iter()
        .map(|future| future.event.as_deref())
        .collect();
    events.dedup();
    for (event, &ink) in events.into_iter().zip(&Ink::CYCLE[..MAX_LINES]) {
        let label = match event {
            Some(name) => format!("with {name}"),
            None => "maximum needed".into(),
        };
        let needed = sums_by_growth(plan, event, |outlook| {
            Some(outlook.bounds.as_ref()?.max_replicas as f64)
        });
        marks.push(Mark::new(label, ink, Shape::Line, needed));
    }
    let title = if plan.is_fleet() {
        "Required replicas, all services"
    } else {
        "Required replicas"
    };
    Panel::new(title, XAxis::Number("growth".into()), YAxis::Number, marks)
}

/// A value summed over the services, for each future with that event in which all of them have it.
fn sums_by_growth(plan: &Plan, event: Option<&str>, value: fn(&Outlook) -> Option<f64>) -> Points {
    let mut points = Points::new();
    for (index, future) in plan.futures.iter().enumerate() {
        if future.event.as_deref() != event {
            continue;
        }
        let sum: Option<f64> = plan
            .services
            .iter()
            .map(|service| value(&service.outlooks[index]))
            .sum();
        if let Some(sum) = sum {
            points.push((future.growth, sum));
        }
    }
    points
}

fn headroom_by_hour(hours: &[Headroom]) -> Panel {
    let bars = |label, ink, slot, share: fn(&Headroom) -> f64| {
        let points = hours
            .iter()
            .enumerate()
            .map(|(index, headroom)| (index as f64, 100.0 * share(headroom)));
        Mark::new(label, ink, Shape::Bars { slot, of: 2 }, points.collect())
    };
    let marks = vec![
        bars("largest sudden step", Ink::BLUE, 0, |headroom| {
            headroom.step
        }),
        bars("steepest ramp, a minute", Ink::ORANGE, 1, |headroom| {
            headroom.ramp_per_minute
        }),
    ];
    let labels = hours.iter().map(|headroom| format!("{:02}", headroom.hour));
    let axis = XAxis::Categories(labels.collect());
    Panel::new(
        "Headroom today, by hour of the day",
        axis,
        YAxis::Percent,
        marks,
    )
}
