//! What is wrong with some manifests.

use serde::Serialize;

use super::{Block, Report, Tone};
use crate::base::error::Place;
use crate::base::words::count;
use crate::note::Notes;
use crate::study::lint::{CheckedAutoscaler, Finding, Lint, Problem};

#[derive(Serialize)]
struct Summary<'a> {
    findings: &'a [WordedFinding<'a>],
    autoscalers: &'a [CheckedAutoscaler],
}

#[derive(Serialize)]
struct WordedFinding<'a> {
    severity: &'static str,
    rule: &'static str,
    autoscaler: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<u64>,
    message: String,
    fix: Option<String>,
}

pub fn report<'a>(lint: &Lint) -> Report<'a> {
    let (refusals, warnings): (Vec<&Finding>, Vec<&Finding>) = lint
        .findings
        .iter()
        .partition(|finding| finding.is_refusal());
    let warning_count = count(warnings.len(), "warning");
    let (tone, found) = if !refusals.is_empty() {
        (
            Tone::Bad,
            format!("{} and {warning_count}", count(refusals.len(), "error")),
        )
    } else if !warnings.is_empty() {
        (Tone::Doubtful, format!("valid, with {warning_count}"))
    } else {
        (Tone::Good, "valid, with no known mistake".into())
    };
    let verdict = format!(
        "Checked {}: {found}.",
        count(lint.autoscalers.len(), "autoscaler")
    );
    let mut report = Report::new("hpasim lint".into(), tone, verdict, Notes::default());

    let findings: Vec<_> = refusals
        .into_iter()
        .chain(warnings)
        .map(WordedFinding::new)
        .collect();
    for finding in &findings {
        let mut lines = vec![finding.message.clone()];
        if let Some(fix) = &finding.fix {
            lines.push(format!("fix: {fix}"));
        }
        report.essential(Block::list(finding.heading(), lines));
    }
    report.summarise(Summary {
        findings: &findings,
        autoscalers: &lint.autoscalers,
    });
    report
}

impl Finding {
    /// What is wrong, as the command words it.
    pub fn message(&self) -> String {
        match &self.problem {
            Problem::Refusal { message, .. } => message.clone(),
            Problem::Trap { key, trap } => format!("{key}: {trap}"),
        }
    }

    /// What to do about it, if that is known.
    pub fn fix(&self) -> Option<String> {
        match &self.problem {
            Problem::Refusal { fix, .. } => fix.clone(),
            Problem::Trap { trap, .. } => Some(trap.fix()),
        }
    }
}

impl<'a> WordedFinding<'a> {
    fn new(finding: &'a Finding) -> Self {
        Self {
            severity: if finding.is_refusal() {
                "error"
            } else {
                "warning"
            },
            rule: finding.rule(),
            autoscaler: finding.autoscaler.as_deref(),
            file: finding.file.as_deref(),
            line: finding.line,
            message: finding.message(),
            fix: finding.fix(),
        }
    }

    /// Such as `hpa.yaml:12: warning [probe-budget] for shop/web`.
    fn heading(&self) -> String {
        let mut heading = String::new();
        if let Some(file) = self.file {
            let place = Place {
                file: file.into(),
                line: self.line,
            };
            heading += &format!("{place}: ");
        }
        heading += &format!("{} [{}]", self.severity, self.rule);
        if let Some(autoscaler) = self.autoscaler {
            heading += &format!(" for {autoscaler}");
        }
        heading
    }
}
