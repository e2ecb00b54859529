//! The panels that put the history, the forecast and the replicas on one time axis.

use super::calendar::Calendar;
use crate::report::render::figure::{
    Colour, Event, Mark, Panel, Points, Shape, XAxis, YAxis, share_scale,
};
use crate::report::run::panels::{DrawnUnit, ceiling, with_disruptions};
use crate::study::plan::changes::most_demanding;
use crate::study::plan::{Fan, Outlook, Service, ServicePlan};
use crate::study::run::thin::{Resolution, thin};

/// The history is kept finer than a picture's pixels.
const HISTORY_BUCKETS: f64 = 2000.0;
/// A moment's label stands above the curves.
const ROOM_FOR_LABEL: f64 = 1.15;

/// The future that the verdict is about: its load, and its replicas with today's bounds and with those to ship.
pub fn panels(plan: &ServicePlan) -> Vec<Panel> {
    let service = &plan.input;
    let deciding = most_demanding(plan.outlooks.iter());
    let outlook = deciding.map_or(&plan.outlooks[0], |(outlook, _)| outlook);
    let future = &outlook.future;
    let today = service.max_replicas().as_f64();
    let stated = service.model.bounds().stated_max();
    let ceiling = stated.map(|_| ("today's max", today));

    let title = format!("Replicas at {future}, with today's settings");
    let mut replicas = vec![fan_panel(service, title, &outlook.fan, ceiling)];
    if let Some((_, bounds)) = deciding {
        let title = format!("Replicas at {future}, with the bounds to ship");
        let mut panel = fan_panel(service, title, &bounds.fan, ceiling);
        if bounds.max_replicas as f64 > today {
            let label = format!("max to ship {}", bounds.max_replicas);
            panel.marks.push(Mark::level(
                label,
                Colour::GREEN,
                bounds.max_replicas as f64,
            ));
        }
        replicas.push(panel);
    }
    share_scale(&mut replicas);
    if let Some(time) = outlook.max_runs_out_seconds {
        let calendar = Calendar::of(service);
        let label = format!("today's max runs out: {}", calendar.short_day(time));
        for panel in &mut replicas {
            mark_moment(panel, calendar.offset + time, &label);
        }
    }
    load_panel(service, outlook)
        .into_iter()
        .chain(replicas)
        .collect()
}

/// None for an autoscaler that reads no load.
fn load_panel(service: &Service, outlook: &Outlook) -> Option<Panel> {
    let history = &service.stretch.demand;
    let signal = history.signals.get(service.signal)?;
    let unit = DrawnUnit::of(signal.unit);
    let title = format!("Load at {}: {}{}", outlook.future, signal.name, unit.suffix);
    let mut load = outlook.load.clone();
    for (_, value) in [&mut load.p5, &mut load.p50, &mut load.p95, &mut load.p99]
        .into_iter()
        .flatten()
    {
        *value *= signal.unit.per_one() as f64 / unit.amounts;
    }
    let mut panel = fan_panel(service, title, &load, None);

    let end = history.end().as_f64();
    let samples = history.times.iter().enumerate();
    let samples =
        samples.map(|(index, time)| (time.as_f64(), signal.fine_value(index) / unit.amounts));
    let resolution = Resolution::new((end / HISTORY_BUCKETS).ceil().max(1.0), Vec::new());
    let mut points = thin(samples, resolution.clone());
    // Without this, the last value would hold through the forecast.
    points.push((end, f64::NAN));
    panel.marks.insert(
        0,
        Mark::new("history", Colour::GREY, Shape::Area, points).thinned_to(&resolution),
    );

    if let Some(event) = service.event(&outlook.future) {
        mark_moment(
            &mut panel,
            Calendar::of(service).offset + event.at.0,
            &event.name,
        );
    }
    Some(panel)
}

fn mark_moment(panel: &mut Panel, time: i64, label: &str) {
    panel.least_top = panel.top() * ROOM_FOR_LABEL;
    panel.events.push(Event {
        time: time as f64,
        label: label.into(),
    });
    panel.events.sort_by(|a, b| a.time.total_cmp(&b.time));
}

/// A fan on an axis that starts with the history. `limit` is the name and the height of a line across the panel.
fn fan_panel(service: &Service, title: String, fan: &Fan, limit: Option<(&str, f64)>) -> Panel {
    let offset = Calendar::of(service).offset as f64;
    let axis = XAxis::Time {
        end: offset + service.duration().as_f64(),
        epoch: service.stretch.demand.epoch,
    };
    let panel = Panel::new(title, axis, YAxis::Number, fan_marks(fan, offset, limit));
    let mut panel = with_disruptions(&service.model.workload, panel);
    for disruption in &mut panel.events {
        disruption.time += offset;
    }
    panel
}

/// The fan's bands and median, `offset` seconds later.
fn fan_marks(fan: &Fan, offset: f64, limit: Option<(&str, f64)>) -> Vec<Mark> {
    let shifted = |curve: &Points| -> Points {
        curve
            .iter()
            .map(|&(time, value)| (offset + time, value))
            .collect()
    };
    let mut marks = vec![
        Mark::new(
            "to the 99th percentile",
            Colour::ORANGE,
            Shape::Band(shifted(&fan.p95)),
            shifted(&fan.p99),
        ),
        Mark::new(
            "5th to 95th",
            Colour::BLUE,
            Shape::Band(shifted(&fan.p5)),
            shifted(&fan.p95),
        ),
        Mark::new("median", Colour::BLUE, Shape::Steps, shifted(&fan.p50)),
    ];
    if let Some((name, value)) = limit {
        let highest = fan.p99.iter().map(|&(_, value)| value).fold(0.0, f64::max);
        marks.push(ceiling(name, value, highest));
    }
    marks
}
