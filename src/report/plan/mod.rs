//! What to provision.

mod data;
mod fleet;
mod pictures;
mod tables;

use self::tables::Row;
use super::figure::Figure;
use super::render::csv::write_objects;
use super::{Report, Tone, scores};
use crate::base::words::{self, count, duration, percent};
use crate::study::plan::{Headroom, Plan, PlanDoubt, TRIAL_LENGTH};

/// The terminal lists at most this many doubts, and as many of a fleet's misses.
const SHOWN: usize = 12;

pub fn report<'a>(plan: &Plan) -> Report<'a> {
    let first = &plan.services[0];
    let subject = if plan.is_fleet() {
        count(plan.services.len(), "service")
    } else {
        first.input.scenario.autoscaler.object.full_name()
    };
    let title = format!("hpasim plan: {subject}");
    let mut report = Report::new(title, tone(plan), verdict(plan), plan.notes.clone());

    let rows = Row::all(plan);
    fleet::add_totals(&mut report, plan);
    if plan.is_fleet() {
        add_fleet_tables(&mut report, &rows);
        report.text(legend(plan, &rows));
    } else {
        report.description = first.input.scenario.settings().description.clone();
        report.table(tables::today("With today's settings", &rows));
        let title = "With the least bounds for 95% confidence against overload, on fresh samples";
        report.table(tables::planned(title, &rows));
        report.text(legend(plan, &rows));
        if let Some(sentence) = least_headroom(&first.headroom) {
            report.text(sentence);
        }
        report.table(tables::headroom(&first.headroom).for_page_only());
    }
    report.list(
        "Confidence is low",
        plan.doubts.iter().take(SHOWN).map(PlanDoubt::to_string),
    );

    let summary = data::Summary::new(plan, &rows);
    report.summarise(&summary);
    report.file("plan.csv", move |out| write_objects(out, &summary.futures));
    let figure = Figure {
        title: report.title.clone(),
        subtitle: report.verdict.clone(),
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

fn verdict(plan: &Plan) -> String {
    let mut missed = Vec::new();
    for (index, future) in plan.futures.iter().enumerate() {
        if plan
            .services
            .iter()
            .any(|service| !service.outlooks[index].is_met())
        {
            missed.push(future);
        }
    }
    let mut verdict = if missed.is_empty() {
        format!(
            "Today's settings meet the objectives in every future: {}.",
            words::list(&plan.futures)
        )
    } else {
        format!(
            "Today's settings miss the objectives in {} of {}: {}.",
            missed.len(),
            count(plan.futures.len(), "future"),
            words::list(&missed)
        )
    };
    if let Some(sentence) = fleet::verdict(plan) {
        verdict += &format!(" {sentence}");
    }
    if !plan.doubts.is_empty() {
        verdict += " Low confidence.";
    }
    verdict
}

fn add_fleet_tables(report: &mut Report<'_>, rows: &[Row<'_>]) {
    let misses: Vec<Row<'_>> = rows
        .iter()
        .filter(|row| !row.outlook.is_met())
        .copied()
        .collect();
    let shown = misses.len().min(SHOWN);
    let title = format!(
        "What the services that miss need ({shown} of {}; all are in plan.csv)",
        misses.len()
    );
    report.table(tables::planned(&title, &misses[..shown]));
    report.table(tables::today("Every service, with today's settings", rows).for_page_only());
    report.table(
        tables::planned("Every service, with the bounds that it needs", rows).for_page_only(),
    );
}

/// How to read the tables.
fn legend(plan: &Plan, rows: &[Row<'_>]) -> String {
    let first = &plan.services[0].input;
    let objectives = if plan.is_fleet() {
        "the objectives".into()
    } else {
        scores::objectives(&first.objectives)
    };
    let mut samples = count(first.samples(), "sample");
    if first.samples() > 1 {
        samples += ", with its 95% interval";
    }
    let mut legend = format!(
        "Chance is that of meeting {objectives} in {samples}. Peaks are median/95th/99th percentile."
    );
    if rows.iter().any(|row| row.outlook.warm_start.is_some()) {
        legend += " To warm up, raise the minimum that long before the event.";
    }
    legend
}

fn least_headroom(hours: &[Headroom]) -> Option<String> {
    let for_step = hours.iter().min_by(|a, b| a.step.total_cmp(&b.step))?;
    let for_ramp = hours
        .iter()
        .min_by(|a, b| a.ramp_per_minute.total_cmp(&b.ramp_per_minute))?;
    Some(format!(
        "Headroom on a typical day is least at {:02}:00 for a sudden step (+{}), \
         and at {:02}:00 for a ramp of {} (+{} a minute).",
        for_step.hour,
        percent(for_step.step),
        for_ramp.hour,
        duration(TRIAL_LENGTH.as_f64()),
        percent(for_ramp.ramp_per_minute),
    ))
}
