//! The wording of notes about what was fetched from Prometheus.

use std::fmt;

use crate::note::FetchNote;

impl fmt::Display for FetchNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownContainer { container } => write!(
                f,
                "The container `{container}` is not in the manifests, so it is left out. \
                 If the HPA counts it, add it under pods.containers."
            ),
            Self::IdleCpu {
                container,
                millicores,
                is_measured,
            } => write!(
                f,
                "An idle {container} uses {millicores}m of cpu: {} (idleCpu).",
                basis(*is_measured)
            ),
            Self::IdleMemory {
                container,
                mebibytes,
                is_measured,
            } => write!(
                f,
                "An idle {container} uses {mebibytes}Mi of memory: {} (idleMemory).",
                basis(*is_measured)
            ),
            Self::MetricNotFetched { signal } => write!(
                f,
                "Nothing was fetched for the metric `{signal}`: \
                 give its total with --query '{signal}=PROMQL'."
            ),
        }
    }
}

/// Where an idle amount comes from.
fn basis(is_measured: bool) -> &'static str {
    if is_measured {
        "from how usage moved with the replica count"
    } else {
        "a guess, as the replica count hardly changed"
    }
}
