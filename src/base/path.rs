//! Paths into a document, as Helm's `--set` writes them: `metrics[0].resource.name`.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value};

use super::error::{Error, Result, error};

const MAX_SEGMENTS: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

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
            .all(|(segment, key)| matches!(segment, Segment::Key(own) if own == key));
        matches.then(|| Self(rest.to_vec()))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.0
            .iter()
            .any(|segment| matches!(segment, Segment::Key(own) if own == key))
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0
            .iter()
            .try_fold(root, |value, segment| match segment {
                Segment::Key(key) => value.get(key),
                Segment::Index(index) => value.get(index),
            })
    }

    /// Creates missing maps on the way, and may append to a list. A null removes the key or the item.
    pub fn set(&self, root: &mut Value, new: Value) -> Result<()> {
        let mut value = root;
        for (depth, segment) in self.0.iter().enumerate() {
            let removes = new.is_null() && depth + 1 == self.0.len();
            let parent = || Self(self.0[..depth].to_vec());
            if value.is_null() {
                *value = if matches!(segment, Segment::Key(_)) {
                    Map::new().into()
                } else {
                    Value::Array(Vec::new())
                };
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
        for part in text.replace(r"\.", "\0").split('.') {
            let mut pieces = part.split('[');
            let key = pieces
                .next()
                .filter(|key| !key.is_empty())
                .ok_or_else(malformed)?;
            path = path.key(&key.replace('\0', "."));
            for piece in pieces {
                path = path.index(
                    piece
                        .strip_suffix(']')
                        .and_then(|index| index.parse().ok())
                        .ok_or_else(malformed)?,
                );
            }
        }
        if path.0.len() > MAX_SEGMENTS {
            return Err(error!(
                "a path has at most {MAX_SEGMENTS} parts, and this one has {}",
                path.0.len()
            ));
        }
        Ok(path)
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(depth, segment)| match segment {
                Segment::Key(key) => write!(
                    f,
                    "{}{}",
                    if depth > 0 { "." } else { "" },
                    key.replace('.', r"\.")
                ),
                Segment::Index(index) => write!(f, "[{index}]"),
            })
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
