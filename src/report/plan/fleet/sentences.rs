//! Whether each quota holds, and when it runs out, in words.

use super::{QuotaCase, date_of, deciding_cases, unit_name};
use crate::base::units::Seconds;
use crate::base::words::{self, count, duration, number};
use crate::report::plan::calendar::Calendar;
use crate::study::plan::{Account, Future, Plan, Resource};

/// What the plan's verdict must say if the totals do not fit.
pub fn verdict(plan: &Plan) -> Option<String> {
    let mut sentences = Vec::new();
    let over_quota = futures_over(plan, |account| account.pool.is_none());
    if !over_quota.is_empty() {
        sentences.push(format!(
            "The quota is exceeded in {}.",
            words::list(over_quota)
        ));
    }
    let over_pool = futures_over(plan, |account| account.pool.is_some());
    if !over_pool.is_empty() {
        sentences.push(format!(
            "A shared node pool is too small in {}.",
            words::list(over_pool)
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn futures_over(plan: &Plan, is_wanted: fn(&Account) -> bool) -> Vec<&Future> {
    let mut futures = Vec::new();
    for fleet in &plan.fleet {
        if fleet
            .resources
            .iter()
            .any(|total| is_wanted(&total.account) && !total.fits())
        {
            futures.push(&fleet.future);
        }
    }
    futures
}

/// One for each quota and each pool that is too small, and one if the totals leave out a service's needs.
pub fn all(plan: &Plan) -> Vec<String> {
    let mut sentences = Vec::new();
    for case in deciding_cases(plan) {
        if case.has_limit_to_show() {
            sentences.push(about_limit(plan, case));
        }
    }
    let without_bounds = plan
        .services
        .iter()
        .filter(|service| {
            service
                .outlooks
                .iter()
                .any(|outlook| outlook.bounds.is_none())
        })
        .count();
    if without_bounds > 0 && !plan.fleet.is_empty() {
        sentences.push(format!(
            "In some futures no bounds meet the objectives of {}. \
             The totals for those futures may be too low.",
            count(without_bounds, "service")
        ));
    }
    sentences
}

fn about_limit(plan: &Plan, case: QuotaCase<'_>) -> String {
    let QuotaCase { future, total } = case;
    let account = &total.account;
    let limit = amount(account.resource, account.quota.unwrap_or_default());
    let subject = match &account.pool {
        Some(pool) => format!("The pool `{pool}`, whose maxNodes allows {limit},"),
        None => format!("The quota of {limit}"),
    };
    let Some(time) = total.runs_out() else {
        let until = match date_of(plan, plan.services[0].input.duration()) {
            Some(end) => format!(" until {}", end.strftime("%-d %B %Y")),
            None => String::new(),
        };
        let need = amount(account.resource, case.need());
        return format!("{subject} holds{until}: you will need {need}.");
    };
    let settings = if total.today.runs_out_seconds == total.planned.runs_out_seconds {
        ""
    } else if total.today.runs_out_seconds == Some(time.0) {
        ", with today's bounds"
    } else {
        ", with the bounds to ship"
    };
    let mut sentence = format!("{subject} runs out {}", moment(plan, time));
    if plan.futures.len() > 1 || future.growth != 1.0 {
        sentence += &format!(" in {future}");
    }
    let need = amount(account.resource, rounded_up(case.need()));
    format!("{sentence}{settings}: you will need {need}.")
}

/// From 100 on, a number is shown without decimals, and a need of 110.4 must not read as 110.
fn rounded_up(need: f64) -> f64 {
    if need < 100.0 {
        need
    } else {
        (need - 1e-6).ceil()
    }
}

fn amount(resource: Resource, value: f64) -> String {
    let unit = unit_name(resource);
    if value == 1.0 {
        format!("1 {}", unit.trim_end_matches('s'))
    } else {
        format!("{} {unit}", number(value))
    }
}

fn moment(plan: &Plan, time: Seconds) -> String {
    match date_of(plan, time) {
        Some(date) => date.strftime("on %-d %B %Y at %H:%M UTC").to_string(),
        None => elapsed(time),
    }
}

/// The same moment, for a table or a picture.
pub fn short_moment(plan: &Plan, time: Seconds) -> String {
    match date_of(plan, time) {
        Some(date) => {
            let year = Calendar::of(&plan.services[0].input).year(time.0);
            date.strftime(&format!("%-d %b{year} %H:%M")).to_string()
        }
        None => elapsed(time),
    }
}

fn elapsed(time: Seconds) -> String {
    if time == Seconds::ZERO {
        "at once".into()
    } else {
        format!("after {}", duration(time.as_f64()))
    }
}
