//! Distributions of a time, as their cumulative shares on a geometric grid.

use super::steady::Steady;

const POINTS: usize = 400;
/// The grid spans these multiples of the mean service time.
const SHORTEST: f64 = 1e-3;
const LONGEST: f64 = 1e4;

#[derive(Debug, Clone)]
pub struct Distribution {
    shortest: f64,
    /// The share that is within each point of the grid.
    shares: Vec<f64>,
    /// What is within any time beyond the grid.
    whole: f64,
}

/// The logarithm of the ratio of two neighbouring points.
fn spacing() -> f64 {
    (LONGEST / SHORTEST).ln() / (POINTS - 1) as f64
}

impl Distribution {
    /// Service times: gamma, with this mean and this ratio of the deviation to it.
    pub fn gamma(mean: f64, variation: f64) -> Self {
        // A narrower distribution would fall between two points.
        let shape = variation.max(spacing() / 2.0).powi(-2);
        let density = |point: usize| {
            let logarithm = SHORTEST.ln() + (point as f64 - 0.5) * spacing();
            (shape * (logarithm + 1.0 - logarithm.exp())).exp()
        };
        let mut shares = Vec::with_capacity(POINTS);
        // Below the grid the density is a power, whose integral is this.
        let mut sum = density(0) / (shape * spacing());
        for point in 0..POINTS {
            sum += density(point);
            shares.push(sum);
        }
        for share in &mut shares {
            *share /= sum;
        }
        Self {
            shortest: SHORTEST * mean,
            shares,
            whole: 1.0,
        }
    }

    /// These times after a wait in that steady state.
    pub fn after_wait(&self, steady: Steady) -> Self {
        let ratio = spacing().exp();
        let mut shares = Vec::with_capacity(POINTS);
        let mut time = self.shortest;
        let mut share_before = 0.0;
        // The share whose service alone is within `time`, and whose wait would take it beyond.
        let mut beyond = 0.0;
        for &share in &self.shares {
            let half_step = (-time * (1.0 - 1.0 / ratio) / steady.mean_wait / 2.0).exp();
            beyond = (beyond * half_step + share - share_before) * half_step;
            shares.push(share - steady.waiting_chance * beyond);
            share_before = share;
            time *= ratio;
        }
        Self { shares, ..*self }
    }

    /// The weighted sum of distributions on this one's grid.
    pub fn sum_of<'a>(&self, parts: impl Iterator<Item = (f64, &'a Self)>) -> Self {
        let mut sum = Self {
            shares: vec![0.0; POINTS],
            whole: 0.0,
            ..*self
        };
        for (weight, part) in parts.filter(|&(weight, _)| weight > 0.0) {
            for (total, share) in sum.shares.iter_mut().zip(&part.shares) {
                *total += weight * share;
            }
            sum.whole += weight * part.whole;
        }
        sum
    }

    #[inline]
    pub fn within(&self, seconds: f64) -> f64 {
        if seconds <= self.shortest {
            return self.shares[0] * (seconds / self.shortest).max(0.0);
        }
        let position = (seconds / self.shortest).ln() / spacing();
        let point = position as usize;
        match self.shares.get(point..point + 2) {
            Some(&[low, high]) => low + (high - low) * (position - point as f64),
            _ => self.whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variation_of_one_is_exponential() {
        let service = Distribution::gamma(2.0, 1.0);
        for seconds in [0.1, 2.0, 9.0] {
            assert!((service.within(seconds) - (1.0 - (-seconds / 2.0_f64).exp())).abs() < 2e-3);
        }
    }

    #[test]
    fn one_worker_at_half_load_doubles_the_latency() {
        let steady = Steady {
            rejected: 0.0,
            waiting_chance: 0.5,
            mean_wait: 2.0,
        };
        let latency = Distribution::gamma(1.0, 1.0).after_wait(steady);
        assert!((latency.within(3.0) - (1.0 - (-1.5_f64).exp())).abs() < 2e-3);
    }
}
