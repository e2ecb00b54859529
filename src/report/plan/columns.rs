//! Columns of `plan.csv` and `summary.json` whose names depend on the plan.

use serde::{Serialize, Serializer};

use crate::study::plan::Spread;

/// Numbers whose names are put together at run time. They are written as a map, in order.
#[derive(Default)]
pub struct Columns(Vec<(String, Option<f64>)>);

impl Columns {
    pub fn add(&mut self, name: impl Into<String>, value: Option<f64>) {
        self.0.push((name.into(), value));
    }

    pub fn add_spread(&mut self, name: &str, spread: Option<Spread>) {
        self.add(format!("{name}_p50"), spread.map(|spread| spread.p50));
        self.add(format!("{name}_p95"), spread.map(|spread| spread.p95));
        self.add(format!("{name}_p99"), spread.map(|spread| spread.p99));
    }
}

impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
