//! From the least bounds that meet the objectives to those that should go in the manifest.

pub mod bounds;
pub mod need;
pub mod search;
pub mod shipment;

use super::input::settings::CONFIDENCE;
use super::sampling::sample_run::SampleRun;
use super::sampling::sampler::Sampler;
use crate::autoscaler::{Bounds, Simulator};
use crate::base::statistics::{least_passing, percentile};
use crate::base::units::Replicas;
use crate::sim::Score;
use search::Search;

#[derive(Debug, Clone, Copy)]
pub struct Advice {
    /// With these, the pods run full at the peak.
    pub least: Bounds,
    pub to_ship: Bounds,
    /// The minimum during the future's event.
    pub raised_minimum: Option<Replicas>,
    /// The most pods that the event itself takes. The plan's highest load may lie elsewhere.
    pub event_peak: Replicas,
}

impl Advice {
    /// For a future that is growth alone. None if no bounds meet the objectives.
    pub fn for_every_day(sampler: Sampler<'_>, runs: &[&SampleRun]) -> Option<Self> {
        let least = Search::new(sampler, runs).least_bounds()?;
        // The autoscaler can go beyond its target's count, as while new pods warm up.
        let reached = for_usual_peak(sampler, runs, |run| {
            Replicas(run.judged.scores.of(Score::PeakReplicas) as i64)
        });
        let at_target = for_usual_peak(sampler, runs, |run| run.peak_pods.at_target);
        let to_ship = Bounds {
            min: least.min,
            max: least.max.max(at_target).max(reached),
        };
        Some(Self {
            least,
            to_ship: within_rails(sampler, to_ship),
            raised_minimum: None,
            event_peak: Replicas::ZERO,
        })
    }

    /// This advice, with what the future's event, lost zone or deploy needs besides.
    pub fn with_stretch(self, sampler: Sampler<'_>, runs: &[&SampleRun]) -> Option<Self> {
        let needed = Search::new(sampler, runs).least_bounds()?;
        let mut to_ship = self.to_ship;
        let mut highest_minimum = to_ship.min.max(needed.min);
        let mut raised_minimum = None;
        if sampler.event.is_some() {
            let for_event = covering(runs, |run| run.event_pods);
            highest_minimum = highest_minimum.max(for_event);
            raised_minimum = Some(highest_minimum);
        } else {
            to_ship.min = highest_minimum;
        }
        let in_stretch = for_usual_peak(sampler, runs, |run| run.stretch_pods_at_target);
        let event_peak = needed.max.max(in_stretch).max(highest_minimum);
        let at_target = for_usual_peak(sampler, runs, |run| run.peak_pods.at_target);
        to_ship.max = to_ship.max.max(event_peak).max(at_target);
        let least = Bounds {
            min: self.least.min.max(needed.min),
            max: self.least.max.max(needed.max),
        };
        Some(Self {
            least,
            to_ship,
            raised_minimum,
            event_peak,
        })
    }
}

/// The value that is enough for 95% of the runs.
pub fn covering<T: Copy + PartialOrd + Default>(
    runs: &[&SampleRun],
    value: impl Fn(&SampleRun) -> T,
) -> T {
    let mut values: Vec<T> = runs.iter().map(|run| value(run)).collect();
    percentile(&mut values, CONFIDENCE).unwrap_or_default()
}

/// The pods for the median sample's peak with the margin on top, or for 95% of the samples if that is less.
///
/// A rarer peak, such as a one-off in the history that comes again, is what a target's spare capacity is for. The floor
/// sees to it that the objectives hold then, and to keep the target there too would count the reserve twice.
fn for_usual_peak(
    sampler: Sampler<'_>,
    runs: &[&SampleRun],
    pods: impl Fn(&SampleRun) -> Replicas,
) -> Replicas {
    let mut counts: Vec<Replicas> = runs.iter().map(|run| pods(run)).collect();
    let median = percentile(&mut counts, 0.5).unwrap_or_default();
    Replicas::ceil(median.as_f64() * sampler.margin()).min(covering(runs, pods))
}

/// Raises the minimum until the future, as it is expected, keeps the guard rails of `tune`.
fn within_rails(sampler: Sampler<'_>, bounds: Bounds) -> Bounds {
    let rails = &sampler.service.rails;
    let with_minimum = |min: Replicas| Bounds {
        min,
        max: bounds.max.max(min),
    };
    let least = bounds.min.max(rails.least_minimum);
    if rails.bounded_scores.is_empty() {
        return with_minimum(least);
    }
    let sample = sampler.expected();
    let mut simulator = Simulator::default();
    let keeps_rails = |min: i64| {
        let model = sample.without_ceiling(with_minimum(Replicas(min)));
        let scores = sample.scores(&mut simulator, &model);
        let mut bounded = rails.bounded_scores.iter();
        bounded.all(|&(score, bound)| scores.of(score) <= bound)
    };
    // A sidecar that no metric watches can need more pods than the autoscaler ever asks for.
    let most = 8 * bounds.max.max(least).0;
    with_minimum(least_passing(least.0, most, keeps_rails).map_or(least, Replicas))
}
