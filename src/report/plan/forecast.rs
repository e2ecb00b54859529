//! What a plan's futures rest on: the trend, and how the method did on the history.

use super::calendar::Calendar;
use crate::base::words::{count, percent};
use crate::report::Report;
use crate::study::plan::{Calibration, Plan, Service, ServicePlan, Trend, TrendBasis};

/// The trend moves the answer, so the short answer has it. The method's record is a detail.
pub fn add(report: &mut Report<'_>, plan: &Plan) {
    let first = &plan.services[0];
    let mut outlook = Vec::new();
    if first.input.is_dated() {
        let end = Calendar::of(&first.input).minute(first.input.duration().0);
        outlook.push(format!("The plan runs until {end}."));
    }
    let record = if plan.is_fleet() {
        outlook.extend(describe_steepest_trend(plan));
        describe_calibrations(plan)
    } else {
        outlook.extend(describe_trend(&first.input, &first.trend));
        Vec::from_iter(first.calibration.as_ref().map(describe_calibration))
    };
    report.essential(outlook.join(" "));
    report.detail(record.join(" "));
}

/// `+7% a week`
pub fn weekly(share: f64) -> String {
    let sign = if share > 0.0 { "+" } else { "" };
    format!("{sign}{} a week", rounded_percent(share))
}

/// What a margin adds, such as `25%`.
pub fn margin(calibration: &Calibration) -> String {
    rounded_percent(calibration.margin - 1.0)
}

fn rounded_percent(share: f64) -> String {
    percent((share * 1000.0).round() / 1000.0)
}

fn describe_trend(service: &Service, trend: &Trend) -> Option<String> {
    let found = weekly(trend.found_per_week.unwrap_or(trend.per_week));
    if !service.is_dated() {
        return trend.is_strong().then(|| {
            format!(
                "The load's trend is {found}, which this plan leaves out: \
                 give --until DATE to follow it."
            )
        });
    }
    let used = weekly(trend.per_week);
    Some(match trend.basis {
        TrendBasis::Fitted => {
            let uncertainty = rounded_percent(trend.uncertainty);
            format!("The trend is {used}, give or take {uncertainty} (--trend overrides it).")
        }
        TrendBasis::Falling => {
            format!(
                "The history's trend is {found}, but the plan does not count on a fall \
                 (--trend overrides that)."
            )
        }
        TrendBasis::Stated if trend.found_per_week.is_some() => {
            format!("The trend is {used}, as stated; the history shows {found}.")
        }
        TrendBasis::Stated => format!("The trend is {used}, as stated."),
        TrendBasis::TooShort => {
            "A trend takes 7 days of history to find, so none is assumed (--trend states one)."
                .into()
        }
    })
}

fn describe_calibration(calibration: &Calibration) -> String {
    let margin = margin(calibration);
    let mut sentences = Vec::new();
    if calibration.trials > 0 {
        sentences.push(format!(
            "As a test, the same plan was made on {} and checked {} later. It held {}.",
            count(calibration.trials, "earlier date"),
            count(calibration.days_ahead, "day"),
            count(calibration.held, "time"),
        ));
    }
    sentences.push(if calibration.is_default {
        format!(
            "The history is too short to measure a margin, \
             so one sample in 20 has the default of {margin} more load."
        )
    } else {
        format!("To cover the errors of those plans, one sample in 20 has {margin} more load.")
    });
    sentences.join(" ")
}

fn describe_steepest_trend(plan: &Plan) -> Option<String> {
    let growth = |service: &ServicePlan| service.trend.per_week;
    let services = plan.services.iter();
    let strong = services.filter(|service| service.trend.is_strong());
    let steepest = strong.max_by(|a, b| growth(a).total_cmp(&growth(b)))?;
    let advice = if steepest.input.is_dated() {
        ""
    } else {
        ", which this plan leaves out: give --until DATE to follow it"
    };
    let trend = weekly(growth(steepest));
    Some(format!(
        "The steepest trend is that of {}, {trend}{advice}.",
        steepest.name
    ))
}

fn describe_calibrations(plan: &Plan) -> Vec<String> {
    let mut sentences = Vec::new();
    let calibrations = || {
        plan.services
            .iter()
            .flat_map(|service| &service.calibration)
    };
    let trials: usize = calibrations().map(|calibration| calibration.trials).sum();
    let held: usize = calibrations().map(|calibration| calibration.held).sum();
    if trials > 0 {
        sentences.push(format!(
            "As a test, plans were also made on earlier dates of the history. {held} of {trials} held."
        ));
    }
    let defaults: Vec<_> = calibrations()
        .filter(|calibration| calibration.is_default)
        .collect();
    if let Some(first) = defaults.first() {
        sentences.push(format!(
            "For {}, the history is too short to measure a margin, \
             so the default of {} more load is used.",
            count(defaults.len(), "service"),
            margin(first)
        ));
    }
    sentences
}
