//! Which settings a search may change.

use serde::Serialize;

use super::helm::Chart;
use crate::base::path::KeyPath;
use crate::scenario::Scenario;

#[derive(Debug, Clone, Copy, Default)]
pub struct Scope<'a> {
    /// The advice must fit in this chart's values.
    pub chart: Option<&'a Chart>,
}

/// Why a setting may not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lock {
    Kept,
    NotInChart,
}

impl Scope<'_> {
    pub fn lock(self, scenario: &Scenario, path: &KeyPath) -> Option<Lock> {
        if scenario.keeps(path) {
            return Some(Lock::Kept);
        }
        let path = scenario.spec_path(path).unwrap_or_else(|| path.clone());
        (!self.chart?.can_hold(&scenario.spec, &path)).then_some(Lock::NotInChart)
    }

    pub fn allows(self, scenario: &Scenario, path: &KeyPath) -> bool {
        self.lock(scenario, path).is_none()
    }
}
