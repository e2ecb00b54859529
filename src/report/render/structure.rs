//! What every report is made of, whatever its format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::figure::Figure;
use super::scatter::Scatter;
use crate::note::Notes;
use crate::study::run::Run;

/// Writes a file when its turn comes, so that a long one is never held in memory.
pub type Contents<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a>;

/// A study's answer in words, tables, pictures and files, in no format yet.
#[derive(Default)]
pub struct Report<'a> {
    pub title: String,
    pub description: Option<String>,
    pub tone: Tone,
    /// The answer, in a sentence or two.
    pub verdict: String,
    pub blocks: Vec<Block>,
    pub notes: Notes,
    /// For programs: `summary.json`, and what `--json` prints.
    pub summary: Map<String, Value>,
    /// Each with its file's name, less the extension.
    pub figures: Vec<(&'static str, Figure)>,
    pub files: Vec<(String, Contents<'a>)>,
    /// Files that an earlier report may have left, and that would now mislead.
    pub outdated: &'static [&'static str],
    /// The runs whose decisions the page explains. A curve names its own by index, or else has the first.
    pub explained: Vec<Explained<'a>>,
    /// On the page, it takes the place of the figures' own scatter.
    pub scatter: Option<Scatter>,
    /// For a report that can be the description of a pull request.
    pub pull_request: Option<PullRequest>,
    /// The index of each block at which the topic changes, and the new topic.
    pub topics: Vec<(usize, Topic)>,
}

/// A run whose decisions can be read on the page.
pub struct Explained<'a> {
    /// None if only its curve is known. The page then offers the command for each decision.
    pub run: Option<&'a Run>,
    /// Such as `today's settings`.
    pub settings: String,
    /// What `hpasim explain` needs to repeat the run, if that is known.
    pub arguments: Option<String>,
}

impl<'a> Explained<'a> {
    pub fn new(run: &'a Run, settings: impl Into<String>) -> Self {
        Self {
            run: Some(run),
            settings: settings.into(),
            arguments: None,
        }
    }
}

/// What the description of a pull request has beside the report's own blocks.
#[derive(Debug, Clone)]
pub struct PullRequest {
    pub title: String,
    pub proposes_change: bool,
    pub saves: bool,
    pub evidence: Vec<String>,
}

/// The section of a pull request that a block belongs in. A report begins with its figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Change,
    Figures,
    Risks,
    Evidence,
}

/// What kind of news the verdict is, which gives it its colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Doubtful,
    Bad,
}

#[derive(Debug, Clone)]
pub enum Block {
    Text(String),
    Table(Table),
    /// A heading and its items.
    List(String, Vec<String>),
    /// Lines to keep as they are, such as a diff or a command.
    Code(String),
    /// Such lines, where they name files. The page gets passed on, so it has no path from this machine.
    CodeWithPaths {
        printed: String,
        on_page: String,
    },
    /// The name and the text of one of the report's files. Only the page has room for it.
    Listing(&'static str, String),
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub title: String,
    /// None for a table of names and values.
    pub header: Option<Vec<String>>,
    pub rows: Vec<Vec<Cell>>,
    /// Too long for a terminal or a comment.
    pub is_for_page_only: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What it sorts by. A column of these is aligned to the right.
    pub number: Option<f64>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            number: None,
        }
    }
}

impl Cell {
    pub fn number(number: f64, show: impl Fn(f64) -> String) -> Self {
        Self {
            text: show(number),
            number: Some(number),
        }
    }
}

impl Block {
    pub fn is_for_page_only(&self) -> bool {
        match self {
            Block::Table(table) => table.is_for_page_only,
            Block::Listing(..) => true,
            _ => false,
        }
    }
}

impl Table {
    pub fn new<T: Into<String>>(
        title: &str,
        header: impl IntoIterator<Item = T>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let header: Vec<String> = header.into_iter().map(Into::into).collect();
        Self {
            title: title.into(),
            header: (!header.is_empty()).then_some(header),
            rows: rows.into_iter().collect(),
            is_for_page_only: false,
        }
    }

    pub fn of_pairs(title: &str, pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let row = |(name, value): (String, String)| vec![name.into(), value.into()];
        Self {
            title: title.into(),
            rows: pairs.into_iter().map(row).collect(),
            ..Self::default()
        }
    }

    pub fn for_page_only(self) -> Self {
        Self {
            is_for_page_only: true,
            ..self
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .any(|row| row.get(column).is_some_and(|cell| cell.number.is_some()))
    }
}

impl<'a> Report<'a> {
    pub fn new(title: String, tone: Tone, verdict: String, notes: Notes) -> Self {
        Self {
            title,
            tone,
            verdict,
            notes,
            ..Self::default()
        }
    }

    /// Sets the topic of the blocks that follow.
    pub fn set_topic(&mut self, topic: Topic) {
        self.topics.push((self.blocks.len(), topic));
    }

    pub fn blocks_about(&self, topic: Topic) -> impl Iterator<Item = &Block> {
        let topic_at = |index: usize| {
            let latest = self.topics.iter().rfind(|(start, _)| *start <= index);
            latest.map_or(Topic::Figures, |&(_, topic)| topic)
        };
        let indices = (0..self.blocks.len()).filter(move |&index| topic_at(index) == topic);
        indices.map(|index| &self.blocks[index])
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    /// An empty table is left out.
    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// An empty list is left out.
    pub fn list(&mut self, heading: impl Into<String>, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(heading.into(), items));
        }
    }

    /// Adds the fields of a struct, or the keys of a map, to the summary.
    pub fn summarise(&mut self, fields: impl Serialize) {
        match serde_json::to_value(fields) {
            Ok(Value::Object(fields)) => self.summary.extend(fields),
            other => unreachable!("every summary is a struct or a map, but got {other:?}"),
        }
    }

    pub fn file(
        &mut self,
        name: &str,
        contents: impl Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a,
    ) {
        self.files.push((name.to_owned(), Box::new(contents)));
    }

    pub fn text_file(&mut self, name: &str, text: String) {
        self.file(name, move |out| out.write_all(text.as_bytes()));
    }
}
