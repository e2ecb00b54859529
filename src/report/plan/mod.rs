//! What to provision.

mod data;
mod pictures;

use super::figure::Figure;
use super::render::csv::write_objects;
use super::scores::{self, money};
use super::{Cell, Report, Table, Tone};
use crate::base::words::{self, count, duration, number, percent};
use crate::sim::Score;
use crate::study::plan::{
    Chance, Headroom, Need, Outcome, Outlook, Plan, Service, Spread, Supply, TRIAL,
};

/// Of a fleet's services that miss, in the terminal.
const SHOWN: usize = 12;

pub fn report<'a>(plan: &Plan) -> Report<'a> {
    let (first, is_fleet) = (&plan.services[0], plan.services.len() > 1);
    let title = format!(
        "hpasim plan: {}",
        if is_fleet {
            count(plan.services.len(), "service")
        } else {
            first.scenario.autoscaler.object.full_name()
        }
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
    let every: Vec<_> = all().collect();
    if is_fleet {
        let missing: Vec<_> = all().filter(|(_, own)| !own.is_met()).collect();
        let title = format!(
            "What the services that miss need ({} of {}; all are in plan.csv)",
            missing.len().min(SHOWN),
            missing.len()
        );
        report.table(planned(&title, true, &missing[..missing.len().min(SHOWN)]));
        report.table(today("Every service, with today's settings", true, &every).for_page_only());
        report.table(
            planned("Every service, with the bounds that it needs", true, &every).for_page_only(),
        );
    } else {
        report.description = first.scenario.settings().description.clone();
        report.table(today("With today's settings", false, &every));
        report.table(planned(
            "With the least bounds for 95% confidence against overload, on fresh samples",
            false,
            &every,
        ));
    }
    report.text(format!(
        "Chance is that of meeting {} in {}. Peaks are median/95th/99th percentile.{}",
        if is_fleet {
            "the objectives".into()
        } else {
            scores::objectives(&first.objectives)
        },
        count(first.samples, "sample")
            + if first.samples > 1 {
                ", with its 95% interval"
            } else {
                ""
            },
        if every.iter().any(|own| own.1.warm_start.is_some()) {
            " To warm up, raise the minimum that long before the event."
        } else {
            ""
        },
    ));
    if !is_fleet {
        headroom(&mut report, &plan.headroom[0]);
    }
    report.list("Confidence is low", plan.doubts.iter().take(SHOWN).cloned());
    let rows: Vec<_> = all()
        .map(|(service, own)| data::row(service, own))
        .collect();
    report.summarise(data::summary(plan, &rows));
    report.file("plan.csv", move |out| write_objects(out, &rows));
    report.figures.push((
        "plan",
        Figure {
            title: report.title.clone(),
            subtitle: report.verdict.clone(),
            panels: pictures::panels(plan),
        },
    ));
    report
}

fn verdict(plan: &Plan) -> String {
    let missed = |index: &usize| {
        plan.outlooks
            .iter()
            .any(|outlooks| !outlooks[*index].is_met())
    };
    let missed: Vec<String> = (0..plan.futures.len())
        .filter(missed)
        .map(|index| plan.futures[index].name())
        .collect();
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
    let over: Vec<_> = plan
        .together
        .iter()
        .filter(|own| !own.needs.iter().all(Need::fits))
        .map(|own| own.future.name())
        .collect();
    if !over.is_empty() {
        verdict += &format!(" The quota is exceeded in {}.", words::list(over));
    }
    verdict
        + if plan.doubts.is_empty() {
            ""
        } else {
            " Low confidence."
        }
}

fn spread(spread: Spread) -> Cell {
    Cell::number(spread.p95, |_| {
        [spread.p50, spread.p95, spread.p99].map(number).join("/")
    })
}

fn supply_name(supply: Supply) -> &'static str {
    match supply {
        Supply::Cores => "cores",
        Supply::Memory => "GiB",
        Supply::Nodes => "nodes",
    }
}

type Row<'a> = (&'a Service, &'a Outlook);
type Column<'a> = (&'a str, &'a dyn Fn(&Service, &Outlook) -> Option<Cell>);

fn today(title: &str, names_service: bool, rows: &[Row<'_>]) -> Table {
    outcomes(title, names_service, rows, |own| Some(&own.today), &[], &[])
}

fn planned(title: &str, names_service: bool, rows: &[Row<'_>]) -> Table {
    let bounds = |_: &Service, own: &Outlook| {
        Some(
            own.bounds
                .as_ref()
                .map_or("none do".into(), |own| {
                    format!("{} to {}", own.min, own.max)
                })
                .into(),
        )
    };
    let warm_up = |_: &Service, own: &Outlook| {
        own.warm_start.map(|own| {
            format!(
                "{}, {}",
                count(own.pods, "pod"),
                duration(own.lead.as_f64())
            )
            .into()
        })
    };
    outcomes(
        title,
        names_service,
        rows,
        |own| Some(&own.bounds.as_ref()?.fresh),
        &[("bounds", &bounds)],
        &[("warm up", &warm_up)],
    )
}

/// Columns with nothing in them are left out.
fn outcomes(
    title: &str,
    names_service: bool,
    rows: &[Row<'_>],
    pick: fn(&Outlook) -> Option<&Outcome>,
    before: &[Column<'_>],
    after: &[Column<'_>],
) -> Table {
    let whole = |share: f64| (share * 100.0 + 1e-9).floor();
    let chance = |own: Chance| {
        Cell::number(own.share, |share| {
            let interval = format!(" ({}-{})", whole(own.low), (own.high * 100.0).ceil());
            format!(
                "{}%{}",
                whole(share),
                if own.low < own.high { &interval } else { "" }
            )
        })
    };
    let peak = |own: &Outlook, size: f64| {
        pick(own)?
            .spread(Score::PeakReplicas)
            .filter(|_| size > 0.0)
            .map(|peak| spread(peak.times(size)))
    };
    let hours = |own: &Outlook| pick(own)?.spread(Score::PodHours).map(|hours| hours.p50);
    let names: [Column<'_>; 2] = [
        ("service", &|service, _| {
            names_service.then(|| service.name.as_str().into())
        }),
        ("future", &|_, own| Some(own.future.name().into())),
    ];
    let figures: [Column<'_>; 7] = [
        ("chance", &|_, own| Some(chance(pick(own)?.chance))),
        ("peak pods", &|_, own| peak(own, 1.0)),
        ("cores", &|service, own| {
            peak(own, service.scenario.pod.size().0)
        }),
        ("GiB", &|service, own| {
            peak(own, service.scenario.pod.size().1)
        }),
        ("nodes", &|_, own| {
            pick(own)?.spread(Score::PeakNodes).map(spread)
        }),
        ("pod-hours", &|service, own| {
            hours(own)
                .filter(|_| service.scenario.pod_hour_price().is_none())
                .map(|hours| Cell::number(hours, number))
        }),
        ("cost", &|service, own| {
            Some(Cell::number(
                hours(own)? * service.scenario.pod_hour_price()?,
                money,
            ))
        }),
    ];
    let columns = [&names, before, &figures, after].concat();
    let columns: Vec<_> = columns
        .iter()
        .filter(|column| {
            rows.iter()
                .any(|(service, own)| column.1(service, own).is_some())
        })
        .collect();
    let row = |(service, own): &Row<'_>| {
        columns
            .iter()
            .map(|column| column.1(service, own).unwrap_or_default())
            .collect()
    };
    Table::new(
        title,
        columns.iter().map(|column| column.0),
        rows.iter().map(row),
    )
}

fn coincident(plan: &Plan) -> Table {
    let rows = plan.together.iter().flat_map(|together| {
        together.needs.iter().map(|need| {
            let mut parts: Vec<_> = plan.services.iter().zip(&need.parts).collect();
            parts.sort_by(|a, b| b.1.total_cmp(a.1));
            let total = need.parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let most =
                words::list(parts.iter().take(2).map(|(service, part)| {
                    format!("{} {:.0}%", service.name, 100.0 * **part / total)
                }));
            let quota = need.quota.map_or_else(Cell::default, |quota| {
                Cell::number(quota, |quota| {
                    format!(
                        "{}{}",
                        if need.fits() { "" } else { "over " },
                        number(quota)
                    )
                })
            });
            let [separate, at_max] =
                [need.separate.p95, need.at_max].map(|value| Cell::number(value, number));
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
        [
            "future",
            "",
            "coincident peak",
            "quota",
            "sum of peaks (95th)",
            "all at max",
            "most of it",
        ],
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
