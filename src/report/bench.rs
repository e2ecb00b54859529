//! How configurations rank, and how far from ideal they are.

use serde_json::{Value, json};

use super::figure::{Figure, Ink, Mark, Panel, Shape, XAxis, YAxis};
use super::render::csv::write_objects;
use super::scores::{self, show};
use super::{Cell, Report, Table, Tone};
use crate::base::words::{change, count, number, percent};
use crate::sim::Score;
use crate::study::bench::{
    Bench, Elasticity, FORMAT_VERSION, Measured, Regression, Scale, Standing,
};

type Measure<'a> = dyn Fn(&Measured) -> f64 + 'a;

/// `regressions` is None without a baseline.
pub fn report<'a>(
    bench: &Bench,
    scale: Option<&Scale>,
    regressions: Option<&[Regression]>,
) -> Report<'a> {
    let best = &bench.standings[0];
    let overload = |own: &Measured| own.scores.of(Score::OverloadShare);
    let ranking = format!(
        "{} ranks first on {}, at {:.2} times the optimum's cost with {} overload.",
        best.name,
        count(bench.workloads.len(), "workload"),
        best.mean(|own| own.cost_multiple),
        percent(best.mean(overload)),
    );
    let (tone, verdict) = match regressions {
        None => (Tone::Plain, ranking.clone()),
        Some([]) => (
            Tone::Good,
            format!("No regression against the baseline. {ranking}"),
        ),
        Some(found) => (
            Tone::Bad,
            format!(
                "{} against the baseline. {ranking}",
                count(found.len(), "regression")
            ),
        ),
    };
    let mut report = Report::new("hpasim bench".into(), tone, verdict, bench.notes.clone());
    let regression = |own: &Regression| {
        let [before, after] = [own.before, own.after]
            .map(|value| Cell::number(value, |value| show(own.score, value)));
        vec![
            own.candidate.as_str().into(),
            own.workload.as_str().into(),
            own.score.name().into(),
            before,
            after,
            change(own.before, own.after).into(),
        ]
    };
    let found = regressions.unwrap_or_default();
    report.table(Table::new(
        "Regressions",
        ["candidate", "workload", "score", "baseline", "now", ""],
        found.iter().map(regression),
    ));

    let two_places = |value: f64| Cell::number(value, |value| format!("{value:.2}"));
    let figures = |mean: &dyn Fn(&Measure<'_>) -> f64| {
        let measure = |index: usize| {
            Cell::number(
                mean(&|own| own.elasticity.values()[index]),
                if index < 4 { percent } else { number },
            )
        };
        let ours = [
            two_places(mean(&|own| own.cost_multiple)),
            Cell::number(mean(&overload), percent),
            Cell::number(
                mean(&|own| own.scores.of(Score::ScaleEvents)).round(),
                number,
            ),
        ];
        ours.into_iter()
            .chain((0..5).map(measure))
            .collect::<Vec<_>>()
    };
    let columns = [
        "cost",
        "overload",
        "events",
        "under",
        "over",
        "time under",
        "time over",
        "jitter",
    ];
    let row = |(own, rank): (&Standing, usize)| {
        let rank = if own.is_reference {
            "ref".into()
        } else {
            rank.to_string()
        };
        [
            vec![
                rank.into(),
                own.name.as_str().into(),
                two_places(own.penalised_cost(bench.overload_weight)),
            ],
            figures(&|of| own.mean(of)),
        ]
        .concat()
    };
    report.table(Table::new(
        "",
        ["", "", "score"].into_iter().chain(columns),
        bench.standings.iter().zip(1..).map(row),
    ));
    report.text(format!(
        "Figures are means over the workloads. Cost is a multiple of the optimum's, and the score is cost plus {} times the overload share \
         (--overload-weight). The last five are SPEC's provisioning accuracies, timeshares and jitter.",
        number(bench.overload_weight)
    ));
    let each = || {
        bench.standings.iter().flat_map(|own| {
            bench
                .workloads
                .iter()
                .zip(&own.results)
                .map(move |(workload, result)| (own, workload, result))
        })
    };
    let rows = each().map(|(own, workload, result)| {
        [
            vec![own.name.as_str().into(), workload.as_str().into()],
            figures(&|of| of(result)),
        ]
        .concat()
    });
    report.table(
        Table::new(
            "Each workload",
            ["candidate", "workload"].into_iter().chain(columns),
            rows,
        )
        .for_page_only(),
    );

    let entry = |(own, workload, result): (&Standing, &String, &Measured)| {
        let mut entry = json!({"candidate": own.name, "workload": workload, "reference": own.is_reference, "cost_multiple": result.cost_multiple});
        let measures = Elasticity::NAMES
            .into_iter()
            .zip(result.elasticity.values())
            .map(|(name, value)| (name.to_owned(), value.into()));
        if let (Value::Object(entry), Value::Object(scores)) =
            (&mut entry, scores::to_json(&result.scores))
        {
            entry.extend(scores.into_iter().chain(measures));
        }
        entry
    };
    let entries: Vec<Value> = each().map(entry).collect();
    let ranked = bench.standings.iter().filter(|own| !own.is_reference);
    let regression = |own: &Regression| json!({"candidate": own.candidate, "workload": own.workload, "score": own.score.name(), "baseline": own.before, "value": own.after});
    report.summarise(json!({
        "format_version": FORMAT_VERSION,
        "scale": scale,
        "ranking": ranked.map(|own| json!({"candidate": own.name, "score": own.penalised_cost(bench.overload_weight)})).collect::<Value>(),
        "regressions": regressions.map(|found| found.iter().map(regression).collect::<Value>()),
        "results": entries,
    }));
    report.file("bench.csv", move |out| write_objects(out, &entries));
    report.figures.push((
        "bench",
        Figure {
            title: report.title.clone(),
            subtitle: ranking,
            panels: panels(bench),
        },
    ));
    report
}

/// The best candidates and the default behavior. The other two references have no overload, and a known cost.
fn panels(bench: &Bench) -> Vec<Panel> {
    let (references, candidates): (Vec<&Standing>, Vec<_>) =
        bench.standings.iter().partition(|own| own.is_reference);
    let shown: Vec<_> = candidates
        .into_iter()
        .zip(Ink::CYCLE)
        .chain(references.into_iter().zip([Ink::GREY, Ink::PALE]))
        .collect();
    let panel = |title: &str, axis, value: fn(&Measured) -> f64| {
        let bars = |(slot, (own, ink)): (usize, &(&Standing, Ink))| {
            let points = own
                .results
                .iter()
                .zip(0..)
                .map(|(result, at)| (f64::from(at), value(result)));
            Mark::new(
                &own.name,
                *ink,
                Shape::Bars {
                    slot,
                    of: shown.len(),
                },
                points.collect(),
            )
        };
        Panel::new(
            title,
            XAxis::Categories(bench.workloads.clone()),
            axis,
            shown.iter().enumerate().map(bars).collect(),
        )
    };
    vec![
        panel("Cost, in optimums", YAxis::Number, |own| own.cost_multiple),
        panel("Time in overload", YAxis::Percent, |own| {
            100.0 * own.scores.of(Score::OverloadShare)
        }),
        panel("Scale events", YAxis::Number, |own| {
            own.scores.of(Score::ScaleEvents)
        }),
    ]
}
