//! Money for a month, so that traces of any length compare with each other and with a bill.

use crate::base::units::Seconds;

const MONTH: Seconds = Seconds(30 * Seconds::DAY.0);

/// What is spent in 30 days, if `amount` is spent in `length`.
pub fn per_month(amount: f64, length: Seconds) -> f64 {
    amount / (length.as_f64() / MONTH.as_f64())
}
