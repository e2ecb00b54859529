//! A report for a pull-request comment.

use super::{printable, printable_lines};
use crate::report::note::sentences;
use crate::report::{Block, Report, Table};

pub fn report(report: &Report<'_>) -> String {
    let mut paragraphs = vec![
        format!("### {}", escaped(&report.title)),
        format!("**{}**", escaped(&report.verdict)),
    ];
    for block in &report.blocks {
        if !block.is_for_page_only() {
            paragraphs.push(paragraph(block));
        }
    }
    let notes = &report.notes;
    if !notes.warnings.is_empty() {
        paragraphs.push(headed("Warnings", list(&sentences(&notes.warnings))));
    }
    if !notes.assumptions.is_empty() {
        let assumptions = list(&sentences(&notes.assumptions));
        paragraphs.push(format!(
            "<details><summary>Assumed</summary>\n\n{assumptions}\n\n</details>"
        ));
    }
    paragraphs.join("\n\n") + "\n"
}

fn paragraph(block: &Block) -> String {
    match block {
        Block::Text(text) => escaped(text),
        Block::Table(table) => headed(&table.title, grid(table)),
        Block::List(heading, items) => headed(heading, list(items)),
        Block::Code(code) => fenced(code),
    }
}

fn headed(heading: &str, body: String) -> String {
    if heading.is_empty() {
        body
    } else {
        format!("**{}**\n\n{body}", escaped(heading))
    }
}

fn list(items: &[String]) -> String {
    let lines: Vec<String> = items
        .iter()
        .map(|item| format!("- {}", escaped(item)))
        .collect();
    lines.join("\n")
}

fn grid(table: &Table) -> String {
    // Markdown has no table without a header, so names and values get an empty one.
    let header: Vec<String> = match &table.header {
        Some(names) => names.iter().map(|name| escaped(name)).collect(),
        None => vec![String::new(); 2],
    };
    let alignments: Vec<&str> = (0..header.len())
        .map(|column| {
            if table.is_numeric(column) {
                "--:"
            } else {
                "---"
            }
        })
        .collect();
    let mut lines = vec![header.join(" | "), alignments.join(" | ")];
    for row in &table.rows {
        let cells: Vec<String> = row.iter().map(|cell| escaped(&cell.text)).collect();
        lines.push(cells.join(" | "));
    }
    format!("| {} |", lines.join(" |\n| "))
}

/// A fence is closed only by one at least as long, so it is longer than any run of backticks in the code.
fn fenced(code: &str) -> String {
    let backtick_runs = code.split(|character| character != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}diff\n{}\n{fence}", printable_lines(code))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
