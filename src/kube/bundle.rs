//! Every Kubernetes object in a user's files, and the search for an autoscaler and its target among them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::template;
use crate::base::document::{self, Document};
use crate::base::error::{Result, error};
use crate::base::source::{self, Source};
use crate::base::words;

/// One object, not yet checked.
#[derive(Debug)]
pub struct Object {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub document: Document,
}

#[derive(Debug, Default)]
pub struct Bundle {
    objects: Vec<Arc<Object>>,
    by_kind_and_name: BTreeMap<(String, String), Vec<Arc<Object>>>,
    pub sources: Vec<Arc<Source>>,
}

impl Object {
    pub fn is_autoscaler(&self) -> bool {
        ["HorizontalPodAutoscaler", "ScaledObject"].contains(&self.kind.as_str())
    }

    /// `namespace/name`, or the name alone.
    pub fn full_name(&self) -> String {
        self.namespace.as_ref().map_or_else(
            || self.name.clone(),
            |namespace| format!("{namespace}/{}", self.name),
        )
    }

    /// An object without a namespace matches any.
    pub fn is_in(&self, namespace: Option<&str>) -> bool {
        self.namespace
            .as_deref()
            .zip(namespace)
            .is_none_or(|(own, other)| own == other)
    }
}

impl Bundle {
    /// Reads files, folders and `-`.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut bundle = Self::default();
        for path in paths {
            for file in source::manifests_under(path)? {
                bundle.add(Source::read(&file, document::MAX_BYTES)?)?;
            }
        }
        Ok(bundle)
    }

    pub fn add(&mut self, source: Source) -> Result<()> {
        let source = Arc::new(source);
        let documents = Document::parse_all(&source)
            .map_err(|cause| template::unrendered(&source).unwrap_or(cause))?;
        self.sources.push(source);
        documents
            .into_iter()
            .for_each(|document| self.add_document(document));
        Ok(())
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.sources
            .iter()
            .filter_map(|source| source.path.clone())
            .collect()
    }

    fn add_document(&mut self, document: Document) {
        let text = |pointer| match document.value.pointer(pointer) {
            Some(Value::String(text)) => Some(text.clone()).filter(|text| !text.is_empty()),
            Some(Value::Number(number)) => Some(number.to_string()),
            _ => None,
        };
        let Some(kind) = text("/kind") else { return };
        if let Some(item_kind) = kind.strip_suffix("List") {
            let version = document
                .value
                .get("apiVersion")
                .cloned()
                .unwrap_or_default();
            for mut item in document.into_items("items") {
                // The API's own lists, unlike kubectl's, state the kind and version once for all items.
                if let Some(fields) = item.value.as_object_mut().filter(|_| !item_kind.is_empty()) {
                    fields.entry("kind").or_insert(item_kind.into());
                    fields.entry("apiVersion").or_insert(version.clone());
                }
                self.add_document(item);
            }
            return;
        }
        let (name, namespace) = (
            text("/metadata/name").unwrap_or_default(),
            text("/metadata/namespace"),
        );
        let object = Arc::new(Object {
            kind: kind.clone(),
            name: name.clone(),
            namespace,
            document,
        });
        let namesakes = self.by_kind_and_name.entry((kind, name)).or_default();
        // The same object can be reached twice, through a file and its folder.
        if !namesakes
            .iter()
            .any(|other| other.document.value == object.document.value)
        {
            namesakes.push(Arc::clone(&object));
            self.objects.push(object);
        }
    }

    /// HPAs and ScaledObjects, without the HPAs that KEDA made for ScaledObjects that are here too.
    pub fn autoscalers(&self) -> Vec<&Arc<Object>> {
        let is_generated = |object: &Object| {
            let owner = &object.document.value["metadata"]["ownerReferences"][0];
            let name = owner["name"]
                .as_str()
                .filter(|_| owner["kind"] == "ScaledObject");
            name.is_some_and(|name| {
                !self
                    .find("ScaledObject", name, object.namespace.as_deref())
                    .is_empty()
            })
        };
        self.objects
            .iter()
            .filter(|object| object.is_autoscaler() && !is_generated(object))
            .collect()
    }

    /// Every autoscaler, or an error that says what the files hold instead.
    pub fn some_autoscalers(&self) -> Result<Vec<&Arc<Object>>> {
        let all = self.autoscalers();
        if !all.is_empty() {
            return Ok(all);
        }
        if let Some(unrendered) = self
            .sources
            .iter()
            .find_map(|source| template::unrendered(source))
        {
            return Err(unrendered);
        }
        let files = words::list(self.sources.iter().map(|source| &source.name));
        let kinds = words::list(
            self.objects
                .iter()
                .map(|object| &object.kind)
                .collect::<std::collections::BTreeSet<_>>(),
        );
        Err(match (files.is_empty(), kinds.is_empty()) {
            (true, _) => error!("there is no YAML or JSON file among the manifests"),
            (_, true) => error!("there is no Kubernetes object, with a `kind`, in {files}"),
            _ => error!(
                "there is no HorizontalPodAutoscaler or ScaledObject in {files}, only: {kinds}"
            ),
        }
        .help("give the file that holds it, or the output of `kubectl get hpa,deploy -o yaml`"))
    }

    /// The autoscaler called `name` or `namespace/name`; without a name, the only one.
    pub fn pick(&self, name: Option<&str>) -> Result<&Arc<Object>> {
        let all = self.some_autoscalers()?;
        let named = |matches: fn(&Object, &str) -> bool| -> Vec<_> {
            all.iter()
                .copied()
                .filter(|object| name.is_none_or(|name| matches(object, name)))
                .collect()
        };
        let exact = named(|object, name| object.full_name() == name);
        let chosen = if exact.is_empty() {
            named(|object, name| object.name == name)
        } else {
            exact
        };
        let names = words::list(all.iter().map(|object| object.full_name()));
        match chosen[..] {
            [only] => Ok(only),
            [] => Err(error!("there is no autoscaler called `{}`, only: {names}", name.unwrap_or_default())),
            [first, second, ..] if chosen.iter().all(|own| own.full_name() == first.full_name()) => {
                Err(twice(first, second))
            }
            _ => Err(error!("the manifests hold {} autoscalers: {names}", all.len())
                .help("pick one with --hpa NAME (`autoscaler: NAME` in a scenario), or take each with --all")),
        }
    }

    /// Objects of that kind and name; those in the very namespace, if there are any.
    fn find(&self, kind: &str, name: &str, namespace: Option<&str>) -> Vec<&Arc<Object>> {
        let namesakes = self
            .by_kind_and_name
            .get(&(kind.to_owned(), name.to_owned()))
            .into_iter()
            .flatten();
        let (exact, loose): (Vec<_>, Vec<_>) = namesakes
            .filter(|object| object.is_in(namespace))
            .partition(|object| object.namespace.as_deref() == namespace);
        if exact.is_empty() { loose } else { exact }
    }

    pub fn find_one(
        &self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> Result<Option<&Arc<Object>>> {
        match self.find(kind, name, namespace)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [first, second, ..] => Err(twice(first, second)),
        }
    }
}

fn twice(first: &Object, second: &Object) -> crate::Error {
    let place = |object: &Object| object.document.place(&Default::default());
    error!("{} `{}` stands here and, with other contents, at {}", second.kind, second.name, place(first))
        .at(place(second))
        .help("give only one of them; for a kustomize folder, give the output of `kubectl kustomize FOLDER`")
}
