//! ResourceQuotas that hold back pods which the autoscaler asks for.

use super::subject::{FoundTrap, Subject};
use super::trap::Trap;
use crate::base::units::Replicas;
use crate::base::words::count;
use crate::kube::workload::quota::Quota;
use crate::scenario::owner_of;

pub fn traps(subject: &Subject<'_>) -> Vec<FoundTrap> {
    let traps = [missing_resources(subject), unreachable_maximum(subject)];
    traps.into_iter().flatten().collect()
}

/// This is no refusal, since the cluster may have a LimitRange that the manifests lack.
fn missing_resources(subject: &Subject<'_>) -> Option<FoundTrap> {
    subject.workload?.quotas.iter().find_map(|quota| {
        let container = &quota.container_without_size(&subject.pod.spec)?.name;
        let message = format!(
            "the container `{container}` of {} does not state what {quota} counts, so its pods \
             are refused",
            subject.target()
        );
        let fix = "state it in every container, or add a LimitRange with a default";
        Some(in_quota(
            quota,
            Trap::new("quota-needs-resources", message, fix),
        ))
    })
}

fn unreachable_maximum(subject: &Subject<'_>) -> Option<FoundTrap> {
    let allowance = subject.pod.allowance.as_ref()?;
    let spec = &subject.autoscaler.spec;
    let maximum = Replicas(spec.maximum()?.into());
    let owner = owner_of(subject.workload?.management.as_ref().ok()?.strategy);
    let pods = owner.most_pods(maximum);
    if pods <= allowance.pods {
        return None;
    }
    let quota = &allowance.quota;
    let beside = match quota.others.len() {
        0 => String::new(),
        others => format!(" beside {}", count(others, "other workload")),
    };
    let room = format!("{quota} admits {}{beside}", count(allowance.pods.0, "pod"));
    let key = spec.keys().max;
    let mut fix = format!("raise it to {}", allowance.entry_for(pods));
    let highest = owner.most_replicas_within(allowance.pods);
    if highest >= Replicas(spec.minimum().max(1).into()) {
        fix += &format!(", or lower {key} to {highest}");
    }
    let trap = if maximum > allowance.pods {
        let message = format!("{room}, and {key} is {maximum}, so the rest are never created");
        Trap::new("quota-below-maximum", message, fix)
    } else {
        let message = format!(
            "{room}, and a rollout at the maximum of {maximum} runs {pods}, so it slows or stalls"
        );
        Trap::new("quota-blocks-surge", message, fix)
    };
    Some(in_quota(quota, trap))
}

fn in_quota(quota: &Quota, trap: Trap) -> FoundTrap {
    FoundTrap {
        trap,
        key: "spec.hard".into(),
        place: quota.place.clone(),
    }
}
