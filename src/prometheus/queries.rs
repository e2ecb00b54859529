//! PromQL for one workload, over the metrics of cAdvisor and kube-state-metrics.

use crate::base::units::Seconds;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::hpa::{MetricSource, MetricType};
use crate::kube::pod::Resource;

/// A generated name is its base, cut to this length, and five characters.
const LONGEST_BASE: usize = 58;

pub struct Queries<'a> {
    autoscaler: &'a AutoscalerManifest,
    pub namespace: Option<String>,
    rate_window: Seconds,
}

/// A PromQL string. JSON's escapes are among PromQL's.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The names of a workload's pods, as a regular expression that Prometheus anchors at both ends.
fn pod_pattern(kind: &str, name: &str) -> String {
    let escaped = |text: &str| regex_lite::escape(text).replace(r"\-", "-");
    match kind {
        "StatefulSet" => format!("{}-[0-9]+", escaped(name)),
        _ if name.len() + 12 > LONGEST_BASE => {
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
        let namespace = self
            .namespace
            .as_deref()
            .map(|own| format!("namespace={},", string(own)));
        format!("{metric}{{{}{matchers}}}", namespace.unwrap_or_default())
    }

    fn of_pods(&self) -> String {
        let (kind, name) = self.autoscaler.spec.target();
        format!("pod=~{}", string(&pod_pattern(kind, name)))
    }

    /// One series for each container of each pod, even where two jobs scrape the same kubelet.
    fn each(&self, resource: Resource) -> String {
        let matchers = format!(r#"{},container!="",container!="POD""#, self.of_pods());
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

    pub fn usage(&self, resource: Resource) -> String {
        format!("sum by (container) ({})", self.each(resource))
    }

    pub fn pods(&self, resource: Resource) -> String {
        format!("count by (container) ({})", self.each(resource))
    }

    pub fn namespaces(&self) -> String {
        format!(
            "count by (namespace) ({} or {})",
            self.each(Resource::Cpu),
            self.each(Resource::Memory)
        )
    }

    /// The most faithful first: what was asked for, then what there was.
    pub fn replicas(&self) -> Vec<String> {
        let (autoscaler, (kind, name)) = (self.autoscaler, self.autoscaler.spec.target());
        let hpa = match autoscaler.spec {
            Spec::Hpa(_) => autoscaler.object.name.clone(),
            Spec::ScaledObject(_) => format!("keda-hpa-{}", autoscaler.object.name),
        };
        let sources = [
            (
                "Deployment",
                "kube_deployment_spec_replicas",
                "deployment",
                name,
            ),
            (
                "StatefulSet",
                "kube_statefulset_replicas",
                "statefulset",
                name,
            ),
            (
                "ReplicaSet",
                "kube_replicaset_spec_replicas",
                "replicaset",
                name,
            ),
            (
                kind,
                "kube_horizontalpodautoscaler_status_desired_replicas",
                "horizontalpodautoscaler",
                &hpa,
            ),
            (
                "Deployment",
                "kube_deployment_status_replicas",
                "deployment",
                name,
            ),
            (
                "StatefulSet",
                "kube_statefulset_status_replicas",
                "statefulset",
                name,
            ),
        ];
        let of_kind = sources.iter().filter(|source| source.0 == kind);
        let stated = of_kind.map(|(_, metric, label, value)| {
            format!(
                "max({})",
                self.selector(metric, &format!("{label}={}", string(value)))
            )
        });
        stated
            .chain([format!("max({})", self.pods(Resource::Cpu))])
            .collect()
    }

    /// A Pods metric, if Prometheus has it under the same name.
    pub fn custom(&self, source: MetricSource<'_>) -> Option<String> {
        let matchers = format!("__name__={},{}", string(source.name), self.of_pods());
        (source.kind == MetricType::Pods).then(|| format!("sum({})", self.selector("", &matchers)))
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
        assert!(
            matches("Deployment", "web", "web-7d9c6b5f4-x2k9p")
                && matches("StatefulSet", "db", "db-12")
        );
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
        assert_eq!(string("a\"} or up{\\\n"), r#""a\"} or up{\\\n""#);
    }
}
