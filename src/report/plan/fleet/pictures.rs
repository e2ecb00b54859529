//! The panels of a fleet's totals: the history and the future against the quota, on one axis of time.

use super::sentences::short_moment;
use super::{QuotaCase, account_name, deciding_cases};
use crate::report::render::figure::{Colour, Event, Mark, Panel, Points, Shape, XAxis, YAxis};
use crate::report::run::panels::ceiling;
use crate::study::plan::Plan;

/// Enough for the three quotas and a pool.
const MAX_PANELS: usize = 4;

/// One for each quota and each pool that is too small, or else one for the first resource.
pub fn panels(plan: &Plan) -> Vec<Panel> {
    let cases = deciding_cases(plan);
    let mut shown: Vec<QuotaCase<'_>> = cases
        .iter()
        .copied()
        .filter(QuotaCase::has_limit_to_show)
        .collect();
    if shown.is_empty() {
        shown = cases.into_iter().take(1).collect();
    }
    shown
        .into_iter()
        .take(MAX_PANELS)
        .map(|case| panel(plan, case))
        .collect()
}

fn title(plan: &Plan, case: QuotaCase<'_>) -> String {
    let QuotaCase { future, total } = case;
    let whose = if plan.is_fleet() {
        "The fleet's"
    } else {
        "The service's"
    };
    format!(
        "{whose} {} at {future}, with the bounds to ship",
        account_name(&total.account)
    )
}

fn panel(plan: &Plan, case: QuotaCase<'_>) -> Panel {
    let total = case.total;
    let account = &total.account;
    let service = &plan.services[0].input;
    let history = &service.stretch.demand;
    let start = if service.is_dated() {
        history.end().as_f64()
    } else {
        0.0
    };
    let ahead = |points: &Points| -> Points {
        points
            .iter()
            .map(|&(time, value)| (start + time, value))
            .collect()
    };

    let mut marks = Vec::new();
    if service.is_dated() {
        let mut points = account.history.clone();
        // A value would otherwise hold to the end of the axis.
        points.push((start, f64::NAN));
        marks.push(Mark::new("history", Colour::GREY, Shape::Steps, points));
    }
    let fan = &total.planned.fan;
    marks.extend([
        Mark::new(
            "5th to 95th",
            Colour::BLUE,
            Shape::Band(ahead(&fan.p5)),
            ahead(&fan.p95),
        ),
        Mark::new("median", Colour::BLUE, Shape::Steps, ahead(&fan.p50)),
        Mark::new(
            "peak so far (95th)",
            Colour::ORANGE,
            Shape::Steps,
            ahead(&total.planned.highest_yet),
        ),
    ]);
    if total.today.highest_yet != total.planned.highest_yet {
        let points = ahead(&total.today.highest_yet);
        marks.push(Mark::new(
            "with today's bounds",
            Colour::GREEN,
            Shape::Dashed,
            points,
        ));
    }

    let title = title(plan, case);
    let axis = XAxis::Time {
        end: start + service.duration().as_f64(),
        epoch: history.epoch,
    };
    let mut panel = Panel::new(title, axis, YAxis::Number, marks);
    if let Some(limit) = account.quota {
        let name = if account.pool.is_some() {
            "maxNodes"
        } else {
            "quota"
        };
        panel.marks.push(ceiling(name, limit, panel.top()));
    }
    if let Some(time) = total.runs_out() {
        panel.events.push(Event {
            time: start + time.as_f64(),
            label: format!("runs out {}", short_moment(plan, time)),
        });
        // Keeps the label clear of the lines.
        panel.least_top = 1.15 * panel.top();
    }
    panel
}
