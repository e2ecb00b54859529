//! What a user should know about a scenario.

/// An assumption or a warning about a scenario.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScenarioNote {
    /// No `initialReplicas` is stated, so the run starts with enough pods for the first sample.
    InitialReplicas {
        /// The pods at the start.
        replicas: i64,
    },
    /// The settings give the HPA a `behavior`, which switches the controller's algorithm.
    CreatesBehavior,
    /// `trace.signals` binds a signal that nothing reads.
    UnreadSignal {
        /// The signal that is bound.
        signal: String,
        /// The signals that are read.
        in_use: Vec<String>,
    },
}

impl From<ScenarioNote> for super::Note {
    fn from(note: ScenarioNote) -> Self {
        Self::Scenario(note)
    }
}
