//! What the services need together, over all the samples of a future.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Peak, Resource};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::study::plan::input::settings::CONFIDENCE;
use crate::study::plan::{Fan, Future, Spread};

/// What all the services need in one future.
#[derive(Debug, Serialize)]
pub struct FleetTotal {
    pub future: Future,
    /// Each resource, and then the nodes of each shared pool. Every future has the same ones.
    pub resources: Vec<ResourceTotal>,
}

#[derive(Debug, Serialize)]
pub struct ResourceTotal {
    #[serde(flatten)]
    pub account: Account,
    /// With today's settings.
    #[serde(flatten)]
    pub today: Need,
    /// With the bounds to ship. A service that has none keeps today's.
    pub planned: Need,
}

/// Something that is added up, with what holds for it in every future.
#[derive(Debug, Clone, Serialize)]
pub struct Account {
    pub resource: Resource,
    /// The shared pool whose nodes are counted. None for a total of the whole fleet.
    pub pool: Option<String>,
    /// For a pool, its maxNodes.
    pub quota: Option<f64>,
    pub sum_at_max_replicas: f64,
    /// The total over the history with today's settings, as seconds and a value. Empty unless the plan is dated.
    #[serde(skip)]
    pub history: Vec<(f64, f64)>,
}

/// How much of a resource some settings take.
#[derive(Debug, Serialize)]
pub struct Need {
    /// The most that is in use at one moment.
    pub coincident_peak: Spread,
    /// Each service's peak, whenever it comes, added up.
    pub sum_of_peaks: Spread,
    /// Each service's mean part in the coincident peak, in the services' order. Empty for a single pool.
    pub contributions: Vec<f64>,
    /// The first time by which more than 5% of the samples have exceeded the quota.
    pub runs_out_seconds: Option<i64>,
    /// The total over time.
    #[serde(skip)]
    pub fan: Fan,
    /// The 95th percentile of the highest total up to each time. It crosses the quota when that runs out.
    #[serde(skip)]
    pub highest_yet: Vec<(f64, f64)>,
}

impl FleetTotal {
    pub fn fits(&self) -> bool {
        self.resources.iter().all(ResourceTotal::fits)
    }

    pub fn fits_today(&self) -> bool {
        self.resources.iter().all(|total| total.today.fits())
    }
}

impl ResourceTotal {
    pub fn fits(&self) -> bool {
        self.runs_out().is_none()
    }

    /// With today's settings or with the bounds to ship, whichever is sooner.
    pub fn runs_out(&self) -> Option<Seconds> {
        let times = [self.today.runs_out_seconds, self.planned.runs_out_seconds];
        times.into_iter().flatten().min().map(Seconds)
    }
}

impl Need {
    /// `peaks` has one for each sample. None if there are no samples.
    pub(super) fn new(peaks: &[&Peak], end: Seconds) -> Option<Self> {
        let mean_contribution = |service: usize| {
            let sum: f64 = peaks.iter().map(|peak| peak.contributions[service]).sum();
            sum / peaks.len() as f64
        };
        let services = peaks.first()?.contributions.len();
        // Counted from the latest, it is the same rank as the 95th percentile of the peak, so the two agree.
        let mut excesses: Vec<_> = peaks
            .iter()
            .map(|peak| Reverse(peak.first_excess))
            .collect();
        let Reverse(runs_out) = percentile(&mut excesses, CONFIDENCE)?;
        Some(Self {
            coincident_peak: Spread::of(peaks.iter().map(|peak| peak.coincident))?,
            sum_of_peaks: Spread::of(peaks.iter().map(|peak| peak.sum_of_peaks))?,
            contributions: (0..services).map(mean_contribution).collect(),
            runs_out_seconds: (runs_out != Seconds::NEVER).then_some(runs_out.0),
            fan: Fan::new(peaks.iter().map(|peak| &peak.total), end),
            highest_yet: Fan::new(peaks.iter().map(|peak| &peak.highest_yet), end).p95,
        })
    }

    pub fn fits(&self) -> bool {
        self.runs_out_seconds.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Curve;
    use crate::study::plan::fleet::peak::Usage;

    /// Of 40 samples, some go from 1 pod to 3 at these times. The limit is 2.
    fn need_with_excesses_at(times: &[i64]) -> Need {
        let end = Seconds(100);
        let mut curves: Vec<Curve> = times
            .iter()
            .map(|&time| Curve::of(&[(0, 1), (time, 3), (time + 1, 1)]))
            .collect();
        curves.resize(40, Curve::constant(1));
        let peak_of = |curve| Peak::new(&[Usage::new(curve, 1.0)], Some(2.0), end);
        let peaks: Vec<Peak> = curves.iter().map(peak_of).collect();
        Need::new(&peaks.iter().collect::<Vec<_>>(), end).unwrap()
    }

    #[test]
    fn a_quota_runs_out_once_more_than_one_sample_in_twenty_has_exceeded_it() {
        let within = need_with_excesses_at(&[10, 20]);
        assert_eq!(within.runs_out_seconds, None);
        assert_eq!(within.coincident_peak.p95, 1.0);

        let over = need_with_excesses_at(&[70, 10, 30, 20]);
        assert_eq!(over.runs_out_seconds, Some(30));
        assert_eq!(over.coincident_peak.p95, 3.0);
        assert_eq!(over.highest_yet[29..31], [(29.0, 1.0), (30.0, 3.0)]);
    }
}
