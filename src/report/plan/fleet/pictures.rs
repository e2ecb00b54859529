//! The panels of a fleet's totals.

use super::unit_name;
use crate::report::figure::Panel;
use crate::report::plan::pictures::fan_panel;
use crate::study::plan::Plan;

/// The first resource, in the first future and in the last, which is the heaviest.
pub fn panels(plan: &Plan) -> Vec<Panel> {
    if !plan.is_fleet() {
        return Vec::new();
    }
    let shown = match &plan.fleet[..] {
        [first, .., last] => vec![first, last],
        fewer => fewer.iter().collect(),
    };
    let mut panels = Vec::new();
    for fleet in shown {
        if let Some(total) = fleet.resources.first() {
            let title = format!(
                "The fleet's {} at {}",
                unit_name(total.resource),
                fleet.future
            );
            let quota = total.quota.map(|quota| ("quota", quota));
            panels.push(fan_panel(plan, title, &total.fan, quota));
        }
    }
    panels
}
