//! Puts each overload and each stretch of waste down to the stage of the decision that held the count there.

use super::cause::Cause;
use crate::autoscaler::hpa::{Basis, Branch, Metric, Proposal, ScalingLimited, Target};
use crate::base::units::{Replicas, Seconds};
use crate::scenario::Scenario;
use crate::sim::{self, Capacity, Curve, Demand, Gauge, Model, Step, Timeline};

/// An unbroken overload, or stretch of waste.
#[derive(Debug, Clone, PartialEq)]
pub struct Episode {
    pub from: f64,
    pub to: f64,
    /// The most pods that were lacking, or spare.
    pub most_pods: i64,
    /// For each cause its seconds of overload, or its pod-seconds of waste.
    pub shares: Vec<(Cause, f64)>,
}

/// The cause with the greatest share in these episodes, and that share from 0 to 1.
pub fn main_cause<'a>(episodes: impl IntoIterator<Item = &'a Episode>) -> Option<(Cause, f64)> {
    let mut all = Episode::new(0.0, 0.0);
    episodes
        .into_iter()
        .flat_map(|episode| &episode.shares)
        .for_each(|&(cause, share)| all.blame(cause, share, 0));
    all.shares
        .iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|&(cause, share)| (cause, share / all.total()))
}

impl Episode {
    fn new(from: f64, to: f64) -> Self {
        Self {
            from,
            to,
            most_pods: 0,
            shares: Vec::new(),
        }
    }

    pub fn length(&self) -> f64 {
        self.to - self.from
    }

    pub fn total(&self) -> f64 {
        self.shares.iter().map(|share| share.1).sum()
    }

    fn blame(&mut self, cause: Cause, share: f64, pods: i64) {
        self.most_pods = self.most_pods.max(pods);
        match self.shares.iter_mut().find(|own| own.0 == cause) {
            Some(own) => own.1 += share,
            None => self.shares.push((cause, share)),
        }
    }
}

/// Is shown the steps of a run whose timeline is already known.
pub struct Finder<'a> {
    model: &'a Model,
    demand: &'a Demand,
    timeline: &'a Timeline,
    needed: Curve,
    sidecar_hides_load: bool,
    /// When warm-up CPU last raised a proposal.
    last_inflated: Seconds,
    pub overloads: Vec<Episode>,
    /// The first overload that is not over.
    next: usize,
    pub waste: Vec<Episode>,
}

impl<'a> Finder<'a> {
    pub fn new(model: &'a Model, demand: &'a Demand, timeline: &'a Timeline) -> Self {
        let overloads = timeline
            .overloads
            .iter()
            .map(|&(from, to)| Episode::new(from, to))
            .collect();
        let (needed, sidecar_hides_load) =
            (sim::pods_needed(model, demand), sidecar_hides_load(model));
        let last_inflated = Seconds::LONG_AGO;
        Self {
            model,
            demand,
            timeline,
            needed,
            sidecar_hides_load,
            last_inflated,
            overloads,
            next: 0,
            waste: Vec::new(),
        }
    }

    /// The time for which a step answers: up to the next one. The first also answers for the time before it.
    fn reach(&self, step: &Step<'_>) -> (f64, f64) {
        let from = if step.now == self.model.timing.phase {
            Seconds::ZERO
        } else {
            step.now
        };
        (
            from.as_f64(),
            (step.now + self.model.timing.sync_period)
                .min(self.demand.end())
                .as_f64(),
        )
    }

    /// Whether there is overload between this step and the next.
    #[inline]
    pub fn add_overload(&mut self, step: &Step<'_>) -> bool {
        let ((from, to), mut found) = (self.reach(step), false);
        while let Some(episode) = self
            .overloads
            .get(self.next)
            .filter(|episode| episode.from < to)
        {
            let (begins, ends, is_over) =
                (episode.from.max(from), episode.to.min(to), episode.to <= to);
            let (first, last) = (Seconds(begins as i64), Seconds(ends.ceil() as i64));
            let needed = self.needed.peak_in(first, last);
            let cause = self.cause_of_overload(step, Replicas(needed));
            self.overloads[self.next].blame(
                cause,
                ends - begins,
                (needed - self.timeline.ready.at(first)).max(0),
            );
            found = true;
            if !is_over {
                break;
            }
            self.next += 1;
        }
        found
    }

    fn cause_of_overload(&self, step: &Step<'_>, needed: Replicas) -> Cause {
        let (model, desired) = (self.model, step.decision.desired);
        let proposals = || step.proposals.iter().flatten();
        // A queue can be behind with enough pods for its arrivals, so there only pods on their way count as enough.
        let has_enough = if model.queue.is_some() {
            desired > step.ready && desired >= needed
        } else {
            desired >= needed
        };
        let is_at_limit = |limit: Capacity| {
            self.demand.value_at(limit.signal, step.taken) > limit.per_pod.times(step.serving)
        };
        match step.decision.branch {
            _ if model
                .queue
                .is_some_and(|queue| step.ready >= queue.partitions) =>
            {
                Cause::Partitions
            }
            _ if model
                .nodes
                .is_some_and(|pool| step.ready >= pool.most_pods()) =>
            {
                Cause::Nodes
            }
            _ if has_enough => Cause::Startup,
            Branch::Disabled if model.keda.is_some() => Cause::Activation,
            Branch::Disabled | Branch::Paused => Cause::NotScaling,
            _ if desired >= model.hpa.max_replicas => Cause::MaxReplicas,
            Branch::Failed(_) if step.ready < desired => Cause::Startup,
            Branch::Failed(_) => Cause::FailedMetric,
            Branch::Normalized { limited, .. }
                if limited.reason == ScalingLimited::ScaleUpLimit =>
            {
                Cause::ScaleUpPolicy
            }
            Branch::Normalized {
                proposed,
                stabilized,
                ..
            } if proposed > stabilized.replicas => Cause::ScaleUpWindow,
            _ if model.queue.is_none() && self.needed.at(step.taken) <= desired.0 => {
                Cause::StaleReadings
            }
            _ if model.throttle.is_some_and(is_at_limit) => Cause::LimitHidesLoad,
            _ if proposals().any(|own| own.unready + own.missing > Replicas::ZERO) => {
                Cause::Startup
            }
            _ if self.sidecar_hides_load => Cause::Sidecar,
            _ if proposals()
                .any(|own| own.basis == Basis::WithinTolerance && own.untolerated() > desired) =>
            {
                Cause::Tolerance
            }
            _ => Cause::Target,
        }
    }

    /// Waste is the pods beyond those that settled pods, with no tolerance, would ask for under this load.
    pub fn add_waste(&mut self, step: &Step<'_>) {
        let (model, desired) = (self.model, step.decision.desired);
        let settled = |metric| {
            sim::settled_proposal(model, metric, desired.max(Replicas::ONE), step.inputs).ok()
        };
        let Some(wanted) = (0..model.gauges.len())
            .filter_map(settled)
            .map(|own| own.untolerated())
            .max()
        else {
            return;
        };
        let ((from, to), spare) = (self.reach(step), (desired - wanted).0);
        if spare <= 0 || from >= to {
            return;
        }
        let asked = step
            .proposals
            .iter()
            .flatten()
            .map(Proposal::untolerated)
            .max()
            .unwrap_or_default();
        let warms_up = model
            .gauges
            .iter()
            .flat_map(|gauge| &gauge.parts)
            .any(|part| part.warming > part.idle);
        if asked > wanted && warms_up {
            self.last_inflated = step.now;
        }
        let cause = match step.decision.branch {
            Branch::Disabled | Branch::Paused => Cause::NotScaling,
            _ if desired <= model.bounds().0 => Cause::MinReplicas,
            _ if desired <= model.hpa.min_replicas => Cause::Cooldown,
            Branch::OutOfBounds => Cause::MaxReplicas,
            Branch::Failed(_) => Cause::FailedMetric,
            Branch::Normalized { limited, .. }
                if limited.reason == ScalingLimited::ScaleDownLimit =>
            {
                Cause::ScaleDownPolicy
            }
            Branch::Normalized {
                proposed,
                stabilized,
                ..
            } if proposed < stabilized.replicas => {
                let is_inflated = stabilized
                    .held_by
                    .is_some_and(|held| held.time <= self.last_inflated);
                if is_inflated {
                    Cause::WarmUp
                } else {
                    Cause::ScaleDownWindow
                }
            }
            _ if asked > wanted && warms_up => Cause::WarmUp,
            _ if asked > wanted => Cause::Startup,
            _ => Cause::Tolerance,
        };
        let mut episode = self
            .waste
            .pop_if(|last| last.to >= from)
            .unwrap_or_else(|| Episode::new(from, to));
        episode.to = to;
        episode.blame(cause, spare as f64 * (to - from), spare);
        self.waste.push(episode);
    }
}

/// Whether a container can be full while its pod, with the others idle, is not past a target of under 100%.
fn sidecar_hides_load(model: &Model) -> bool {
    let hides = |(metric, gauge): (&Metric, &Gauge)| {
        let Target::Utilization {
            percent: percent @ ..100,
            request,
        } = metric.target
        else {
            return false;
        };
        let is_read = |own: &&Capacity| {
            gauge.parts.iter().any(|part| {
                part.input.and_then(|input| model.inputs[input].signal) == Some(own.signal)
            })
        };
        let (idle, hold) = (
            gauge.parts.iter().map(|part| part.idle).sum(),
            percent as f64 / 100.0 * (1.0 + model.hpa.tolerance.up),
        );
        let is_unseen = |own: &Capacity| {
            gauge.unit.milli(own.per_pod + idle).as_f64() < request.as_f64() * hold.min(1.0)
        };
        gauge.parts.len() > 1 && model.capacities.iter().filter(is_read).any(is_unseen)
    };
    model.hpa.metrics.iter().zip(&model.gauges).any(hides)
}

/// Every overload and every stretch of waste, the longest first.
pub fn survey(scenario: &Scenario) -> (Vec<Episode>, Vec<Episode>) {
    let (model, demand) = (&scenario.model, scenario.demand());
    let (_, timeline) = sim::Simulator::default().timeline(model, demand);
    let mut finder = Finder::new(model, demand, &timeline);
    sim::replay(model, demand, |step| {
        finder.add_overload(step);
        finder.add_waste(step);
    });
    for episodes in [&mut finder.overloads, &mut finder.waste] {
        episodes.sort_by(|a, b| b.length().total_cmp(&a.length()));
    }
    (finder.overloads, finder.waste)
}
