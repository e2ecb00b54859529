//! From an HPA's spec to the numbers that its controller uses.

use super::builder::Builder;
use crate::autoscaler::hpa::{Behavior, Hpa, Metric, Policy, PolicyType, Rules, SelectPolicy};
use crate::autoscaler::{Target, Tolerance};
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Milli, Replicas, Seconds};
use crate::kube::hpa::{HpaSpec, MetricSource, MetricType, ScalingPolicy, ScalingRules};
use crate::kube::quantity::Quantity;
use crate::kube::workload::pod::Resource;
use crate::scenario::input::range::within;
use crate::scenario::workload::cluster::Cluster;
use crate::scenario::workload::pod::Pod;
use crate::sim::Gauge;

/// Of an HPA's metrics, and of each direction's policies.
pub const MAX_ITEMS: usize = 100;

/// `gauges` has one for each of the spec's metrics.
pub fn compile(builder: &Builder<'_>, spec: &HpaSpec, gauges: &[Gauge]) -> Result<Hpa, Fault> {
    let cluster = builder.cluster;
    let mut metrics = Vec::with_capacity(gauges.len());
    for (source, gauge) in spec.sources().zip(gauges) {
        metrics.push(Metric {
            kind: source.kind,
            is_cpu: source.kind.is_resource() && source.name == Resource::Cpu.name(),
            target: target(builder, source, gauge)?,
        });
    }
    let mut hpa = Hpa {
        min_replicas: Replicas(spec.min_replicas.unwrap_or(1).into()),
        max_replicas: Replicas(spec.max_replicas.into()),
        metrics,
        behavior: None,
        tolerance: Tolerance {
            up: cluster.tolerance,
            down: cluster.tolerance,
        },
        flags: cluster.flags,
    };
    if let Some(behavior) = &spec.behavior
        && let (Some(up), Some(down)) = (&behavior.scale_up, &behavior.scale_down)
    {
        hpa.behavior = Some(Behavior {
            up: rules(cluster, up)?,
            down: rules(cluster, down)?,
        });
        if cluster.flags.release.has_tolerance_per_direction() {
            hpa.tolerance.up = tolerance(cluster, up);
            hpa.tolerance.down = tolerance(cluster, down);
        }
    }
    Ok(hpa)
}

fn tolerance(cluster: &Cluster, rules: &ScalingRules) -> f64 {
    let stated = rules.tolerance;
    stated.map_or(cluster.tolerance, Quantity::approximate)
}

fn rules(cluster: &Cluster, rules: &ScalingRules) -> Result<Rules, Fault> {
    let policies = rules.policies.as_deref().unwrap_or_default();
    within("hpa.behavior.policies", policies.len(), 1..=MAX_ITEMS)?;
    let policies: Vec<Policy> = policies.iter().map(policy).collect();
    let periods = policies.iter().map(|policy| policy.period);
    Ok(Rules {
        stabilization_window: match rules.stabilization_window_seconds {
            Some(window) => Seconds(window.into()),
            None => cluster.flags.downscale_stabilization,
        },
        select_policy: match rules.select_policy.as_deref() {
            Some("Min") => SelectPolicy::Min,
            Some("Disabled") => SelectPolicy::Disabled,
            _ => SelectPolicy::Max,
        },
        longest_period: periods.max().unwrap_or_default(),
        policies,
    })
}

fn policy(policy: &ScalingPolicy) -> Policy {
    Policy {
        kind: match policy.r#type.as_str() {
            "Pods" => PolicyType::Pods,
            _ => PolicyType::Percent,
        },
        value: policy.value.into(),
        period: Seconds(policy.period_seconds.into()),
    }
}

/// Except for an Object metric, upstream goes by the fields that are set, not by the target's type.
fn target(builder: &Builder<'_>, source: MetricSource<'_>, gauge: &Gauge) -> Result<Target, Fault> {
    let milli = |quantity: Option<Quantity>| -> Result<Option<Milli>, Fault> {
        let milli = quantity.map(Quantity::milli).transpose();
        milli.map_err(|error| Fault::fatal(KeyPath::default(), error.about(source.name)))
    };
    let value = milli(source.target.value)?;
    let average = milli(source.target.average_value)?;
    if gauge.parts.is_empty() {
        return Ok(Target::Unusable(match source.container {
            Some(_) => "the pod has no such container",
            None => "the metrics API serves only cpu and memory",
        }));
    }
    let target = match (source.kind, source.target.r#type.as_str()) {
        (MetricType::Object, "Value") => value.map(Target::Value),
        (MetricType::Object, "AverageValue") => average.map(Target::AverageValue),
        (MetricType::Object, _) => None,
        (MetricType::External, _) if average.is_some() => average.map(Target::AverageValue),
        (MetricType::External, _) => value.map(Target::Value),
        _ if average.is_some() => average.map(Target::PodAverage),
        _ => Some(utilization(builder, source)?),
    };
    let unusable = Target::Unusable("its target lacks the field that its type names");
    Ok(target.unwrap_or(unusable))
}

fn utilization(builder: &Builder<'_>, source: MetricSource<'_>) -> Result<Target, Fault> {
    let pod = builder.pod;
    let resource = Resource::named(source.name).unwrap_or(Resource::Cpu);
    let release = builder.cluster.flags.release;
    match pod.spec.hpa_request(resource, source.container, release) {
        Some(request) => Ok(Target::Utilization {
            percent: source.target.average_utilization.unwrap_or(1).into(),
            request,
        }),
        None if pod.is_invented => Err(unknown_request(pod, resource, source.container)),
        None => Ok(Target::Unusable("a container has no request for it")),
    }
}

/// Asks for the request of the first measured container that lacks one.
fn unknown_request(pod: &Pod, resource: Resource, measured: Option<&str>) -> Fault {
    let lacking = pod
        .spec
        .running()
        .filter(|container| container.request(resource).is_none())
        .map(|container| container.name.as_str())
        .find(|&name| measured.is_none_or(|measured| measured == name));
    let key = resource.name();
    let example = match resource {
        Resource::Cpu => "500m",
        Resource::Memory => "512Mi",
    };
    let how = match lacking {
        Some(name) if name != pod.main.name => {
            format!("--set pods.containers.{name}.requests.{key}={example}")
        }
        _ => format!("--request {key}={example} (pods.requests.{key} in a scenario)"),
    };
    let error = error!(
        "the manifests do not hold the autoscaler's target, and a Utilization metric needs its \
         {key} request"
    );
    let help = format!("add the workload with -f, or give the request: {how}");
    Fault::fatal(KeyPath::default(), error.help(help))
}
