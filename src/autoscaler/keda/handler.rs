//! The triggers during one run, as the poll and the HPA read them: `scale_handler.go` of v2.20.

use super::Keda;
use super::composite::{Composite, FormulaResult};
use super::fallback::Reading;
use super::poll::Activity;
use super::triggers::Situation;
use crate::autoscaler::Target;
use crate::base::units::{Amount, Seconds};
use crate::kube::hpa::MetricType;

pub struct ScaleHandler<'a> {
    keda: &'a Keda,
    /// One for each trigger.
    pub states: Vec<TriggerState>,
    /// The position of each External metric among the HPA's metrics.
    positions: Vec<usize>,
    /// What the formula came to at the last read, if it was evaluated.
    pub formula_result: Option<FormulaResult>,
    /// When the formula's result was first negative or not finite, and what it was.
    pub first_unusable_result: Option<(Seconds, f64)>,
}

#[derive(Debug, Clone, Copy)]
pub struct TriggerState {
    /// The last read, by either loop.
    pub reading: Reading,
    /// The failed reads in a row, by both loops.
    pub failures: i64,
    /// The last poll's value, while it is kept for the HPA.
    cached: Option<Amount>,
}

/// What the HPA gets when it asks for its External metrics.
#[derive(Default)]
pub struct Answers {
    /// One for each. One that failed has its true value, by which a study judges the decision.
    pub values: Vec<Amount>,
    /// The positions among the HPA's metrics of those that failed.
    pub failed: Vec<usize>,
}

impl<'a> ScaleHandler<'a> {
    pub fn new(keda: &'a Keda) -> Self {
        let unread = TriggerState {
            reading: Reading::Value(Amount::ZERO),
            failures: 0,
            cached: None,
        };
        let metrics = &keda.hpa.metrics;
        let is_external = |&position: &usize| metrics[position].kind == MetricType::External;
        Self {
            keda,
            states: vec![unread; keda.triggers.len()],
            positions: (0..metrics.len()).filter(is_external).collect(),
            formula_result: None,
            first_unusable_result: None,
        }
    }

    /// getScaledObjectState.
    pub fn poll(&mut self, situation: &Situation<'_>) -> Activity {
        let keda = self.keda;
        // With only cpu and memory triggers, an object is always active.
        let mut is_active = keda.triggers.is_empty();
        for (index, trigger) in keda.triggers.iter().enumerate() {
            let value = trigger.fetch(situation);
            if trigger.is_cached {
                self.states[index].cached = value;
            }
            self.record(index, value, situation);
            is_active |= value.is_some() && trigger.is_active(situation);
        }
        let has_error = self.has_error();
        let is_in_fallback = self.fallback_value().is_some();
        if let Some(composite) = &keda.composite {
            let metric = self.composite_metric(composite, situation.now);
            is_active = !has_error && metric.is_some_and(|metric| composite.is_active(metric));
        } else {
            is_active |= is_in_fallback;
        }
        Activity {
            is_active,
            has_error,
            is_in_fallback,
        }
    }

    /// GetScaledObjectMetrics, for each of the HPA's External metrics.
    pub fn answer(&mut self, situation: &Situation<'_>, answers: &mut Answers) {
        let keda = self.keda;
        for (index, trigger) in keda.triggers.iter().enumerate() {
            let cached = self.states[index].cached;
            let value = cached.or_else(|| trigger.fetch(situation));
            self.record(index, value, situation);
        }
        // After an error KEDA builds all the object's scalers anew, and forgets what they found.
        if self.has_error() {
            for state in &mut self.states {
                state.cached = None;
            }
        }
        answers.clear();
        for metric in 0..self.positions.len() {
            let value = match (&keda.composite, self.states[metric].reading) {
                (Some(composite), _) => self.composite_metric(composite, situation.now),
                (None, Reading::Value(value) | Reading::Fallback { value, .. }) => Some(value),
                (None, Reading::Failed | Reading::Nil) => None,
            };
            if value.is_none() {
                answers.failed.push(self.positions[metric]);
            }
            let value = value.unwrap_or_else(|| keda.true_metric(metric, situation));
            answers.values.push(value);
        }
    }

    /// The true values, for a tick on which the HPA asks for none.
    pub fn answer_unasked(&self, situation: &Situation<'_>, answers: &mut Answers) {
        answers.clear();
        for metric in 0..self.positions.len() {
            answers
                .values
                .push(self.keda.true_metric(metric, situation));
        }
    }

    /// The value that stands in for the first trigger in fallback.
    pub fn fallback_value(&self) -> Option<Amount> {
        self.states.iter().find_map(|state| match state.reading {
            Reading::Fallback { value, .. } => Some(value),
            _ => None,
        })
    }

    fn has_error(&self) -> bool {
        let mut states = self.states.iter();
        states.any(|state| state.reading == Reading::Failed)
    }

    /// Counts a read of a trigger. `value` is None if it failed.
    fn record(&mut self, trigger: usize, value: Option<Amount>, situation: &Situation<'_>) {
        let failures = match value {
            Some(_) => 0,
            None => self.states[trigger].failures + 1,
        };
        self.states[trigger].failures = failures;
        self.states[trigger].reading = match (value, &self.keda.fallback) {
            (Some(value), _) => Reading::Value(value),
            (None, Some(fallback)) => fallback.replace(failures, self.target(trigger), situation),
            (None, None) => Reading::Failed,
        };
    }

    /// The target of the metric that a trigger feeds.
    fn target(&self, trigger: usize) -> Target {
        let metric = match self.keda.composite {
            Some(_) => 0,
            None => trigger,
        };
        self.keda.hpa.metrics[self.positions[metric]].target
    }

    fn composite_metric(&mut self, composite: &Composite, now: Seconds) -> Option<Amount> {
        self.formula_result = None;
        if let Some(value) = self.fallback_value() {
            return Some(value);
        }
        if self.has_error() {
            return None;
        }
        let result = composite.evaluate(|trigger| self.states[trigger].reading);
        self.formula_result = Some(result);
        match result {
            FormulaResult::Value(value) => Some(value),
            FormulaResult::Unusable(number) => {
                self.first_unusable_result.get_or_insert((now, number));
                Some(Amount::ZERO)
            }
            FormulaResult::Nil => Some(self.keda.fallback?.replace_nil(self.target(0))),
            FormulaResult::Error => None,
        }
    }
}

impl Answers {
    fn clear(&mut self) {
        self.values.clear();
        self.failed.clear();
    }
}

impl Keda {
    /// The value of one of the External metrics, had no trigger an outage or a cache.
    pub(super) fn true_metric(&self, metric: usize, situation: &Situation<'_>) -> Amount {
        let Some(composite) = &self.composite else {
            return self.triggers[metric].metric(situation);
        };
        let reading = |trigger: usize| Reading::Value(self.triggers[trigger].metric(situation));
        match composite.evaluate(reading) {
            FormulaResult::Value(value) => value,
            _ => Amount::ZERO,
        }
    }
}
