//! A report for a pull-request comment.

use super::{printable, printable_lines};
use crate::report::{Block, Report, Table};

pub fn report(report: &Report<'_>) -> String {
    let mut parts = vec![
        format!("### {}", escaped(&report.title)),
        format!("**{}**", escaped(&report.verdict)),
    ];
    for block in &report.blocks {
        match block {
            Block::Text(text) => parts.push(escaped(text)),
            Block::Table(own) if own.is_for_page_only => {}
            Block::Table(own) => parts.push(headed(&own.title, table(own))),
            Block::List(heading, items) => parts.push(headed(heading, list(items))),
            Block::Code(code) => {
                // A fence is closed only by one at least as long.
                let fence = "`".repeat(
                    code.split(|c| c != '`')
                        .map(str::len)
                        .max()
                        .unwrap_or(0)
                        .max(2)
                        + 1,
                );
                parts.push(format!("{fence}diff\n{}\n{fence}", printable_lines(code)));
            }
        }
    }
    let notes = &report.notes;
    parts.extend((!notes.warnings.is_empty()).then(|| {
        headed(
            "Warnings",
            list(&crate::report::note::sentences(&notes.warnings)),
        )
    }));
    let assumed = || {
        format!(
            "<details><summary>Assumed</summary>\n\n{}\n\n</details>",
            list(&crate::report::note::sentences(&notes.assumptions))
        )
    };
    parts.extend((!notes.assumptions.is_empty()).then(assumed));
    parts.join("\n\n") + "\n"
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

fn headed(heading: &str, body: String) -> String {
    if heading.is_empty() {
        body
    } else {
        format!("**{}**\n\n{body}", escaped(heading))
    }
}

fn list(items: &[String]) -> String {
    items
        .iter()
        .map(|item| format!("- {}", escaped(item)))
        .collect::<Vec<_>>()
        .join("\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let header = table
        .header
        .clone()
        .unwrap_or_else(|| vec![String::new(); 2]);
    let rule = (0..header.len())
        .map(|column| {
            if table.is_numeric(column) {
                "--:"
            } else {
                "---"
            }
            .to_owned()
        })
        .collect();
    let rows = table
        .rows
        .iter()
        .map(|row| line(row.iter().map(|cell| escaped(&cell.text)).collect()));
    [
        line(header.iter().map(|name| escaped(name)).collect()),
        line(rule),
    ]
    .into_iter()
    .chain(rows)
    .collect::<Vec<_>>()
    .join("\n")
}
