//! What the manifests say about keeping pods available: disruption budgets, and a spread over zones.

use serde_json::Value;

use super::selector::Selector;
use crate::base::document::Document;
use crate::base::error::Place;
use crate::base::path::KeyPath;
use crate::base::units::Replicas;
use crate::kube::bundle::{Bundle, Object};

const ZONE_KEYS: [&str; 2] = [
    "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/zone",
];

#[derive(Debug, Clone, Default)]
pub struct Availability {
    /// Those that select the workload's pods.
    pub budgets: Vec<Budget>,
    /// Where the pod template asks to be spread over zones, if it does.
    pub zone_spread: Option<Place>,
}

/// A PodDisruptionBudget.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Budget {
    pub name: String,
    pub place: Place,
    /// `minAvailable` or `maxUnavailable`.
    #[serde(skip)]
    pub key: &'static str,
    /// The field that it sets and its value, such as `minAvailable: 4`.
    pub rule: String,
    /// The fewest replicas at which one pod may be evicted. None if no count allows that.
    pub least_replicas: Option<Replicas>,
}

impl Availability {
    /// `owner` holds the pod template.
    pub fn read(bundle: &Bundle, owner: &Document, namespace: Option<&str>) -> Self {
        let labels = &owner.value["spec"]["template"]["metadata"]["labels"];
        let selects_pods = |budget: &Object| {
            let selector = &budget.document.value["spec"]["selector"];
            // In policy/v1beta1 an empty selector selected no pods, and since v1 it selects all.
            let is_beta = budget.document.value["apiVersion"] == "policy/v1beta1";
            let is_empty = selector.as_object().is_some_and(|fields| fields.is_empty());
            let selects_none = selector.is_null() || (is_beta && is_empty);
            budget.is_in(namespace)
                && !selects_none
                && Selector::of(budget).is_none_or(|selector| selector.matches(labels))
        };
        let budgets = bundle
            .objects()
            .filter(|object| object.kind == "PodDisruptionBudget");
        Self {
            budgets: budgets
                .filter(|budget| selects_pods(budget))
                .filter_map(Budget::read)
                .collect(),
            zone_spread: zone_spread(owner),
        }
    }
}

impl Budget {
    /// None if it sets neither field to a number or a percentage.
    fn read(object: &Object) -> Option<Self> {
        let spec = &object.document.value["spec"];
        let key = ["minAvailable", "maxUnavailable"]
            .into_iter()
            .find(|&key| !spec[key].is_null())?;
        let (number, is_percent) = number_or_percent(&spec[key])?;
        // The disruption controller rounds both percentages up.
        let least = match (key, is_percent) {
            ("minAvailable", false) => Some(number + 1),
            ("minAvailable", true) if number >= 100 => None,
            ("minAvailable", true) => Some(100_u64.div_ceil(100 - number)),
            _ => (number > 0).then_some(1),
        };
        Some(Self {
            name: object.name.clone(),
            place: object.document.place(&KeyPath::of("spec").key(key)),
            key,
            rule: format!("{key}: {number}{}", if is_percent { "%" } else { "" }),
            least_replicas: least.map(|least| Replicas(least as i64)),
        })
    }
}

/// The number, and whether it is a percentage.
fn number_or_percent(value: &Value) -> Option<(u64, bool)> {
    let (number, is_percent) = match value {
        Value::String(text) => {
            let digits = text.strip_suffix('%');
            (digits.unwrap_or(text).parse().ok()?, digits.is_some())
        }
        _ => (value.as_u64()?, false),
    };
    (number < Replicas::MAX.0 as u64).then_some((number, is_percent))
}

/// By a topology spread constraint, or by anti-affinity, whether required or preferred.
fn zone_spread(owner: &Document) -> Option<Place> {
    let fields = ["topologySpreadConstraints", "affinity.podAntiAffinity"];
    let paths = fields.map(|field| KeyPath::of(&format!("spec.template.spec.{field}")));
    let asks_for_it = |path: &&KeyPath| path.get(&owner.value).is_some_and(names_zone);
    paths.iter().find(asks_for_it).map(|path| owner.place(path))
}

fn names_zone(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(names_zone),
        Value::Object(fields) => {
            ZONE_KEYS.iter().any(|key| value["topologyKey"] == *key)
                || fields.values().any(names_zone)
        }
        _ => false,
    }
}
