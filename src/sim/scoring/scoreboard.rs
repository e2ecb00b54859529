//! All the scores of one run, as they add up.

use super::imbalance::Imbalance;
use super::periods::Periods;
use super::reserve::ReserveScorer;
use super::scorer::Scorer;
use super::scores::{Score, Scores};
use super::tally::Tally;
use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::pods::Pods;
use crate::sim::serving::queue::{QueueState, Summary, to_millisecond};
use crate::sim::serving::requests::RequestSummary;
use crate::sim::workload::Workload;

pub struct Scoreboard<'a> {
    workload: &'a Workload,
    end: Seconds,
    pub tally: Tally,
    scorer: Scorer<'a>,
    reserves: Vec<ReserveScorer<'a>>,
    /// False where no signal has a capacity or a limit, as for most queues.
    scores_load: bool,
    scored_until: Seconds,
    /// The Ready pods since their last change, and how unevenly they share the load.
    ready: Replicas,
    imbalance: Option<Imbalance>,
    overloads: Periods,
}

/// A time in which this many pods are Ready, and share the load evenly.
#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub from: Seconds,
    pub to: Seconds,
    pub ready: Replicas,
}

impl<'a> Scoreboard<'a> {
    pub fn new(workload: &'a Workload, demand: &'a Demand, tally: Tally, ready: Replicas) -> Self {
        Self {
            workload,
            end: demand.end(),
            tally,
            scorer: Scorer::new(&workload.capacities, workload.throttle, demand),
            reserves: ReserveScorer::all(workload, demand),
            scores_load: !workload.capacities.is_empty()
                || workload.throttle.is_some()
                || !workload.sidecars.is_empty(),
            scored_until: Seconds::ZERO,
            ready,
            imbalance: None,
            overloads: Periods::default(),
        }
    }

    pub fn keep_overloads(&mut self) {
        self.overloads.keep();
    }

    /// The Ready pods have changed at `now`.
    #[inline]
    pub fn note_change(&mut self, now: Seconds, pods: &Pods) {
        if !self.scores_load {
            return;
        }
        self.score_until(now);
        self.ready = pods.ready();
        if let Some(half_life) = self.workload.lifecycle.load_half_life {
            self.imbalance = Imbalance::new(half_life, pods, now);
        }
    }

    pub fn score_until(&mut self, time: Seconds) {
        let from = std::mem::replace(&mut self.scored_until, time);
        let mut even_from = from;
        if let Some(imbalance) = &self.imbalance {
            even_from = imbalance.ends().clamp(from, time);
            self.scorer
                .score_uneven(from, even_from, imbalance, &mut self.overloads);
        }
        if even_from < time {
            self.scorer
                .score(even_from, time, self.ready, &mut self.overloads);
        }
        if from < time {
            for reserve in &mut self.reserves {
                reserve.score(from, time, self.ready);
            }
        }
    }

    /// Scores this shift, and none of the time since the one before.
    pub fn score_shift(&mut self, shift: Shift) {
        self.scored_until = shift.from;
        self.ready = shift.ready;
        self.score_until(shift.to);
    }

    /// Whether a shift, which is not empty, would add to any score.
    #[inline(always)]
    pub fn falls_short(&self, Shift { from, to, ready }: Shift) -> bool {
        let mut reserves = self.reserves.iter();
        self.scorer.falls_short(from, to, ready)
            || reserves.any(|reserve| reserve.falls_short(from, to, ready))
    }

    /// The scores, and the overloads if they were kept. With a queue, overload is a wait that is too long.
    pub fn finish(self, queue: Option<QueueState<'_>>) -> (Scores, Vec<(f64, f64)>) {
        let mut scores = Scores::EMPTY;
        self.tally.finish(&mut scores);
        self.scorer.finish(&mut scores);
        for reserve in &self.reserves {
            reserve.finish(self.end, &mut scores);
        }
        let overloads = match queue {
            Some(queue) => {
                let (summary, overdue) = queue.finish();
                score_queue(&summary, &mut scores);
                overdue
            }
            None => self.overloads,
        };
        if self.workload.scores_overload() {
            let overload = to_millisecond(overloads.total);
            scores.set(Score::OverloadSeconds, overload);
            scores.set(Score::OverloadShare, overload / self.end.as_f64().max(1.0));
            scores.set(
                Score::LongestOverloadSeconds,
                to_millisecond(overloads.longest),
            );
        }
        (scores, overloads.kept.unwrap_or_default())
    }
}

fn score_queue(summary: &Summary, scores: &mut Scores) {
    scores.set(Score::PeakBacklog, summary.peak.round() / 1000.0);
    for (score, seconds) in [
        (Score::LongestWaitSeconds, summary.waits.longest),
        (Score::P95WaitSeconds, summary.waits.p95),
        (Score::TimeToDrainSeconds, summary.time_to_drain),
    ] {
        scores.set(score, to_millisecond(seconds));
    }
    if let Some(share) = summary.waits.late_share {
        scores.set(Score::LateShare, share);
    }
    if let Some(count) = summary.interrupted_jobs {
        scores.set(Score::InterruptedJobs, count as f64);
    }
}

pub fn score_requests(summary: &RequestSummary, workload: &Workload, scores: &mut Scores) {
    scores.set(Score::FailedShare, summary.total.failed_share());
    if workload.has(Score::SlowShare) {
        scores.set(Score::SlowShare, summary.total.slow_share());
    }
    let latencies = [
        Score::P50LatencySeconds,
        Score::P95LatencySeconds,
        Score::P99LatencySeconds,
    ];
    for (score, seconds) in latencies.into_iter().zip(summary.percentiles) {
        scores.set(score, seconds);
    }
    scores.set(Score::Restarts, summary.restarts as f64);
}
