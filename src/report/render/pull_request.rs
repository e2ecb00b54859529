//! A report as the description of a pull request: its blocks, sorted under a reviewer's questions.

use super::markdown::{escaped, fenced, folded, headed, list, paragraph};
use crate::note::sentences;
use crate::report::{PullRequest, Report, Topic};

pub const FILE: &str = "pull-request.md";

/// `command` is the command line that made the report.
pub fn description(report: &Report<'_>, request: &PullRequest, command: &str) -> String {
    let mut paragraphs = vec![
        format!("# {}", escaped(&request.title)),
        format!("**{}**", escaped(&report.verdict)),
    ];
    if let Some(description) = &report.description {
        paragraphs.push(format!("Scenario: {}", escaped(description.trim())));
    }
    let change = if request.proposes_change {
        about(report, Topic::Change)
    } else {
        vec!["No change is proposed.".into()]
    };
    let cost = if request.saves {
        "The saving"
    } else {
        "The cost"
    };
    let sections = [
        ("The change", change),
        (cost, about(report, Topic::Figures)),
        ("The risks", risks(report)),
        ("The evidence", evidence(report, request, command)),
    ];
    for (heading, body) in sections {
        if !body.is_empty() {
            paragraphs.push(format!("## {heading}"));
            paragraphs.extend(body);
        }
    }
    paragraphs.join("\n\n") + "\n"
}

fn about(report: &Report<'_>, topic: Topic) -> Vec<String> {
    report.blocks_about(topic).map(paragraph).collect()
}

fn risks(report: &Report<'_>) -> Vec<String> {
    let mut paragraphs = about(report, Topic::Risks);
    let warnings = sentences(&report.notes.warnings);
    if !warnings.is_empty() {
        paragraphs.push(headed("Warnings", list(&warnings)));
    }
    paragraphs
}

fn evidence(report: &Report<'_>, request: &PullRequest, command: &str) -> Vec<String> {
    let mut paragraphs = vec![list(&request.evidence)];
    paragraphs.extend(about(report, Topic::Evidence));
    let assumptions = sentences(&report.notes.assumptions);
    if !assumptions.is_empty() {
        paragraphs.push(folded("Assumed", &list(&assumptions)));
    }
    let version = env!("CARGO_PKG_VERSION");
    paragraphs.push(format!("To reproduce this with hpasim {version}:"));
    paragraphs.push(fenced(command));
    paragraphs
}
