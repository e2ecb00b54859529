//! What the manifests say of how a pod serves its requests.

use super::pod::Pod;
use crate::kube::autoscaler::Spec;
use crate::kube::llm::LlmServer;
use crate::scenario::input::settings::Settings;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Declared {
    /// The server whose gauges the autoscaler reads.
    pub llm: Option<LlmServer>,
    /// The most requests that a pod takes at once: that server's flag, or `containerConcurrency`.
    pub slots: Option<u32>,
}

impl Declared {
    pub fn new(spec: &Spec, pod: &Pod) -> Self {
        let llm = LlmServer::of(spec);
        let slots = match spec {
            Spec::Knative(spec) => spec
                .container_concurrency
                .and_then(|limit| u32::try_from(limit).ok())
                .filter(|&limit| limit > 0),
            _ => llm.and_then(|server| server.slots(&pod.main)),
        };
        Self { llm, slots }
    }

    /// `serving.workers`, or else the slots.
    pub fn workers(self, settings: &Settings) -> Option<u32> {
        let stated = settings
            .serving
            .as_ref()
            .and_then(|serving| serving.workers);
        stated.or(self.slots)
    }
}
