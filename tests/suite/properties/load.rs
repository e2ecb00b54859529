//! Random load for the property tests.

use proptest::bool;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub time: i64,
    pub cpu: f64,
    pub memory: f64,
    pub rps: f64,
    /// Equal to `rps`, but for idle stretches in which it is 0.
    pub arrivals: f64,
}

/// How one sample differs from the one before.
#[derive(Debug)]
struct Change {
    cpu_factor: f64,
    memory_factor: f64,
    rps_factor: f64,
    toggles_idle: bool,
    jitter_seconds: i64,
}

prop_compose! {
    fn change()(
        cpu_factor in factor(),
        memory_factor in factor(),
        rps_factor in factor(),
        toggles_idle in bool::weighted(0.05),
        jitter_seconds in 0..40_i64,
    ) -> Change {
        Change { cpu_factor, memory_factor, rps_factor, toggles_idle, jitter_seconds }
    }
}

/// Mostly a drift and sometimes a jump, which gives quiet stretches to skip and edges to miss.
fn factor() -> impl Strategy<Value = f64> {
    prop_oneof![3 => Just(1.0), 8 => 0.93..1.07, 1 => 0.3..3.0]
}

pub fn samples() -> impl Strategy<Value = Vec<Sample>> {
    let steps = select(&[3, 15, 30, 60][..]);
    (steps, any::<bool>(), vec(change(), 30..250))
        .prop_map(|(step, is_regular, changes)| random_walk(step, is_regular, &changes))
}

fn random_walk(step_seconds: i64, is_regular: bool, changes: &[Change]) -> Vec<Sample> {
    let to_milli = |value: f64| (value * 1000.0).round() / 1000.0;
    let mut sample = Sample {
        time: 0,
        cpu: 4.0,
        memory: 2e9,
        rps: 40.0,
        arrivals: 0.0,
    };
    let mut is_idle = false;
    let mut samples = Vec::new();
    for change in changes {
        is_idle ^= change.toggles_idle;
        sample.cpu = to_milli(sample.cpu * change.cpu_factor).clamp(0.05, 40.0);
        sample.memory = (sample.memory * change.memory_factor).clamp(1e8, 2e10);
        sample.rps = to_milli(sample.rps * change.rps_factor).clamp(0.5, 400.0);
        sample.arrivals = if is_idle { 0.0 } else { sample.rps };
        samples.push(sample);

        sample.time += step_seconds;
        if !is_regular {
            sample.time += change.jitter_seconds;
        }
    }
    samples
}
