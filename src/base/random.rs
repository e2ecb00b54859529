//! Seeded randomness that is the same on every platform and thread count.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub type Random = Xoshiro256PlusPlus;

pub const DEFAULT_SEED: u64 = 1;

/// An independent stream for each list of labels, so that no draw depends on the order of work.
pub fn stream(seed: u64, labels: &[u64]) -> Random {
    let mut random = Random::seed_from_u64(seed);
    for label in labels {
        random = Random::seed_from_u64(random.random::<u64>() ^ label);
    }
    random
}

/// A stable label for a name.
pub fn label(name: &str) -> u64 {
    name.bytes().fold(0, |label, byte| {
        label.wrapping_mul(131).wrapping_add(u64::from(byte))
    })
}

/// Standard normal values, `step` seconds apart, whose correlation falls to 1/e over `correlation`
/// seconds.
pub fn correlated_noise(
    mut random: Random,
    step: f64,
    correlation: f64,
) -> impl Iterator<Item = f64> {
    let memory = (-step / correlation).exp();
    let fresh = (1.0 - memory * memory).sqrt();
    let first: f64 = random.sample(StandardNormal);
    std::iter::successors(Some(first), move |last| {
        Some(memory * last + fresh * random.sample::<f64, _>(StandardNormal))
    })
}
