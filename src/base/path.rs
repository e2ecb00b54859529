//! Paths into a document, as Helm's `--set` writes them: `metrics[0].resource.name`.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value};

use super::error::{Error, ErrorKind, Result, error};

const MAX_SEGMENTS: usize = 32;

/// One step of a path: into a map, or into a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl Segment {
    /// The entry or item of `parent` that this step leads to.
    pub fn get<'a>(&self, parent: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => parent.get(key),
            Self::Index(index) => parent.get(index),
        }
    }

    fn is_key(&self, key: &str) -> bool {
        matches!(self, Self::Key(name) if name == key)
    }

    /// An empty map or list, whichever this step leads into.
    fn empty_parent(&self) -> Value {
        match self {
            Self::Key(_) => Value::Object(Map::new()),
            Self::Index(_) => Value::Array(Vec::new()),
        }
    }
}

/// The steps from a document's root to one of its values.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeyPath(pub Vec<Segment>);

impl KeyPath {
    /// For paths that hpasim writes itself, which are well formed.
    pub fn of(text: &str) -> Self {
        text.parse().unwrap_or_default()
    }

    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Segment::Key(key.to_owned()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Segment::Index(index));
        self
    }

    pub fn join(&self, rest: &KeyPath) -> Self {
        Self([&self.0[..], &rest.0[..]].concat())
    }

    /// The rest of the path, if it begins with these keys.
    pub fn after(&self, keys: &[&str]) -> Option<KeyPath> {
        let (head, rest) = self.0.split_at_checked(keys.len())?;
        let matches = head
            .iter()
            .zip(keys)
            .all(|(segment, key)| segment.is_key(key));
        matches.then(|| Self(rest.to_vec()))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.0.iter().any(|segment| segment.is_key(key))
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0
            .iter()
            .try_fold(root, |value, segment| segment.get(value))
    }

    /// Creates missing maps on the way, and may append to a list. A null removes the key or the
    /// item.
    pub fn set(&self, root: &mut Value, new: Value) -> Result<()> {
        let mut value = root;
        for (depth, segment) in self.0.iter().enumerate() {
            let removes = new.is_null() && depth + 1 == self.0.len();
            let parent = || Self(self.0[..depth].to_vec());
            if value.is_null() {
                *value = segment.empty_parent();
            }
            value = match (segment, value) {
                (Segment::Key(key), Value::Object(map)) if removes => {
                    map.shift_remove(key);
                    return Ok(());
                }
                (Segment::Key(key), Value::Object(map)) => map.entry(key).or_insert(Value::Null),
                (&Segment::Index(index), Value::Array(items)) => {
                    if index > items.len() {
                        return Err(error!(
                            "`{}` has {} items, so [{index}] is out of reach",
                            parent(),
                            items.len()
                        ));
                    }
                    if index == items.len() {
                        items.push(Value::Null);
                    }
                    if removes {
                        items.remove(index);
                        return Ok(());
                    }
                    &mut items[index]
                }
                (Segment::Key(key), _) => {
                    return Err(error!("`{}` is not a map, so it has no `{key}`", parent()));
                }
                (Segment::Index(index), _) => {
                    return Err(error!(
                        "`{}` is not a list, so it has no [{index}]",
                        parent()
                    ));
                }
            };
        }
        *value = new;
        Ok(())
    }
}

impl FromStr for KeyPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || {
            error!("`{text}` is not a path")
                .help(r"write it as hpa.metrics[0].resource.name, with \. for a dot in a key")
        };
        let mut path = KeyPath::default();
        // An escaped dot is hidden as NUL while the text is split at the other dots.
        for part in text.replace(r"\.", "\0").split('.') {
            let mut pieces = part.split('[');
            let key = pieces.next().unwrap_or_default();
            if key.is_empty() {
                return Err(malformed());
            }
            path = path.key(&key.replace('\0', "."));
            for piece in pieces {
                let digits = piece.strip_suffix(']').ok_or_else(malformed)?;
                let index = digits.parse().map_err(|_| malformed())?;
                path = path.index(index);
            }
        }
        let length = path.0.len();
        if length > MAX_SEGMENTS {
            let error =
                error!("a path has at most {MAX_SEGMENTS} parts, and this one has {length}");
            return Err(error.of_kind(ErrorKind::Limit));
        }
        Ok(path)
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) => {
                    if depth > 0 {
                        f.write_str(".")?;
                    }
                    f.write_str(&key.replace('.', r"\."))?;
                }
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn sets_appends_and_removes() {
        let mut root = json!({"a": [1], "gone": 1});
        KeyPath::of(r"a[1].b\.c").set(&mut root, json!(2)).unwrap();
        KeyPath::of("gone").set(&mut root, Value::Null).unwrap();
        assert_eq!(root, json!({"a": [1, {"b.c": 2}]}));
        assert!(
            KeyPath::of("a[5]")
                .set(&mut root, json!(0))
                .unwrap_err()
                .message()
                .contains("has 2 items")
        );
        assert!(
            KeyPath::of("a.b")
                .set(&mut root, json!(0))
                .unwrap_err()
                .message()
                .contains("not a map")
        );
    }

    #[test]
    fn refuses_malformed_paths() {
        for text in ["", "a..b", "a[", "a[-1]", "[0]", "a[0]b"] {
            assert!(text.parse::<KeyPath>().is_err(), "{text}");
        }
    }
}
