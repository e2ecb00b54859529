//! The metrics that the pods themselves report of their requests.

use rand::RngExt;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::server::Server;
use crate::base::random::stream;
use crate::base::units::{Amount, Seconds};

const SEED: u64 = 1;
/// More pods than this are drawn as this many, with their deviation scaled.
const MOST_DRAWS: i64 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RequestGauge {
    /// The requests that wait for a worker.
    Waiting,
    /// The requests that workers are on.
    Running,
    /// Those two together.
    InFlight,
    /// The requests that are finished each second.
    Served,
}

/// Totals over all the pods.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RequestReading {
    pub waiting: f64,
    pub running: f64,
    pub served: f64,
    /// How many pods' time the work of the reading's window took. None if that is the offered load.
    pub busy_pods: Option<f64>,
}

impl RequestReading {
    /// In milli-units.
    pub fn value(&self, gauge: RequestGauge) -> Amount {
        let value = match gauge {
            RequestGauge::Waiting => self.waiting,
            RequestGauge::Running => self.running,
            RequestGauge::InFlight => self.waiting + self.running,
            RequestGauge::Served => self.served,
        };
        Amount(1000).scaled(value).min(Amount::MAX)
    }

    /// What pods show that have room for all their load, which keeps this many of them busy.
    pub fn without_waiting(server: &Server, busy_pods: f64) -> Self {
        Self {
            running: busy_pods * f64::from(server.settings.workers),
            served: busy_pods * server.settings.capacity(),
            ..Self::default()
        }
    }

    /// Adds a draw of the requests in some pods that are in the steady state of `load`. The HPA keeps the
    /// highest reading of its window, so a mean would ask for too few pods. `time` and `group` seed it.
    pub(super) fn add_steady(
        &mut self,
        server: &Server,
        load: f64,
        pods: i64,
        time: Seconds,
        group: usize,
    ) {
        if load <= 0.0 || pods == 0 {
            return;
        }
        let workers = f64::from(server.settings.workers);
        let steady = server.steady(Server::level_of(load));
        let chance = steady.waiting_chance.min(load);
        let mean_line = load.min(1.0) * server.settings.capacity() * steady.mean_wait;
        let places = server.settings.max_waiting.map_or(f64::INFINITY, f64::from);
        let running_otherwise = (workers * (load.min(1.0) - chance) / (1.0 - chance)).min(workers);
        let mut random = stream(SEED, &[time.0 as u64, group as u64]);
        let draws = pods.min(MOST_DRAWS);
        let mut waiting = 0.0;
        let mut running = 0.0;
        for _ in 0..draws {
            if random.random::<f64>() < chance {
                // The length of the line is geometric.
                let longer = mean_line / (1.0 + mean_line);
                waiting += ((1.0 - random.random::<f64>()).ln() / longer.ln())
                    .floor()
                    .min(places);
                running += workers;
            } else {
                let deviation = (running_otherwise * (1.0 - running_otherwise / workers)).sqrt();
                let drawn = running_otherwise + deviation * random.sample::<f64, _>(StandardNormal);
                running += drawn.clamp(0.0, workers);
            }
        }
        let pods = pods as f64;
        let for_all = |sum: f64, mean: f64| {
            let spread = (pods / draws as f64).sqrt();
            (pods * mean + spread * (sum - draws as f64 * mean)).max(0.0)
        };
        self.waiting += for_all(waiting, chance * mean_line.min(places));
        self.running += for_all(running, workers * load.min(1.0)).min(pods * workers);
    }
}
