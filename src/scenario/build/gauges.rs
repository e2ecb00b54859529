//! How each of an HPA's metrics is measured.

use super::builder::{Builder, or_leave_out};
use crate::base::decode::Fault;
use crate::base::units::{Amount, Unit};
use crate::kube::hpa::{HpaSpec, MetricSource, MetricType};
use crate::kube::llm::{Counted, LlmMetric};
use crate::kube::workload::pod::Resource;
use crate::sim::{Demand, Gauge, Input, Live, Part};

/// One gauge for each metric, and the inputs that they share.
#[derive(Default)]
pub struct Gauges {
    pub gauges: Vec<Gauge>,
    pub inputs: Vec<Input>,
    /// The indices of the inputs that Pods metrics read.
    pub per_pod_inputs: Vec<usize>,
}

impl Gauges {
    pub fn of_hpa(builder: &Builder<'_>, spec: &HpaSpec) -> Result<Self, Fault> {
        let mut all = Self::default();
        for (index, source) in spec.sources().enumerate() {
            let added = if source.kind.is_resource() {
                all.add_resource(builder, source)
            } else {
                all.add_custom(builder, source)
            };
            added.map_err(|fault| {
                let path = format_args!("hpa.metrics[{index}]");
                or_leave_out(fault, path, spec.metrics.len())
            })?;
        }
        Ok(all)
    }

    /// One gauge, of a signal that the autoscaler reads from the demand itself.
    pub fn of_signal(demand: &Demand, signal: usize) -> Self {
        Self {
            gauges: vec![Gauge {
                unit: demand.signals[signal].unit,
                parts: vec![Part::reading(Some(0))],
                outages: Vec::new(),
            }],
            inputs: vec![Input {
                signal: Some(signal),
                is_averaged: false,
                live: None,
            }],
            per_pod_inputs: Vec::new(),
        }
    }

    /// For the HPA that KEDA generates, which supplies the External metrics and says when they fail.
    pub fn of_keda(builder: &Builder<'_>, spec: &HpaSpec) -> Result<Self, Fault> {
        let mut all = Self::default();
        let mut supplied = 0;
        for source in spec.sources() {
            if source.kind.is_resource() {
                all.add_resource(builder, source)?;
            } else {
                let input = all.index_of(Input::live(Live::Supplied(supplied)));
                supplied += 1;
                all.gauges.push(Gauge {
                    unit: Unit::MilliUnits,
                    parts: vec![Part::reading(Some(input))],
                    outages: Vec::new(),
                });
            }
        }
        Ok(all)
    }

    /// The gauge has no parts if the resource or the container does not exist.
    fn add_resource(
        &mut self,
        builder: &Builder<'_>,
        source: MetricSource<'_>,
    ) -> Result<(), Fault> {
        let mut gauge = Gauge {
            unit: Unit::MilliUnits,
            parts: Vec::new(),
            outages: builder.outages(source.name),
        };
        if let Some(resource) = Resource::named(source.name) {
            gauge.unit = resource.unit();
            gauge.parts = self.container_parts(builder, resource, source.container)?;
        }
        self.gauges.push(gauge);
        Ok(())
    }

    /// A part for each container, or only for the one that is named.
    fn container_parts(
        &mut self,
        builder: &Builder<'_>,
        resource: Resource,
        only: Option<&str>,
    ) -> Result<Vec<Part>, Fault> {
        let pod = builder.pod;
        let containers = || {
            let running = pod.spec.running();
            running.filter(|container| only.is_none_or(|name| name == container.name))
        };
        let queue = builder.settings.queue.as_ref();
        let messages_take_cpu = queue.is_some_and(|queue| queue.cpu_per_message > 0.0);
        let mut parts = Vec::new();
        let mut is_supplied = false;
        for container in containers() {
            let name = pod.signal(container, resource);
            let serves_queue = messages_take_cpu && name == Resource::Cpu.name();
            let input = Input {
                signal: builder.demand().position(&name),
                is_averaged: resource == Resource::Cpu && is_finer_than_readings(builder),
                live: serves_queue.then_some(Live::Work),
            };
            let has_load = input.signal.is_some() || serves_queue;
            is_supplied |= has_load || pod.idle(container, resource).is_some();
            let input = has_load.then(|| self.index_of(input));
            parts.push(pod.part(container, resource, input));
        }
        match containers().next() {
            Some(container) if !is_supplied && only.is_some() => {
                Err(builder.missing_signal(&pod.signal(container, resource)))
            }
            Some(_) if !is_supplied => Err(builder.missing_signal(resource.name())),
            _ => Ok(parts),
        }
    }

    fn add_custom(&mut self, builder: &Builder<'_>, source: MetricSource<'_>) -> Result<(), Fault> {
        let is_per_pod = source.kind == MetricType::Pods;
        let reads_backlog = builder.names_backlog(source.name)
            || (!is_per_pod && builder.defaults_to_backlog(source.name));
        let llm = LlmMetric::named(source.name);
        let stated = builder.request_gauge(source.name);
        let (input, unit) = if let Some(gauge) = stated.or_else(|| builder.llm_gauge(llm)) {
            (Input::live(Live::Requests(gauge)), Unit::MilliUnits)
        } else if reads_backlog {
            (Input::live(Live::Backlog), Unit::MilliUnits)
        } else {
            let signal = builder.signal(source.name)?;
            let input = Input {
                signal: Some(signal),
                is_averaged: is_per_pod && is_finer_than_readings(builder),
                live: None,
            };
            (input, builder.demand().signals[signal].unit)
        };
        let input = self.index_of(input);
        let mut part = Part::reading(Some(input));
        if is_per_pod {
            self.per_pod_inputs.push(input);
            // However much is asked of it, a pod runs no more requests than it has slots.
            if llm.is_some_and(|llm| llm.counted == Counted::Running)
                && let Some(slots) = builder.declared.workers(builder.settings)
            {
                part.limit = Amount(1000 * i64::from(slots));
            }
        }
        self.gauges.push(Gauge {
            unit,
            parts: vec![part],
            outages: builder.outages(source.name),
        });
        Ok(())
    }

    fn index_of(&mut self, input: Input) -> usize {
        if let Some(index) = self.inputs.iter().position(|known| *known == input) {
            return index;
        }
        self.inputs.push(input);
        self.inputs.len() - 1
    }
}

/// Whether the trace shows so much within one reading's window that a rate is its mean there.
fn is_finer_than_readings(builder: &Builder<'_>) -> bool {
    2 * builder.demand().step.0 < builder.cluster.timing.reading_interval.0
}
