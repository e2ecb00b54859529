//! The cures that are not a number, which no search of the settings can find.

mod dilution;

use crate::autoscaler::Target;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::base::words::{count, percent};
use crate::note::Note;
use crate::scenario::Scenario;
use crate::sim::{Live, Score, Scores};

/// Idle time is worth a word from this share of the trace.
const NOTABLE_IDLE_SHARE: f64 = 0.2;
/// A shorter pause would hardly outlast a cooldown.
const SHORTEST_PAUSE: Seconds = Seconds(1800);

/// For a scenario with the advised settings. `todays_scores` are those of today's.
pub fn suggestions(tuned: &Scenario, todays_scores: &Scores) -> Vec<Note> {
    let mut notes = Vec::from_iter(dilution::suggestion(tuned));
    notes.extend(scale_to_zero(tuned));
    if todays_scores.of(Score::OverloadSeconds) > 0.0 {
        notes.extend(other_metric(tuned));
    }
    notes.extend(average_value(tuned));
    notes
}

fn scale_to_zero(scenario: &Scenario) -> Option<Note> {
    let minimum = scenario.model.bounds().min;
    let share = idle_share(scenario);
    if scenario.spec.can_scale_to_zero() || minimum == Replicas::ZERO || share < NOTABLE_IDLE_SHARE
    {
        return None;
    }
    let sentence = format!(
        "There is no load {} of the time, and {} still run then.",
        percent(share),
        count(minimum.0, "pod")
    );
    let how = if scenario.spec.allows_zero_minimum() {
        format!("set {} to 0", scenario.spec.keys().min)
    } else {
        "use a KEDA ScaledObject or Knative".into()
    };
    let fix = format!("If a first request can wait for a pod to start, {how} to scale to zero.");
    Some(Note::new("scale-to-zero", sentence).with_fix(fix))
}

/// The share of the trace that lies in long pauses, in which nothing is there to serve.
fn idle_share(scenario: &Scenario) -> f64 {
    let demand = scenario.demand();
    let capacities = scenario.model.workload.serving_capacities();
    let mut idle = Seconds::ZERO;
    let mut pause = Seconds::ZERO;
    for (sample, from, to) in demand.pieces(Seconds::ZERO, demand.end()) {
        let mut loads = capacities
            .iter()
            .map(|capacity| demand.signals[capacity.signal].values[sample]);
        if capacities.is_empty() || loads.any(|load| load > Amount::ZERO) {
            pause = Seconds::ZERO;
            continue;
        }
        let counted = if pause >= SHORTEST_PAUSE {
            pause
        } else {
            Seconds::ZERO
        };
        pause += to - from;
        if pause >= SHORTEST_PAUSE {
            idle += pause - counted;
        }
    }
    idle.as_f64() / demand.end().as_f64()
}

/// Where no metric reads anything that overloads the pods.
fn other_metric(scenario: &Scenario) -> Option<Note> {
    let model = &scenario.model;
    let capacities = model.workload.serving_capacities();
    let mut sources = (0..model.workload.gauges.len()).flat_map(|metric| model.sources_of(metric));
    let is_read = sources.any(|source| {
        matches!(source.live, Some(Live::Backlog | Live::Requests(_)))
            || capacities
                .iter()
                .any(|capacity| Some(capacity.signal) == source.signal)
    });
    if is_read {
        return None;
    }
    let what = match model.workload.queue {
        Some(_) => "the queue's backlog".into(),
        None => format!(
            "`{}`",
            scenario.demand().signals[capacities.first()?.signal].name
        ),
    };
    let sentence = format!("What overloads the pods is {what}, and no metric reads it.");
    Some(Note::new("other-metric", sentence).with_fix(format!("Add a metric on {what}.")))
}

/// A `Value` target multiplies the count by the metric's ratio at every tick, so it never settles on a total.
fn average_value(scenario: &Scenario) -> Option<Note> {
    let goals = scenario.model.autoscaler.goals();
    let spec = scenario.hpa_spec();
    let mut metrics = spec.sources().zip(goals);
    let (source, _) = metrics.find(|(_, goal)| matches!(goal.target, Target::Value(_)))?;
    let sentence = format!(
        "`{}` is a total, and its target has the type Value, which takes the count up or down \
         for as long as the total is off target.",
        source.name
    );
    Some(
        Note::new("value-target", sentence)
            .with_fix("The type AverageValue gives each pod a share of it."),
    )
}
