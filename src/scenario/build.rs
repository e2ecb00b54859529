//! From a spec, a pod and a load to the simulator's model. A sweep does this for every configuration.

use super::cluster::{self, Cluster, within};
use super::keda;
use super::load::Load;
use super::metrics::signal_names;
use super::pod::Pod;
use super::settings::Settings;
use crate::autoscaler::hpa::{
    Behavior, Hpa, Metric, Policy, PolicyType, Rules, SelectPolicy, Target, Tolerance,
};
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Replicas, Seconds, Unit};
use crate::kube::autoscaler::Spec;
use crate::kube::hpa::{HpaSpec, MetricSource, MetricType, ScalingRules};
use crate::kube::pod::Resource;
use crate::kube::quantity::Quantity;
use crate::kube::scaled_object::Pauses;
use crate::sim::{Capacity, Demand, Gauge, Input, Keda, Live, Model, Outage, Part};

/// Of an HPA's metrics, and of each direction's policies.
const MAX_ITEMS: usize = 100;

pub struct Builder<'a> {
    pub settings: &'a Settings,
    pub cluster: &'a Cluster,
    pub pod: &'a Pod,
    pub load: &'a Load,
}

/// The signals that a model of this spec can use. Those that the trace has are bound.
pub fn wanted_signals(spec: &Spec, settings: &Settings, pod: &Pod) -> Vec<String> {
    let mut wanted = vec![Resource::Cpu.name().to_owned()];
    let mut want_resource = |name: &str| {
        wanted.extend(
            Resource::named(name)
                .into_iter()
                .flat_map(|resource| pod.spec.running().map(move |own| pod.signal(own, resource))),
        );
    };
    match spec {
        Spec::Hpa(hpa) => {
            hpa.sources()
                .filter(|source| source.kind.is_resource())
                .for_each(|source| want_resource(source.name));
            wanted.extend(
                hpa.sources()
                    .filter(|source| !source.kind.is_resource())
                    .map(|source| source.name.to_owned()),
            );
        }
        Spec::ScaledObject(object) => {
            object
                .triggers
                .iter()
                .for_each(|trigger| want_resource(&trigger.r#type));
            let external = object
                .triggers
                .iter()
                .zip(0..)
                .filter(|(trigger, _)| !trigger.is_resource() && trigger.r#type != "cron");
            match object.scaling_modifiers() {
                Some(_) => wanted.push(keda::COMPOSITE.into()),
                None => wanted
                    .extend(external.flat_map(|(trigger, index)| signal_names(trigger, index))),
            }
        }
    }
    wanted.extend(settings.pods.capacity.keys().cloned());
    wanted.extend(
        settings
            .queue
            .iter()
            .map(|queue| queue.arrivals().to_owned()),
    );
    wanted.sort();
    wanted.dedup();
    wanted
}

impl Builder<'_> {
    pub fn demand(&self) -> &Demand {
        &self.load.demand
    }

    /// The spec is valid. Also gives the HPA that KEDA generates, for a ScaledObject.
    pub fn build(&self, spec: &Spec, pauses: Pauses) -> Result<(Model, Option<HpaSpec>), Fault> {
        match spec {
            Spec::Hpa(hpa) => Ok((self.model(hpa, None)?, None)),
            Spec::ScaledObject(object) => {
                let (hpa, keda) = keda::generate(self, object, pauses)?;
                Ok((self.model(&hpa, Some(keda))?, Some(hpa)))
            }
        }
    }

    fn model(&self, spec: &HpaSpec, keda: Option<Keda>) -> Result<Model, Fault> {
        let Cluster {
            timing,
            flags,
            tolerance,
            pending,
            startup,
            nodes,
        } = *self.cluster;
        let queue = self
            .settings
            .queue
            .as_ref()
            .map(|queue| cluster::queue(queue, self.signal(queue.arrivals())?))
            .transpose()?;
        let finest = keda
            .iter()
            .map(|keda| keda.polling_interval)
            .chain(queue.map(|_| timing.reading_interval))
            .min();
        self.cluster.check_length(self.demand().end(), finest)?;
        within("hpa.metrics", spec.metrics.len(), 1..=MAX_ITEMS)?;

        let (mut metrics, mut gauges, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut triggers = keda
            .iter()
            .flat_map(|keda| keda.triggers.iter().enumerate());
        for (position, source) in spec.sources().enumerate() {
            let or_leave_out = |fault| {
                if keda.is_some() {
                    fault
                } else {
                    or_leave_out(
                        fault,
                        format_args!("hpa.metrics[{position}]"),
                        spec.metrics.len(),
                    )
                }
            };
            let trigger = (source.kind == MetricType::External)
                .then(|| triggers.next())
                .flatten();
            let gauge = match trigger {
                Some((index, trigger)) => {
                    let input = index_of(
                        &mut inputs,
                        Input {
                            signal: None,
                            is_averaged: false,
                            live: Some(Live::Trigger(index)),
                        },
                    );
                    Gauge {
                        unit: Unit::MilliUnits,
                        parts: vec![Part::reading(Some(input))],
                        outages: trigger.outages.clone(),
                    }
                }
                None if source.kind.is_resource() => self
                    .resource_gauge(source, &mut inputs)
                    .map_err(or_leave_out)?,
                None => self
                    .custom_gauge(source, &mut inputs)
                    .map_err(or_leave_out)?,
            };
            let is_cpu = source.kind.is_resource() && source.name == Resource::Cpu.name();
            metrics.push(Metric {
                kind: source.kind,
                is_cpu,
                target: self.target(source, &gauge)?,
            });
            gauges.push(gauge);
        }
        let directions = spec
            .behavior
            .as_ref()
            .and_then(|behavior| behavior.scale_up.as_ref().zip(behavior.scale_down.as_ref()));
        let own_tolerance = |rules: Option<&ScalingRules>| {
            rules
                .and_then(|rules| rules.tolerance)
                .filter(|_| flags.release.has_tolerance_per_direction())
                .map_or(tolerance, Quantity::approximate)
        };
        let (up, down) = directions.unzip();
        let hpa = Hpa {
            min_replicas: Replicas(spec.min_replicas.unwrap_or(1).into()),
            max_replicas: Replicas(spec.max_replicas.into()),
            metrics,
            behavior: directions
                .map(|(up, down)| {
                    Ok(Behavior {
                        up: self.rules(up)?,
                        down: self.rules(down)?,
                    })
                })
                .transpose()?,
            tolerance: Tolerance {
                up: own_tolerance(up),
                down: own_tolerance(down),
            },
            flags,
        };
        let capacities = if queue.is_some() {
            Vec::new()
        } else {
            self.capacities()?
        };
        let (initial_replicas, throttle) = (Replicas::ZERO, self.throttle());
        let mut model = Model {
            hpa,
            gauges,
            inputs,
            timing,
            pending,
            startup,
            initial_replicas,
            capacities,
            throttle,
            nodes,
            queue,
            keda,
        };
        let stated = self
            .settings
            .initial_replicas
            .map(|count| Replicas(count.into()));
        model.initial_replicas = stated.unwrap_or_else(|| model.fewest_at_target(self.demand()));
        Ok(model)
    }

    fn rules(&self, rules: &ScalingRules) -> Result<Rules, Fault> {
        let policies = rules.policies.as_deref().unwrap_or_default();
        within("hpa.behavior.policies", policies.len(), 1..=MAX_ITEMS)?;
        let policies = policies.iter().map(|policy| Policy {
            kind: if policy.r#type == "Pods" {
                PolicyType::Pods
            } else {
                PolicyType::Percent
            },
            value: policy.value.into(),
            period: Seconds(policy.period_seconds.into()),
        });
        let window = rules
            .stabilization_window_seconds
            .map(|window| Seconds(window.into()));
        Ok(Rules {
            stabilization_window: window.unwrap_or(self.cluster.flags.downscale_stabilization),
            select_policy: match rules.select_policy.as_deref() {
                Some("Min") => SelectPolicy::Min,
                Some("Disabled") => SelectPolicy::Disabled,
                _ => SelectPolicy::Max,
            },
            policies: policies.collect(),
        })
    }

    /// Except for an Object metric, upstream goes by the fields that are set, not by the target's type.
    fn target(&self, source: MetricSource<'_>, gauge: &Gauge) -> Result<Target, Fault> {
        let milli = |quantity: Quantity| {
            quantity
                .milli()
                .map_err(|error| Fault::fatal(KeyPath::default(), error.about(source.name)))
        };
        let (value, average) = (
            source.target.value.map(milli).transpose()?,
            source.target.average_value.map(milli).transpose()?,
        );
        let target = match (source.kind, source.target.r#type.as_str()) {
            _ if gauge.parts.is_empty() && source.container.is_some() => {
                Some(Target::Unusable("the pod has no such container"))
            }
            _ if gauge.parts.is_empty() => Some(Target::Unusable(
                "the metrics API serves only cpu and memory",
            )),
            (MetricType::Object, "Value") => value.map(Target::Value),
            (MetricType::Object, "AverageValue") => average.map(Target::AverageValue),
            (MetricType::Object, _) => None,
            (MetricType::External, _) => average
                .map(Target::AverageValue)
                .or(value.map(Target::Value)),
            _ if average.is_some() => average.map(Target::PodAverage),
            _ => Some(self.utilization(source)?),
        };
        Ok(target.unwrap_or(Target::Unusable(
            "its target lacks the field that its type names",
        )))
    }

    fn utilization(&self, source: MetricSource<'_>) -> Result<Target, Fault> {
        let resource = Resource::named(source.name).unwrap_or(Resource::Cpu);
        match self
            .pod
            .spec
            .hpa_request(resource, source.container, self.cluster.flags.release)
        {
            Some(request) => Ok(Target::Utilization {
                percent: source.target.average_utilization.unwrap_or(1).into(),
                request,
            }),
            None if self.pod.is_invented => {
                let lacks = |name: &&str| source.container.is_none_or(|own| own == *name);
                let mut lacking = self
                    .pod
                    .spec
                    .running()
                    .filter(|own| own.request(resource).is_none())
                    .map(|own| own.name.as_str());
                let example = if resource == Resource::Cpu {
                    "500m"
                } else {
                    "512Mi"
                };
                let how = match lacking
                    .find(lacks)
                    .filter(|name| *name != self.pod.main.name)
                {
                    Some(name) => format!(
                        "--set pods.containers.{name}.requests.{}={example}",
                        source.name
                    ),
                    None => format!(
                        "--request {0}={example} (pods.requests.{0} in a scenario)",
                        source.name
                    ),
                };
                let error = error!(
                    "the manifests do not hold the autoscaler's target, and a Utilization metric needs its {} request",
                    source.name
                );
                Err(Fault::fatal(
                    KeyPath::default(),
                    error.help(format!(
                        "add the workload with -f, or give the request: {how}"
                    )),
                ))
            }
            None => Ok(Target::Unusable("a container has no request for it")),
        }
    }

    fn resource_gauge(
        &self,
        source: MetricSource<'_>,
        inputs: &mut Vec<Input>,
    ) -> Result<Gauge, Fault> {
        let mut gauge = Gauge {
            unit: Unit::MilliUnits,
            parts: Vec::new(),
            outages: self.outages(source.name).collect(),
        };
        let Some(resource) = Resource::named(source.name) else {
            return Ok(gauge);
        };
        let (mut is_supplied, mut first_signal) = (false, None);
        for container in self
            .pod
            .spec
            .running()
            .filter(|own| source.container.is_none_or(|name| name == own.name))
        {
            let name = self.pod.signal(container, resource);
            let signal = self.demand().position(&name);
            let works = name == Resource::Cpu.name()
                && self
                    .settings
                    .queue
                    .as_ref()
                    .is_some_and(|queue| queue.cpu_per_message > 0.0);
            let input = Input {
                signal,
                is_averaged: resource == Resource::Cpu && self.is_fine(),
                live: works.then_some(Live::Work),
            };
            let input = (signal.is_some() || works).then(|| index_of(inputs, input));
            is_supplied |= input.is_some() || self.pod.idle(container, resource).is_some();
            first_signal.get_or_insert(name);
            gauge.parts.push(self.pod.part(container, resource, input));
        }
        match first_signal.filter(|_| !is_supplied) {
            Some(name) => Err(self.missing(if source.container.is_some() {
                &name
            } else {
                resource.name()
            })),
            None => Ok(Gauge {
                unit: resource.unit(),
                ..gauge
            }),
        }
    }

    fn custom_gauge(
        &self,
        source: MetricSource<'_>,
        inputs: &mut Vec<Input>,
    ) -> Result<Gauge, Fault> {
        let is_per_pod = source.kind == MetricType::Pods;
        let (input, unit) = if self.names_backlog(source.name)
            || (!is_per_pod && self.reads_backlog(source.name))
        {
            (
                Input {
                    signal: None,
                    is_averaged: false,
                    live: Some(Live::Backlog),
                },
                Unit::MilliUnits,
            )
        } else {
            let signal = self.signal(source.name)?;
            (
                Input {
                    signal: Some(signal),
                    is_averaged: is_per_pod && self.is_fine(),
                    live: None,
                },
                self.demand().signals[signal].unit,
            )
        };
        Ok(Gauge {
            unit,
            parts: vec![Part::reading(Some(index_of(inputs, input)))],
            outages: self.outages(source.name).collect(),
        })
    }

    /// Whether the trace shows so much within one reading's window that a rate is its mean there.
    fn is_fine(&self) -> bool {
        2 * self.demand().step.0 < self.cluster.timing.reading_interval.0
    }

    pub fn names_backlog(&self, metric: &str) -> bool {
        self.settings
            .queue
            .as_ref()
            .is_some_and(|queue| queue.metric.as_deref() == Some(metric))
    }

    /// Unless `queue.metric` says otherwise, the backlog feeds each metric that has no signal of its own.
    pub fn reads_backlog(&self, metric: &str) -> bool {
        let queue = self
            .settings
            .queue
            .as_ref()
            .filter(|queue| queue.metric.is_none());
        queue.is_some_and(|queue| {
            queue.arrivals() == metric || self.demand().position(metric).is_none()
        })
    }

    pub fn outages<'s>(&'s self, metric: &'s str) -> impl Iterator<Item = Outage> + 's {
        let own = self
            .settings
            .metrics
            .outages
            .iter()
            .filter(move |outage| outage.metric == metric);
        own.map(|outage| Seconds(outage.from_seconds.into())..Seconds(outage.to_seconds.into()))
    }

    pub fn signal(&self, name: &str) -> Result<usize, Fault> {
        self.demand()
            .position(name)
            .ok_or_else(|| self.missing(name))
    }

    fn missing(&self, signal: &str) -> Fault {
        let mut help = format!(
            "bind a series with --signal '{signal}=SERIES', and scale it with --scale '{signal}=FACTOR'"
        );
        if let Some((container, resource)) = self.pod.subject_of(signal) {
            let key = if resource == Resource::Cpu {
                "idleCpu"
            } else {
                "idleMemory"
            };
            help += &format!(
                "; or state a constant use with --set pods.containers.{}.{key}=QUANTITY",
                container.name
            );
        }
        if self.pod.subject_of(signal).is_none() && self.settings.queue.is_none() {
            help += "; or, if it is a queue's length, give --signal arrivals=SERIES --set queue.ratePerPod=N";
        }
        let error = error!(
            "nothing supplies the signal `{signal}`. The trace has: {}",
            self.load.series_names
        );
        Fault::fatal(KeyPath::of("trace"), error.help(help))
    }

    fn capacities(&self) -> Result<Vec<Capacity>, Fault> {
        let (stated, cpu) = (&self.settings.pods.capacity, Resource::Cpu.name());
        let default = self
            .demand()
            .position(cpu)
            .zip(self.pod.default_capacity())
            .filter(|_| !stated.contains_key(cpu));
        let stated = stated.iter().map(|(name, size)| {
            let signal = self.signal(name)?;
            match self.demand().signals[signal].unit.amount(size.0) {
                Amount::ZERO => Err(Fault::fatal(
                    KeyPath::of("pods.capacity").key(name),
                    error!("must be more than 0"),
                )),
                per_pod => Ok(Capacity { signal, per_pod }),
            }
        });
        default
            .map(|(signal, per_pod)| Ok(Capacity { signal, per_pod }))
            .into_iter()
            .chain(stated)
            .collect()
    }

    fn throttle(&self) -> Option<Capacity> {
        self.pod.main.limit(Resource::Cpu)?;
        let part = self.pod.part(&self.pod.main, Resource::Cpu, None);
        Some(Capacity {
            signal: self.demand().position(Resource::Cpu.name())?,
            per_pod: part.limit - part.idle,
        })
    }
}

/// Adds the other way out to a missing signal's fault, unless this is the last of `count` metrics or triggers.
pub fn or_leave_out(fault: Fault, path: impl std::fmt::Display, count: usize) -> Fault {
    let fix = fault
        .error
        .fix()
        .filter(|_| count > 1)
        .map(|fix| format!("{fix}; or leave it out with --set '{path}=null'"));
    Fault {
        error: fix.into_iter().fold(fault.error, crate::Error::help),
        ..fault
    }
}

fn index_of(inputs: &mut Vec<Input>, input: Input) -> usize {
    inputs
        .iter()
        .position(|own| *own == input)
        .unwrap_or_else(|| {
            inputs.push(input);
            inputs.len() - 1
        })
}
