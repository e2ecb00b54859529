//! An object's `metadata`, and what the API server refuses in it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::kube::names;

/// The fields of ObjectMeta that hpasim does not read.
const OTHER_FIELDS: [&str; 10] = [
    "selfLink",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "ownerReferences",
    "finalizers",
    "managedFields",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    name: String,
    generate_name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

impl Metadata {
    /// None of these bears on a simulation. Paths start at the object's root.
    pub fn faults(&self) -> Vec<Fault> {
        let Self {
            name, namespace, ..
        } = self;
        let field = |key| KeyPath::of("metadata").key(key);
        let mut faults = Vec::new();
        if !self.has_valid_name() {
            let error = error!("is `{name}`, and must be lower-case letters, digits, - and .");
            faults.push(Fault::tolerated(field("name"), error));
        }
        if !namespace.is_empty() && !names::is_dns_label(namespace) {
            let error = error!("is `{namespace}`, and must be lower-case letters, digits and -");
            faults.push(Fault::tolerated(field("namespace"), error));
        }
        for (key, value) in &self.labels {
            if !names::is_qualified_name(key) || !names::is_label_value(value) {
                let error =
                    error!("a label's name and value are up to 63 letters, digits, -, _ and .");
                faults.push(Fault::tolerated(field("labels").key(key), error));
            }
        }
        for key in self.annotations.keys() {
            if !names::is_qualified_name(&key.to_lowercase()) {
                let error = error!("an annotation's name is up to 63 letters, digits, -, _ and .");
                faults.push(Fault::tolerated(field("annotations").key(key), error));
            }
        }
        for key in self.others.keys() {
            if !OTHER_FIELDS.contains(&key.as_str()) {
                faults.push(Fault::tolerated(field(key), error!("unknown field")));
            }
        }
        faults
    }

    fn has_valid_name(&self) -> bool {
        if self.name.is_empty() && !self.generate_name.is_empty() {
            // The API server appends random characters, so the prefix may end in a dash.
            names::is_dns_subdomain(&format!("{}x", self.generate_name))
        } else {
            names::is_dns_subdomain(&self.name)
        }
    }
}
