//! A trial of what overload would do to the pods of a scenario that does not describe its serving.

use serde_json::json;

use super::Scenario;
use crate::base::path::KeyPath;
use crate::base::words::duration;
use crate::note::Note;

/// A typical web request. When a probe fails hardly depends on it, since a backlog's wait does not.
const SERVICE_SECONDS: f64 = 0.1;
const TIMEOUT_SECONDS: f64 = 30.0;

impl Scenario {
    /// This scenario with a default `serving`. None if it has one already or cannot have one, or if
    /// load cannot fail any of its probes.
    pub(crate) fn with_trial_serving(&self) -> Option<Self> {
        let main = &self.pod.main;
        let mut probes = main.readiness_probe.iter().chain(&main.liveness_probe);
        let is_exposed = probes.any(|probe| main.is_behind_requests(probe));
        if !is_exposed || self.settings().serving.is_some() {
            return None;
        }
        let serving = json!({"serviceSeconds": SERVICE_SECONDS, "timeoutSeconds": TIMEOUT_SECONDS});
        let mut trial = self.with(&[(KeyPath::of("serving"), serving)]).ok()?;
        let sentence = format!(
            "In the trial of the probes, a request takes {SERVICE_SECONDS} s, and callers wait {} \
             and do not retry (serving).",
            duration(TIMEOUT_SECONDS)
        );
        trial
            .lifecycle_notes
            .assume(Note::new("trial-serving", sentence));
        Some(trial)
    }
}
