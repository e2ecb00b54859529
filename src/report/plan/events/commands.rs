//! The kubectl commands that prepare one service for its events.

use std::collections::BTreeSet;

use serde_json::json;

use super::comment;
use crate::base::words::quoted;
use crate::kube::knative::service::patch_of_count;
use crate::report::tune::files::autoscaler_arguments;
use crate::study::plan::changes::PlannedEvent;

/// There is at least one event, and all are of one service.
pub fn text(events: &[PlannedEvent<'_>]) -> String {
    let service = &events[0].plan.input;
    let calendar = events[0].calendar();
    let keys = service.scenario.spec.keys();
    let patch = |key: &str, replicas: i64| {
        let object = autoscaler_arguments(&service.scenario);
        let manifest = &service.scenario.autoscaler.object;
        let spec = if manifest.is_knative_service() {
            patch_of_count(&manifest.document.value["spec"], key, replicas)
        } else {
            json!({key: replicas})
        };
        let patch = quoted(&json!({"spec": spec}).to_string());
        format!("kubectl patch {object} --type merge --patch {patch}\n")
    };
    let window =
        |event: &PlannedEvent<'_>| event.warm_start.from_seconds..event.warm_start.to_seconds;
    let everyday_min = events[0].to_ship.min_replicas;
    let max = events[0].to_ship.bounds.max.0;

    let name = service.scenario.autoscaler.object.full_name();
    let mut text = comment(&format!(
        "{name}: run each command at its time, not all at once."
    ));
    text += &comment("A deploy or a GitOps sync of the manifest undoes them.");
    if service.scenario.autoscaler.object.is_knative_service() {
        text += &comment("Each command makes a new revision, whose pods start afresh.");
    }
    for event in events {
        text += &event.heading();
    }
    let mut beforehand = String::new();
    if max != service.max_replicas().0 {
        beforehand += &patch(keys.max, max);
    }
    if everyday_min != service.min_replicas() {
        beforehand += &patch(keys.min, everyday_min);
    }
    if !beforehand.is_empty() {
        text += "\n";
        text += &comment("Beforehand, set the bounds to ship, and put them in the manifest too.");
        text += &beforehand;
    }
    // Events may overlap, so the end of one must not lower the minimum of another.
    let windows = events.iter().map(window);
    let times: BTreeSet<i64> = windows
        .flat_map(|window| [window.start, window.end])
        .collect();
    let mut current = None;
    for time in times {
        let open = events.iter().filter(|event| window(event).contains(&time));
        let deciding = open.max_by_key(|event| event.warm_start.pods);
        let min = deciding.map_or(everyday_min, |event| event.warm_start.pods);
        if current.replace(min) == Some(min) {
            continue;
        }
        let step = match deciding {
            Some(event) => {
                let nodes = event.nodes().map(|nodes| format!(", with {nodes}"));
                format!(
                    "set the minimum for {}{}",
                    event.name,
                    nodes.unwrap_or_default()
                )
            }
            None => "restore the minimum".into(),
        };
        text += "\n";
        text += &comment(&format!("At {}, {step}.", calendar.minute(time)));
        text += &patch(keys.min, min);
    }
    text
}
