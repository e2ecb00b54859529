//! The picture of `tune`: the same load, before and after.

use crate::report::figure::{Ink, Panel, share_scale};
use crate::report::panels;
use crate::report::run::shown;
use crate::sim::Score;
use crate::study::tune::Tuning;

pub fn before_and_after(tuning: &Tuning) -> Vec<Panel> {
    let mut all = Vec::new();
    for (name, run) in [("Before", &tuning.before), ("After", &tuning.after)] {
        let load = panels::backlog(run).or_else(|| panels::demand(run).into_iter().next());
        if let Some(mut panel) = load {
            panel.title = format!(
                "{name}: {} pod-hours, {} of overload. {}",
                shown(run, Score::PodHours),
                shown(run, Score::OverloadSeconds),
                panel.title
            );
            all.push(panel);
        }
    }
    share_scale(&mut all);
    let curves = [
        ("before", Ink::GREY, &tuning.before.timeline.replicas),
        ("after", Ink::ORANGE, &tuning.after.timeline.replicas),
    ];
    all.push(panels::replicas(&tuning.after, curves));
    all
}
