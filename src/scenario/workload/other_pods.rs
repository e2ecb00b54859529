//! A scenario's load in another workload's pods.

use std::sync::Arc;

use serde_json::Value;

use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Milli;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::quantity::Quantity;
use crate::kube::workload::Workload;
use crate::kube::workload::pod::Resource;
use crate::scenario::build::assemble::Inputs;
use crate::scenario::{CapacityOrigin, Override, Scenario};

impl Scenario {
    /// Another autoscaler and its workload, as they are written, on this scenario's demand.
    pub(crate) fn with_workload(
        &self,
        autoscaler: Arc<AutoscalerManifest>,
        workload: Arc<Workload>,
    ) -> Result<Self> {
        let mut overrides = self.pinned_percentages();
        overrides.push((KeyPath::of("set"), Value::Null));
        // The scenario's sizes describe its own pods, and would hide those of other ones.
        if self
            .workload
            .as_ref()
            .is_none_or(|found| found.pod != workload.pod)
        {
            let mut keys = vec!["pods.requests", "pods.limits"];
            if self.pod.is_invented {
                keys.push("pods.containers");
            }
            for path in keys.into_iter().map(KeyPath::of) {
                if path.get(&self.draft.written).is_some() {
                    overrides.push((path, Value::Null));
                }
            }
        }
        let inputs = Inputs {
            draft: Arc::new(self.draft.with(&overrides)?),
            autoscaler,
            workload: Some(workload),
            traces: self.traces.clone(),
            manifest_files: Arc::clone(&self.manifest_files),
        };
        let moved = Self::assemble(inputs, Some(self))?;
        let cpu = |scenario: &Self| scenario.pod.main.request(Resource::Cpu);
        match (cpu(self), cpu(&moved)) {
            (Some(old), Some(new)) if old != new && old.0 > 0 => {
                moved.with(&self.scaled_capacities(new.as_f64() / old.as_f64()))
            }
            _ => Ok(moved),
        }
    }

    /// A percentage in the trace is of the pods that recorded it.
    fn pinned_percentages(&self) -> Vec<Override> {
        let mut overrides = Vec::new();
        for (signal, settings) in &self.settings().trace.signals {
            let Some((container, resource)) = self.pod.subject_of(signal) else {
                continue;
            };
            let whole = match settings.percent_of.as_deref() {
                Some("request") => container.request(resource),
                Some("limit") => container.limit(resource),
                _ => None,
            };
            if let Some(whole) = whole {
                let path = KeyPath::of("trace.signals").key(signal).key("percentOf");
                overrides.push((path, Quantity::from_milli(whole).to_string().into()));
            }
        }
        overrides
    }

    /// A capacity that was stated or fitted holds for this scenario's CPU request, and is taken to follow it.
    fn scaled_capacities(&self, factor: f64) -> Vec<Override> {
        let mut overrides = Vec::new();
        for &capacity in &self.model.workload.capacities {
            let signal = &self.demand().signals[capacity.signal];
            let is_memory = signal.unit == Resource::Memory.unit();
            if is_memory || self.capacity_origin(capacity) == CapacityOrigin::Request {
                continue;
            }
            let milli = (signal.unit.value(capacity.per_pod) * factor * 1000.0).round();
            let quantity = Quantity::from_milli(Milli((milli as i64).max(1)));
            let path = KeyPath::of("pods.capacity").key(&signal.name);
            overrides.push((path, quantity.to_string().into()));
        }
        overrides
    }
}
