//! Finished runs, which serve later ones that differ only in bounds, rate policies and initial count.
//!
//! `attempt_log` argues that two such runs stay the same while they answer every scale attempt
//! alike. That takes a log with every attempt that could matter, and a log lacks some: `skip` passes
//! over attempts against a bound at which the count already stands. They change nothing for another
//! HPA either if
//!
//! - its minimum is no lower, since at the cached minimum it can then fall no further; and
//! - its maximum is the same, or the cached run reached neither maximum.
//!
//! Such a run *can lead* that HPA. It is that HPA's whole run if, besides, both start from the same
//! count, the count never leaves the new bounds, and the policies answer every attempt alike.

use std::sync::Arc;

use super::attempt_log::{AttemptLog, LogCursor};
use super::limits_hit::LimitsHit;
use super::second_writer::WriterId;
use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::permits::Permits;
use crate::base::units::Replicas;
use crate::sim::{Score, Scores};

const MAX_RUNS: usize = 24;

/// Runs of one workload on one demand, whose HPAs stabilize alike. They serve best when the lowest
/// minimum comes first.
#[derive(Default)]
pub struct CachedRuns {
    /// The oldest first.
    runs: Vec<CachedRun>,
    spare_logs: Vec<AttemptLog>,
    /// That of the run at hand, which is served only by runs with the same.
    pub writer: Option<WriterId>,
}

struct CachedRun {
    hpa: Hpa,
    /// None for a run that was not logged, which serves only those HPAs that `LimitsHit` vouches for.
    log: Option<Arc<AttemptLog>>,
    writer: Option<WriterId>,
    initial: Replicas,
    limits_hit: LimitsHit,
    scores: Scores,
}

impl CachedRun {
    fn can_lead(&self, hpa: &Hpa) -> bool {
        let lower_max = hpa.max_replicas.min(self.hpa.max_replicas);
        let reached_neither_max = self.scores.of(Score::PeakReplicas) < lower_max.as_f64();
        let has_same_max = hpa.max_replicas == self.hpa.max_replicas;
        self.hpa.min_replicas <= hpa.min_replicas && (has_same_max || reached_neither_max)
    }

    /// Whether this start and these bounds would have changed nothing.
    fn stays_within(&self, hpa: &Hpa, initial: Replicas) -> bool {
        // A start above the maximum is corrected with no attempt, so the log does not show it.
        self.can_lead(hpa)
            && self.initial == initial
            && self.initial <= hpa.max_replicas
            && self.limits_hit.lowest >= hpa.min_replicas
    }

    fn has_policies_of(&self, hpa: &Hpa) -> bool {
        self.hpa.behavior == hpa.behavior
    }
}

impl CachedRuns {
    /// The scores of a cached run that this HPA would repeat from start to end.
    pub fn scores_of_same_run(&mut self, hpa: &Hpa, initial: Replicas) -> Option<Scores> {
        let within_bounds = || {
            self.newest_first()
                .filter(|run| run.stays_within(hpa, initial))
        };
        if let Some(same) = within_bounds().find(|run| run.limits_hit.is_repeated(&run.hpa, hpa)) {
            return Some(same.scores);
        }
        let repeated = within_bounds()
            .find(|run| run.log.as_ref().is_some_and(|log| log.is_repeated_by(hpa)))?;
        // Kept under these policies too, so that other bounds need not check them again.
        let copy = CachedRun {
            hpa: hpa.clone(),
            log: repeated.log.clone(),
            ..*repeated
        };
        let scores = copy.scores;
        self.push(copy);
        Some(scores)
    }

    /// The logs to follow: the newest with this HPA's policies, and the newest with others.
    pub fn leaders(&self, hpa: &Hpa, permits: Permits) -> Vec<LogCursor<'_>> {
        if !permits.follow_runs {
            return Vec::new();
        }
        let usable = || self.newest_first().filter(|run| run.can_lead(hpa));
        let with_same_policies = usable().find(|run| run.has_policies_of(hpa));
        let with_other_policies = usable().find(|run| !run.has_policies_of(hpa));
        let leaders = with_same_policies.into_iter().chain(with_other_policies);
        leaders
            .filter_map(|run| Some(run.log.as_ref()?.cursor()))
            .collect()
    }

    /// An empty log for the next run.
    pub fn spare_log(&mut self) -> AttemptLog {
        self.spare_logs.pop().unwrap_or_default()
    }

    pub fn keep(&mut self, hpa: &Hpa, initial: Replicas, log: AttemptLog, scores: Scores) {
        if !log.is_whole() {
            return;
        }
        let mut limits_hit = LimitsHit::new(initial);
        for attempt in log.attempts() {
            limits_hit.note(hpa, attempt.wanted, attempt.desired);
        }
        self.push(CachedRun {
            hpa: hpa.clone(),
            log: Some(Arc::new(log)),
            writer: self.writer,
            initial,
            limits_hit,
            scores,
        });
    }

    pub fn keep_scores(
        &mut self,
        hpa: &Hpa,
        initial: Replicas,
        limits_hit: LimitsHit,
        scores: Scores,
    ) {
        self.push(CachedRun {
            hpa: hpa.clone(),
            log: None,
            writer: self.writer,
            initial,
            limits_hit,
            scores,
        });
    }

    pub fn clear(&mut self) {
        while let Some(run) = self.runs.pop() {
            self.recycle(run);
        }
    }

    fn newest_first(&self) -> impl Iterator<Item = &CachedRun> {
        let runs = self.runs.iter().rev();
        runs.filter(|run| run.writer == self.writer)
    }

    fn push(&mut self, run: CachedRun) {
        if self.runs.len() == MAX_RUNS {
            let oldest = self.runs.remove(0);
            self.recycle(oldest);
        }
        self.runs.push(run);
    }

    fn recycle(&mut self, run: CachedRun) {
        if let Some(mut log) = run.log.and_then(Arc::into_inner) {
            log.clear();
            self.spare_logs.push(log);
        }
    }
}
