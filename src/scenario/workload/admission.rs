//! What the API server does with a pod: it fills in defaults, and refuses what breaks a limit.

use crate::base::decode::Fault;
use crate::base::error::{Error, error};
use crate::base::path::KeyPath;
use crate::base::units::Replicas;
use crate::kube::workload::Workload;
use crate::kube::workload::pod::{Container, PodSpec, Resource};
use crate::kube::workload::quota::Allowance;

/// Gives the pod its defaults, and finds the quota that admits the fewest such pods.
pub fn admit(pod: &mut PodSpec, workload: Option<&Workload>) -> Result<Option<Allowance>, Fault> {
    let ranges = workload.map_or(&[][..], |workload| &workload.limit_ranges);
    for range in ranges {
        range.apply_defaults(pod);
    }
    for container in pod.running() {
        check_requests(container)?;
    }
    let mut resources = Resource::BOTH.into_iter();
    if let Some(reason) = resources.find_map(|resource| pod.pod_level_refusal(resource)) {
        let help = "the API server refuses such a pod: raise the pod's own `resources`";
        return Err(refuse(Error::new(reason).help(help)));
    }
    if let Some(reason) = ranges.iter().find_map(|range| range.refusal(pod)) {
        let help = "no such pod is created: change its resources, or the LimitRange";
        return Err(refuse(Error::new(reason).help(help)));
    }
    let quotas = workload.into_iter().flat_map(|workload| &workload.quotas);
    let allowances = quotas.filter_map(|quota| quota.allowance(pod));
    match allowances.min_by_key(|allowance| allowance.pods) {
        Some(allowance) if allowance.pods == Replicas::ZERO => Err(refuse(no_room(&allowance))),
        tightest => Ok(tightest),
    }
}

fn no_room(allowance: &Allowance) -> Error {
    let quota = &allowance.quota;
    let beside = match quota.others[..] {
        [] => "",
        _ => " beside those of the namespace's other workloads",
    };
    let entry = allowance.entry_for(Replicas::ONE);
    error!("{quota} has no room for one pod{beside}").help(format!(
        "lower the pod's resources, or raise the quota; one pod takes {entry}"
    ))
}

fn refuse(error: Error) -> Fault {
    Fault::fatal(KeyPath::default(), error)
}

fn check_requests(container: &Container) -> Result<(), Fault> {
    for resource in Resource::BOTH {
        if let Some(request) = container.request(resource)
            && let Some(limit) = container.limit(resource)
            && request > limit
        {
            let error = error!(
                "the container `{}` requests {} of {}, above its limit of {}",
                container.name,
                resource.show(request),
                resource.name(),
                resource.show(limit)
            );
            let help = "the API server refuses such a pod: raise the limit, or lower the request";
            return Err(refuse(error.help(help)));
        }
    }
    Ok(())
}
