//! What overload would set off in a real service, where the scenario has no `serving` to replay it.

use crate::base::words::{count, duration, percent};
use crate::report::{Report, Tone};
use crate::sim::Score;
use crate::study::run::Run;
use crate::study::run::probe_trial::ProbeTrial;

/// Full pods keep callers waiting beyond any usual timeout within this long.
const LONG_OVERLOAD_SECONDS: f64 = 120.0;

/// Says what the probes would do, if they would fail.
pub fn add_probe_trial(report: &mut Report<'_>, run: &Run) {
    let Some(trial) = run.probe_trial() else {
        return;
    };
    if report.tone != Tone::Bad {
        report.tone = Tone::Doubtful;
    }
    report.essential(describe(trial));
    for note in trial.scenario.notes().assumptions {
        if !report.notes.assumptions.contains(&note) {
            report.notes.assume(note);
        }
    }
}

fn describe(trial: &ProbeTrial) -> String {
    let effect = if trial.restarts > 0.0 {
        format!("pods restart {}", count(trial.restarts as i64, "time"))
    } else {
        "busy pods turn unready".into()
    };
    let requests = trial.scenario.model.workload.requests.as_ref();
    let defaults = requests.map_or_else(String::new, |requests| {
        let server = &requests.server.settings;
        format!(
            " with requests of {}, a timeout of {} and no retries",
            duration(server.service_seconds),
            duration(server.timeout_seconds)
        )
    });
    format!(
        "It would not recover so cleanly: the pods are full for longer than their probes tolerate. \
         In a trial{defaults}, {effect}, {} of the requests fail, and it is overloaded for {}. \
         To replay your own figures, add `serving` to the scenario.",
        percent(trial.failed_share),
        duration(trial.overload_seconds)
    )
}

/// For a long overload that no trial speaks of.
pub fn retries(run: &Run) -> Option<&'static str> {
    let is_long = run.scores.of(Score::LongestOverloadSeconds) >= LONG_OVERLOAD_SECONDS;
    let is_modelled = run.scenario.model.workload.requests.is_some();
    (is_long && !is_modelled && run.has_full_pods() && run.probe_trial().is_none()).then_some(
        "Timeouts and retries are not modelled, and can make so long an overload last. To replay them, \
         add your own figures, as in `serving: {serviceSeconds: 0.1, timeoutSeconds: 1, retries: 2}`.",
    )
}
