//! The user's limits on a service's bounds.

use std::fmt;

use serde::Serialize;

use crate::base::path::KeyPath;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::base::words::number;
use crate::scenario::Scenario;
use crate::sim::Score;
use crate::study::objectives::{Objective, Objectives};

#[derive(Debug)]
pub struct Limits {
    /// Each limit on the maximum, with the highest that it allows. The tightest comes first.
    caps: Vec<(Replicas, Cap)>,
    pub keeps_minimum: bool,
    pub keeps_maximum: bool,
}

#[derive(Debug, Clone, Copy)]
enum Cap {
    Ceiling,
    Kept,
    Objective(Objective),
}

/// A limit within which a future's objectives cannot be met. Its `Display` says how far it would have to move.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// The limit, with today's value.
    pub limit: String,
    /// What it would have to be, in its own unit.
    pub needed: String,
    /// The lowest maximum that would meet the objectives without it.
    pub least_max_replicas: i64,
}

impl Limits {
    pub fn new(scenario: &Scenario, objectives: &Objectives) -> Self {
        let keys = scenario.spec.keys();
        let keeps = |key| scenario.keeps(&KeyPath::of(keys.prefix).key(key));
        let keeps_maximum = keeps(keys.max);
        let mut caps = Vec::new();
        if let Some(ceiling) = scenario.ceiling() {
            caps.push((ceiling.highest_maximum, Cap::Ceiling));
        }
        if keeps_maximum {
            caps.push((scenario.model.bounds().max, Cap::Kept));
        }
        for objective in objectives.iter() {
            let pods = pods_within(objective, scenario);
            caps.extend(pods.map(|pods| (pods, Cap::Objective(objective))));
        }
        caps.sort_by_key(|&(highest, _)| highest);
        Self {
            caps,
            keeps_minimum: keeps(keys.min),
            keeps_maximum,
        }
    }

    /// That count, or the highest maximum that the limits allow.
    pub fn cap(&self, count: Replicas) -> Replicas {
        let tightest = self.caps.first();
        tightest.map_or(count, |&(highest, _)| count.min(highest))
    }

    /// The limits that a maximum of `max` would break. They are none if it is within all of them.
    pub fn broken_by(&self, max: Replicas, scenario: &Scenario) -> Vec<Obstacle> {
        let broken = self.caps.iter().filter(|&&(highest, _)| max > highest);
        let obstacle = |&(highest, cap): &(Replicas, Cap)| match cap {
            Cap::Ceiling => {
                let ceiling = scenario.ceiling()?;
                Some(Obstacle {
                    limit: ceiling.to_string(),
                    needed: ceiling.needed_for(max),
                    least_max_replicas: max.0,
                })
            }
            Cap::Kept => Some(Obstacle::kept(scenario.spec.keys().max, highest, max, max)),
            Cap::Objective(objective) => {
                let needed = match (objective.score, scenario.model.workload.nodes) {
                    (Score::PeakNodes, Some(pool)) => pool.without_limit().nodes_for(max),
                    _ => max.0,
                };
                Some(Obstacle::objective(objective, needed as f64, max))
            }
        };
        broken.filter_map(obstacle).collect()
    }
}

/// The most pods that keep an objective, if it is one on the peak.
fn pods_within(objective: Objective, scenario: &Scenario) -> Option<Replicas> {
    let most = i64::from(i32::MAX);
    let pods = match objective.score {
        Score::PeakReplicas => objective.bound as i64,
        Score::PeakNodes => {
            let pool = scenario.model.workload.nodes?.without_limit();
            let is_too_many = |pods| pool.nodes_for(Replicas(pods)) as f64 > objective.bound;
            least_passing(1, most, is_too_many)? - 1
        }
        _ => return None,
    };
    Some(Replicas(pods.min(most)))
}

impl Obstacle {
    pub(crate) fn kept(key: &str, today: Replicas, needed: Replicas, max: Replicas) -> Self {
        Self {
            limit: format!("the {key} that guardRails.keep holds ({today})"),
            needed: needed.to_string(),
            least_max_replicas: max.0,
        }
    }

    pub(crate) fn objective(objective: Objective, needed: f64, max: Replicas) -> Self {
        let Objective { score, bound } = objective;
        Self {
            limit: format!("objectives.{} ({})", score.name(), number(bound)),
            needed: number(needed),
            least_max_replicas: max.0,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which would have to be {}", self.limit, self.needed)
    }
}
