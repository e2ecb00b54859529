//! One container in all the pods: how many ran and served, and what a serving pod used.
//!
//! Adding up the pods' CPU and taking away an estimate of their start-up would leave that estimate's
//! error, times every new pod. So new pods are left out, and the pods that have settled stand for
//! all that serve.

use super::lives::Life;
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::prometheus::discover::sampling::Sampling;

/// What a warming pod counts for beside a settled one, since its warm-up is only an estimate.
pub const WEIGHT_OF_WARMING: f64 = 0.02;
/// With no pod for longer than this, the load before says nothing of the load after.
const LONGEST_BREAK: Seconds = Seconds(300);
/// Nor does it across a longer time without a settled pod than this.
const LONGEST_BRIDGE: Seconds = Seconds(1800);

/// What has to be known of new pods to tell their own CPU from the load.
#[derive(Debug, Clone, Copy, Default)]
pub struct StartupProfile {
    pub startup: Seconds,
    pub warmup: Seconds,
    /// The cores that a warming pod uses beyond a settled one.
    pub warmup_extra: f64,
}

/// Each list has a value for each point of the grid, or NaN.
pub struct Usage {
    pub sampling: Sampling,
    /// The pods with a recent sample.
    pub fresh: Vec<f64>,
    /// The mean CPU of the pods that are no longer young, between their last two samples.
    pub mature_cpu: Vec<f64>,
    pub lives: Vec<Life>,
}

impl Usage {
    /// The pods in which the container runs.
    pub fn running(&self) -> Vec<f64> {
        self.count_from(|life| life.start)
    }

    /// The pods that are Ready, if those of which nothing more is known take `startup` for it.
    pub fn serving(&self, startup: Seconds) -> Vec<f64> {
        self.count_from(|life| life.ready(startup))
    }

    /// The pods that are fresh a little later are those that have not ended by now. Young ones that
    /// have not yet begun are taken from them.
    fn count_from(&self, begins: impl Fn(&Life) -> Seconds) -> Vec<f64> {
        let sampling = self.sampling;
        let mut counts: Vec<f64> = self.fresh.iter().map(|count| count.max(0.0)).collect();
        for life in &self.lives {
            let stale = life.last_sample + sampling.freshness();
            let until = stale.min(begins(life) + sampling.lingering());
            for index in self.indices(life.first_sample, until) {
                counts[index] = (counts[index] - 1.0).max(0.0);
            }
        }
        let ahead = sampling.steps_in(sampling.lingering());
        let last = counts.len() - 1;
        let shifted: Vec<f64> = (0..=last)
            .map(|index| counts[last.min(index + ahead)])
            .collect();
        // Ends are known to half a scrape, so a replaced pod can seem to overlap its successor.
        moving_median(&shifted, sampling.steps_in(sampling.scrape_interval) / 2)
    }

    /// The points of the grid from the one that shows a sample at `from`, to before that for `to`.
    fn indices(&self, from: Seconds, to: Seconds) -> std::ops::Range<usize> {
        let index = |time: Seconds| {
            if time > self.sampling.grid.last() {
                self.fresh.len()
            } else {
                self.sampling.index_showing(time)
            }
        };
        index(from)..index(to)
    }

    /// The mean CPU of a serving pod, without its warm-up. Pods count from `margin` after they have
    /// settled, and until then with `weight_of_warming`.
    pub fn cpu_of_serving(
        &self,
        profile: &StartupProfile,
        margin: Seconds,
        weight_of_warming: f64,
    ) -> Vec<f64> {
        let mut weights = self.fresh.clone();
        for life in &self.lives {
            let stale = life.last_sample + self.sampling.freshness();
            for index in self.indices(life.first_sample, stale) {
                weights[index] -= 1.0;
            }
        }
        let mut sums = vec![0.0; weights.len()];
        for (index, &cores) in self.mature_cpu.iter().enumerate() {
            weights[index] = if cores.is_nan() {
                0.0
            } else {
                weights[index].max(1.0)
            };
            sums[index] = cores.max(0.0) * weights[index];
        }
        for life in &self.lives {
            let ready = life.ready(profile.startup);
            // Only then is it sure that no start-up is in the interval.
            let surely_ready = match life.readiness {
                Some(seen) => seen.latest,
                None => ready,
            };
            let settled = ready + profile.warmup;
            for (index, interval) in life.intervals.iter().enumerate() {
                if interval.from < surely_ready {
                    continue;
                }
                let warming = (settled.min(interval.to) - interval.from).max(Seconds::ZERO);
                let share = warming.as_f64() / (interval.to - interval.from).as_f64();
                let cores = interval.cores - share * profile.warmup_extra;
                let weight = if interval.from < settled + margin {
                    weight_of_warming
                } else {
                    1.0
                };
                let next = life.intervals.get(index + 1).map(|next| next.to);
                let until = next.unwrap_or(interval.to + self.sampling.scrape_interval);
                for point in self.indices(interval.to, until) {
                    sums[point] += weight * cores;
                    weights[point] += weight;
                }
            }
        }
        sums.iter()
            .zip(weights)
            .map(|(sum, weight)| sum / weight)
            .collect()
    }

    /// One pod's share of the load in the rate at each point. That rate is from between the last two
    /// samples, so it draws on the two intervals before the point, and most on their middle.
    pub fn shares(&self, serving: &[f64]) -> Vec<f64> {
        let reach = self.sampling.steps_in(self.sampling.scrape_interval).max(1);
        let share_at = |index: usize| {
            let mut sum = 0.0;
            let mut weights = 0.0;
            for back in 1..2 * reach {
                let pods = serving[index.saturating_sub(back)];
                if pods > 0.0 {
                    let weight = back.min(2 * reach - back) as f64;
                    sum += weight / pods;
                    weights += weight;
                }
            }
            sum / weights
        };
        (0..serving.len()).map(share_at).collect()
    }

    /// Fills short gaps in a pod's CPU, by taking the use of all pods to change evenly across them.
    pub fn bridged(&self, cpu: &[f64], serving: &[f64]) -> Vec<f64> {
        let shares = self.shares(serving);
        let total = |index: usize| cpu[index] / shares[index];
        let known: Vec<usize> = (0..cpu.len())
            .filter(|&index| total(index).is_finite())
            .collect();
        let mut filled = cpu.to_vec();
        for &[before, after] in known.array_windows() {
            let gap = before + 1..after;
            let without_pods = serving[gap.clone()].iter().filter(|&&pods| pods == 0.0);
            if gap.len() > self.sampling.steps_in(LONGEST_BRIDGE)
                || without_pods.count() > self.sampling.steps_in(LONGEST_BREAK)
            {
                continue;
            }
            let slope = (total(after) - total(before)) / (after - before) as f64;
            for index in gap {
                filled[index] = (total(before) + slope * (index - before) as f64) * shares[index];
            }
        }
        filled
    }
}

/// The median of each value and its `reach` neighbours on either side. It keeps a step as it is.
fn moving_median(values: &[f64], reach: usize) -> Vec<f64> {
    let mut near = Vec::new();
    let median_at = |index: usize| {
        near.clear();
        near.extend_from_slice(
            &values[index.saturating_sub(reach)..values.len().min(index + reach + 1)],
        );
        percentile(&mut near, 0.5).unwrap_or(f64::NAN)
    };
    (0..values.len()).map(median_at).collect()
}
