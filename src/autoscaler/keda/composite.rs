//! The one metric that stands for all triggers under `scalingModifiers`: `formula.go` of v2.20.

use super::fallback::Reading;
use super::quantity::{approximate, truncated};
use crate::base::units::Amount;
use crate::kube::keda::formula::{Formula, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Composite {
    /// Its variables are the triggers, in order. Without one, the only trigger is a signal with
    /// the formula's result.
    pub formula: Option<Formula>,
    /// `activationTarget`.
    pub activation: f64,
}

/// What a formula came to.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FormulaResult {
    /// In thousandths.
    Value(Amount),
    /// Negative or not finite. KEDA passes it on, with erratic effects, and here it counts as 0.
    Unusable(f64),
    Nil,
    Error,
}

impl Composite {
    /// `reading` gives each trigger's, of which none has failed or is in fallback.
    pub(super) fn evaluate(&self, reading: impl Fn(usize) -> Reading) -> FormulaResult {
        let Some(formula) = &self.formula else {
            return match reading(0) {
                Reading::Value(value) => FormulaResult::Value(value),
                _ => FormulaResult::Nil,
            };
        };
        let variable = |trigger| match reading(trigger) {
            Reading::Value(value) => Value::Number(approximate(value)),
            _ => Value::Nil,
        };
        match formula.evaluate(&variable) {
            Some(Value::Number(number)) if number.is_finite() && number >= 0.0 => {
                FormulaResult::Value(truncated(number * 1000.0))
            }
            Some(Value::Number(number)) => FormulaResult::Unusable(number),
            Some(Value::Nil) => FormulaResult::Nil,
            Some(Value::Boolean(_)) | None => FormulaResult::Error,
        }
    }

    pub(super) fn is_active(&self, metric: Amount) -> bool {
        approximate(metric) > self.activation
    }
}
