//! What users feel: failed and slow requests, latency and restarts, in words and as panels.

use crate::base::words::{count, duration, percent};
use crate::report::render::figure::{Colour, Mark, Panel, Shape, XAxis, YAxis, points_of};
use crate::report::scores::{show, when};
use crate::sim::{RequestRow, Score, ServerSettings};
use crate::study::explain::failures::{FAILING_SHARE, failing_stretches, request_rows};
use crate::study::run::Run;
use crate::study::run::thin::thin;

/// Such as `fails 12% of its requests, and its pods restart 18 times`. None without `serving`.
pub fn outcome(run: &Run) -> Option<String> {
    let mut text = match run.scores.get(Score::FailedShare)? {
        0.0 => "fails no request".into(),
        share => format!("fails {} of its requests", percent(share)),
    };
    let restarts = run.scores.of(Score::Restarts) as i64;
    if restarts > 0 {
        text += &format!(", and its pods restart {}", count(restarts, "time"));
    } else if let Some(slow) = run.scores.get(Score::SlowShare) {
        text += &format!(", and {} miss the SLO", percent(slow));
    }
    Some(text)
}

/// The first rows of a run's table.
pub fn facts(run: &Run) -> Vec<(&'static str, String)> {
    let Some(requests) = &run.scenario.model.workload.requests else {
        return Vec::new();
    };
    let shown = |score| show(score, run.scores.of(score));
    let mut shares = format!("{} failed", shown(Score::FailedShare));
    if let Some(slow) = slow_means(&requests.server.settings) {
        shares += &format!("; {} {slow}", shown(Score::SlowShare));
    }
    let mut rows = vec![("Requests", shares)];
    rows.extend(describe_failing(run).map(|text| ("Failing", text)));
    if run.scores.of(Score::FailedShare) < 1.0 {
        let latency = format!(
            "half of the answers within {}, 95% within {}, 99% within {}",
            shown(Score::P50LatencySeconds),
            shown(Score::P95LatencySeconds),
            shown(Score::P99LatencySeconds)
        );
        rows.push(("Latency", latency));
    }
    let restarts = run.scores.of(Score::Restarts) as i64;
    if restarts > 0 {
        rows.push((
            "Restarts",
            format!("{} killed", count(restarts, "container")),
        ));
    }
    rows
}

fn describe_failing(run: &Run) -> Option<String> {
    let stretches = failing_stretches(&run.scenario, &run.timeline);
    let &(first, _) = stretches.first()?;
    let &(_, last) = stretches.last()?;
    let mut text = format!(
        "{} or more fail for {} in all, first at {}",
        percent(FAILING_SHARE),
        duration(stretches.iter().map(|(from, to)| to - from).sum()),
        when(&run.scenario, first)
    );
    if last >= run.scenario.demand().end().as_f64() {
        text += "; it has not recovered when the run ends";
    }
    Some(text)
}

/// None without an SLO.
fn slow_means(server: &ServerSettings) -> Option<String> {
    let over = |verb: &str, slo: Option<f64>| Some(format!(" or {verb} over {}", duration(slo?)));
    let limits = [
        over("took", server.latency_slo),
        over("waited", server.wait_slo),
    ];
    let limits: String = limits.into_iter().flatten().collect();
    (!limits.is_empty()).then(|| format!("failed{limits}"))
}

/// Failures, latency and, where a container can be killed, restarts.
pub fn panels(run: &Run, time: &XAxis) -> Vec<Panel> {
    let Some(requests) = &run.scenario.model.workload.requests else {
        return Vec::new();
    };
    let server = &requests.server.settings;
    let mut panels = vec![failures(run, server, time), latency(run, server, time)];
    if requests.liveness.is_some() || requests.memory_limit.is_some() {
        let points = points_of(&run.timeline.restarts);
        let killed = Mark::new(
            "containers killed so far",
            Colour::RED,
            Shape::Steps,
            points,
        );
        panels.push(Panel::new(
            "Restarts",
            time.clone(),
            YAxis::Number,
            vec![killed],
        ));
    }
    panels
}

fn failures(run: &Run, server: &ServerSettings, time: &XAxis) -> Panel {
    let failed = |row: &RequestRow| 100.0 * row.failed_share();
    let mut marks = vec![curve(run, "failed", Colour::RED, Shape::Area, failed)];
    if let Some(label) = slow_means(server) {
        let slow = |row: &RequestRow| 100.0 * row.slow_share();
        marks.insert(0, curve(run, &label, Colour::ORANGE, Shape::Steps, slow));
    }
    Panel {
        // A share that nobody would notice must not fill the panel.
        least_top: 100.0 * FAILING_SHARE,
        ..Panel::new("Failed requests", time.clone(), YAxis::Percent, marks)
    }
}

fn latency(run: &Run, server: &ServerSettings, time: &XAxis) -> Panel {
    // The mean of a vanishing number of answers says nothing.
    let mean = |row: &RequestRow| {
        let mean = row.mean_latency().filter(|_| row.failed_share() < 0.999);
        mean.unwrap_or(f64::NAN)
    };
    let label = "mean of the answers, where there are any";
    let mut marks = vec![curve(run, label, Colour::BLUE, Shape::Steps, mean)];
    if let Some(slo) = server.latency_slo {
        marks.push(Mark::level(
            format!("SLO {}", duration(slo)),
            Colour::GREY,
            slo,
        ));
    }
    Panel::new("Latency (seconds)", time.clone(), YAxis::Number, marks)
}

fn curve(
    run: &Run,
    label: &str,
    colour: Colour,
    shape: Shape,
    value: impl Fn(&RequestRow) -> f64,
) -> Mark {
    let end = run.scenario.demand().end().as_f64();
    // A reconcile at the very end has no requests after it.
    let rows = request_rows(&run.scenario, &run.timeline).filter(|&(time, _)| time < end);
    let points = thin(
        rows.map(|(time, row)| (time, value(row))),
        run.resolution.clone(),
    );
    Mark::new(label, colour, shape, points).thinned_to(&run.resolution)
}
