//! What an autoscaler scales and measures, checked and in numbers.

use super::capacity::Capacity;
use super::demand::Demand;
use super::metrics::gauge::{Gauge, Input, Live, Part, shift_earlier};
use super::metrics::timing::Timing;
use super::pods::lifecycle::Lifecycle;
use super::pods::nodes::NodePool;
use super::scoring::scores::{Needs, Score};
use super::serving::balance::HalfLife;
use super::serving::queue::Queue;
use super::serving::requests::{RequestReading, Requests};
use crate::base::units::{Amount, Replicas, Seconds};

#[derive(Debug, Clone, PartialEq)]
pub struct Workload {
    /// One for each of the autoscaler's metrics.
    pub gauges: Vec<Gauge>,
    /// What the gauges read.
    pub inputs: Vec<Input>,
    pub timing: Timing,
    /// From a pod's creation to its start.
    pub pending: Seconds,
    /// From its start to Ready.
    pub startup: Seconds,
    pub lifecycle: Lifecycle,
    /// The signals that are scored for overload.
    pub capacities: Vec<Capacity>,
    /// The CPU demand that takes one pod's main container to its limit.
    pub throttle: Option<Capacity>,
    /// What one pod's sidecars take within their own requests.
    pub sidecars: Vec<Capacity>,
    /// How many zones the pods are spread over, if more than one.
    pub zones: Option<u32>,
    pub nodes: Option<NodePool>,
    /// The most pods that may exist, terminating ones included. Pods beyond it are not created.
    pub quota: Option<Replicas>,
    pub queue: Option<Queue>,
    /// None if requests are not simulated, and pods stay Ready whatever their load.
    pub requests: Option<Requests>,
}

impl Workload {
    /// Those of these pods that the quota lets exist.
    pub fn admitted(&self, pods: Replicas) -> Replicas {
        self.quota.map_or(pods, |quota| pods.min(quota))
    }

    /// From a scale-up to its pods serving.
    pub fn lead_time(&self) -> Seconds {
        self.pending + self.startup
    }

    /// How long after Ready a pod's readings still differ from an old pod's.
    pub fn settling_time(&self) -> Seconds {
        let half_life = self.lifecycle.load_half_life;
        let evening_out = half_life.map_or(Seconds::ZERO, HalfLife::time_to_even_out);
        self.timing
            .reading_interval
            .max(self.warmup())
            .max(evening_out)
    }

    /// How long after Ready some container still warms up.
    pub fn warmup(&self) -> Seconds {
        let warmups = self.parts().map(|part| part.warmup);
        let of_requests = self.requests.as_ref().map(Requests::warmup_length);
        warmups.chain(of_requests).max().unwrap_or_default()
    }

    pub fn without_disruptions(&self) -> Self {
        let mut workload = self.clone();
        workload.lifecycle.disruptions = Default::default();
        workload
    }

    /// Whether a pod that has just become Ready uses more than an old one.
    pub fn warms_up(&self) -> bool {
        self.parts().any(|part| part.warming > part.idle)
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.gauges.iter().flat_map(|gauge| &gauge.parts)
    }

    pub fn scores_overload(&self) -> bool {
        match self.queue {
            Some(queue) => queue.max_wait.is_some(),
            None => !self.capacities.is_empty(),
        }
    }

    /// Whether its runs have that score.
    pub fn has(&self, score: Score) -> bool {
        match score.needs() {
            Needs::Nothing => true,
            Needs::OverloadRule => self.scores_overload(),
            Needs::Capacity => !self.capacities.is_empty(),
            Needs::Zones => self.zones.is_some() && !self.capacities.is_empty(),
            Needs::Sidecars => !self.sidecars.is_empty(),
            Needs::Serving => self.requests.is_some(),
            Needs::Slo => self
                .requests
                .as_ref()
                .is_some_and(|requests| requests.server.settings.has_slo()),
            Needs::Nodes => self.nodes.is_some(),
            Needs::Queue => self.queue.is_some(),
            Needs::WaitBound => self.queue.is_some_and(|queue| queue.max_wait.is_some()),
            Needs::Jobs => self.queue.is_some_and(|queue| queue.jobs.is_some()),
        }
    }

    /// What one Ready pod serves: the queue's rate, or else the scored signals' capacities.
    pub fn serving_capacities(&self) -> Vec<Capacity> {
        match self.queue {
            Some(queue) => vec![queue.capacity()],
            None => self.capacities.clone(),
        }
    }

    /// Whether what the autoscaler reads depends on the run itself.
    pub fn has_live_inputs(&self) -> bool {
        self.queue.is_some() || self.inputs.iter().any(|input| input.live.is_some())
    }

    /// Whether a metric reads what the pods report of their requests.
    pub fn reads_request_gauges(&self) -> bool {
        self.requests
            .as_ref()
            .is_some_and(|requests| requests.has_gauge_readers)
    }

    /// What the pods would report at the first sample, if they keep up.
    pub fn first_request_reading(&self, demand: &Demand) -> RequestReading {
        let of = |requests: &Requests| {
            RequestReading::without_waiting(&requests.server, requests.busy_pods(demand, 0))
        };
        self.requests.as_ref().map(of).unwrap_or_default()
    }

    /// Prepares it for the stretch of its demand that begins at `from`, with an empty queue.
    pub fn start_at(&mut self, from: Seconds) {
        self.lifecycle.start_at(from);
        for gauge in &mut self.gauges {
            shift_earlier(&mut gauge.outages, from);
        }
        if let Some(queue) = &mut self.queue {
            queue.initial_backlog = Amount::ZERO;
        }
    }

    pub fn initial_backlog(&self) -> Amount {
        self.queue
            .map_or(Amount::ZERO, |queue| queue.initial_backlog)
    }

    /// The fewest pods that keep up with the first arrivals, where a metric shows only what they leave waiting.
    pub fn pods_to_keep_up(&self, demand: &Demand) -> Replicas {
        if let Some(requests) = &self.requests
            && requests.has_gauge_readers
        {
            return Replicas::ceil(requests.busy_pods(demand, 0));
        }
        let Some(queue) = self.queue else {
            return Replicas::ZERO;
        };
        let pods = queue.pods_needed(queue.arrival_rate(demand, 0));
        pods.min(queue.partitions.unwrap_or(pods))
    }

    /// The inputs at the first sample, if the pods keep up. `supplied` gives the values that the
    /// autoscaler works out itself.
    pub fn first_inputs(&self, demand: &Demand, supplied: impl Fn(usize) -> Amount) -> Vec<Amount> {
        let first_sample = |signal: usize| demand.signals[signal].values[0];
        let value = |input: &Input| {
            let live = match (input.live, self.queue) {
                (Some(Live::Supplied(index)), _) => supplied(index),
                (Some(Live::Requests(gauge)), _) => self.first_request_reading(demand).value(gauge),
                (Some(Live::Backlog), Some(queue)) => queue.initial_backlog,
                (Some(Live::Work), Some(queue)) => queue.work(queue.arrival_rate(demand, 0)),
                _ => Amount::ZERO,
            };
            input.signal.map_or(Amount::ZERO, first_sample) + live
        };
        self.inputs.iter().map(value).collect()
    }
}
