//! The wording of assumptions and warnings.

mod bench;
mod disruption;
mod fetch;
mod knative;
mod latency;
mod manifest;
mod plan;
mod scenario;
mod stand_in;
mod study;
mod trace;
mod trap;

use std::fmt;

use crate::note::Note;

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Note::Bench(note) => note.fmt(f),
            Note::Disruption(note) => note.fmt(f),
            Note::Fetch(note) => note.fmt(f),
            Note::Knative(note) => note.fmt(f),
            Note::Latency(note) => note.fmt(f),
            Note::Manifest(note) => note.fmt(f),
            Note::Plan(note) => note.fmt(f),
            Note::Scenario(note) => note.fmt(f),
            Note::StandIn(note) => note.fmt(f),
            Note::Study(note) => note.fmt(f),
            Note::Trace(note) => note.fmt(f),
        }
    }
}

pub fn sentences(notes: &[Note]) -> Vec<String> {
    notes.iter().map(Note::to_string).collect()
}
