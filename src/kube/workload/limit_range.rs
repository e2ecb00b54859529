//! A LimitRange's defaults and bounds: `plugin/pkg/admission/limitranger`.

use serde::Deserialize;

use super::pod::{Container, PodSpec, Resource, Resources};
use super::read::read_at;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::Milli;
use crate::kube::bundle::Bundle;

#[derive(Debug, Clone)]
pub struct LimitRange {
    pub name: String,
    items: Vec<Item>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    r#type: String,
    min: Resources,
    max: Resources,
    default: Resources,
    default_request: Resources,
    max_limit_request_ratio: Resources,
}

impl LimitRange {
    pub fn all_in(bundle: &Bundle, namespace: Option<&str>) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for object in bundle.objects() {
            if object.kind == "LimitRange" && object.is_in(namespace) {
                let items = read_at(&object.document, &KeyPath::of("spec.limits"))?;
                found.push(Self {
                    name: object.name.clone(),
                    items: items.unwrap_or_default(),
                });
            }
        }
        Ok(found)
    }

    /// Gives each container the requests and limits that it lacks.
    pub fn apply_defaults(&self, pod: &mut PodSpec) {
        // Within one LimitRange, a later item's default replaces an earlier one's.
        for item in self.items_of("Container").rev() {
            // SetDefaults_LimitRangeItem.
            let limits = item.default.or(item.max);
            let requests = item.default_request.or(limits).or(item.min);
            for container in pod.containers.iter_mut().chain(&mut pod.init_containers) {
                let resources = &mut container.resources;
                // A limit without a request has become the request before admission sees the pod.
                resources.requests = resources.requests.or(resources.limits).or(requests);
                resources.limits = resources.limits.or(limits);
            }
        }
    }

    pub fn has_defaults_for(&self, pod: &PodSpec) -> bool {
        let mut defaulted = pod.clone();
        self.apply_defaults(&mut defaulted);
        let sizes = |container: &Container| {
            Resource::BOTH.map(|resource| (container.request(resource), container.limit(resource)))
        };
        pod.all().map(sizes).ne(defaulted.all().map(sizes))
    }

    /// Why it refuses a pod that has its defaults, if it does.
    pub fn refusal(&self, pod: &PodSpec) -> Option<String> {
        Resource::BOTH
            .into_iter()
            .find_map(|resource| self.refusal_for(pod, resource))
    }

    fn refusal_for(&self, pod: &PodSpec, resource: Resource) -> Option<String> {
        let name = &self.name;
        for item in self.items_of("Container") {
            for container in pod.all() {
                let request = container.request(resource);
                if let Some(breach) = item.breach(resource, request, container.limit(resource)) {
                    let container = &container.name;
                    return Some(format!(
                        "the LimitRange {name} refuses the container `{container}`: {breach}"
                    ));
                }
            }
        }
        let mut items = self.items_of("Pod");
        let breach = items
            .find_map(|item| item.breach(resource, pod.request(resource), pod.limit(resource)))?;
        Some(format!("the LimitRange {name} refuses the pod: {breach}"))
    }

    fn items_of(&self, kind: &str) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().filter(move |item| item.r#type == kind)
    }
}

impl Item {
    /// minConstraint, maxConstraint and limitRequestRatioConstraint.
    fn breach(
        &self,
        resource: Resource,
        request: Option<Milli>,
        limit: Option<Milli>,
    ) -> Option<String> {
        let name = resource.name();
        let show = |size: Option<Milli>| size.map_or("not set".into(), |size| resource.show(size));
        let rule = if let Some(min) = self.min.get(resource)
            && (request.is_none_or(|size| size < min) || limit.is_some_and(|size| size < min))
        {
            format!("the minimum is {}", resource.show(min))
        } else if let Some(max) = self.max.get(resource)
            && (limit.is_none_or(|size| size > max) || request.is_some_and(|size| size > max))
        {
            format!("the maximum is {}", resource.show(max))
        } else if let Some(most) = self.max_limit_request_ratio.get(resource)
            && !is_within_ratio(request.unwrap_or_default(), limit.unwrap_or_default(), most)
        {
            let times = most.as_f64() / 1000.0;
            format!("the limit may be at most {times} times the request")
        } else {
            return None;
        };
        Some(format!(
            "its {name} request is {} and its limit is {}, and {rule}",
            show(request),
            show(limit)
        ))
    }
}

fn is_within_ratio(request: Milli, limit: Milli, most: Milli) -> bool {
    request.min(limit) > Milli::ZERO && limit.as_f64() / request.as_f64() * 1000.0 <= most.as_f64()
}
