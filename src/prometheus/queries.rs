//! PromQL for one workload, over the metrics of cAdvisor and kube-state-metrics.

use crate::base::units::Seconds;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::hpa::{MetricSource, MetricType};
use crate::kube::pod::Resource;

/// A generated name is its base, cut to this length, and five characters.
const LONGEST_BASE: usize = 58;
/// What a Deployment adds to its name for that base: two dashes and a hash of up to 10 characters.
const HASH_AND_DASHES: usize = 12;

/// Builds the queries for the workload that one autoscaler scales.
pub struct Queries<'a> {
    autoscaler: &'a AutoscalerManifest,
    pub namespace: Option<String>,
    rate_window: Seconds,
}

/// A PromQL string. JSON's escapes are among PromQL's.
fn promql_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The names of a workload's pods, as a regular expression. Prometheus anchors it at both ends.
fn pod_pattern(kind: &str, name: &str) -> String {
    let escaped = |text: &str| regex_lite::escape(text).replace(r"\-", "-");
    match kind {
        "StatefulSet" => format!("{}-[0-9]+", escaped(name)),
        _ if name.len() + HASH_AND_DASHES > LONGEST_BASE => {
            let base: String = format!("{name}-").chars().take(LONGEST_BASE).collect();
            format!("{}([a-z0-9]{{1,10}}-?)?[a-z0-9]{{5}}", escaped(&base))
        }
        "ReplicaSet" | "ReplicationController" => format!("{}-[a-z0-9]{{5}}", escaped(name)),
        _ => format!("{}-[a-z0-9]{{1,10}}-[a-z0-9]{{5}}", escaped(name)),
    }
}

impl<'a> Queries<'a> {
    pub fn new(
        autoscaler: &'a AutoscalerManifest,
        namespace: Option<&str>,
        rate_window: Seconds,
    ) -> Self {
        Self {
            autoscaler,
            namespace: namespace.map(str::to_owned),
            rate_window,
        }
    }

    fn selector(&self, metric: &str, matchers: &str) -> String {
        match &self.namespace {
            Some(namespace) => {
                let namespace = promql_string(namespace);
                format!("{metric}{{namespace={namespace},{matchers}}}")
            }
            None => format!("{metric}{{{matchers}}}"),
        }
    }

    fn pod_matcher(&self) -> String {
        let (kind, name) = self.autoscaler.spec.target();
        format!("pod=~{}", promql_string(&pod_pattern(kind, name)))
    }

    /// One series for each container of each pod, even where two jobs scrape the same kubelet.
    fn per_container(&self, resource: Resource) -> String {
        let matchers = format!(r#"{},container!="",container!="POD""#, self.pod_matcher());
        let series = match resource {
            Resource::Cpu => format!(
                "rate({}[{}s])",
                self.selector("container_cpu_usage_seconds_total", &matchers),
                self.rate_window
            ),
            Resource::Memory => self.selector("container_memory_working_set_bytes", &matchers),
        };
        format!("max by (namespace, pod, container) ({series})")
    }

    /// What each container uses in all pods together.
    pub fn usage(&self, resource: Resource) -> String {
        format!("sum by (container) ({})", self.per_container(resource))
    }

    /// The number of pods in which each container reports usage.
    pub fn pod_count(&self, resource: Resource) -> String {
        format!("count by (container) ({})", self.per_container(resource))
    }

    /// A series for each namespace that has pods with such names.
    pub fn namespaces(&self) -> String {
        format!(
            "count by (namespace) ({} or {})",
            self.per_container(Resource::Cpu),
            self.per_container(Resource::Memory)
        )
    }

    /// Queries for the replica count, the most faithful first: what was asked for, then what
    /// there was.
    pub fn replicas(&self) -> Vec<String> {
        let (kind, name) = self.autoscaler.spec.target();
        let gauge = |metric: &str, label: &str, value: &str| {
            let matcher = format!("{label}={}", promql_string(value));
            format!("max({})", self.selector(metric, &matcher))
        };
        let workload_gauge = |metric| gauge(metric, &kind.to_lowercase(), name);
        let desired = gauge(
            "kube_horizontalpodautoscaler_status_desired_replicas",
            "horizontalpodautoscaler",
            &self.hpa_name(),
        );
        let mut queries = match kind {
            "Deployment" => vec![
                workload_gauge("kube_deployment_spec_replicas"),
                desired,
                workload_gauge("kube_deployment_status_replicas"),
            ],
            "StatefulSet" => vec![
                workload_gauge("kube_statefulset_replicas"),
                desired,
                workload_gauge("kube_statefulset_status_replicas"),
            ],
            "ReplicaSet" => vec![workload_gauge("kube_replicaset_spec_replicas"), desired],
            _ => vec![desired],
        };
        queries.push(format!("max({})", self.pod_count(Resource::Cpu)));
        queries
    }

    /// The name of the HPA in the cluster, which KEDA makes for a ScaledObject.
    fn hpa_name(&self) -> String {
        let name = &self.autoscaler.object.name;
        match self.autoscaler.spec {
            Spec::Hpa(_) => name.clone(),
            Spec::ScaledObject(_) => format!("keda-hpa-{name}"),
        }
    }

    /// A Pods metric, if Prometheus has it under the same name.
    pub fn custom(&self, source: MetricSource<'_>) -> Option<String> {
        if source.kind != MetricType::Pods {
            return None;
        }
        let name = promql_string(source.name);
        let matchers = format!("__name__={name},{}", self.pod_matcher());
        Some(format!("sum({})", self.selector("", &matchers)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(kind: &str, name: &str, pod: &str) -> bool {
        regex_lite::Regex::new(&format!("^(?:{})$", pod_pattern(kind, name)))
            .unwrap()
            .is_match(pod)
    }

    #[test]
    fn a_pattern_takes_the_workloads_pods_and_no_neighbours() {
        assert!(matches("Deployment", "web", "web-7d9c6b5f4-x2k9p"));
        assert!(matches("StatefulSet", "db", "db-12"));
        for pod in [
            "web-api-7d9c6b5f4-x2k9p",
            "web-db-0",
            "myweb-7d9c6b5f4-x2k9p",
        ] {
            assert!(!matches("Deployment", "web", pod), "{pod}");
        }
        assert!(!matches("Deployment", "a.b", "axb-7d9c6b5f4-x2k9p"));
        let long = "a".repeat(52);
        assert!(matches("Deployment", &long, &format!("{long}-7d9c6x2k9p")));
    }

    #[test]
    fn a_name_cannot_leave_its_string() {
        assert_eq!(promql_string("a\"} or up{\\\n"), r#""a\"} or up{\\\n""#);
    }
}
