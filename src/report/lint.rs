//! What is wrong with some manifests.

use serde_json::{Value, json};

use super::{Block, Report, Tone};
use crate::base::words::count;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::note::Notes;
use crate::study::lint::{Finding, Lint};

pub fn report<'a>(lint: &Lint) -> Report<'a> {
    let (refusals, checked) = (lint.refusals(), count(lint.autoscalers.len(), "autoscaler"));
    let (tone, found) = match (refusals, lint.findings.len() - refusals) {
        (0, 0) => (Tone::Good, "valid, with no known trap".into()),
        (0, warnings) => (
            Tone::Doubtful,
            format!("valid, with {}", count(warnings, "warning")),
        ),
        (_, warnings) => (
            Tone::Bad,
            format!(
                "{} and {}",
                count(refusals, "error"),
                count(warnings, "warning")
            ),
        ),
    };
    let mut report = Report::new(
        "hpasim lint".into(),
        tone,
        format!("Checked {checked}: {found}."),
        Notes::default(),
    );
    let severity = |finding: &Finding| {
        if finding.is_refusal {
            "error"
        } else {
            "warning"
        }
    };
    let mut findings: Vec<&Finding> = lint.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.is_refusal);
    for finding in &findings {
        let place = finding
            .error
            .place()
            .map(|place| format!("{place}: "))
            .unwrap_or_default();
        let whose = finding
            .autoscaler
            .as_ref()
            .map(|name| format!(" for {name}"))
            .unwrap_or_default();
        let lines = [finding.error.message().to_owned()]
            .into_iter()
            .chain(finding.error.fix().map(|fix| format!("fix: {fix}")));
        report.blocks.push(Block::List(
            format!("{place}{} [{}]{whose}", severity(finding), finding.rule),
            lines.collect(),
        ));
    }
    let finding = |own: &&Finding| {
        let (file, line) = own
            .error
            .place()
            .map(|place| (&place.file, place.line))
            .unzip();
        let (message, fix) = (own.error.message(), own.error.fix());
        json!({"severity": severity(own), "rule": own.rule, "autoscaler": own.autoscaler, "file": file, "line": line, "message": message, "fix": fix})
    };
    let autoscaler = |own: &AutoscalerManifest| {
        let (object, is_accepted) = (&own.object, own.faults.is_empty());
        json!({"kind": object.kind, "name": object.name, "namespace": object.namespace, "accepted": is_accepted, "spec": own.spec.to_value()})
    };
    report.summarise(json!({
        "findings": findings.iter().map(finding).collect::<Value>(),
        "autoscalers": lint.autoscalers.iter().map(autoscaler).collect::<Value>(),
    }));
    report
}
