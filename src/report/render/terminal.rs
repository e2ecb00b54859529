//! A report for a terminal or a pipe.

use clap::builder::styling::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::{printable, printable_lines};
use crate::report::{Block, Report, Table, Tone};

const WIDTH: usize = 110;

#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    /// Lines are wrapped only for a person; in a pipe each sentence stays on its line.
    pub wraps: bool,
    pub has_colour: bool,
}

impl Terminal {
    pub fn report(self, report: &Report<'_>) -> String {
        let colour = match report.tone {
            Tone::Plain => None,
            Tone::Good => Some(AnsiColor::Green),
            Tone::Doubtful => Some(AnsiColor::Yellow),
            Tone::Bad => Some(AnsiColor::Red),
        };
        let style = Style::new().bold().fg_color(colour.map(Into::into));
        let mut parts = vec![self.paint(style, &self.wrap(&report.verdict, "", ""))];
        let assumed = (!report.notes.assumptions.is_empty()).then(|| {
            Block::List(
                "Assumed".into(),
                crate::report::note::sentences(&report.notes.assumptions),
            )
        });
        for block in report.blocks.iter().chain(&assumed) {
            match block {
                Block::Text(text) => parts.push(self.wrap(text, "", "")),
                Block::Table(table) if table.is_for_page_only => {}
                Block::Table(table) => parts.push(self.headed(&table.title, self.table(table))),
                Block::List(heading, items) => {
                    parts.push(
                        self.headed(
                            heading,
                            items
                                .iter()
                                .map(|item| self.wrap(item, "  - ", "    "))
                                .collect::<Vec<_>>()
                                .join("\n"),
                        ),
                    );
                }
                Block::Code(code) => parts.push(
                    printable_lines(code)
                        .lines()
                        .map(|line| self.code(line))
                        .collect::<Vec<_>>()
                        .join("\n"),
                ),
            }
        }
        parts.join("\n\n") + "\n"
    }

    /// A warning or an error.
    pub fn remark(self, label: &str, colour: AnsiColor, text: &str) -> String {
        let lines: Vec<String> = text.lines().map(|line| self.wrap(line, "", "  ")).collect();
        format!(
            "{} {}\n",
            self.paint(
                Style::new().bold().fg_color(Some(colour.into())),
                &format!("{label}:")
            ),
            lines.join("\n")
        )
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    fn wrap(self, text: &str, first: &str, rest: &str) -> String {
        let options = textwrap::Options::new(WIDTH)
            .initial_indent(first)
            .subsequent_indent(rest)
            .break_words(false);
        match self.wraps {
            true => textwrap::fill(
                &printable(text),
                options.word_splitter(textwrap::WordSplitter::NoHyphenation),
            ),
            false => format!("{first}{}", printable(text)),
        }
    }

    fn headed(self, heading: &str, body: String) -> String {
        if heading.is_empty() {
            body
        } else {
            format!(
                "{}\n{body}",
                self.paint(Style::new().bold(), &printable(heading))
            )
        }
    }

    fn code(self, line: &str) -> String {
        let colour = [('+', AnsiColor::Green), ('-', AnsiColor::Red)]
            .into_iter()
            .find(|own| line.starts_with(own.0));
        format!(
            "  {}",
            self.paint(Style::new().fg_color(colour.map(|own| own.1.into())), line)
        )
    }

    fn table(self, table: &Table) -> String {
        let mut drawn = comfy_table::Table::new();
        drawn.load_style(presets::NOTHING);
        if self.wraps && table.header.is_none() {
            drawn
                .set_content_arrangement(ContentArrangement::Dynamic)
                .set_width(WIDTH as u16);
        }
        if let Some(header) = &table.header {
            drawn.set_header(header.iter().map(|name| printable(name)));
        }
        drawn.add_rows(
            table
                .rows
                .iter()
                .map(|row| row.iter().map(|cell| printable(&cell.text))),
        );
        for (index, column) in drawn.column_iter_mut().enumerate() {
            column.set_padding((2, 0));
            column.set_cell_alignment(if table.is_numeric(index) {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        drawn.trim_fmt()
    }
}
