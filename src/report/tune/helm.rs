//! What `tune` wrote into a chart's values, and what it could not.

use std::path::Path;

use serde_json::Value;

use super::files::diff_block;
use crate::base::words::count;
use crate::kube::edit::file_names::HELM_VALUES_FILE;
use crate::kube::edit::helm::Values;
use crate::report::scores::{self, cell};
use crate::report::{Block, Report, Table, Tone, Topic};
use crate::sim::{Score, Scores};
use crate::study::tune::{HelmSetting, HelmValues, Tuning};

/// `given` is the user's file, and `written` the copy, which will be in `folder`.
pub fn add_values(
    report: &mut Report<'_>,
    tuning: &Tuning,
    given: &Values,
    written: &HelmValues,
    folder: &Path,
) {
    report.text_file(HELM_VALUES_FILE, written.text.clone());
    report.notes.extend(&written.notes);
    let summary = serde_json::to_value(written).unwrap_or_default();
    report.summary.insert("helm".into(), summary);
    let source = &given.document.source;
    report.set_topic(Topic::Change);
    if written.text != source.text {
        // Helm would undo a patch, so the values take the place of the commands.
        report.next_steps.clear();
        let copy = folder.join(HELM_VALUES_FILE).to_string_lossy().into_owned();
        report.next_step("To apply it, use these values", vec![copy]);
        report.detail("With Helm, change your values:");
        report.detail(diff_block(source, HELM_VALUES_FILE, &written.text));
    }
    report.set_topic(Topic::Risks);
    let mut doubts = Vec::new();
    if written.is_autoscaling_disabled {
        report.tone = Tone::Doubtful;
        doubts.push(
            "autoscaling.enabled is false, and was left so. Unless another file sets it to true, \
             the chart renders no HPA and none of the figures hold."
                .to_owned(),
        );
    }
    for setting in &written.settings {
        if let Some(doubt) = doubt_about_key(given, setting) {
            doubts.push(doubt);
        }
    }
    report.essential(Block::list(format!("Check {}", source.name), doubts));
    add_settings_without_key(report, tuning, written);
}

fn doubt_about_key(given: &Values, setting: &HelmSetting) -> Option<String> {
    let key = setting.key.as_ref()?;
    let Some(found) = given.get(key) else {
        return Some(format!(
            "{key} was not there, and is added. Make sure that the chart reads it."
        ));
    };
    let [found, old] = [found, &setting.old].map(scores::setting);
    (setting.old.is_number() && found != old).then(|| {
        format!(
            "{key} was {found}, but the manifest has {old}. \
             Was the manifest rendered from these values?"
        )
    })
}

fn add_settings_without_key(report: &mut Report<'_>, tuning: &Tuning, written: &HelmValues) {
    let missing: Vec<String> = written.without_key().map(describe_setting).collect();
    if missing.is_empty() {
        return;
    }
    report.tone = Tone::Doubtful;
    report.verdict += &format!(
        " The chart's values cannot hold {}, \
         so {HELM_VALUES_FILE} alone does not give these figures.",
        count(missing.len(), "setting")
    );
    report.essential(Block::list("The chart's values cannot hold", missing));
    report.essential(
        "Add them to the chart's templates or, if it has keys for them, \
         name those with --helm-key SETTING=KEY.",
    );
    let is_strategy = |setting: &HelmSetting| setting.setting.has_key("rollingUpdate");
    if written.without_key().any(is_strategy) {
        report.essential(
            "The rolling update is what keeps a deploy at the peak from overloading the pods.",
        );
    }
    if let Some(alone) = &written.values_alone {
        add_values_alone(report, tuning, alone);
    }
}

fn describe_setting(setting: &HelmSetting) -> String {
    let name = setting.setting.to_string();
    match &setting.value {
        _ if name == "scaledObject" => {
            "scaledObject: the ScaledObject in recommended.yaml, in place of the HPA".into()
        }
        Value::Null => format!("{name}: removed"),
        value => format!("{name}: {}", scores::setting(value)),
    }
}

fn add_values_alone(report: &mut Report<'_>, tuning: &Tuning, alone: &Scores) {
    let mut rows = Vec::new();
    for (score, name) in super::figures::ROWS {
        let has_objective = tuning.objectives.iter().any(|limit| limit.score == score);
        let is_shown = has_objective || matches!(score, Score::PodHours | Score::ScaleEvents);
        if is_shown && alone.get(score).is_some() {
            rows.push(vec![
                name.into(),
                cell(score, &tuning.before.scores),
                cell(score, &tuning.after.scores),
                cell(score, alone),
            ]);
        }
    }
    let header = ["", "today", "after", "values alone"];
    report.detail(Table::new("", header, rows));
    report.essential(
        "The values alone meet the objectives. They were not tested against the guard rails.",
    );
}
