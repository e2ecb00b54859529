//! What the namespace's limits and the nodes' GPUs do to the pods.

use crate::base::words::{count, list};
use crate::note::{Note, Notes};
use crate::scenario::Scenario;

impl Scenario {
    pub(super) fn note_limits(&self, notes: &mut Notes) {
        self.note_limit_ranges(notes);
        self.note_quota(notes);
        self.note_gpus_on_nodes(notes);
    }

    fn note_limit_ranges(&self, notes: &mut Notes) {
        let Some(workload) = &self.workload else {
            return;
        };
        for range in &workload.limit_ranges {
            if range.has_defaults_for(&workload.pod) {
                let sentence = format!(
                    "The LimitRange {} gives the containers the requests and limits that they lack.",
                    range.name
                );
                notes.assume(Note::new("limit-range-defaults", sentence));
            }
        }
    }

    fn note_quota(&self, notes: &mut Notes) {
        for quota in self.workload.iter().flat_map(|workload| &workload.quotas) {
            if let Some(container) = quota.container_without_size(&self.pod.spec) {
                let sentence = format!(
                    "The container `{}` does not state what {quota} counts, so the cluster \
                     creates no such pod unless a LimitRange gives it a default.",
                    container.name
                );
                let fix = "State it, or add the namespace's LimitRange to the manifests.";
                notes.warn(Note::new("quota-needs-resources", sentence).with_fix(fix));
                break;
            }
        }
        let Some(allowance) = &self.pod.allowance else {
            return;
        };
        let quota = &allowance.quota;
        let maximum = self.model.bounds().max;
        if maximum > allowance.pods && self.spec.maximum().is_some() {
            let sentence = format!(
                "The maximum is {maximum}, and {quota} admits only {}. No more are created.",
                count(allowance.pods.0, "pod")
            );
            let pods = self.model.workload.lifecycle.owner.most_pods(maximum);
            let fix = format!(
                "To reach the maximum, also during a rollout, raise it to {}.",
                allowance.entry_for(pods)
            );
            notes.warn(Note::new("quota-below-maximum", sentence).with_fix(fix));
        }
        let name = &quota.name;
        let sentence = if quota.others.is_empty() {
            format!("No other workload uses the ResourceQuota {name}, as the manifests hold none.")
        } else {
            let others = quota.others.iter();
            let others = others.map(|(name, pods)| format!("{name} at {}", count(pods.0, "pod")));
            format!(
                "Other workloads use the ResourceQuota {name} at their stated or minimum \
                 replicas: {}.",
                list(others)
            )
        };
        notes.assume(Note::new("quota-share", sentence));
    }

    fn note_gpus_on_nodes(&self, notes: &mut Notes) {
        let nodes = self.settings().nodes.as_ref();
        if nodes.is_some_and(|nodes| nodes.allocatable.gpu.is_none())
            && self.pod.spec.gpus() > 0.0
            && let Some(pool) = self.cluster.nodes
        {
            let sentence = format!(
                "A node has GPUs for the {} that it otherwise holds (nodes.allocatable.gpu).",
                count(pool.pods_per_node.0, "pod")
            );
            notes.assume(Note::new("node-gpus", sentence));
        }
    }
}
