//! The list of a run's overloads, each a link that zooms the charts to it.

use crate::base::words::{count, duration};
use crate::report::Explained;
use crate::report::scores::when;
use crate::study::explain::episodes::Episode;

const MOST_LISTED: usize = 50;
/// How much of the time before and after an overload its link shows.
const MARGIN_SECONDS: f64 = 600.0;

pub struct Overloads {
    pub heading: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The fragment of the page's address that zooms to it.
    pub link: String,
    pub start: String,
    pub details: String,
}

impl Overloads {
    /// The longest first. None if the run has no overload.
    pub fn of(explained: &Explained<'_>, index: usize) -> Option<Self> {
        let run = explained.run?;
        let mut episodes: Vec<&Episode> = run.overloads.iter().collect();
        episodes.sort_by(|first, second| second.length().total_cmp(&first.length()));
        let noun = match run.scenario.model.workload.requests {
            Some(_) => "overloaded or failing period",
            None => "overload",
        };
        let mut heading = format!(
            "{} with {}",
            count(episodes.len(), noun),
            explained.settings
        );
        if episodes.len() > MOST_LISTED {
            heading += &format!(": the {MOST_LISTED} longest");
            episodes.truncate(MOST_LISTED);
        }
        let row = |episode: &Episode| Row {
            link: link(episode, index),
            start: when(&run.scenario, episode.from),
            details: details(episode),
        };
        let rows: Vec<Row> = episodes.into_iter().map(row).collect();
        (!rows.is_empty()).then_some(Self { heading, rows })
    }
}

fn link(episode: &Episode, run: usize) -> String {
    let from = (episode.from - MARGIN_SECONDS).floor().max(0.0);
    let to = (episode.to + MARGIN_SECONDS).ceil();
    format!("#from={from}&to={to}&at={}&run={run}", episode.from.floor())
}

fn details(episode: &Episode) -> String {
    let mut text = duration(episode.length());
    if episode.most_pods > 0 {
        text += &format!(", up to {} short", count(episode.most_pods, "pod"));
    }
    if let Some(cause) = episode.cause() {
        text += &format!(": {cause}");
    }
    text
}
