//! How KEDA goes between a metric's thousandths and floating point. The rounding is part of its
//! behaviour.

use crate::base::units::Amount;

/// `Quantity.AsApproximateFloat64`, which multiplies where a division would round differently.
pub fn approximate(metric: Amount) -> f64 {
    metric.as_f64() * 0.001
}

/// Cuts off the fraction, within the range of an amount.
pub fn truncated(thousandths: f64) -> Amount {
    Amount(thousandths as i64).clamp(Amount::ZERO, Amount::MAX)
}
