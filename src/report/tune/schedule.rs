//! What `tune` says about a schedule, and how a ScaledObject takes over from an HPA.

use std::path::Path;

use super::files::commands_block;
use crate::base::words::{percent, quoted};
use crate::kube::edit::file_names::PATCH_FILE;
use crate::kube::edit::handover::{self, TRANSFER_ANNOTATION};
use crate::report::{Cell, Report, Table};
use crate::study::tune::Tuning;
use crate::study::tune::schedule::{CronTrigger, MIN_DAYS, Obstacle, ScheduleFinding};

pub fn add_finding(report: &mut Report<'_>, tuning: &Tuning) {
    let Some(finding) = &tuning.schedule else {
        return;
    };
    if let ScheduleFinding::Recommended { triggers, .. } = finding {
        report.table(table(triggers));
    }
    report.text(describe(finding));
}

fn table(triggers: &[CronTrigger]) -> Table {
    let row = |cron: &CronTrigger| {
        let cells = [
            &cron.start,
            &cron.end,
            &cron.timezone,
            &cron.desired_replicas,
        ];
        Vec::from(cells.map(|text| Cell::from(text.as_str())))
    };
    Table::new(
        "Schedule (minute, hour, day, month, weekday)",
        ["opens", "closes", "time zone", "at least"],
        triggers.iter().map(row),
    )
}

fn describe(finding: &ScheduleFinding) -> String {
    let in_zone = |zone: &str| format!("in {zone} (--schedule=ZONE names another time zone)");
    match finding {
        ScheduleFinding::Recommended {
            timezone,
            saving,
            held_out_saving,
            ..
        } => {
            let gain = match saving.zip(*held_out_saving) {
                Some((whole, held_out)) => format!(
                    "saves {} against the best settings without it, and {} on the held-out days",
                    percent(whole),
                    percent(held_out)
                ),
                None => "meets objectives that no settings meet without it".into(),
            };
            format!(
                "This schedule {gain}. It was learnt {}. A rise at any other time finds only the \
                 autoscaler, so tune again when the load's timetable changes.",
                in_zone(timezone)
            )
        }
        ScheduleFinding::DoesNotPay { timezone } => format!(
            "A new schedule does not pay: none that was tried {} saves enough and also holds on \
             the held-out days.",
            in_zone(timezone)
        ),
        ScheduleFinding::NoPattern { timezone } => format!(
            "A schedule does not pay: the load has no sudden rise worth covering that comes at the \
             same time on several days, {}.",
            in_zone(timezone)
        ),
        ScheduleFinding::Impossible(obstacle) => {
            format!("No schedule was sought: {}.", describe_obstacle(obstacle))
        }
        ScheduleFinding::WouldPay { saving } => {
            let gain = match saving {
                Some(saving) => format!("save about {} more", percent(*saving)),
                None => "meet the objectives".into(),
            };
            format!(
                "The load rises faster than pods start, at the same times on several days. \
                 Minimums by the time of day could {gain}: try --schedule."
            )
        }
    }
}

fn describe_obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::UndatedTrace => {
            "the trace has no dates, so its times of day are unknown. Use one with timestamps"
                .into()
        }
        Obstacle::ShortTrace => format!(
            "it takes a trace of at least {MIN_DAYS} days to learn one and test it, and two weeks \
             are better"
        ),
        Obstacle::MetricWithoutTrigger { metric } => format!(
            "it takes a KEDA ScaledObject, and only cpu and memory carry over from an HPA. KEDA \
             reads `{metric}` at its source, which the HPA does not name. Write a ScaledObject \
             with a trigger for it, and tune that"
        ),
        Obstacle::OverriddenMetrics => {
            "an override adds or removes a metric, so the triggers that \
             are replayed are not the manifest's. Make that change in the manifest"
                .into()
        }
        Obstacle::Knative => "a Knative Service has no cron trigger".into(),
        Obstacle::SweepOfHpa => "it replaces the HPA with a ScaledObject, to which the `sweep` \
             block does not apply. Remove that block"
            .into(),
        Obstacle::Formula => {
            "under a scalingModifiers formula, a cron trigger does not set a minimum".into()
        }
        Obstacle::NoCapacity => {
            "nothing says how many pods a load needs. State pods.capacity".into()
        }
    }
}

/// Adds the step that hands the HPA over, if a ScaledObject replaces it.
pub fn add_handover(report: &mut Report<'_>, tuning: &Tuning, folder: &Path) {
    let today = &tuning.before.scenario;
    if !handover::is_needed(&today.spec, &tuning.after.scenario.spec) {
        return;
    }
    report.text(format!(
        "An HPA has no schedule, so this is a ScaledObject, which needs KEDA 2.11 or later. \
         By {TRANSFER_ANNOTATION} and the HPA's name under `advanced`, it takes over the running \
         HPA. Apply it, and then stop deploying the HPA's own manifest, which would undo KEDA's \
         changes."
    ));
    report.blocks.push(commands_block(folder, |folder| {
        let file = quoted(&folder.join(PATCH_FILE).to_string_lossy());
        let mut command = format!("kubectl apply -f {file}");
        if let Some(namespace) = today.namespace() {
            command += &format!(" -n {}", quoted(namespace));
        }
        command
    }));
}
