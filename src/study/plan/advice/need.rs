//! What one future needs of one service, within the user's limits.

use super::{Advice, covering};
use crate::autoscaler::Bounds;
use crate::base::units::{Replicas, Seconds};
use crate::sim::Score;
use crate::study::Progress;
use crate::study::plan::input::future::Future;
use crate::study::plan::input::limits::Obstacle;
use crate::study::plan::sampling::fan::Fan;
use crate::study::plan::sampling::outcome::{Judged, Outcome};
use crate::study::plan::sampling::sample_run::SampleRun;
use crate::study::plan::sampling::sampler::Sampler;
use crate::study::plan::service::Service;

/// It is found from the runs with today's settings, before the futures' needs are joined in one answer.
pub struct FutureNeed<'a> {
    pub future: &'a Future,
    pub today: Outcome,
    /// None if no bounds within the limits meet the objectives.
    pub advice: Option<Advice>,
    pub obstacles: Vec<Obstacle>,
    /// What it would need if there were no limits.
    unlimited: Option<Advice>,
    /// The pods that the height of its event needs.
    pub event_pods: Replicas,
    /// From a scale-up to its pods serving.
    pub lead_time: Seconds,
    pub replicas: Fan,
    pub load: Fan,
}

impl<'a> FutureNeed<'a> {
    /// `runs` has the service's run of each sample. `earlier` has the service's needs so far, among which growth alone
    /// comes before any event.
    pub fn new<'r>(
        service: &Service,
        future: &'a Future,
        runs: impl Iterator<Item = &'r SampleRun>,
        earlier: &[Self],
        progress: &dyn Progress,
    ) -> Self {
        // In a fleet, a service without noise is run as often as the others, with the same result each time.
        let runs: Vec<&SampleRun> = runs.take(service.samples()).collect();
        let judged: Vec<Judged> = runs.iter().map(|run| run.judged).collect();
        let sampler = Sampler::new(service, future);
        let mut earlier = earlier.iter();
        let mut advice = match earlier.find(|other| other.future.growth == future.growth) {
            Some(growth_alone) => growth_alone.unlimited,
            None => Advice::for_every_day(sampler, &runs),
        };
        if sampler.has_stretch() {
            advice = advice.and_then(|advice| advice.with_stretch(sampler, &runs));
        }
        progress.advance(runs.len());
        let mut need = Self {
            future,
            today: Outcome::new(service, &judged),
            advice: advice.map(|advice| within_limits(advice, service)),
            obstacles: Vec::new(),
            unlimited: advice,
            event_pods: covering(&runs, |run| run.event_pods),
            lead_time: covering(&runs, |run| run.lead_time),
            replicas: Fan::new(runs.iter().map(|run| &run.replicas), service.duration()),
            load: Fan::new(runs.iter().map(|run| &run.load), service.duration()),
        };
        // The floor has some confidence to spare, so today's settings can pass just under it.
        if let Some(advice) = advice.filter(|_| !need.is_met_within_limits(service)) {
            need.block(obstacles(advice.least, service));
        }
        need
    }

    fn is_met_within_limits(&self, service: &Service) -> bool {
        let peak = self.today.spread(Score::PeakReplicas);
        let peak = Replicas(peak.map_or(0, |peak| peak.p95 as i64));
        self.today.is_met() && service.limits.cap(peak) == peak
    }

    fn block(&mut self, obstacles: Vec<Obstacle>) {
        if !obstacles.is_empty() {
            self.advice = None;
            self.obstacles = obstacles;
        }
    }

    /// Withdraws advice that breaks objectives on cost or churn. Returns false if nothing is left to withdraw.
    pub fn give_way(&mut self, obstacles: Vec<Obstacle>, service: &Service) -> bool {
        if !self.today.is_met() {
            self.block(obstacles);
            return true;
        }
        let Some(advice) = &mut self.advice else {
            return false;
        };
        let today = service.model.bounds();
        let unchanged = Bounds {
            min: advice.to_ship.min.min(today.min),
            max: advice.to_ship.max.min(today.max),
        };
        let was_a_raise = advice.to_ship != unchanged || advice.raised_minimum.is_some();
        advice.to_ship = unchanged;
        advice.raised_minimum = None;
        was_a_raise
    }
}

/// Spare capacity and guard rails give way to a limit.
fn within_limits(mut advice: Advice, service: &Service) -> Advice {
    let limits = &service.limits;
    if limits.keeps_minimum {
        advice.to_ship.min = service.model.bounds().min;
        advice.raised_minimum = None;
    }
    advice.to_ship.min = limits.cap(advice.to_ship.min);
    advice.to_ship.max = limits.cap(advice.to_ship.max);
    advice.raised_minimum = advice.raised_minimum.map(|min| limits.cap(min));
    advice.event_peak = limits.cap(advice.event_peak);
    advice
}

fn obstacles(least: Bounds, service: &Service) -> Vec<Obstacle> {
    let mut obstacles = service.limits.broken_by(least.max, &service.scenario);
    let today = service.model.bounds().min;
    if service.limits.keeps_minimum && least.min > today {
        let key = service.scenario.spec.keys().min;
        obstacles.push(Obstacle::kept(key, today, least.min, least.max));
    }
    obstacles
}
