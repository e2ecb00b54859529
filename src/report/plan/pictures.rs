//! The panels of `plan.png`.

use super::supply_name;
use crate::report::figure::{Ink, Mark, Panel, Points, Shape, XAxis, YAxis};
use crate::report::panels::{ceiling, time_axis};
use crate::sim::Score;
use crate::study::plan::{Fan, Headroom, Outlook, Plan};

pub fn panels(plan: &Plan) -> Vec<Panel> {
    let mut panels = if plan.services.len() > 1 {
        of_fleet(plan)
    } else {
        of_service(plan)
    };
    panels.push(against_growth(plan));
    if let ([hours], true) = (&plan.headroom[..], plan.headroom[0].len() > 1) {
        let bars = |label, ink, slot, of: fn(&Headroom) -> f64| {
            Mark::new(
                label,
                ink,
                Shape::Bars { slot, of: 2 },
                hours
                    .iter()
                    .zip(0..)
                    .map(|(own, at)| (f64::from(at), 100.0 * of(own)))
                    .collect(),
            )
        };
        let marks = vec![
            bars("largest sudden step", Ink::BLUE, 0, |own| own.step),
            bars("steepest ramp, a minute", Ink::ORANGE, 1, |own| own.ramp),
        ];
        let axis = XAxis::Categories(hours.iter().map(|own| format!("{:02}", own.hour)).collect());
        panels.push(Panel::new(
            "Headroom today, by hour of the day",
            axis,
            YAxis::Percent,
            marks,
        ));
    }
    panels
}

fn fan(plan: &Plan, title: String, fan: &Fan, limit: Option<(&str, f64)>) -> Panel {
    let [p5, p50, p95, p99] = fan.curves.clone();
    let highest = p99.iter().map(|point| point.1).fold(0.0, f64::max);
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
    marks.extend(limit.map(|(name, value)| ceiling(name, value, highest)));
    Panel::new(
        title,
        time_axis(&plan.services[0].stretch.demand),
        YAxis::Number,
        marks,
    )
}

/// The first future and the last, which is the heaviest.
fn ends<T>(futures: &[T]) -> impl Iterator<Item = &T> {
    futures
        .first()
        .into_iter()
        .chain(futures.iter().skip(1).next_back())
}

/// The first future as it would go today, and the heaviest with the bounds that it needs.
fn of_service(plan: &Plan) -> Vec<Panel> {
    let (first, max) = (
        &plan.outlooks[0][0],
        plan.services[0].model.hpa.max_replicas,
    );
    let today = fan(
        plan,
        format!("Replicas at {}, with today's settings", first.future.name()),
        &first.fan,
        Some(("max", max.as_f64())),
    );
    let planned = plan.outlooks[0].iter().rev().find_map(|own| {
        let bounds = own.bounds.as_ref()?;
        Some(fan(
            plan,
            format!("Replicas at {}, with the least bounds", own.future.name()),
            &bounds.fan,
            Some(("max", bounds.max.as_f64())),
        ))
    });
    [today].into_iter().chain(planned).collect()
}

fn of_fleet(plan: &Plan) -> Vec<Panel> {
    let first_needs = ends(&plan.together)
        .filter_map(|together| Some((together.future.name(), together.needs.first()?)));
    first_needs
        .map(|(name, need)| {
            fan(
                plan,
                format!("The fleet's {} at {name}", supply_name(need.supply)),
                &need.fan,
                need.quota.map(|quota| ("quota", quota)),
            )
        })
        .collect()
}

/// Summed over the services.
fn against_growth(plan: &Plan) -> Panel {
    let line = |event: &Option<String>, of: &dyn Fn(&Outlook) -> Option<f64>| -> Points {
        let futures = plan
            .futures
            .iter()
            .enumerate()
            .filter(|(_, future)| future.event == *event);
        futures
            .filter_map(|(index, future)| {
                Some((
                    future.growth,
                    plan.outlooks
                        .iter()
                        .map(|own| of(&own[index]))
                        .sum::<Option<f64>>()?,
                ))
            })
            .collect()
    };
    let mut events: Vec<&Option<String>> =
        plan.futures.iter().map(|future| &future.event).collect();
    events.dedup();
    let today: f64 = plan
        .services
        .iter()
        .map(|service| service.model.hpa.max_replicas.as_f64())
        .sum();
    let peaks = line(&None, &|own| {
        Some(own.today.spread(Score::PeakReplicas)?.p95)
    });
    let maximum = Mark::new(
        "today's maximum",
        Ink::RED,
        Shape::Line,
        peaks.iter().map(|point| (point.0, today)).collect(),
    );
    let mut marks = vec![
        Mark::new("peak today (95th)", Ink::GREY, Shape::Line, peaks),
        maximum,
    ];
    for (event, ink) in events.into_iter().zip(&Ink::CYCLE[..5]) {
        let label = event
            .as_ref()
            .map_or("maximum needed".into(), |name| format!("with {name}"));
        marks.push(Mark::new(
            label,
            *ink,
            Shape::Line,
            line(event, &|own| {
                own.bounds.as_ref().map(|bounds| bounds.max.as_f64())
            }),
        ));
    }
    let title = if plan.services.len() > 1 {
        "Required replicas, all services"
    } else {
        "Required replicas"
    };
    Panel::new(title, XAxis::Number("growth".into()), YAxis::Number, marks)
}
