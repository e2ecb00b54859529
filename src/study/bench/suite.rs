//! The built-in workloads, scaled to the candidates, as scenarios.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Entrant;
use crate::autoscaler::hpa::Target;
use crate::base::document::{Document, parse_value};
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli};
use crate::base::words::{self, number};
use crate::kube::pod::Resource;
use crate::kube::quantity::Quantity;
use crate::kube::workload::Workload;
use crate::note::Notes;
use crate::scenario::{Draft, Files, Override, Pod, Scenario, unit_of, wanted_signals};
use crate::sim::{Live, Model, TriggerSource};
use crate::trace::generate::Generator;

/// The highest load fills this share of the smallest maxReplicas, so that a target of 50% still has room.
const PEAK_SHARE_OF_MAX: f64 = 0.5;
/// A target that is not a utilization is taken to be this share of what a pod can serve.
const TARGET_SHARE_OF_CAPACITY: f64 = 0.7;

/// How the workloads are scaled. A baseline keeps its own, so that later runs face the same load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub suite_version: u64,
    /// The pods that the highest load fills.
    pub peak_pods: f64,
    /// For each signal, what fills one pod, in cores, bytes or its own unit.
    pub per_pod: BTreeMap<String, f64>,
}

pub struct Suite {
    pub scale: Scale,
    pub workloads: Vec<(String, Scenario)>,
}

impl Suite {
    /// Every workload runs in the first entrant's pods.
    pub fn new(
        entrants: &[Entrant],
        overrides: &[Override],
        saved: Option<&Scale>,
        notes: &mut Notes,
    ) -> Result<Self> {
        let suite = parse_value(include_str!("suite.yaml"))?;
        let version = suite["version"].as_u64().unwrap_or(0);
        if let Some(other) = saved
            .map(|saved| saved.suite_version)
            .filter(|&other| other != version)
        {
            return Err(error!(
                "the baseline is of suite version {other}, and this release has version {version}"
            ));
        }
        let (first, mut overrides) = (&entrants[0], overrides.to_vec());
        let workload = Workload::find(&first.bundle, &first.autoscaler)?;
        let pod_of = |overrides: &[Override]| {
            let draft = Draft::read(None, overrides)?;
            Ok::<_, Error>((
                Pod::new(workload.as_ref(), &first.autoscaler.spec, &draft)
                    .map_err(|fault| draft.blame(fault))?,
                draft,
            ))
        };
        for (resource, request) in [(Resource::Cpu, "1"), (Resource::Memory, "1Gi")] {
            let pod = pod_of(&overrides)?.0;
            for container in pod
                .spec
                .running()
                .filter(|own| pod.is_invented && own.request(resource).is_none())
            {
                overrides.push((
                    KeyPath::of("pods.containers")
                        .key(&container.name)
                        .key("requests")
                        .key(resource.name()),
                    request.into(),
                ));
                notes.assume(format!(
                    "{} has no workload beside it, so a container requests 1 core and 1Gi (--request).",
                    first.name
                ));
            }
        }
        let (pod, draft) = pod_of(&overrides)?;
        let wanted = entrants
            .iter()
            .flat_map(|own| wanted_signals(&own.autoscaler.spec, &draft.settings, &pod));
        let mut scale = Scale {
            suite_version: version,
            peak_pods: 1.0,
            per_pod: wanted.map(|signal| (signal, 1.0)).collect(),
        };
        let build =
            |generator: &Value, scale: &Scale| scenario(first, generator, scale, &overrides);
        let generators = suite["workloads"].as_object().cloned().unwrap_or_default();
        let probe = build(&generators["step"], &scale)?;
        let probes = entrants
            .iter()
            .map(|own| probe.with_autoscaler(Arc::clone(&own.autoscaler)))
            .collect::<Result<Vec<_>>>()?;
        let smallest_max = probes
            .iter()
            .map(|own| own.model.hpa.max_replicas)
            .min()
            .unwrap_or_default();
        (scale.peak_pods, scale.per_pod) = (
            smallest_max.as_f64() * PEAK_SHARE_OF_MAX,
            per_pod(&probes, scale.per_pod.into_keys())?,
        );
        if let Some(saved) = saved {
            scale.peak_pods = saved.peak_pods;
            scale.per_pod.extend(saved.per_pod.clone());
        }
        let filled = scale
            .per_pod
            .iter()
            .filter(|own| *own.1 > 0.0)
            .map(|(signal, &full)| {
                format!(
                    "{} of {signal}",
                    words::amount(
                        Amount(unit_of(signal).per_one()).scaled(full),
                        unit_of(signal)
                    )
                )
            });
        notes.assume(format!(
            "The suite (version {version}) peaks at {} full pods{}. A pod is full at {}.",
            number(scale.peak_pods),
            if saved.is_some() {
                ", as in the baseline"
            } else {
                ", half of the smallest maxReplicas"
            },
            words::list(filled),
        ));
        notes.assume(format!(
            "Every candidate runs in the pods of {}.",
            first.name
        ));
        let workloads = generators
            .iter()
            .map(|(name, generator)| Ok((name.clone(), build(generator, &scale)?)));
        Ok(Self {
            workloads: workloads.collect::<Result<_>>()?,
            scale,
        })
    }
}

fn scenario(
    first: &Entrant,
    generator: &Value,
    scale: &Scale,
    overrides: &[Override],
) -> Result<Scenario> {
    let generated = Generator::deserialize(generator)
        .map_err(Error::new)?
        .generate()?;
    let highest = generated
        .series
        .iter()
        .flat_map(|series| &series.values)
        .fold(0.0, |highest: f64, &value| highest.max(value));
    let bound = |full: f64| json!({"column": "load", "scale": full * scale.peak_pods / highest});
    let signals: BTreeMap<_, _> = scale
        .per_pod
        .iter()
        .map(|(signal, &full)| (signal, bound(full)))
        .collect();
    let capacity = |(signal, &full): (&'_ String, &f64)| {
        (full > 0.0).then(|| {
            (
                signal.clone(),
                Quantity::from_milli(Milli((full * 1000.0).round() as i64)).to_string(),
            )
        })
    };
    let capacities: BTreeMap<_, _> = scale.per_pod.iter().filter_map(capacity).take(1).collect();
    let written = json!({"trace": {"generate": generator, "signals": signals}, "pods": {"capacity": capacities}});
    Scenario::new(
        Draft::of(Document::of("", written), overrides)?,
        &first.bundle,
        &first.autoscaler.object,
        &mut Files::new(),
    )
}

/// What fills a pod: its request of a resource, or a little over the first target that is set for the signal.
fn per_pod(
    probes: &[Scenario],
    signals: impl Iterator<Item = String>,
) -> Result<BTreeMap<String, f64>> {
    let mut found: BTreeMap<String, f64> = BTreeMap::new();
    for probe in probes {
        let (model, is_memory_only) = (
            &probe.model,
            probe
                .hpa_spec()
                .sources()
                .all(|source| source.name == Resource::Memory.name()),
        );
        for ((metric, gauge), source) in model
            .hpa
            .metrics
            .iter()
            .zip(&model.gauges)
            .zip(probe.hpa_spec().sources())
        {
            for signal in gauge
                .parts
                .iter()
                .filter_map(|part| traced_signal(model, part.input?))
                .map(|index| &probe.demand().signals[index].name)
            {
                let subject = probe.pod.subject_of(signal);
                let request = subject.and_then(|(container, resource)| container.request(resource));
                let full = match metric.target {
                    // Memory seldom follows the load, and a sidecar that no metric names is taken to be idle.
                    _ if subject.is_some_and(|own| own.1 == Resource::Memory)
                        && !is_memory_only =>
                    {
                        continue;
                    }
                    _ if subject.is_some()
                        && signal.contains(':')
                        && source.container.is_none() =>
                    {
                        continue;
                    }
                    Target::Value(_) => {
                        let error = error!(
                            "`{signal}` has a Value target, which the suite cannot close a loop through"
                        );
                        return Err(error.help(
                            "describe its load in a scenario, and give that with --scenario",
                        ));
                    }
                    Target::PodAverage(target) | Target::AverageValue(target)
                        if request.is_none() =>
                    {
                        (target.as_f64() / TARGET_SHARE_OF_CAPACITY).round()
                    }
                    _ => request.unwrap_or_default().as_f64(),
                };
                found.entry(signal.clone()).or_insert(full / 1000.0);
            }
        }
    }
    if found.values().all(|&full| full == 0.0) {
        found.insert(
            Resource::Cpu.name().into(),
            probes[0]
                .pod
                .main
                .request(Resource::Cpu)
                .map_or(1.0, |request| request.as_f64() / 1000.0),
        );
    }
    Ok(signals
        .map(|signal| (found.get(&signal).copied().unwrap_or(0.0), signal))
        .map(|(full, signal)| (signal, full))
        .collect())
}

fn traced_signal(model: &Model, input: usize) -> Option<usize> {
    match (model.inputs[input], &model.keda) {
        (
            crate::sim::Input {
                live: Some(Live::Trigger(index)),
                ..
            },
            Some(keda),
        ) => match keda.triggers[index].source {
            TriggerSource::Signal(signal) => Some(signal),
            _ => None,
        },
        (input, _) => input.signal,
    }
}
