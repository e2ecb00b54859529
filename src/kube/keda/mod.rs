//! KEDA's ScaledObject, and what its scalers, schedules and formulas mean.

pub mod cron;
pub mod formula;
pub mod scaled_object;
pub mod scaler_mode;
pub mod scaler_rules;
pub mod scalers;
mod validate;
