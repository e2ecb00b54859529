//! What is kept of one run of one sample.

use super::fan::BucketPeaks;
use super::outcome::Judged;
use super::sample::{PeakPods, Sample};
use super::sampler::Sampler;
use crate::autoscaler::Simulator;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{self, Scores};

/// One service's run of one sample.
pub struct SampleRun {
    pub judged: Judged,
    pub peak_pods: PeakPods,
    /// The pods that the height of the future's event needs.
    pub event_pods: Replicas,
    /// The pods that keep the autoscaler's targets at the height of the stretch that is judged by itself.
    pub stretch_pods_at_target: Replicas,
    /// From a scale-up to its pods serving.
    pub lead_time: Seconds,
    /// Empty in a fleet, whose pictures show only totals.
    pub replicas: BucketPeaks,
    /// Likewise.
    pub load: BucketPeaks,
}

impl SampleRun {
    /// `scores` are those of the whole sample.
    pub fn new(
        simulator: &mut Simulator,
        sampler: Sampler<'_>,
        sample: &Sample,
        scores: Scores,
    ) -> Self {
        let workload = &sample.model.workload;
        let part = sample.judged_part();
        let part = part.as_ref();
        let of_stretch = part.map(|part| part.scores(simulator, &part.model));
        let stretch_pods_at_target = part.map(|part| part.peak_pods().at_target);
        let event_pods = sampler.event.map_or(0, |event| {
            let span = event.span(sample.demand.end());
            sim::most_pods_needed(workload, &sample.demand.cut(span.start, span.end))
        });
        Self {
            judged: Judged { scores, of_stretch },
            peak_pods: sample.peak_pods(),
            event_pods: Replicas(event_pods),
            stretch_pods_at_target: stretch_pods_at_target.unwrap_or_default(),
            lead_time: workload.lead_time(),
            replicas: BucketPeaks::default(),
            load: BucketPeaks::default(),
        }
    }
}
