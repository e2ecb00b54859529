//! What a model is built from, and where a metric finds its values.

use std::fmt::Display;
use std::sync::Arc;

use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::kube::llm::{Counted, LlmMetric};
use crate::kube::workload::pod::Resource;
use crate::scenario::input::settings::Settings;
use crate::scenario::load::Load;
use crate::scenario::load::latency::{LatencyFit, ServiceFit};
use crate::scenario::workload::cluster::Cluster;
use crate::scenario::workload::declared::Declared;
use crate::scenario::workload::pod::Pod;
use crate::sim::{Demand, Lifecycle, Outage, RequestGauge, Server};

pub struct Builder<'a> {
    /// What the manifests say of how a pod serves.
    pub declared: Declared,
    /// The fit that fills in `serving`, if one was tried.
    pub service: Option<&'a Result<ServiceFit>>,
    pub settings: &'a Settings,
    pub cluster: &'a Cluster,
    pub pod: &'a Pod,
    pub load: &'a Load,
    pub latency: Option<&'a LatencyFit>,
    pub lifecycle: &'a Lifecycle,
    /// That of an earlier model, whose tables may serve again.
    pub server: Option<&'a Arc<Server>>,
}

impl Builder<'_> {
    pub(super) fn demand(&self) -> &Demand {
        &self.load.demand
    }

    /// Whether `queue.metric` names this metric.
    pub(super) fn names_backlog(&self, metric: &str) -> bool {
        let queue = self.settings.queue.as_ref();
        queue.is_some_and(|queue| queue.metric.as_deref() == Some(metric))
    }

    /// Unless `queue.metric` says otherwise, the backlog feeds each metric that has no signal of
    /// its own.
    pub(super) fn defaults_to_backlog(&self, metric: &str) -> bool {
        let Some(queue) = &self.settings.queue else {
            return false;
        };
        let lacks_signal = queue.arrivals() == metric || self.demand().position(metric).is_none();
        queue.metric.is_none() && lacks_signal
    }

    /// What the pods report under this name, if `serving.metrics` has it.
    pub(super) fn request_gauge(&self, metric: &str) -> Option<RequestGauge> {
        self.settings.serving.as_ref()?.metrics.get(metric).copied()
    }

    /// With `serving`, an LLM server's gauge is that of the simulated pods.
    pub(super) fn llm_gauge(&self, metric: Option<LlmMetric>) -> Option<RequestGauge> {
        self.settings.serving.as_ref()?;
        Some(match metric?.counted {
            Counted::Waiting => RequestGauge::Waiting,
            Counted::Running => RequestGauge::Running,
            Counted::Both => RequestGauge::InFlight,
        })
    }

    pub(super) fn service_fit(&self) -> Option<&ServiceFit> {
        self.service?.as_ref().ok()
    }

    /// As stated, as in the manifests, or as fitted.
    pub(super) fn known_workers(&self) -> Option<u32> {
        let fitted = self.service_fit().map(|fit| fit.workers);
        self.declared.workers(self.settings).or(fitted)
    }

    pub(super) fn outages(&self, metric: &str) -> Vec<Outage> {
        let all = self.settings.metrics.outages.iter();
        all.filter(|outage| outage.metric == metric)
            .map(|outage| Seconds(outage.from_seconds.into())..Seconds(outage.to_seconds.into()))
            .collect()
    }

    /// The index of a signal that the run cannot do without.
    pub(super) fn signal(&self, name: &str) -> Result<usize, Fault> {
        let position = self.demand().position(name);
        position.ok_or_else(|| self.missing_signal(name))
    }

    pub(super) fn missing_signal(&self, signal: &str) -> Fault {
        let mut help = format!(
            "bind a series with --signal '{signal}=SERIES', and scale it with --scale '{signal}=FACTOR'"
        );
        if let Some((container, resource)) = self.pod.subject_of(signal) {
            let key = match resource {
                Resource::Cpu => "idleCpu",
                Resource::Memory => "idleMemory",
            };
            let name = &container.name;
            help += &format!(
                "; or state a constant use with --set pods.containers.{name}.{key}=QUANTITY"
            );
        } else if self.settings.serving.is_some() {
            help += "; or, if the pods report it of their requests, name it in serving.metrics";
        } else if self.declared.llm.is_some() {
            help += "; or, for an LLM server's requests, give --signal arrivals=SERIES \
                     --set serving.serviceSeconds=N --set serving.workers=N";
        } else if self.settings.queue.is_none() {
            help += "; or, if it is a queue's length, give --signal arrivals=SERIES \
                     --set queue.ratePerPod=N";
        }
        let error = error!(
            "nothing supplies the signal `{signal}`. The trace has: {}",
            self.load.series_names
        );
        let error = error.help(help).of_kind(ErrorKind::Trace);
        Fault::fatal(KeyPath::of("trace"), error)
    }
}

/// Adds the other way out to the fault of the metric or trigger at `path`, unless that is the only
/// one of `count`.
pub(super) fn or_leave_out(mut fault: Fault, path: impl Display, count: usize) -> Fault {
    if count > 1
        && let Some(fix) = fault.error.fix()
    {
        let help = format!("{fix}; or leave it out with --set '{path}=null'");
        fault.error = fault.error.help(help);
    }
    fault
}
