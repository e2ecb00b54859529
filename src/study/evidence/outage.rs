//! Signs in the recording that the service was failing.

use std::collections::VecDeque;
use std::fmt;

use serde::Serialize;

use crate::base::units::Seconds;
use crate::base::words::{count, duration};
use crate::scenario::{Load, Scenario};
use crate::study::confidence::segments::segments_beside;
use crate::study::time_range::TimeRange;
use crate::trace::time::describe;

/// Fewer restarts than this within an hour are the ordinary life of a cluster.
const FEWEST_RESTARTS: i64 = 3;
/// Ready pods that are lacking for less than this in all may be one late scrape.
const SHORTEST_SHORTAGE: Seconds = Seconds(120);
/// A new pod gets at least this long to be Ready, since its start-up time may be a default.
const LEAST_PATIENCE: Seconds = Seconds(600);

/// What the recording shows of an outage. Its `Display` is the sentence that leads a report.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outage {
    /// How often a container restarted.
    pub restarts: i64,
    /// How often one was killed for want of memory.
    pub oom_kills: i64,
    /// The time in which under half of the replicas were Ready, not counting new ones.
    pub unready_seconds: i64,
    /// The part of that time in which none was.
    pub none_ready_seconds: i64,
    /// The first sign of it, from the start of the run.
    pub from_seconds: i64,
    #[serde(skip)]
    epoch: Option<i64>,
}

impl Outage {
    /// Excluded stretches take no part.
    pub(super) fn of(scenario: &Scenario) -> Option<Self> {
        let load = &scenario.load;
        let restarts = total(&load.restarts, load);
        let oom_kills = total(&load.oom_kills, load);
        let mut shortages = shortages(scenario);
        let unready: Seconds = shortages.iter().map(|(range, _)| range.length()).sum();
        if unready < SHORTEST_SHORTAGE {
            shortages.clear();
        }
        if shortages.is_empty() && oom_kills == 0 && !restarts_often(load) {
            return None;
        }
        let time_with_at_most = |most: i64| {
            let within = shortages.iter().filter(|&&(_, ready)| ready <= most);
            within.map(|(range, _)| range.length().0).sum()
        };
        let deaths = load.restarts.iter().chain(&load.oom_kills);
        let times = deaths.map(|&(time, _)| time);
        let first_death = times.filter(|&time| !load.is_excluded(time)).min();
        let first_shortage = shortages.first().map(|(range, _)| range.from);
        Some(Self {
            restarts,
            oom_kills,
            unready_seconds: time_with_at_most(i64::MAX),
            none_ready_seconds: time_with_at_most(0),
            from_seconds: first_shortage.or(first_death)?.0,
            epoch: load.demand.epoch,
        })
    }
}

fn total(events: &[(Seconds, i64)], load: &Load) -> i64 {
    let counted = events.iter().filter(|&&(time, _)| !load.is_excluded(time));
    counted.map(|&(_, how_many)| how_many).sum()
}

fn restarts_often(load: &Load) -> bool {
    let restarts = &load.restarts;
    restarts.iter().enumerate().any(|(first, &(from, _))| {
        let end = restarts.partition_point(|&(time, _)| time < from + Seconds::HOUR);
        total(&restarts[first..end], load) >= FEWEST_RESTARTS
    })
}

/// When under half of the replicas that have had time to start were Ready, and how many were.
fn shortages(scenario: &Scenario) -> Vec<(TimeRange, i64)> {
    let load = &scenario.load;
    let (Some(replicas), Some(ready)) = (&load.recorded, &load.recorded_ready) else {
        return Vec::new();
    };
    let cluster = &scenario.cluster;
    let node = cluster.nodes.map_or(Seconds::ZERO, |pool| pool.startup);
    let start = node + cluster.pending + cluster.startup;
    let patience = LEAST_PATIENCE.max(start + start);

    let mut spans = replicas.spans(load.demand.end()).peekable();
    // The counts that no later one has gone under, each with its end, in rising order.
    let mut held: VecDeque<(Seconds, i64)> = VecDeque::new();
    let mut shortages = Vec::new();
    for segment in segments_beside(replicas, ready, load) {
        let TimeRange { from, to } = segment.interval;
        while let Some((_, until, pods)) = spans.next_if(|&(since, ..)| since <= from) {
            while held.pop_back_if(|(_, earlier)| *earlier >= pods).is_some() {}
            held.push_back((until, pods));
        }
        let ready = segment.second;
        if segment.first <= 2 * ready {
            continue;
        }
        let enough = held.partition_point(|&(_, pods)| pods <= 2 * ready);
        let last_enough = enough.checked_sub(1).map(|index| held[index].0);
        let from = last_enough.map_or(from, |until| from.max(until + patience));
        if from < to {
            shortages.push((TimeRange { from, to }, ready));
        }
    }
    shortages
}

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |seconds: i64| duration(seconds as f64);
        let mut signs = Vec::new();
        if self.restarts > 0 {
            signs.push(count(self.restarts, "restart"));
        }
        if self.oom_kills > 0 {
            signs.push(count(self.oom_kills, "OOM kill"));
        }
        if self.unready_seconds > 0 {
            let length = time(self.unready_seconds);
            signs.push(format!("under half of the replicas Ready for {length}"));
        }
        if self.none_ready_seconds > 0 {
            signs.push(format!("none for {}", time(self.none_ready_seconds)));
        }
        let last = signs.pop().unwrap_or_default();
        let joint = if signs.is_empty() { "" } else { " and " };
        write!(
            f,
            "The recording shows an outage from {}, with {}{joint}{last}, so its load may \
             understate the demand.",
            describe(Seconds(self.from_seconds), self.epoch),
            signs.join(", ")
        )
    }
}
