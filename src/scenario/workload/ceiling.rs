//! The tightest cap on how many of a workload's pods may exist.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Replicas;
use crate::kube::workload::Workload;
use crate::kube::workload::quota::Allowance;
use crate::scenario::Scenario;
use crate::scenario::build::assemble::Inputs;
use crate::sim::Owner;

/// `guardRails.maxPods` or a ResourceQuota. Its `Display` names the limit and its value.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ceiling {
    /// The most pods that may exist.
    pub pods: Replicas,
    /// The largest maximum whose pods stay within it during a rollout. It is 0 if one pod and its
    /// surge are too many.
    pub highest_maximum: Replicas,
    limit: String,
    #[serde(skip)]
    owner: Owner,
    /// None for `guardRails.maxPods`.
    #[serde(skip)]
    allowance: Option<Allowance>,
}

impl Ceiling {
    /// The lower of the two, if there is either.
    pub fn new(max_pods: Option<u32>, allowance: Option<&Allowance>, owner: Owner) -> Option<Self> {
        let stated = max_pods.map(|pods| Replicas(pods.into()));
        let allowance = allowance.filter(|quota| stated.is_none_or(|pods| quota.pods < pods));
        let pods = allowance.map(|quota| quota.pods).or(stated)?;
        Some(Self {
            pods,
            highest_maximum: owner.most_replicas_within(pods),
            limit: match allowance {
                Some(allowance) => allowance.quota.to_string(),
                None => format!("guardRails.maxPods ({pods})"),
            },
            owner,
            allowance: allowance.cloned(),
        })
    }

    /// What the limit would have to be for this maximum and its surge, in its own unit.
    pub fn needed_for(&self, maximum: Replicas) -> String {
        let pods = self.owner.most_pods(maximum);
        match &self.allowance {
            Some(allowance) => allowance.entry_for(pods),
            None => pods.to_string(),
        }
    }
}

impl fmt::Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.limit)
    }
}

impl Scenario {
    pub(crate) fn ceiling(&self) -> Option<Ceiling> {
        Ceiling::new(
            self.settings().guard_rails.max_pods,
            self.pod.allowance.as_ref(),
            self.model.workload.lifecycle.owner,
        )
    }

    /// The same scenario with no `guardRails.maxPods` and no quota.
    pub(crate) fn without_ceiling(&self) -> Result<Self> {
        let mut overrides = Vec::new();
        if self.settings().guard_rails.max_pods.is_some() {
            overrides.push((KeyPath::of("guardRails.maxPods"), Value::Null));
        }
        let without_quotas = |workload: &Workload| Workload {
            quotas: Vec::new(),
            ..workload.clone()
        };
        let inputs = Inputs {
            workload: self.workload.as_deref().map(without_quotas).map(Arc::new),
            ..self.inputs_with(self.draft.with(&overrides)?)
        };
        Self::assemble(inputs, Some(self))
    }
}
