//! What to provision.

mod answer;
mod calendar;
mod columns;
mod data;
mod events;
mod fleet;
mod forecast;
mod pictures;
mod tables;
mod timeline;

use self::tables::Row;
use super::render::csv::write_objects;
use super::render::figure::Figure;
use super::{Report, Tone, scores};
use crate::base::words::{count, duration, percent};
use crate::study::plan::{Headroom, Plan, PlanDoubt, TRIAL_LENGTH};

/// The terminal lists at most this many rows, and as many doubts.
const SHOWN: usize = 12;

pub fn report<'a>(plan: &Plan) -> Report<'a> {
    let first = &plan.services[0];
    let subject = if plan.is_fleet() {
        count(plan.services.len(), "service")
    } else {
        first.input.scenario.autoscaler.object.full_name()
    };
    let title = format!("hpasim plan: {subject}");
    let sentences = answer::sentences(plan);
    let mut report = Report::new(title, tone(plan), sentences.join(" "), plan.notes.clone());
    report.outdated = &events::FILES;
    if !plan.is_fleet() {
        report.description = first.input.scenario.settings().description.clone();
    }

    let rows = Row::all(plan);
    events::add(&mut report, plan);
    fleet::add_totals(&mut report, plan);
    add_overview(&mut report, plan, &rows);
    let forecast = forecast::describe(plan);
    if !forecast.is_empty() {
        report.text(forecast);
    }
    add_page_tables(&mut report, plan, &rows);
    report.list(
        "Confidence is low",
        plan.doubts.iter().take(SHOWN).map(PlanDoubt::to_string),
    );

    let summary = data::Summary::new(plan, &rows);
    report.summarise(&summary);
    report.file("plan.csv", move |out| write_objects(out, &summary.futures));
    let figure = Figure {
        title: report.title.clone(),
        subtitle: sentences[0].clone(),
        panels: pictures::panels(plan),
    };
    report.figures.push(("plan", figure));
    report
}

fn tone(plan: &Plan) -> Tone {
    if !plan.is_met() {
        Tone::Bad
    } else if plan.doubts.is_empty() {
        Tone::Good
    } else {
        Tone::Doubtful
    }
}

/// The terminal's one table. A fleet's has only the services that need a change.
fn add_overview(report: &mut Report<'_>, plan: &Plan, rows: &[Row<'_>]) {
    let mut shown = rows.to_vec();
    if plan.is_fleet() {
        shown.retain(Row::needs_change);
    }
    if shown.is_empty() {
        return;
    }
    let mut title = "Today's settings, and the bounds to ship".to_owned();
    if shown.len() > SHOWN {
        shown.sort_by(|a, b| b.shortfall().total_cmp(&a.shortfall()));
        shown.truncate(SHOWN);
    }
    if shown.len() < rows.len() {
        title += &format!(
            " (the {} of {} that need most; all are in plan.csv)",
            shown.len(),
            rows.len()
        );
    }
    report.table(tables::overview(&title, &shown));
    let mut legend = legend(plan);
    if shown.iter().any(|row| row.shortfall() < 1.0) {
        legend += " Where today's maximum is higher, keep it.";
    }
    report.text(legend);
}

fn add_page_tables(report: &mut Report<'_>, plan: &Plan, rows: &[Row<'_>]) {
    let title = "With today's settings (chance with its 95% interval; median/95th/99th percentile of the peaks)";
    let mut long = vec![
        tables::today(title, rows),
        tables::planned("With the bounds to ship, on fresh samples", rows),
    ];
    let first = &plan.services[0];
    if plan.is_fleet() {
        long.push(tables::forecasts(plan));
    } else if let Some(title) = least_headroom(&first.headroom) {
        long.push(tables::headroom(&title, &first.headroom));
    }
    for table in long {
        report.table(table.for_page_only());
    }
}

/// How to read the terminal's table.
fn legend(plan: &Plan) -> String {
    let first = &plan.services[0].input;
    let objectives = if plan.is_fleet() {
        "the objectives".into()
    } else {
        scores::objectives(&first.objectives)
    };
    let mut futures = plan.futures.iter();
    let stretch = if futures.any(|future| future.event.is_some()) {
        ", also within an event"
    } else {
        ""
    };
    format!(
        "Chance is that of meeting {objectives}{stretch}, in {}. \
         The floor is the least maximum, at which pods run full.",
        count(first.samples(), "sample")
    )
}

fn least_headroom(hours: &[Headroom]) -> Option<String> {
    let for_step = hours.iter().min_by(|a, b| a.step.total_cmp(&b.step))?;
    let for_ramp = hours
        .iter()
        .min_by(|a, b| a.ramp_per_minute.total_cmp(&b.ramp_per_minute))?;
    Some(format!(
        "Headroom on a typical day is least at {:02}:00 for a sudden step (+{}), \
         and at {:02}:00 for a ramp of {} (+{} a minute)",
        for_step.hour,
        percent(for_step.step),
        for_ramp.hour,
        duration(TRIAL_LENGTH.as_f64()),
        percent(for_ramp.ramp_per_minute),
    ))
}
