//! The random factors by which samples differ.

use rand::RngExt;

use crate::base::random::{self, Random};
use crate::base::units::Seconds;
use crate::study::plan::input::settings::{CONFIDENCE, Noise};

/// Noise is drawn this many times in its correlation time, and interpolated between.
const DRAWS_PER_CORRELATION: i64 = 3;
/// Steps of this length around a circle spread any number of points evenly.
const GOLDEN_STEP: f64 = 0.618_033_988_749_895;
/// No surprise is rarer than this, in either direction.
const RAREST: f64 = 0.02;

/// The factor on all the load of one sample, for what the history does not foretell. Its median is
/// 1, and one sample in 20 has more than `margin`.
///
/// Its logarithm has a logistic distribution. The samples take their quantiles evenly, so that a
/// few are as cautious as many. It does not depend on the service: a fleet is surprised together.
pub fn surprise(margin: f64, seed: u64, number: usize) -> f64 {
    let first: f64 = random::stream(seed, &[random::label("surprise")]).random();
    let quantile = (first + number as f64 * GOLDEN_STEP).fract();
    let log_odds = |share: f64| (share / (1.0 - share)).ln();
    margin.powf(log_odds(quantile.clamp(RAREST, 1.0 - RAREST)) / log_odds(CONFIDENCE))
}

/// A factor whose mean is 1, from a standard normal value.
pub fn log_normal(sigma: f64, normal: f64) -> f64 {
    (sigma * normal - sigma * sigma / 2.0).exp()
}

/// The growth times the noise, at each time.
pub fn noisy_factors(times: &[Seconds], noise: Noise, growth: f64, random: Random) -> Vec<f64> {
    let mean_spacing = times[times.len() - 1].0 / times.len() as i64;
    let step = (noise.correlation.0 / DRAWS_PER_CORRELATION)
        .max(mean_spacing)
        .max(1);
    let mut draws = random::correlated_noise(random, step as f64, noise.correlation.as_f64())
        .map(|normal| growth * log_normal(noise.demand, normal));
    let mut draw = move || draws.next().unwrap_or(growth);

    let mut factors = Vec::with_capacity(times.len());
    let mut step_start = 0;
    let mut at_start = draw();
    while factors.len() < times.len() {
        let at_end = draw();
        let slope = (at_end - at_start) / step as f64;
        let remaining = &times[factors.len()..];
        let in_step = remaining
            .iter()
            .take_while(|time| time.0 < step_start + step)
            .count();
        let interpolate = |time: &Seconds| at_start + slope * (time.0 - step_start) as f64;
        factors.extend(remaining[..in_step].iter().map(interpolate));
        step_start += step;
        at_start = at_end;
    }
    factors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sample_in_twenty_is_beyond_the_margin() {
        let above = |factor| (0..1000).filter(move |&number| surprise(1.3, 7, number) > factor);
        assert!((48..=52).contains(&above(1.3).count()));
        assert!((498..=502).contains(&above(1.0).count()));
    }
}
