//! Order statistics and searches that several studies use.

use std::cmp::Ordering;

/// The nearest-rank percentile, with `share` from 0 to 1. Reorders `values`.
pub fn percentile<T: Copy + PartialOrd>(values: &mut [T], share: f64) -> Option<T> {
    if values.is_empty() {
        return None;
    }
    let rank = (share * values.len() as f64).ceil() as usize;
    let index = rank.clamp(1, values.len()) - 1;
    let compare = |a: &T, b: &T| a.partial_cmp(b).unwrap_or(Ordering::Equal);
    let (_, value, _) = values.select_nth_unstable_by(index, compare);
    Some(*value)
}

/// The median distance between distinct neighbours of a sorted list.
pub fn median_step(times: impl Iterator<Item = i64> + Clone) -> Option<i64> {
    let mut steps: Vec<i64> = times
        .clone()
        .zip(times.skip(1))
        .map(|(earlier, later)| later - earlier)
        .filter(|&step| step > 0)
        .collect();
    percentile(&mut steps, 0.5)
}

/// The smallest number in `low..=high` that passes, if all above a passing number pass too.
/// It strides outward from `low`, so an answer near there takes few tests.
pub fn least_passing(mut low: i64, high: i64, mut passes: impl FnMut(i64) -> bool) -> Option<i64> {
    let mut stride = 0;
    let mut found = loop {
        if low > high {
            return None;
        }
        let probe = (low + stride).min(high);
        if passes(probe) {
            break probe;
        }
        low = probe + 1;
        stride = stride * 2 + 1;
    };
    while low < found {
        let middle = low + (found - low) / 2;
        if passes(middle) {
            found = middle;
        } else {
            low = middle + 1;
        }
    }
    Some(found)
}

/// Wilson's 95% interval for a share of successes.
pub fn wilson_interval(successes: usize, trials: usize) -> (f64, f64) {
    const Z: f64 = 1.96;
    let trials = trials as f64;
    let share = successes as f64 / trials;
    let centre = share + Z * Z / (2.0 * trials);
    let spread = Z * (share * (1.0 - share) / trials + Z * Z / (4.0 * trials * trials)).sqrt();
    let scale = 1.0 + Z * Z / trials;
    let low = ((centre - spread) / scale).clamp(0.0, share);
    let high = ((centre + spread) / scale).clamp(share, 1.0);
    (low, high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn least_passing_finds_every_edge() {
        for edge in 0..40 {
            assert_eq!(
                least_passing(3, 33, |n| n >= edge),
                (edge <= 33).then_some(edge.max(3))
            );
        }
    }

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let mut values: Vec<i32> = (1..=20).rev().collect();
        assert_eq!(
            [0.0, 0.5, 0.95, 1.0].map(|share| percentile(&mut values, share).unwrap()),
            [1, 10, 19, 20]
        );
        assert_eq!(percentile::<i32>(&mut [], 0.5), None);
    }

    #[test]
    fn wilson_interval_of_90_in_100() {
        let (low, high) = wilson_interval(90, 100);
        assert!(
            (low - 0.8256).abs() < 1e-4 && (high - 0.9448).abs() < 1e-4,
            "{low} {high}"
        );
    }
}
