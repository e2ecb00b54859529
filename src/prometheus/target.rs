//! The workload whose history is fetched, and the scenario that replays it.

use std::path::Path;
use std::sync::Arc;

use super::demand::IdleUse;
use crate::base::document::to_yaml;
use crate::base::error::Result;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::Workload;
use crate::scenario::{Draft, Pod, read_autoscaler};

/// An autoscaler and the pod that it scales.
pub struct Target<'a> {
    draft: &'a Draft,
    pub(super) autoscaler: AutoscalerManifest,
    pub(super) pod: Pod,
}

impl<'a> Target<'a> {
    /// `object` is the autoscaler, among the manifests in `bundle`.
    pub fn read(draft: &'a Draft, bundle: &Bundle, object: &Arc<Object>) -> Result<Self> {
        let autoscaler = read_autoscaler(object)?;
        let workload = Workload::find(bundle, &autoscaler)?;
        let pod = Pod::new(workload.as_ref(), &autoscaler.spec, draft)
            .map_err(|fault| draft.blame(fault))?;
        Ok(Self {
            draft,
            autoscaler,
            pod,
        })
    }

    /// The YAML of a scenario in `folder`, beside `trace_file`. It states the idle use that was
    /// taken out of the trace, so that a run puts it back for each simulated pod.
    pub fn scenario(&self, folder: &Path, trace_file: &str, idle: &[IdleUse]) -> Result<String> {
        let mut scenario = self.draft.relocated(folder);
        scenario["autoscaler"] = self.autoscaler.object.full_name().into();
        scenario["trace"]["file"] = trace_file.into();
        for idle in idle {
            scenario["pods"]["containers"][&idle.container][idle.key()] = idle.quantity().into();
        }
        to_yaml(&scenario)
    }
}
