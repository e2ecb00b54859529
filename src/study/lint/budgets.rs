//! Disruption budgets that block node drains.

use super::subject::{FoundTrap, Subject};
use crate::kube::autoscaler::Spec;
use crate::note::Trap;

pub fn traps(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let Some(workload) = subject.workload else {
        return Vec::new();
    };
    let spec = &subject.autoscaler.spec;
    let minimum = match spec {
        Spec::Hpa(hpa) => hpa.min_replicas,
        Spec::Knative(spec) => Some(spec.min_scale()),
        Spec::ScaledObject(object) => object.min_replica_count,
    };
    // At zero there is no pod to evict, so the lowest count that matters is one.
    let lowest = i64::from(minimum.unwrap_or(1).max(1));
    let mut found = Vec::new();
    for budget in &workload.availability.budgets {
        let least_replicas = budget.least_replicas.map(|least| least.0);
        if least_replicas.is_some_and(|least| least <= lowest) {
            continue;
        }
        found.push(FoundTrap {
            trap: Trap::BudgetBlocksDrain {
                budget: budget.name.clone(),
                setting: budget.rule.clone(),
                least_replicas,
                lowest_replicas: lowest,
                minimum_key: spec.keys().min.into(),
            },
            key: format!("spec.{}", budget.key),
            place: budget.place.clone(),
        });
    }
    found
}
