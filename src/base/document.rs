//! YAML or JSON as plain values, with the line of each.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

use super::error::{Error, Place, Result, error};
use super::path::{KeyPath, Segment};
use super::source::Source;

pub const MAX_BYTES: u64 = 256 << 20;
const MAX_NODES: usize = 20_000_000;
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone)]
pub struct Document {
    pub value: Value,
    pub source: Arc<Source>,
    lines: Lines,
}

/// Mirrors a value: one child for each entry or item, in order.
#[derive(Debug, Clone, Default)]
struct Lines {
    line: u64,
    /// This key stood earlier in the same map too.
    repeated: bool,
    children: Vec<Lines>,
}

impl Document {
    /// A document that has no text.
    pub fn of(name: &str, value: Value) -> Self {
        Self {
            value,
            source: Arc::new(Source::new(name, "")),
            lines: Lines::default(),
        }
    }

    /// Every document in the source that is not empty.
    pub fn parse_all(source: &Arc<Source>) -> Result<Vec<Self>> {
        let nodes: Vec<Spanned<Node>> =
            serde_saphyr::from_multiple_with_options(&source.text, options())
                .map_err(|cause| syntax(source, &cause))?;
        let documents = nodes
            .into_iter()
            .filter(|node| !node.value.0.is_null())
            .map(|node| {
                let (value, lines) = located(node.referenced.line(), node.value);
                Self {
                    value,
                    source: Arc::clone(source),
                    lines,
                }
            });
        Ok(documents.collect())
    }

    /// The items of the list under `key`, as documents of their own.
    pub fn into_items(mut self, key: &str) -> Vec<Self> {
        let position = self
            .value
            .as_object()
            .and_then(|map| map.keys().position(|own| own == key));
        let lines = position
            .map(|position| self.lines.children.swap_remove(position).children)
            .unwrap_or_default();
        let Some(Value::Array(items)) = self.value.get_mut(key).map(Value::take) else {
            return Vec::new();
        };
        items
            .into_iter()
            .zip(lines)
            .map(|(value, lines)| Self {
                value,
                source: self.source.clone(),
                lines,
            })
            .collect()
    }

    /// Where `path` is written or, if it is not, the nearest thing around it that is.
    pub fn place(&self, path: &KeyPath) -> Place {
        let (mut value, mut lines) = (&self.value, &self.lines);
        for segment in &path.0 {
            let child = match (segment, value) {
                (Segment::Key(key), Value::Object(map)) => {
                    map.keys().position(|own| own == key).zip(map.get(key))
                }
                (&Segment::Index(index), Value::Array(items)) => Some(index).zip(items.get(index)),
                _ => None,
            };
            match child.and_then(|(position, child)| Some((child, lines.children.get(position)?))) {
                Some(inner) => (value, lines) = inner,
                None => break,
            }
        }
        Place::line(&self.source.name, lines.line)
    }

    /// Gives `error` the name and the place of the field at `path`.
    pub fn blame(&self, path: &KeyPath, error: Error) -> Error {
        if path.0.is_empty() {
            error
        } else {
            error.about(path)
        }
        .at(self.place(path))
    }

    /// Fails on the first key that stands twice in one map.
    pub fn check_unique_keys(&self) -> Result<()> {
        fn search(value: &Value, lines: &Lines) -> Option<Vec<Segment>> {
            let children: Vec<(Segment, &Value)> = match value {
                Value::Object(map) => map
                    .iter()
                    .map(|(key, child)| (Segment::Key(key.clone()), child))
                    .collect(),
                Value::Array(items) => (0..).map(Segment::Index).zip(items).collect(),
                _ => return None,
            };
            children
                .into_iter()
                .zip(&lines.children)
                .find_map(|((segment, child), lines)| {
                    let rest = if lines.repeated {
                        Vec::new()
                    } else {
                        search(child, lines)?
                    };
                    Some([vec![segment], rest].concat())
                })
        }
        search(&self.value, &self.lines).map_or(Ok(()), |segments| {
            Err(self.blame(
                &KeyPath(segments),
                error!("this key stands twice").help("keep one of the two"),
            ))
        })
    }
}

/// One YAML value, such as the right side of `--set`.
pub fn parse_value(text: &str) -> Result<Value> {
    let documents = Document::parse_all(&Arc::new(Source::new("--set", text)))?;
    Ok(documents
        .into_iter()
        .next()
        .map_or(Value::Null, |document| document.value))
}

pub fn to_yaml(value: &impl serde::Serialize) -> Result<String> {
    serde_saphyr::to_string(value).map_err(|cause| error!("cannot write YAML: {cause}"))
}

fn options() -> serde_saphyr::Options {
    let mut budget = serde_saphyr::Budget::default();
    budget.max_depth = MAX_DEPTH;
    budget.max_nodes = MAX_NODES;
    budget.max_documents = MAX_NODES;
    budget.max_events = 2 * MAX_NODES;
    budget.max_total_scalar_bytes = MAX_BYTES as usize;
    budget.enforce_alias_anchor_ratio = false;
    let mut options = serde_saphyr::Options::default();
    options.budget = Some(budget);
    options.strict_booleans = true;
    options.with_snippet = false;
    options.non_finite_float_policy = NonFiniteFloatPolicy::AsString;
    // Rendered charts repeat labels in objects that we pass over, so only the objects that we read are checked.
    options.duplicate_keys = DuplicateKeyPolicy::PassThrough;
    options
}

fn syntax(source: &Source, cause: &serde_saphyr::Error) -> Error {
    let place = Place::line(
        &source.name,
        cause.location().map_or(0, |location| location.line()),
    );
    let text = cause.render_with_formatter(&UserMessageFormatter);
    let error = error!("cannot read this as YAML or JSON: {text}").at(place);
    if cause.budget_breach().is_some() || text.contains("limit") {
        error.help(format!(
            "the limits are {MAX_DEPTH} levels of nesting, {MAX_NODES} values, and 1000000 values made by aliases"
        ))
    } else {
        error
    }
}

/// A value and the lines of its children.
struct Node(Value, Vec<Lines>);

fn located(line: u64, Node(value, children): Node) -> (Value, Lines) {
    (
        value,
        Lines {
            line,
            repeated: false,
            children,
        },
    )
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

fn leaf<E>(value: impl Into<Value>) -> Result<Node, E> {
    Ok(Node(value.into(), Vec::new()))
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value within the range of 64 bits")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        leaf(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        leaf(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        leaf(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        leaf(value)
    }

    /// As in kubectl, `2.0` is the integer 2.
    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        leaf(number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        leaf(value)
    }

    fn visit_bytes<E>(self, value: &[u8]) -> Result<Node, E> {
        leaf(String::from_utf8_lossy(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut items, mut children) = (Vec::new(), Vec::new());
        while let Some(item) = access.next_element::<Spanned<Node>>()? {
            let (value, lines) = located(item.referenced.line(), item.value);
            items.push(value);
            children.push(lines);
        }
        Ok(Node(Value::Array(items), children))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut map, mut children) = (Map::new(), Vec::new());
        let mut positions = std::collections::BTreeMap::new();
        while let Some((key, node)) = access.next_entry::<Spanned<String>, Node>()? {
            let (value, lines) = located(key.referenced.line(), node);
            let position = *positions.entry(key.value.clone()).or_insert(children.len());
            match map.insert(key.value, value) {
                Some(_) => {
                    children[position] = Lines {
                        repeated: true,
                        ..lines
                    }
                }
                None => children.push(lines),
            }
        }
        Ok(Node(Value::Object(map), children))
    }
}

/// A JSON number that is written without a decimal point when it is whole; null if it is not finite.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 {
        Value::from(value as i64)
    } else {
        Value::from(value)
    }
}
