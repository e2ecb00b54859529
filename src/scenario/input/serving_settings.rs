//! The key `serving`, and the keys that change a probe. The comments here are also the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::sim::RequestGauge;

/// How a pod serves its requests, and what its callers do.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ServingSettings {
    /// How long a request takes when it does not wait, on average.
    pub service_seconds: Option<f64>,
    /// The requests that a pod works on at once: threads, containerConcurrency or max_num_seqs.
    pub workers: Option<u32>,
    /// The standard deviation of the service time over its mean; default 1.
    pub variation: Option<f64>,
    /// The percentile that the signal `latency` records, for a fit of the keys above; default 95.
    pub latency_percentile: Option<f64>,
    /// A pod rejects requests beyond this many waiting. Default: no limit.
    pub max_waiting: Option<u32>,
    /// The caller gives up on an attempt after this long; default 30.
    pub timeout_seconds: Option<f64>,
    /// Further attempts after a timeout or a killed container; default 0.
    pub retries: u32,
    /// The pod skips a request whose caller has gone; default false.
    pub cancels: bool,
    /// The metrics and triggers that the pods themselves report, by name.
    pub metrics: BTreeMap<String, RequestGauge>,
}

/// Values for the main container's probe, in place of the manifest's. They act only with `serving`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ProbeSettings {
    pub period_seconds: Option<u32>,
    pub timeout_seconds: Option<u32>,
    pub failure_threshold: Option<u32>,
}
