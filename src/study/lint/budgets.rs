//! Disruption budgets that block node drains.

use super::subject::{FoundTrap, Subject};
use super::trap::Trap;

pub fn traps(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let Some(workload) = subject.workload else {
        return Vec::new();
    };
    let spec = &subject.autoscaler.spec;
    // At zero there is no pod to evict, so the lowest count that matters is one.
    let lowest = i64::from(spec.minimum().max(1));
    let mut found = Vec::new();
    for budget in &workload.availability.budgets {
        let least_replicas = budget.least_replicas.map(|least| least.0);
        if least_replicas.is_some_and(|least| least <= lowest) {
            continue;
        }
        let name = format!("the PodDisruptionBudget {} ({})", budget.name, budget.rule);
        let cure = "give the budget maxUnavailable: 1 instead";
        let (message, fix) = match least_replicas {
            Some(least) => (
                format!(
                    "{name} allows no eviction under {least} replicas, and the autoscaler may \
                     keep {lowest}, so a node cannot be drained while the load is low"
                ),
                format!("{cure}, or raise {} to {least}", spec.keys().min),
            ),
            None => (
                format!(
                    "{name} allows no eviction at any count, so a node with one of these pods can \
                     never be drained"
                ),
                cure.to_owned(),
            ),
        };
        found.push(FoundTrap {
            trap: Trap::new("budget-blocks-drain", message, fix),
            key: format!("spec.{}", budget.key),
            place: budget.place.clone(),
        });
    }
    found
}
