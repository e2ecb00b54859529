//! One way in which a future could go, and the runs that are made of it.

use std::ops::Range;
use std::sync::Arc;

use crate::autoscaler::{Bounds, Model, Simulator};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{self, Demand, Outcome, Score, ScoreUnit, Scores, Timeline};

/// A stretch that is judged by itself is run from this long before it, so that the autoscaler
/// comes to it in its stride.
const LEAD_IN: Seconds = Seconds(900);
/// A target that takes this many pods cannot be reached, as when idle pods are above it.
const UNREACHABLE: Replicas = Replicas(1_000_000);
/// A part weighs in these by its requests, and not by its length.
const SHARES_OF_REQUESTS: [Score; 2] = [Score::FailedShare, Score::SlowShare];

pub struct Sample {
    /// With today's bounds.
    pub model: Model,
    pub demand: Arc<Demand>,
    /// The event, or the time after a lost zone or a deploy.
    stretch: Option<Range<Seconds>>,
    keeps_initial_replicas: bool,
    /// Shares of a run are multiplied by this, to make them shares of the stretch that it is about.
    concentration: f64,
    /// The same for shares of the requests.
    request_concentration: f64,
}

/// A higher minimum for an event.
pub struct Raise {
    pub span: Range<Seconds>,
    pub min: Replicas,
}

/// The pods for a sample's highest load.
#[derive(Debug, Clone, Copy)]
pub struct PeakPods {
    /// Running full.
    pub needed: Replicas,
    /// At the autoscaler's targets, and enough without one zone.
    pub at_target: Replicas,
}

impl Sample {
    pub fn new(
        mut model: Model,
        demand: Arc<Demand>,
        stretch: Option<Range<Seconds>>,
        keeps_initial_replicas: bool,
    ) -> Self {
        if !keeps_initial_replicas {
            model.reset_initial_replicas(&demand);
        }
        Self {
            model,
            demand,
            stretch,
            keeps_initial_replicas,
            concentration: 1.0,
            request_concentration: 1.0,
        }
    }

    /// With other bounds, and as many nodes as they take.
    pub fn with_bounds(&self, bounds: Bounds) -> Model {
        let mut model = self.model.clone();
        model.set_bounds(bounds);
        if let Some(pool) = &mut model.workload.nodes {
            *pool = pool.without_limit();
        }
        if !self.keeps_initial_replicas {
            model.reset_initial_replicas(&self.demand);
        }
        model
    }

    /// Likewise, and with no quota on its pods. What they need then shows how far a limit would have to move.
    pub fn without_ceiling(&self, bounds: Bounds) -> Model {
        let mut model = self.with_bounds(bounds);
        model.workload.quota = None;
        model
    }

    /// The stretch that is judged by itself, with its lead-in. A shortage in either counts in full
    /// against the stretch.
    pub fn judged_part(&self) -> Option<Self> {
        let stretch = self.stretch.as_ref()?;
        let from = (stretch.start - LEAD_IN).max(Seconds::ZERO);
        Some(Self {
            concentration: (stretch.end - from).as_f64() / (stretch.end - stretch.start).as_f64(),
            request_concentration: (self.requests_in(from..stretch.end)
                / self.requests_in(stretch.clone()))
            .max(1.0),
            ..self.part(from..stretch.end)
        })
    }

    /// In proportion to the requests that are sent in that time, and never 0.
    fn requests_in(&self, span: Range<Seconds>) -> f64 {
        let Some(requests) = &self.model.workload.requests else {
            return 1.0;
        };
        let pieces = self.demand.pieces(span.start, span.end);
        let work = pieces.map(|(sample, from, to)| {
            requests.busy_pods(&self.demand, sample) * (to - from).as_f64()
        });
        work.sum::<f64>().max(f64::EPSILON)
    }

    fn part(&self, span: Range<Seconds>) -> Self {
        let demand = Arc::new(self.demand.cut(span.start, span.end));
        let model = self.model.clone().starting_at(span.start, &demand);
        let keeps_initial_replicas = self.keeps_initial_replicas && span.start == Seconds::ZERO;
        Self::new(model, demand, None, keeps_initial_replicas)
    }

    pub fn scores(&self, simulator: &mut Simulator, model: &Model) -> Scores {
        let mut scores = simulator.scores(model, &self.demand);
        for &score in Score::ALL {
            if let Some(share) = scores.get(score)
                && score.unit() == ScoreUnit::Share
            {
                let concentration = if SHARES_OF_REQUESTS.contains(&score) {
                    self.request_concentration
                } else {
                    self.concentration
                };
                scores.set(score, share * concentration);
            }
        }
        scores
    }

    /// A run whose minimum is raised at times. It is made of a run for each minimum, which starts with the pods that
    /// suit its first load.
    pub fn run_with_raises(
        &self,
        simulator: &mut Simulator,
        bounds: Bounds,
        raises: &[Raise],
    ) -> Outcome {
        if raises.is_empty() {
            return simulator.outcome(&self.with_bounds(bounds), &self.demand);
        }
        let window =
            |raise: &Raise| (raise.span.start - LEAD_IN).max(Seconds::ZERO)..raise.span.end;
        let mut times = vec![Seconds::ZERO, self.demand.end()];
        times.extend(
            raises
                .iter()
                .map(window)
                .flat_map(|span| [span.start, span.end]),
        );
        times.sort_unstable();
        times.dedup();
        let mut whole = Outcome {
            scores: Scores::EMPTY,
            timeline: Timeline::default(),
        };
        let all_requests = self.requests_in(Seconds::ZERO..self.demand.end());
        for pair in times.windows(2) {
            let span = pair[0]..pair[1];
            let open = raises
                .iter()
                .filter(|raise| window(raise).contains(&span.start));
            let min = open.map(|raise| raise.min).fold(bounds.min, Replicas::max);
            let part = self.part(span.clone());
            let model = part.with_bounds(Bounds { min, ..bounds });
            let mut outcome = simulator.outcome(&model, &part.demand);
            let share = part.demand.end().as_f64() / self.demand.end().as_f64();
            let busyness = self.requests_in(span.clone()) / (share * all_requests);
            for score in SHARES_OF_REQUESTS {
                if let Some(value) = outcome.scores.get(score) {
                    outcome.scores.set(score, value * busyness);
                }
            }
            whole.scores.add_part(&outcome.scores, share);
            whole.timeline.append(&outcome.timeline, span.start);
        }
        whole
    }

    pub fn peak_pods(&self) -> PeakPods {
        let times = vec![Seconds::ZERO, Seconds(1)];
        let peak = self.demand.derive(times, self.demand.epoch, |signal| {
            vec![signal.peaks().iter().copied().max().unwrap_or_default(); 2]
        });
        let workload = &self.model.workload;
        let needed = Replicas(sim::most_pods_needed(workload, &peak));
        let unbounded = self.model.autoscaler.with_bounds(Bounds {
            min: Replicas::ONE,
            max: UNREACHABLE,
        });
        let mut at_target = unbounded.initial_replicas(workload, &peak);
        if at_target == UNREACHABLE {
            at_target = self.model.bounds().max;
        }
        if let Some(zones) = workload.zones.filter(|_| workload.queue.is_none()) {
            let zones = f64::from(zones);
            at_target = at_target.max(Replicas::ceil(needed.as_f64() * zones / (zones - 1.0)));
        }
        PeakPods { needed, at_target }
    }
}
