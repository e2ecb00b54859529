//! YAML whose scalars keep their spelling. kubectl reads YAML 1.1, where `0400` is octal and `no` is
//! a boolean, so a value that is parsed and written again can change its meaning.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, Span};

/// One document of a file.
pub struct Spelling {
    pub root: Rc<Node>,
    /// Where the root stands in the text.
    pub range: Range<usize>,
    /// Where each alias stands, and what it refers to.
    pub aliases: Vec<(Range<usize>, Rc<Node>)>,
}

pub enum Node {
    /// `text` is valid in block style and in flow style.
    Scalar {
        value: String,
        text: String,
    },
    List(Vec<Rc<Node>>),
    Map(Vec<(Rc<Node>, Rc<Node>)>),
}

/// A list or a map whose end is still to come.
struct Open {
    anchor: usize,
    children: Vec<Rc<Node>>,
}

/// Every document in `text`, which has been read within the limits before.
pub fn parse(text: &str) -> Option<Vec<Spelling>> {
    let mut documents = Vec::new();
    let mut anchors: BTreeMap<usize, Rc<Node>> = BTreeMap::new();
    let mut open: Vec<Open> = Vec::new();
    let mut aliases = Vec::new();
    let mut range = 0..0;
    for item in Parser::new_from_str(text) {
        let (event, span) = item.ok()?;
        if open.is_empty() {
            range.start = span.start.byte_offset()?;
        }
        let (anchor, node) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                open.push(Open {
                    anchor: anchor_id,
                    children: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd { .. } => {
                let list = open.pop()?;
                (list.anchor, Rc::new(Node::List(list.children)))
            }
            Event::MappingEnd { .. } => {
                let map = open.pop()?;
                let entries = map.children.chunks_exact(2);
                let entries = entries.map(|entry| (Rc::clone(&entry[0]), Rc::clone(&entry[1])));
                (map.anchor, Rc::new(Node::Map(entries.collect())))
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                ..
            } => (
                anchor_id,
                Rc::new(scalar(&value, style.is_plain(), span, text)),
            ),
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(&anchor_id)?;
                aliases.push((span.byte_range()?, Rc::clone(node)));
                (0, Rc::clone(node))
            }
            _ => continue,
        };
        // The parser numbers anchors from 1.
        if anchor > 0 {
            anchors.insert(anchor, Rc::clone(&node));
        }
        if !span.is_empty() {
            range.end = span.end.byte_offset()?;
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => documents.push(Spelling {
                root: node,
                range: range.clone(),
                aliases: std::mem::take(&mut aliases),
            }),
        }
    }
    Some(documents)
}

fn scalar(value: &str, is_plain: bool, span: Span, source: &str) -> Node {
    // Whatever has one of these characters is a string, with quotes or without.
    let needs_quotes = !is_plain || value.contains([',', '[', ']', '{', '}', '?', '\n']);
    let mut text = match value {
        _ if needs_quotes => Value::from(value).to_string(),
        "" => "null".to_owned(),
        _ => value.to_owned(),
    };
    if let Some(tag) = span.tag_span().and_then(|tag| tag.slice(source)) {
        text = format!("{tag} {text}");
    }
    Node::Scalar {
        value: value.to_owned(),
        text,
    }
}

impl Node {
    pub fn is_map(&self) -> bool {
        matches!(self, Self::Map(_))
    }

    /// On one line.
    pub fn flow_text(&self) -> String {
        match self {
            Self::Scalar { text, .. } => text.clone(),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.flow_text()).collect();
                format!("[{}]", items.join(", "))
            }
            Self::Map(entries) => {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| format!("{}: {}", key.flow_text(), value.flow_text()))
                    .collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }

    /// The value of a key, which may come through a merge key.
    fn get(&self, wanted: &str) -> Option<&Node> {
        let entries = match self {
            Self::Scalar { .. } => return None,
            Self::List(merged) => return merged.iter().find_map(|map| map.get(wanted)),
            Self::Map(entries) => entries,
        };
        let direct = |wanted: &str| {
            let is_wanted =
                |key: &Node| matches!(key, Self::Scalar { value, .. } if value == wanted);
            let (_, value) = entries.iter().rfind(|(key, _)| is_wanted(key))?;
            Some(&**value)
        };
        direct(wanted).or_else(|| direct("<<")?.get(wanted))
    }

    fn item(&self, index: usize) -> Option<&Node> {
        match self {
            Self::List(items) => items.get(index).map(|item| &**item),
            _ => None,
        }
    }
}

/// The lines of `new` in block style. A scalar that `old` has too is spelt as in `written`.
pub fn block_lines(written: Option<&Node>, old: &Value, new: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    match new {
        Value::Object(map) if !map.is_empty() => {
            for (key, value) in map {
                let child = block_lines(written.and_then(|node| node.get(key)), &old[key], value);
                let key = key_text(written, key);
                if is_block(value) {
                    lines.push(format!("{key}:"));
                    lines.extend(child.iter().map(|line| format!("  {line}")));
                } else {
                    lines.push(format!("{key}: {}", child.concat()));
                }
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                let child =
                    block_lines(written.and_then(|node| node.item(index)), &old[index], item);
                for (number, line) in child.iter().enumerate() {
                    let mark = if number == 0 { '-' } else { ' ' };
                    lines.push(format!("{mark} {line}"));
                }
            }
        }
        _ => match written {
            Some(node) if old == new => lines.push(node.flow_text()),
            _ => lines.push(new.to_string()),
        },
    }
    lines
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Object(map) => !map.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

fn key_text(map: Option<&Node>, wanted: &str) -> String {
    if let Some(Node::Map(entries)) = map {
        for (key, _) in entries {
            if matches!(&**key, Node::Scalar { value, .. } if value == wanted) {
                return key.flow_text();
            }
        }
    }
    Value::from(wanted).to_string()
}
