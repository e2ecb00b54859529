//! Chooses the lengths of the start-up and the warm-up, and leaves out what the pods do not show.

use std::slice;

use super::model::{Evidence, Fit, Observation};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;

const LONGEST_STARTUP: Seconds = Seconds(600);
pub const LONGEST_WARMUP: Seconds = Seconds(900);
/// A shorter one cannot be told from a start-up that ends a little late.
const SHORTEST_WARMUP: Seconds = Seconds(30);
const COARSE_STEP: Seconds = Seconds(30);
pub const FINE_STEP: Seconds = Seconds(5);
/// A warm-up uses at least this many cores, and this share, more than a settled pod.
const SMALLEST_EXTRA: f64 = 0.01;
const SMALLEST_EXTRA_SHARE: f64 = 0.1;
/// The share where no settled pod ran beside the new ones.
const SMALLEST_BRIDGED_EXTRA_SHARE: f64 = 0.5;

/// What kube-state-metrics shows of the time from running to Ready.
#[derive(Clone, Copy)]
pub struct SeenStartup {
    pub usual: Seconds,
    /// How far off that can be, given how often it is scraped.
    pub doubt: Seconds,
}

/// The fit to keep. Without `seen`, it is None if new pods use what the others use from the start.
pub fn best_fit(evidence: &[Evidence<'_>], seen: Option<SeenStartup>) -> Option<Fit> {
    let plain = search(evidence, seen, Seconds::ZERO..=Seconds::ZERO);
    let warming = search(evidence, seen, SHORTEST_WARMUP..=LONGEST_WARMUP);
    // Start-ups that differ in length look like a short warm-up, unless each pod's own is known.
    let is_more_than_spread = || {
        seen.is_some()
            || error_with_free_startups(evidence, &warming)
                < error_with_free_startups(evidence, &plain)
    };
    if warming.clearly_beats(&plain)
        && most_pods_warm_up(evidence, &warming)
        && is_more_than_spread()
    {
        return Some(warming);
    }
    let nothing = Fit::new(evidence, Seconds::ZERO, Seconds::ZERO);
    (seen.is_some() || plain.clearly_beats(&nothing)).then_some(plain)
}

type Lengths = std::ops::RangeInclusive<Seconds>;

/// Tries all lengths coarsely, and then those near the best finely.
fn search(evidence: &[Evidence<'_>], seen: Option<SeenStartup>, warmups: Lengths) -> Fit {
    let startups = match seen {
        Some(seen) => seen.usual..=seen.usual,
        None => Seconds::ZERO..=LONGEST_STARTUP,
    };
    let coarse = least_error(evidence, &startups, &warmups, COARSE_STEP);
    let near =
        |length: Seconds, reach: Seconds| (length - reach).max(Seconds::ZERO)..=length + reach;
    let near_warmup = near(coarse.warmup, COARSE_STEP);
    let warmups = *near_warmup.start().max(warmups.start())..=*near_warmup.end().min(warmups.end());
    let Some(seen) = seen else {
        return least_error(
            evidence,
            &near(coarse.startup, COARSE_STEP),
            &warmups,
            FINE_STEP,
        );
    };
    // The CPU dates readiness more finely than a scrape does, but only if it changes then.
    let as_seen = least_error(evidence, &startups, &warmups, FINE_STEP);
    let moved = least_error(evidence, &near(seen.usual, seen.doubt), &warmups, FINE_STEP);
    if moved.clearly_beats(&as_seen) {
        moved
    } else {
        as_seen
    }
}

/// Of equal fits, the one with the shortest phases.
fn least_error(
    evidence: &[Evidence<'_>],
    startups: &Lengths,
    warmups: &Lengths,
    step: Seconds,
) -> Fit {
    let mut best = Fit::new(evidence, *startups.start(), *warmups.start());
    for startup in lengths(startups, step) {
        for warmup in lengths(warmups, step) {
            let fit = Fit::new(evidence, startup, warmup);
            if fit.error < best.error - 1e-9 {
                best = fit;
            }
        }
    }
    best
}

fn lengths(range: &Lengths, step: Seconds) -> impl Iterator<Item = Seconds> + use<> {
    (range.start().0..=range.end().0)
        .step_by(step.0 as usize)
        .map(Seconds)
}

/// Whether three pods in four show the warm-up, and it is large enough to be more than noise.
fn most_pods_warm_up(evidence: &[Evidence<'_>], fit: &Fit) -> bool {
    let mut shares = excesses(evidence, fit, false);
    let mut smallest_share = SMALLEST_EXTRA_SHARE;
    if shares.is_empty() {
        shares = excesses(evidence, fit, true);
        smallest_share = SMALLEST_BRIDGED_EXTRA_SHARE;
    }
    fit.warmup_extra >= SMALLEST_EXTRA
        && percentile(&mut shares, 0.25).is_some_and(|share| share > 0.0)
        && percentile(&mut shares, 0.5).is_some_and(|share| share >= smallest_share)
}

/// For each pod, how much more than a settled one it used while warming, as a share. Intervals that
/// may hold part of the start-up are left out.
fn excesses(evidence: &[Evidence<'_>], fit: &Fit, is_bridged: bool) -> Vec<f64> {
    let mut shares = Vec::new();
    for Evidence { life, observations } in evidence {
        let ready = life.ready(fit.startup);
        let surely_ready = life.readiness.map_or(ready, |seen| seen.latest);
        let is_warming = |observation: &&Observation| {
            observation.is_bridged == is_bridged
                && observation.from >= surely_ready
                && observation.share_before(ready + fit.warmup) >= 0.5
        };
        let mut used = 0.0;
        let mut reference = 0.0;
        for observation in observations.iter().filter(is_warming) {
            used += observation.cores;
            reference += observation.reference;
        }
        if reference > 0.0 {
            shares.push(used / reference - 1.0);
        }
    }
    shares
}

/// The error that is left when each pod has the start-up that suits it.
fn error_with_free_startups(evidence: &[Evidence<'_>], fit: &Fit) -> f64 {
    let error = |pod| fit.error_with(slice::from_ref(pod), startup_of(pod, fit), fit.warmup);
    evidence.iter().map(error).sum()
}

/// The start-up that suits one pod best, with the rest of the fit as it is.
pub fn startup_of(pod: &Evidence<'_>, fit: &Fit) -> Seconds {
    nearest_best(fit.startup, |startup| {
        fit.error_with(slice::from_ref(pod), startup, fit.warmup)
    })
}

/// The warm-up that suits one pod best, likewise.
pub fn warmup_of(pod: &Evidence<'_>, fit: &Fit) -> Seconds {
    nearest_best(fit.warmup, |warmup| {
        fit.error_with(slice::from_ref(pod), fit.startup, warmup)
    })
}

fn nearest_best(usual: Seconds, error: impl Fn(Seconds) -> f64) -> Seconds {
    let mut best = usual;
    let mut least = error(usual);
    for length in lengths(&(Seconds::ZERO..=usual + usual + COARSE_STEP), FINE_STEP) {
        let error = error(length);
        if error < least - 1e-9 {
            best = length;
            least = error;
        }
    }
    best
}
