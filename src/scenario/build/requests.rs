//! From the key `serving` and the pod's probes to the simulator's requests.

use std::sync::Arc;

use super::builder::Builder;
use super::gauges::Gauges;
use super::memory;
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Seconds, Unit};
use crate::kube::workload::pod::Resource;
use crate::kube::workload::probe::Probe;
use crate::scenario::input::range::within;
use crate::scenario::input::serving_settings::{ProbeSettings, ServingSettings};
use crate::scenario::workload::service::MAX_WORKERS;
use crate::sim::{Capacity, Follower, Live, ProbeRule, Requests, Server, ServerSettings, Warmup};

use crate::scenario::load::{CONCURRENCY, REQUEST_SIGNALS};

const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;
/// That of the OpenAI client, through which most callers reach an LLM server.
const LLM_TIMEOUT_SECONDS: f64 = 600.0;
const MAX_RETRIES: u32 = 20;
/// However much CPU its warm-up takes, a pod serves this share of its capacity.
const SLOWEST_WARMUP: f64 = 0.1;

/// What depends on the kind of autoscaler.
#[derive(Debug, Clone, Copy, Default)]
pub struct Front {
    /// Knative's activator holds the requests that no pod has room for.
    pub is_buffered: bool,
    /// One of KEDA's triggers reads what the pods report of their requests.
    pub reads_gauges: bool,
}

impl Builder<'_> {
    pub(super) fn requests(
        &self,
        gauges: &Gauges,
        front: Front,
    ) -> Result<Option<Requests>, Fault> {
        let Some(serving) = &self.settings.serving else {
            return match self.settings.slo.wait_seconds {
                Some(_) => Err(refusal(
                    "slo.waitSeconds",
                    "needs `serving`",
                    "describe it, or use queue.maxWaitSeconds",
                )),
                None => Ok(None),
            };
        };
        if self.settings.queue.is_some() {
            return Err(refusal(
                "serving",
                "does not go with `queue`",
                "keep one of the two",
            ));
        }
        if self.lifecycle.load_half_life.is_some() {
            let message =
                "sends each request to any pod, so it does not go with pods.loadHalfLifeSeconds";
            return Err(refusal("serving", message, "keep one of the two"));
        }
        let fitted = self.service_fit().map(|fit| fit.service_seconds);
        let Some(service_seconds) = serving.service_seconds.or(fitted) else {
            return Err(self.unfitted(
                "needs serviceSeconds",
                "state how long a request takes when it does not wait, or supply the signal \
                 `latency` to fit it from",
            ));
        };
        let service_seconds = within("serving.serviceSeconds", service_seconds, 1e-5..=3600.0)?;
        if let Some(workers) = serving.workers {
            within("serving.workers", workers, 1..=MAX_WORKERS)?;
        }
        let (full, workers) = self.full_pod(serving, service_seconds)?;
        let settings = self.server_settings(serving, service_seconds, workers)?;
        let known = self.server.filter(|server| server.settings == settings);
        let main = &self.pod.main;
        let stated = &self.settings.pods;
        let mut limits = memory::capacities(self.pod, self.demand()).into_iter();
        let mut inputs = gauges.inputs.iter();
        Ok(Some(Requests {
            full,
            server: known
                .cloned()
                .unwrap_or_else(|| Arc::new(Server::new(settings))),
            readiness: self.probe(
                "pods.readinessProbe",
                main.readiness_probe.as_ref(),
                stated.readiness_probe,
            )?,
            liveness: self.probe(
                "pods.livenessProbe",
                main.liveness_probe.as_ref(),
                stated.liveness_probe,
            )?,
            memory_limit: limits.find(|limit| {
                Some(limit.signal) == self.demand().position(Resource::Memory.name())
            }),
            warmup: self.warmup(full),
            is_buffered: front.is_buffered,
            followers: self.followers(gauges, full),
            has_gauge_readers: front.reads_gauges
                || inputs.any(|input| matches!(input.live, Some(Live::Requests(_)))),
        }))
    }

    /// The signal that the requests follow with how much of it fills a pod, and a pod's workers.
    fn full_pod(
        &self,
        serving: &ServingSettings,
        service_seconds: f64,
    ) -> Result<(Capacity, u32), Fault> {
        let demand = self.demand();
        let of_requests = REQUEST_SIGNALS
            .iter()
            .find_map(|name| demand.position(name));
        if let Some(fit) = self.service_fit() {
            let signal = self.signal(&fit.signal)?;
            let per_pod = fit.per_pod;
            return Ok((Capacity { signal, per_pod }, fit.workers));
        }
        let stated = &self.settings.pods.capacity;
        let is_stated = |signal: usize| stated.contains_key(&demand.signals[signal].name);
        let workers = self.known_workers().map(|workers| workers.min(MAX_WORKERS));
        if let (Some(signal), Some(workers)) = (of_requests, workers)
            && (serving.workers.is_some() || !is_stated(signal))
        {
            let per_pod = Amount(1000).scaled(f64::from(workers) / service_seconds);
            return Ok((
                Capacity {
                    signal,
                    per_pod: per_pod.clamp(Amount(1), Amount::MAX),
                },
                workers,
            ));
        }
        if let (Some(signal), Some(workers)) = (demand.position(CONCURRENCY), workers)
            && !is_stated(signal)
        {
            let per_pod = Amount(1000 * i64::from(workers));
            return Ok((Capacity { signal, per_pod }, workers));
        }
        let Some(full) = self.stated_or_cpu_capacity(of_requests) else {
            let help =
                "supply the signal `requests` and state serving.workers, or state a pods.capacity";
            return Err(self.unfitted("has nothing that says when a pod is full", help));
        };
        let signal = &demand.signals[full.signal];
        let amount = signal.unit.value(full.per_pod);
        // A core, or a unit of concurrency, is one worker. Any other signal is taken for a rate.
        let is_at_once = signal.unit == Unit::Millicores || signal.name == CONCURRENCY;
        let implied = if is_at_once {
            amount
        } else {
            amount * service_seconds
        };
        let implied = (implied.round() as u32).clamp(1, MAX_WORKERS);
        Ok((full, serving.workers.unwrap_or(implied)))
    }

    /// Why the fit from latency failed or, if none was tried, this message.
    fn unfitted(&self, message: &str, help: &str) -> Fault {
        match self.service {
            Some(Err(error)) => Fault::fatal(KeyPath::of("serving"), error.clone()),
            _ => refusal("serving", message, help),
        }
    }

    /// A stated capacity, that of the requests first. Failing that, the CPU limit, or else the request.
    fn stated_or_cpu_capacity(&self, of_requests: Option<usize>) -> Option<Capacity> {
        let demand = self.demand();
        let cpu = demand.position(Resource::Cpu.name());
        let stated = self
            .settings
            .pods
            .capacity
            .iter()
            .filter_map(|(name, size)| {
                let signal = demand.position(name)?;
                let unit = demand.signals[signal].unit;
                (unit != Unit::Bytes).then(|| Capacity {
                    signal,
                    per_pod: unit.amount(size.0),
                })
            });
        let first = stated.min_by_key(|capacity| {
            (
                Some(capacity.signal) != of_requests,
                Some(capacity.signal) != cpu,
            )
        });
        let of_request = || {
            Some(Capacity {
                signal: cpu?,
                per_pod: self.pod.default_capacity()?,
            })
        };
        // A GPU fills long before the CPU beside it.
        let of_cpu = || {
            self.throttle()
                .or_else(of_request)
                .filter(|_| self.pod.spec.gpus() == 0.0)
        };
        first
            .or_else(of_cpu)
            .filter(|capacity| capacity.per_pod > Amount::ZERO)
    }

    fn server_settings(
        &self,
        serving: &ServingSettings,
        service_seconds: f64,
        workers: u32,
    ) -> Result<ServerSettings, Fault> {
        let timeout = serving.timeout_seconds.unwrap_or(match self.declared.llm {
            Some(_) => LLM_TIMEOUT_SECONDS,
            None => DEFAULT_TIMEOUT_SECONDS,
        });
        let slo = &self.settings.slo;
        if let Some(seconds) = slo.wait_seconds {
            within("slo.waitSeconds", seconds, 0.0..=86_400.0)?;
        }
        Ok(ServerSettings {
            service_seconds,
            workers,
            variation: within(
                "serving.variation",
                serving.variation.unwrap_or(1.0),
                0.0..=10.0,
            )?,
            max_waiting: serving.max_waiting,
            timeout_seconds: within("serving.timeoutSeconds", timeout, 0.001..=3600.0)?,
            retries: within("serving.retries", serving.retries, 0..=MAX_RETRIES)?,
            cancels: serving.cancels,
            latency_slo: slo.latency_seconds,
            wait_slo: slo.wait_seconds,
        })
    }

    /// None for a probe that passes whatever the load. Stated values with no probe to change make one.
    fn probe(
        &self,
        key: &str,
        written: Option<&Probe>,
        stated: Option<ProbeSettings>,
    ) -> Result<Option<ProbeRule>, Fault> {
        // An LLM server answers its probes beside the batch, and not behind it.
        if self.declared.llm.is_some() {
            return Ok(None);
        }
        let probe = match written {
            Some(probe) if self.pod.main.is_behind_requests(probe) => probe,
            None if stated.is_some() => &Probe::default(),
            _ => return Ok(None),
        };
        let stated = stated.unwrap_or_default();
        let checked = |field: &str, value: Option<u32>| {
            value
                .map(|value| within(format_args!("{key}.{field}"), value, 1..=86_400))
                .transpose()
        };
        let seconds = |value: u32| Seconds(value.into());
        Ok(Some(ProbeRule {
            period: checked("periodSeconds", stated.period_seconds)?
                .map_or(probe.period(), seconds),
            timeout: checked("timeoutSeconds", stated.timeout_seconds)?
                .map_or(probe.timeout(), seconds),
            failure_threshold: checked("failureThreshold", stated.failure_threshold)?
                .unwrap_or(probe.failure_threshold().into()),
        }))
    }

    /// How much of a signal a full pod shows, going by the whole trace.
    fn at_full_load(&self, signal: usize, full: Capacity) -> Amount {
        let offered = self.demand().integral(full.signal).max(1.0);
        full.per_pod
            .scaled(self.demand().integral(signal) / offered)
    }

    /// A warming pod serves less, by the share of a full pod's CPU that its warm-up takes.
    fn warmup(&self, full: Capacity) -> Option<Warmup> {
        let part = self.pod.part(&self.pod.main, Resource::Cpu, None);
        let needed = self.at_full_load(self.demand().position(Resource::Cpu.name())?, full);
        let speed = 1.0 - (part.warming - part.idle).as_f64() / needed.as_f64();
        (part.warmup > Seconds::ZERO && speed < 1.0).then(|| Warmup {
            length: part.warmup,
            speed: speed.max(SLOWEST_WARMUP),
        })
    }

    /// Every container's CPU, and the requests where the pods count them.
    fn followers(&self, gauges: &Gauges, full: Capacity) -> Vec<Follower> {
        let follower = |(input, signal): (usize, Option<usize>)| {
            let signal = signal?;
            let is_cpu = self.demand().signals[signal].unit == Unit::Millicores;
            let follows =
                is_cpu || (signal == full.signal && gauges.per_pod_inputs.contains(&input));
            follows.then(|| Follower {
                input,
                per_busy_pod: self.at_full_load(signal, full),
            })
        };
        let signals = gauges.inputs.iter().map(|input| input.signal).enumerate();
        signals.filter_map(follower).collect()
    }
}

fn refusal(key: &str, message: &str, help: &str) -> Fault {
    Fault::fatal(KeyPath::of(key), error!("{message}").help(help))
}
