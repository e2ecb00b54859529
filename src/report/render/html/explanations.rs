//! The explanations of a run's decisions, packed for the page.
//!
//! Explanations repeat their words, and often whole lines, so each of those is stored once and referred to by its
//! index. For example, the line `7 12 0.8` is wording 7, with 12 and 0.8 in place of its two `#`.

use std::collections::HashMap;

use serde::Serialize;

use crate::report::decision;
use crate::study::run::Run;

/// The explanations' share of the page.
const MAX_BYTES: usize = 3_000_000;

#[derive(Default, Serialize)]
pub struct Explanations {
    /// A stage of the decision, a line break, and a text with `#` for each figure.
    wordings: Interner,
    /// The index of a wording, then its figures.
    lines: Interner,
    /// For each decision: its time, the line of its outcome, then the line of each stage.
    rows: Vec<Vec<usize>>,
}

impl Explanations {
    /// Of every decision if they fit, or else of every second one, every third one, and so on.
    pub fn of(run: &Run) -> serde_json::Result<Self> {
        let mut stride = 1;
        loop {
            let explanations = Self::of_every(stride, run);
            let size = serde_json::to_string(&explanations)?.len();
            if size <= MAX_BYTES || explanations.rows.len() <= 1 {
                return Ok(explanations);
            }
            stride += 1;
        }
    }

    fn of_every(stride: usize, run: &Run) -> Self {
        let mut explanations = Self::default();
        // Looking a line up is quicker than taking it apart again.
        let mut known_lines = HashMap::new();
        for moment in run.moments.iter().step_by(stride) {
            let mut line = |stage: String, text: String| {
                *known_lines
                    .entry((stage, text))
                    .or_insert_with_key(|(stage, text)| explanations.add_line(stage, text))
            };
            let outcome = line(String::new(), decision::outcome(moment));
            let mut row = vec![moment.now.0 as usize, outcome];
            for link in decision::chain(moment) {
                row.push(line(link.stage, link.text));
            }
            explanations.rows.push(row);
        }
        explanations
    }

    fn add_line(&mut self, stage: &str, text: &str) -> usize {
        let mut wording = format!("{stage}\n");
        let mut figures = String::new();
        let mut was_figure = false;
        for character in text.chars() {
            // A `#` of the text's own is kept as a figure, so that it is not taken for a gap.
            let is_figure =
                character.is_ascii_digit() || character == '#' || (was_figure && character == '.');
            if is_figure && !was_figure {
                wording.push('#');
                figures.push(' ');
            }
            if is_figure {
                figures.push(character);
            } else {
                wording.push(character);
            }
            was_figure = is_figure;
        }
        let wording = self.wordings.index_of(wording);
        self.lines.index_of(format!("{wording}{figures}"))
    }
}

/// A list of texts in which each stands once.
#[derive(Default, Serialize)]
#[serde(transparent)]
struct Interner {
    texts: Vec<String>,
    #[serde(skip)]
    indices: HashMap<String, usize>,
}

impl Interner {
    /// Adds the text if it is new.
    fn index_of(&mut self, text: String) -> usize {
        *self.indices.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }
}
