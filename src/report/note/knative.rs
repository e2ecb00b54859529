//! The wording of notes about a Knative Service.

use std::fmt;

use crate::note::KnativeNote;

impl fmt::Display for KnativeNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DefaultAutoscalerConfig => {
                "Knative has its default settings. If yours differ, add the ConfigMap \
                 config-autoscaler to the manifests."
            }
            Self::NoActivatorBuffer => {
                "Knative's activator holds requests until a pod has room. That is not modelled: \
                 they count as overload, and are not served later."
            }
            Self::NoLatencyFeedback => {
                "Concurrency is replayed as it was recorded. In a cluster it grows when pods are \
                 short and requests slow down, so Knative would add more pods than it does here."
            }
            Self::RolloutWithinRevision => {
                "A rollout is simulated as a Deployment's. Knative starts a second revision with an \
                 autoscaler of its own, which is not modelled."
            }
            Self::HpaTimingIgnored => {
                "Knative reads every second and decides every 2 s, so the keys under `controller`, \
                 metrics.intervalSeconds and metrics.delaySeconds have no effect."
            }
        })
    }
}
