//! A report for a terminal or a pipe.

use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::{printable, printable_lines};
use crate::base::file_names::PAGE_FILE;
use crate::base::words::count;
use crate::note::sentences;
use crate::report::{Block, NextStep, Report, Table, Tone};

const WIDTH: usize = 110;
const BOLD: Style = Style::new().bold();

#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    /// Lines are wrapped only for a person; in a pipe each sentence stays on its line.
    pub wraps: bool,
    pub has_colour: bool,
}

/// The files that a command wrote.
#[derive(Debug, Clone, Copy)]
pub struct Written<'a> {
    pub folder: &'a Path,
    pub names: &'a [String],
}

impl Terminal {
    /// The verdict, what could change the reader's decision, and what to do next.
    pub fn short_answer(self, report: &Report<'_>, written: Option<Written<'_>>) -> String {
        let mut text = self.verdict(report);
        let mut follows_sentence = false;
        for block in report.short_answer() {
            let is_sentence = matches!(block, Block::Text(_));
            text += if follows_sentence && is_sentence {
                "\n"
            } else {
                "\n\n"
            };
            text += &self.paragraph(block);
            follows_sentence = is_sentence;
        }
        let steps = report.next_steps.iter();
        let mut ending: Vec<String> = steps.map(next_step).collect();
        ending.extend(where_the_rest_is(report, written));
        if !ending.is_empty() {
            text += &format!("\n\n{}", ending.join("\n"));
        }
        text + "\n"
    }

    /// What `--verbose` prints.
    pub fn full_report(self, report: &Report<'_>, written: Option<Written<'_>>) -> String {
        let mut paragraphs = vec![self.verdict(report)];
        paragraphs.extend(report.full_report().map(|block| self.paragraph(block)));
        if !report.notes.assumptions.is_empty() {
            let assumptions = self.list(&sentences(&report.notes.assumptions));
            paragraphs.push(self.headed("Assumed", assumptions));
        }
        paragraphs.extend(written.map(Written::describe));
        paragraphs.join("\n\n") + "\n"
    }

    pub fn warning(self, text: &str) -> String {
        self.labelled("warning:", AnsiColor::Yellow, text)
    }

    pub fn error(self, text: &str) -> String {
        self.labelled("error:", AnsiColor::Red, text)
    }

    fn labelled(self, label: &str, colour: AnsiColor, text: &str) -> String {
        let label = self.paint(colour.on_default().bold(), label);
        let lines: Vec<String> = text.lines().map(|line| self.wrap(line, "", "  ")).collect();
        format!("{label} {}\n", lines.join("\n"))
    }

    fn verdict(self, report: &Report<'_>) -> String {
        let style = match report.tone {
            Tone::Plain => Style::new(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Doubtful => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default(),
        };
        self.paint(style.bold(), &self.wrap(&report.verdict, "", ""))
    }

    fn paragraph(self, block: &Block) -> String {
        match block {
            Block::Text(text) => self.wrap(text, "", ""),
            Block::Table(table) => self.headed(&table.title, self.table(table)),
            Block::List(heading, items) => self.headed(heading, self.list(items)),
            Block::Code(code)
            | Block::CodeWithPaths { printed: code, .. }
            | Block::Listing(_, code) => self.code(code),
        }
    }

    fn headed(self, heading: &str, body: String) -> String {
        if heading.is_empty() {
            body
        } else {
            format!("{}\n{body}", self.paint(BOLD, &printable(heading)))
        }
    }

    fn list(self, items: &[String]) -> String {
        let items: Vec<String> = items
            .iter()
            .map(|item| self.wrap(item, "  - ", "    "))
            .collect();
        items.join("\n")
    }

    /// Indented, and coloured as a diff.
    fn code(self, code: &str) -> String {
        let mut lines = Vec::new();
        for line in printable_lines(code).lines() {
            let style = match line.chars().next() {
                Some('+') => AnsiColor::Green.on_default(),
                Some('-') => AnsiColor::Red.on_default(),
                _ => Style::new(),
            };
            lines.push(format!("  {}", self.paint(style, line)));
        }
        lines.join("\n")
    }

    fn table(self, table: &Table) -> String {
        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::NOTHING);
        if let Some(header) = &table.header {
            grid.set_header(header.iter().map(|name| printable(name)));
        } else if self.wraps {
            grid.set_content_arrangement(ContentArrangement::Dynamic);
            grid.set_width(WIDTH as u16);
        }
        for row in &table.rows {
            grid.add_row(row.iter().map(|cell| printable(&cell.text)));
        }
        for (index, column) in grid.column_iter_mut().enumerate() {
            let alignment = if table.is_numeric(index) {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            };
            column.set_cell_alignment(alignment);
            column.set_padding((2, 0));
        }
        grid.trim_fmt()
    }

    fn wrap(self, text: &str, first_indent: &str, later_indent: &str) -> String {
        let text = printable(text);
        if !self.wraps {
            return format!("{first_indent}{text}");
        }
        let options = textwrap::Options::new(WIDTH)
            .initial_indent(first_indent)
            .subsequent_indent(later_indent)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(&text, options)
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }
}

impl Written<'_> {
    fn describe(self) -> String {
        let folder = printable(&self.folder.to_string_lossy());
        format!("Wrote to {folder}: {}", self.names.join(", "))
    }

    fn page(self) -> Option<String> {
        let has_page = self.names.iter().any(|name| name == PAGE_FILE);
        has_page.then(|| printable(&self.folder.join(PAGE_FILE).to_string_lossy()))
    }
}

/// Commands are never wrapped, so that they can be copied. Several stand under their purpose.
fn next_step(NextStep { purpose, lines }: &NextStep) -> String {
    let separator = if lines.len() == 1 { "  " } else { "\n  " };
    let lines: Vec<String> = lines.iter().map(|line| printable(line)).collect();
    format!("{purpose}:{separator}{}", lines.join(separator))
}

/// The last lines of a short answer. They name the page or, without one, the files and `--verbose`.
fn where_the_rest_is(report: &Report<'_>, written: Option<Written<'_>>) -> Vec<String> {
    let assumed = report.notes.assumptions.len();
    let assumptions = (assumed > 0).then(|| count(assumed, "assumption"));
    if let Some(page) = written.and_then(Written::page) {
        return vec![match assumptions {
            Some(assumptions) => format!("The evidence, and {assumptions}:  {page}"),
            None => format!("The evidence:  {page}"),
        }];
    }
    let mut lines = Vec::from_iter(written.map(Written::describe));
    let mut rest = Vec::from_iter(report.has_details().then(|| "the details".to_owned()));
    rest.extend(assumptions);
    if !rest.is_empty() {
        lines.push(format!("Add --verbose to see {}.", rest.join(" and ")));
    }
    lines
}
