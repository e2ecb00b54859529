//! What to provision.

mod data;
mod pictures;

use super::figure::Figure;
use super::render::csv::write_objects;
use super::scores::{self, money, when};
use super::{Cell, Report, Table, Tone};
use crate::base::words::{self, count, duration, number, percent};
use crate::sim::Score;
use crate::study::plan::{Chance, Headroom, Need, Outlook, Plan, Service, Spread, Supply, TRIAL};

/// Of a fleet's services that miss, in the terminal.
const SHOWN: usize = 12;

pub fn report<'a>(plan: &Plan) -> Report<'a> {
    let (first, is_fleet) = (&plan.services[0], plan.services.len() > 1);
    let title = format!(
        "hpasim plan: {}",
        if is_fleet { count(plan.services.len(), "service") } else { first.scenario.autoscaler.object.full_name() }
    );
    let tone = match (plan.is_met(), plan.doubts.is_empty()) {
        (false, _) => Tone::Bad,
        (true, false) => Tone::Doubtful,
        (true, true) => Tone::Good,
    };
    let mut report = Report::new(title, tone, verdict(plan), plan.notes.clone());
    let all = || {
        plan.services
            .iter()
            .zip(&plan.outlooks)
            .flat_map(|(service, outlooks)| outlooks.iter().map(move |own| (service, own)))
    };
    report.table(coincident(plan));
    if is_fleet {
        let missing: Vec<_> = all().filter(|(_, own)| !own.is_met()).collect();
        let more = if missing.len() > SHOWN {
            format!(" (the first {SHOWN} of {}; all are in plan.csv)", missing.len())
        } else {
            String::new()
        };
        report.table(outlooks(
            &format!("Where today's settings miss{more}"),
            true,
            &missing[..missing.len().min(SHOWN)],
        ));
        report.table(outlooks("Every service", true, &all().collect::<Vec<_>>()).for_page_only());
    } else {
        report.description = first.scenario.settings().description.clone();
        report.table(outlooks("", false, &all().collect::<Vec<_>>()));
    }
    report.text(format!(
        "Chance is that of meeting {} with today's settings, over {}, with its 95% interval. Peaks are median / 95th / 99th percentile. \
         Needs is the least minimum and maximum that meet it with 95% confidence, then their chance on fresh samples.",
        if is_fleet { "the objectives".into() } else { scores::objectives(&first.objectives) },
        count(first.samples, "sample"),
    ));
    let warm_starts = all().filter_map(|(service, own)| {
        let (warm, whose) = (own.warm_start?, if is_fleet { format!("{}, ", service.name) } else { String::new() });
        let (lead, at) =
            (duration(warm.lead.as_f64()), when(&service.scenario, (service.stretch.from + warm.event_at).as_f64()));
        Some(format!(
            "{whose}{}: have {} Ready at {at}, by raising the minimum {lead} before",
            own.future.name(),
            count(warm.pods, "pod")
        ))
    });
    report.list("Before an event", warm_starts.take(SHOWN));
    if !is_fleet {
        headroom(&mut report, &plan.headroom[0]);
    }
    report.list("Confidence is low", plan.doubts.iter().take(SHOWN).cloned());
    let rows: Vec<_> = all().map(|(service, own)| data::row(service, own)).collect();
    report.summarise(data::summary(plan, &rows));
    report.file("plan.csv", move |out| write_objects(out, &rows));
    report.figures.push((
        "plan",
        Figure { title: report.title.clone(), subtitle: report.verdict.clone(), panels: pictures::panels(plan) },
    ));
    report
}

fn verdict(plan: &Plan) -> String {
    let missed = |index: &usize| plan.outlooks.iter().any(|outlooks| !outlooks[*index].is_met());
    let missed: Vec<String> = (0..plan.futures.len()).filter(missed).map(|index| plan.futures[index].name()).collect();
    let mut verdict = match missed.len() {
        0 => format!(
            "Today's settings meet the objectives in every future: {}.",
            words::list(plan.futures.iter().map(|own| own.name()))
        ),
        some => format!(
            "Today's settings miss the objectives in {some} of {}: {}.",
            count(plan.futures.len(), "future"),
            words::list(missed)
        ),
    };
    let over: Vec<_> =
        plan.together.iter().filter(|own| !own.needs.iter().all(Need::fits)).map(|own| own.future.name()).collect();
    if !over.is_empty() {
        verdict += &format!(" The quota is exceeded in {}.", words::list(over));
    }
    verdict + if plan.doubts.is_empty() { "" } else { " Low confidence." }
}

fn spread(spread: Spread) -> Cell {
    Cell::number(spread.p95, |_| [spread.p50, spread.p95, spread.p99].map(number).join(" / "))
}

fn supply_name(supply: Supply) -> &'static str {
    match supply {
        Supply::Cores => "cores",
        Supply::Memory => "GiB",
        Supply::Nodes => "nodes",
    }
}

fn outlooks(title: &str, names_service: bool, rows: &[(&Service, &Outlook)]) -> Table {
    let whole = |share: f64| format!("{:.0}%", (share * 100.0).floor());
    let chance = |own: Chance| {
        Cell::number(own.share, |_| {
            format!("{} ({}-{})", whole(own.share), (own.low * 100.0).floor(), (own.high * 100.0).ceil())
        })
    };
    let reserved = |own: &Outlook, size: f64| {
        own.spread(Score::PeakReplicas).filter(|_| size > 0.0).map(|peak| spread(peak.times(size)))
    };
    let median_hours = |own: &Outlook| own.spread(Score::PodHours).map(|hours| hours.p50);
    type Column<'a> = (&'a str, &'a dyn Fn(&Service, &Outlook) -> Option<Cell>);
    let columns: [Column<'_>; 11] = [
        ("service", &|service, _| names_service.then(|| service.name.as_str().into())),
        ("future", &|_, own| Some(own.future.name().into())),
        ("chance", &|_, own| Some(chance(own.chance))),
        ("peak pods", &|_, own| own.spread(Score::PeakReplicas).map(spread)),
        ("cores", &|service, own| reserved(own, service.scenario.pod.size().0).filter(|_| !names_service)),
        ("GiB", &|service, own| reserved(own, service.scenario.pod.size().1).filter(|_| !names_service)),
        ("nodes", &|_, own| own.spread(Score::PeakNodes).map(spread)),
        ("pod-hours", &|service, own| {
            median_hours(own)
                .filter(|_| service.scenario.pod_hour_price().is_none())
                .map(|hours| Cell::number(hours, number))
        }),
        ("cost", &|service, own| Some(Cell::number(median_hours(own)? * service.scenario.pod_hour_price()?, money))),
        ("needs", &|_, own| {
            Some(own.bounds.map_or("no bounds do".into(), |bounds| format!("{} to {}", bounds.min, bounds.max)).into())
        }),
        ("then", &|_, own| own.bounds.map(|bounds| Cell::number(bounds.fresh_chance.share, whole))),
    ];
    let columns: Vec<_> =
        columns.iter().filter(|column| rows.iter().any(|(service, own)| column.1(service, own).is_some())).collect();
    let row = |(service, own): &(&Service, &Outlook)| {
        columns.iter().map(|column| column.1(service, own).unwrap_or_default()).collect()
    };
    Table::new(title, columns.iter().map(|column| column.0), rows.iter().map(row))
}

fn coincident(plan: &Plan) -> Table {
    let rows = plan.together.iter().flat_map(|together| {
        together.needs.iter().map(|need| {
            let mut parts: Vec<_> = plan.services.iter().zip(&need.parts).collect();
            parts.sort_by(|a, b| b.1.total_cmp(a.1));
            let total = need.parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let most = words::list(
                parts.iter().take(2).map(|(service, part)| format!("{} {:.0}%", service.name, 100.0 * **part / total)),
            );
            let quota = need.quota.map_or_else(Cell::default, |quota| {
                Cell::number(quota, |quota| format!("{}{}", if need.fits() { "" } else { "over " }, number(quota)))
            });
            let [separate, at_max] = [need.separate.p95, need.at_max].map(|value| Cell::number(value, number));
            vec![
                together.future.name().into(),
                supply_name(need.supply).into(),
                spread(need.coincident),
                quota,
                separate,
                at_max,
                most.into(),
            ]
        })
    });
    Table::new(
        "At the same moment",
        ["future", "", "coincident peak", "quota", "sum of peaks (95th)", "all at max", "most of it"],
        rows,
    )
}

fn headroom(report: &mut Report<'_>, hours: &[Headroom]) {
    let least = |of: fn(&Headroom) -> f64| hours.iter().min_by(|a, b| of(a).total_cmp(&of(b)));
    if let Some((step, ramp)) = least(|own| own.step).zip(least(|own| own.ramp)) {
        report.text(format!(
            "Headroom on a typical day is least at {:02}:00 for a sudden step (+{}), and at {:02}:00 for a ramp of {} (+{} a minute).",
            step.hour,
            percent(step.step),
            ramp.hour,
            duration(TRIAL.as_f64()),
            percent(ramp.ramp),
        ));
    }
    let row = |own: &Headroom| {
        vec![
            format!("{:02}:00", own.hour).into(),
            Cell::number(own.replicas as f64, number),
            Cell::number(own.step, percent),
            Cell::number(own.ramp, percent),
        ]
    };
    report.table(
        Table::new(
            "Headroom by hour",
            ["hour", "pods", "largest step", "steepest ramp, a minute"],
            hours.iter().map(row),
        )
        .for_page_only(),
    );
}
