//! What a run costs: its nodes, or else the cores, memory and GPUs that its pods request.

use std::fmt;

use crate::base::units::Replicas;
use crate::scenario::Scenario;
use crate::sim::{Curve, Score, Scores};

/// Round figures near the large clouds' list prices in US dollars.
const CORE_HOUR: f64 = 0.04;
const GIB_HOUR: f64 = 0.005;
const GPU_HOUR: f64 = 3.0;

/// The prices that apply to one scenario. Its `Display` is a clause that gives them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PriceList {
    Node {
        node_hour: f64,
    },
    /// GPUs are sold with their machine, so their price covers the pod's cores and memory.
    Gpu {
        gpu_hour: f64,
    },
    Requests {
        core_hour: f64,
        gib_hour: f64,
        /// None if the pod has no GPU.
        gpu_hour: Option<f64>,
    },
}

/// The hours that are paid for, and the price of one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rate {
    pub hours: Score,
    pub price: f64,
}

impl Rate {
    pub fn cost(self, scores: &Scores) -> f64 {
        self.price * scores.of(self.hours)
    }
}

impl Scenario {
    /// The scenario's own, or else the default ones.
    pub(crate) fn prices(&self) -> PriceList {
        let stated = self.settings().prices.clone().unwrap_or_default();
        if let Some(node_hour) = stated.node_hour {
            return PriceList::Node { node_hour };
        }
        let has_gpu = self.pod.spec.gpus() > 0.0;
        let gpu_hour = has_gpu.then(|| stated.gpu_hour.unwrap_or(GPU_HOUR));
        let (core_hour, gib_hour) = match (stated.core_hour, stated.gib_hour, gpu_hour) {
            (None, None, Some(gpu_hour)) => return PriceList::Gpu { gpu_hour },
            (None, None, None) => (CORE_HOUR, GIB_HOUR),
            (core_hour, gib_hour, _) => (core_hour.unwrap_or(0.0), gib_hour.unwrap_or(0.0)),
        };
        PriceList::Requests {
            core_hour,
            gib_hour,
            gpu_hour,
        }
    }

    /// Whether its cost rests on no default price.
    pub(crate) fn has_stated_prices(&self) -> bool {
        self.settings().prices.as_ref().is_some_and(|stated| {
            let prices_requests = if self.pod.spec.gpus() > 0.0 {
                stated.gpu_hour.is_some()
            } else {
                stated.core_hour.or(stated.gib_hour).is_some()
            };
            stated.node_hour.is_some() || prices_requests
        })
    }

    /// None if nothing that it uses has a price.
    pub(crate) fn rate(&self) -> Option<Rate> {
        let gpus = self.pod.spec.gpus();
        let (hours, price) = match self.prices() {
            PriceList::Node { node_hour } => (Score::NodeHours, node_hour),
            PriceList::Gpu { gpu_hour } => (Score::PodHours, gpus * gpu_hour),
            PriceList::Requests {
                core_hour,
                gib_hour,
                gpu_hour,
            } => {
                let (cores, gibibytes) = self.pod.size();
                let of_gpus = gpus * gpu_hour.unwrap_or(0.0);
                (
                    Score::PodHours,
                    cores * core_hour + gibibytes * gib_hour + of_gpus,
                )
            }
        };
        (price > 0.0).then_some(Rate { hours, price })
    }

    /// What one pod costs an hour. Where nodes are paid for, that is its share of a full one.
    pub(crate) fn pod_hour_price(&self) -> Option<f64> {
        let rate = self.rate()?;
        let pool = self
            .cluster
            .nodes
            .filter(|_| rate.hours == Score::NodeHours);
        Some(rate.price / pool.map_or(1.0, |pool| pool.pods_per_node.as_f64()))
    }

    /// What the fewest nodes for these pods cost, if nodes are paid for and there is any.
    pub(crate) fn node_cost(&self, pods: &Curve) -> Option<f64> {
        let rate = self.rate().filter(|rate| rate.hours == Score::NodeHours)?;
        let pool = self.cluster.nodes?;
        let points = pods.0.iter();
        let nodes: Curve = points
            .map(|&(time, pods)| (time, pool.nodes_for(Replicas(pods))))
            .collect();
        Some(rate.price * nodes.hours(self.demand().end())).filter(|&cost| cost > 0.0)
    }

    /// What a run of this scenario with these scores costs.
    pub(crate) fn cost(&self, scores: &Scores) -> Option<f64> {
        Some(self.rate()?.cost(scores))
    }

    /// What runs are ranked by: their cost or, for pods that have no price, their pod-hours.
    pub(crate) fn ranked_cost(&self, scores: &Scores) -> f64 {
        self.cost(scores).unwrap_or(scores.of(Score::PodHours))
    }
}

impl fmt::Display for PriceList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Node { node_hour } => write!(f, "a node costs {node_hour} an hour"),
            Self::Gpu { gpu_hour } => write!(
                f,
                "a GPU costs {gpu_hour} an hour, with its pod's cores and memory"
            ),
            Self::Requests {
                core_hour,
                gib_hour,
                gpu_hour,
            } => {
                write!(f, "a requested core costs {core_hour} an hour")?;
                if let Some(gpu_hour) = gpu_hour {
                    write!(f, ", a GPU {gpu_hour}")?;
                }
                write!(f, " and a GiB {gib_hour}")
            }
        }
    }
}
