//! What a user should know beside a result. Each note is built beside the check that raises it.

use std::fmt;

use serde::{Serialize, Serializer};

/// One assumption or warning. Its `Display` is what the command prints: the sentence, then the fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Note {
    code: &'static str,
    sentence: String,
    fix: Option<String>,
    #[serde(skip)]
    text: String,
}

impl Note {
    /// Each code is built in one place, and is listed in `docs/reference/warnings.md`.
    pub(crate) fn new(code: &'static str, sentence: impl Into<String>) -> Self {
        let sentence = sentence.into();
        Self {
            code,
            text: sentence.clone(),
            sentence,
            fix: None,
        }
    }

    /// Adds a fix that is a sentence of its own.
    pub(crate) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        let fix = fix.into();
        self.text = format!("{} {fix}", self.sentence);
        self.fix = Some(fix);
        self
    }

    /// Adds a fix that is printed as the sentence's last clause, after a colon or a semicolon.
    pub(crate) fn with_fix_after(mut self, mark: char, clause: impl Into<String>) -> Self {
        let mut fix = clause.into();
        let opening = self.sentence.strip_suffix('.').unwrap_or(&self.sentence);
        self.text = format!("{opening}{mark} {fix}");
        if let Some(initial) = fix.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        self.fix = Some(fix);
        self
    }

    /// Names the one service or candidate, among several, that the note concerns.
    pub(crate) fn about(mut self, name: &str) -> Self {
        self.sentence = format!("{name}: {}", self.sentence);
        self.text = format!("{name}: {}", self.text);
        self
    }

    /// The kind of note, such as `trace-gap`. Codes are stable, and wording is not.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What was assumed, or what looks wrong.
    pub fn sentence(&self) -> &str {
        &self.sentence
    }

    /// What to do about it, if that is known.
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The notes that go with a result, each once, in the order in which they arose.
///
/// They serialise as one list of `{code, kind, sentence, fix}`, where `kind` is `assumption` or
/// `warning`.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// Choices that were made for the user.
    pub assumptions: Vec<Note>,
    /// Reasons to doubt the input.
    pub warnings: Vec<Note>,
}

impl Notes {
    pub(crate) fn assume(&mut self, note: Note) {
        push_once(&mut self.assumptions, note);
    }

    pub(crate) fn warn(&mut self, note: Note) {
        push_once(&mut self.warnings, note);
    }

    pub(crate) fn extend(&mut self, other: &Notes) {
        for note in &other.assumptions {
            self.assume(note.clone());
        }
        for note in &other.warnings {
            self.warn(note.clone());
        }
    }
}

fn push_once(list: &mut Vec<Note>, note: Note) {
    if !list.contains(&note) {
        list.push(note);
    }
}

impl Serialize for Notes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let assumptions = self
            .assumptions
            .iter()
            .map(|note| Entry::new("assumption", note));
        let warnings = self.warnings.iter().map(|note| Entry::new("warning", note));
        serializer.collect_seq(assumptions.chain(warnings))
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    code: &'static str,
    kind: &'static str,
    sentence: &'a str,
    fix: Option<&'a str>,
}

impl<'a> Entry<'a> {
    fn new(kind: &'static str, note: &'a Note) -> Self {
        Self {
            code: note.code(),
            kind,
            sentence: note.sentence(),
            fix: note.fix(),
        }
    }
}

/// Each note as it is printed.
pub fn sentences(notes: &[Note]) -> Vec<String> {
    notes.iter().map(Note::to_string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_printed_after_the_sentence() {
        let note = Note::new("late", "It is late.").with_fix("Start sooner.");
        assert_eq!(note.to_string(), "It is late. Start sooner.");
    }

    #[test]
    fn a_fix_that_is_printed_as_a_clause_also_stands_alone() {
        let note = Note::new("late", "It is late.").with_fix_after(';', "start sooner.");
        let note = note.about("web");
        assert_eq!(note.to_string(), "web: It is late; start sooner.");
        assert_eq!(note.sentence(), "web: It is late.");
        assert_eq!(note.fix(), Some("Start sooner."));
    }
}
