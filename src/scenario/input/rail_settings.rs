//! The keys that change or lift the guard rails of `tune`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::decode::Fault;
use crate::scenario::input::range::within;

/// The limits that `hpasim tune` keeps to, besides the objectives.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct GuardRailSettings {
    /// Leave each PodDisruptionBudget room for one eviction; default true.
    pub disruption_budget: bool,
    /// The most that `zone_loss_overload_share` may be; 1 lifts it. Default: 0.01, or today's if
    /// that is higher and the request is unchanged.
    pub zone_loss_overload_share: Option<f64>,
    /// Test each finalist on a rollout at a typical day's peak; default true.
    pub deploy: bool,
    /// The highest percent that a utilization target is raised to. Default: 80, unless the capacity
    /// is stated or comes from latency.
    pub max_utilization: Option<u32>,
    /// Keep the sidecars within their own requests; default true.
    pub sidecars: bool,
    /// By how much the scale events may rise for a small saving, as a share of today's; default 0.25.
    pub scale_events_rise: f64,
    /// A target is raised only as far as leaves room for this sudden rise of the load, as a share of it;
    /// 0 lifts it. Default: the sharpest rise in the trace, up to 1.
    pub sudden_rise: Option<f64>,
    /// The most pods that may exist, surge included, as for a database's connections or a licence.
    pub max_pods: Option<u32>,
    /// The settings that must not change, by their paths, such as `hpa.maxReplicas` or `hpa.behavior`.
    pub keep: Vec<String>,
    /// A smaller share of the cost is not worth a change; default 0.05. Each setting that changes must
    /// save half of it.
    pub min_saving: f64,
}

impl Default for GuardRailSettings {
    fn default() -> Self {
        Self {
            disruption_budget: true,
            zone_loss_overload_share: None,
            deploy: true,
            max_utilization: None,
            sidecars: true,
            scale_events_rise: 0.25,
            sudden_rise: None,
            max_pods: None,
            keep: Vec::new(),
            min_saving: 0.05,
        }
    }
}

impl GuardRailSettings {
    pub fn check(&self) -> Result<(), Fault> {
        if let Some(share) = self.zone_loss_overload_share {
            within("guardRails.zoneLossOverloadShare", share, 0.0..=1.0)?;
        }
        if let Some(percent) = self.max_utilization {
            within("guardRails.maxUtilization", percent, 1..=10_000)?;
        }
        within("guardRails.minSaving", self.min_saving, 0.0..=0.99)?;
        if let Some(share) = self.sudden_rise {
            within("guardRails.suddenRise", share, 0.0..=100.0)?;
        }
        if let Some(pods) = self.max_pods {
            within("guardRails.maxPods", pods, 1..=1_000_000_000)?;
        }
        within(
            "guardRails.scaleEventsRise",
            self.scale_events_rise,
            0.0..=1e9,
        )?;
        Ok(())
    }
}
