//! What every kind of autoscaler can say of its settings, so that callers need not know the kind.

use crate::kube::hpa::{Behavior, HpaSpec, MetricSpec, MetricType};
use crate::kube::keda::scaled_object::{BEHAVIOR_PATH, ScaledObjectSpec, TriggerSpec};
use crate::kube::keda::scalers::Scaler;
use crate::kube::knative::KnativeSpec;

pub trait AutoscalerSpec {
    /// Where this kind keeps the fields that the kinds share.
    fn keys(&self) -> SpecKeys;

    /// The kind and name of what is scaled.
    fn target(&self) -> (&str, &str);

    /// As the manifest has it. A ScaledObject may idle below that.
    fn minimum(&self) -> i32;

    /// None if it has none.
    fn maximum(&self) -> Option<i32>;

    fn can_scale_to_zero(&self) -> bool {
        self.minimum() == 0
    }

    /// Whether a cluster with the default feature gates accepts a minimum of zero.
    fn allows_zero_minimum(&self) -> bool {
        true
    }

    /// How many metrics or triggers it has.
    fn metric_count(&self) -> usize;

    /// The signal that each metric or trigger reads, by its most specific name. A schedule reads none.
    fn signals(&self) -> Vec<String>;

    /// The CPU and memory metrics, each with its position among the metrics or the triggers.
    fn resource_metrics(&self) -> Vec<(usize, MetricSpec)> {
        Vec::new()
    }

    fn triggers(&self) -> &[TriggerSpec] {
        &[]
    }

    fn behavior(&self) -> Option<&Behavior> {
        None
    }

    /// The name of the HPA in the cluster, for an autoscaler called `name`.
    fn hpa_name(&self, name: &str) -> String {
        name.to_owned()
    }
}

/// The names that one kind of autoscaler has for the fields that they share.
#[derive(Debug, Clone, Copy)]
pub struct SpecKeys {
    /// What `--set` and `sweep` paths into the spec begin with.
    pub prefix: &'static str,
    pub min: &'static str,
    pub max: &'static str,
    /// The list of metrics or triggers.
    pub metrics: &'static str,
    /// What kubectl calls this kind.
    pub resource: &'static str,
    /// Knative has none, so its spec refuses this key.
    pub behavior: &'static str,
}

impl AutoscalerSpec for HpaSpec {
    fn keys(&self) -> SpecKeys {
        SpecKeys {
            prefix: "hpa",
            min: "minReplicas",
            max: "maxReplicas",
            metrics: "metrics",
            resource: "hpa.v2.autoscaling",
            behavior: "behavior",
        }
    }

    fn target(&self) -> (&str, &str) {
        (&self.scale_target_ref.kind, &self.scale_target_ref.name)
    }

    fn minimum(&self) -> i32 {
        self.min_replicas.unwrap_or(1)
    }

    fn maximum(&self) -> Option<i32> {
        Some(self.max_replicas)
    }

    fn allows_zero_minimum(&self) -> bool {
        false
    }

    fn metric_count(&self) -> usize {
        self.metrics.len()
    }

    fn signals(&self) -> Vec<String> {
        self.sources()
            .map(|source| source.name.to_owned())
            .collect()
    }

    fn resource_metrics(&self) -> Vec<(usize, MetricSpec)> {
        let metrics = self.metrics.iter().cloned().enumerate();
        metrics
            .filter(|(_, metric)| metric.kind().is_some_and(MetricType::is_resource))
            .collect()
    }

    fn behavior(&self) -> Option<&Behavior> {
        self.behavior.as_ref()
    }
}

impl AutoscalerSpec for ScaledObjectSpec {
    fn keys(&self) -> SpecKeys {
        SpecKeys {
            prefix: "scaledObject",
            min: "minReplicaCount",
            max: "maxReplicaCount",
            metrics: "triggers",
            resource: "scaledobject",
            behavior: BEHAVIOR_PATH,
        }
    }

    fn target(&self) -> (&str, &str) {
        let target = &self.scale_target_ref;
        (target.kind.as_deref().unwrap_or("Deployment"), &target.name)
    }

    fn minimum(&self) -> i32 {
        self.min_replica_count.unwrap_or(0)
    }

    fn maximum(&self) -> Option<i32> {
        self.max_replica_count
    }

    fn can_scale_to_zero(&self) -> bool {
        self.idle_replica_count.unwrap_or(self.minimum()) == 0
    }

    fn metric_count(&self) -> usize {
        self.triggers.len()
    }

    fn signals(&self) -> Vec<String> {
        let mut signals = Vec::new();
        for (index, trigger) in self.triggers.iter().enumerate() {
            if trigger.is_resource() {
                signals.push(trigger.r#type.clone());
            } else if trigger.r#type != "cron" {
                signals.push(trigger.signal_names(index).swap_remove(0));
            }
        }
        signals
    }

    fn resource_metrics(&self) -> Vec<(usize, MetricSpec)> {
        let mut found = Vec::new();
        for (index, trigger) in self.triggers.iter().enumerate() {
            if let Ok(Scaler::Resource(metric)) = Scaler::read(trigger) {
                found.push((index, *metric));
            }
        }
        found
    }

    fn triggers(&self) -> &[TriggerSpec] {
        &self.triggers
    }

    fn behavior(&self) -> Option<&Behavior> {
        ScaledObjectSpec::behavior(self)
    }

    fn hpa_name(&self, name: &str) -> String {
        let config = self.advanced.as_ref();
        let config = config.and_then(|advanced| advanced.horizontal_pod_autoscaler_config.as_ref());
        match config.and_then(|config| config.name.as_deref()) {
            None | Some("") => format!("keda-hpa-{name}"),
            Some(stated) => stated.to_owned(),
        }
    }
}

impl AutoscalerSpec for KnativeSpec {
    fn keys(&self) -> SpecKeys {
        SpecKeys {
            prefix: "knative",
            min: "min-scale",
            max: "max-scale",
            metrics: "metrics",
            resource: "ksvc",
            behavior: "behavior",
        }
    }

    fn target(&self) -> (&str, &str) {
        ("Service", &self.name)
    }

    fn minimum(&self) -> i32 {
        self.min_scale()
    }

    fn maximum(&self) -> Option<i32> {
        self.max_scale()
    }

    fn metric_count(&self) -> usize {
        1
    }

    fn signals(&self) -> Vec<String> {
        vec![self.metric().to_owned()]
    }
}
