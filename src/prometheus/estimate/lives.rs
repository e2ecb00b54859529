//! The first minutes of each container: when it started, when its pod became Ready, what it used.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::prometheus::Range;
use crate::prometheus::client::server::{Found, Server, label};
use crate::prometheus::discover::sampling::Sampling;
use crate::prometheus::query::promql::{Queries, YOUTH};
use crate::trace::Series;
use crate::trace::json::prometheus::Labels;
use crate::trace::points::Points;

/// A container that starts later than this after its pod was created has been restarted.
const LONGEST_PENDING: Seconds = Seconds::HOUR;
/// Without a start time, a container is new if its counter shows no more than a few scrapes of
/// this many cores, or of its own highest use.
const LIKELY_STARTUP_CORES: f64 = 2.0;

/// One run of a container, for as long as it was young.
#[derive(Debug, Clone)]
pub struct Life {
    pub pod: String,
    pub revision: String,
    /// Long ago for a container that only seems young, because its earlier samples are missing.
    pub start: Seconds,
    /// When its pod was created. None for a restart, and without kube-state-metrics.
    pub created: Option<Seconds>,
    pub readiness: Option<Readiness>,
    /// The times of its first and last samples.
    pub first_sample: Seconds,
    pub last_sample: Seconds,
    pub intervals: Vec<CpuInterval>,
}

/// The times between which a pod became Ready.
#[derive(Debug, Clone, Copy)]
pub struct Readiness {
    pub earliest: Seconds,
    /// Never, for a pod that was not seen to be Ready.
    pub latest: Seconds,
}

/// The time between two samples of a counter, and the CPU that was used in it.
#[derive(Debug, Clone, Copy)]
pub struct CpuInterval {
    pub from: Seconds,
    pub to: Seconds,
    pub cores: f64,
}

impl Life {
    /// When it became Ready: after the usual `startup`, as far as what was seen allows.
    pub fn ready(&self, startup: Seconds) -> Seconds {
        let usual = self.start + startup;
        match self.readiness {
            Some(seen) => usual.min(seen.latest).max(seen.earliest),
            None => usual,
        }
    }

    /// The best guess at the time from running to Ready from kube-state-metrics alone.
    pub fn seen_startup(&self) -> Option<Seconds> {
        let seen = self.readiness.filter(|seen| seen.latest < Seconds::NEVER)?;
        Some(Seconds((seen.earliest.0 + seen.latest.0) / 2) - self.start)
    }
}

/// What the metrics say of each pod, by its name.
struct Events {
    /// By pod and container, in order.
    starts: BTreeMap<(String, String), Vec<Seconds>>,
    creations: BTreeMap<String, Vec<Seconds>>,
    readiness: BTreeMap<String, Points>,
}

/// The lives of each container, in the order in which they began.
pub fn fetch(
    server: &mut Server<'_>,
    queries: &Queries<'_>,
    sampling: Sampling,
) -> Result<BTreeMap<String, Vec<Life>>> {
    let mut lives = BTreeMap::<String, Vec<Life>>::new();
    let counters = server.query(&queries.young_counters(sampling.freshness()), sampling.grid)?;
    if counters.is_empty() {
        return Ok(lives);
    }
    let rates = server.query(&queries.young_rates(sampling.freshness()), sampling.grid)?;
    let events = Events::fetch(server, queries, sampling.grid, has_restarts(&counters))?;
    for (labels, counter) in &counters {
        let rates = rates.get(labels).map(Points::of).unwrap_or_default();
        let counter = Points::of(counter);
        // A counter that falls belongs to a new container under the same labels.
        let runs = counter.samples.chunk_by(|earlier, later| {
            later.1 >= earlier.1 && later.0 - earlier.0 <= sampling.freshness() + sampling.grid.step
        });
        for run in runs {
            let pod = label(labels, "pod");
            let revision = queries.names.revision(pod, label(labels, "image"));
            let mut life = sampled_life(pod, revision, run, &rates, sampling);
            events.date(&mut life, labels, run[0].1, sampling);
            let container = label(labels, "container").to_owned();
            lives.entry(container).or_default().push(life);
        }
    }
    for of_container in lives.values_mut() {
        of_container.sort_by_key(|life| life.start);
    }
    Ok(lives)
}

/// A restarted container has a second series, or a counter that falls.
fn has_restarts(counters: &Found) -> bool {
    let mut seen = BTreeSet::new();
    counters.iter().any(|(labels, counter)| {
        let is_repeated = !seen.insert((label(labels, "pod"), label(labels, "container")));
        is_repeated || counter.values.array_windows().any(|[a, b]| b < a)
    })
}

/// A counter's value changes when a new sample has come, so the changes date the samples.
fn sampled_life(
    pod: &str,
    revision: &str,
    counter: &[(Seconds, f64)],
    rates: &Points,
    sampling: Sampling,
) -> Life {
    let changes = counter.chunk_by(|earlier, later| earlier.1 == later.1);
    let seen: Vec<Seconds> = changes.map(|same| same[0].0).collect();
    let mut intervals = Vec::new();
    for &[earlier, later] in seen.array_windows() {
        if let Ok(index) = rates
            .samples
            .binary_search_by_key(&later, |&(time, _)| time)
        {
            intervals.push(CpuInterval {
                from: sampling.sample_time(earlier),
                to: sampling.sample_time(later),
                cores: rates.samples[index].1,
            });
        }
    }
    Life {
        pod: pod.to_owned(),
        revision: revision.to_owned(),
        start: Seconds::LONG_AGO,
        created: None,
        readiness: None,
        first_sample: sampling.sample_time(seen[0]),
        last_sample: sampling.sample_time(seen[seen.len() - 1]),
        intervals,
    }
}

impl Events {
    fn fetch(
        server: &mut Server<'_>,
        queries: &Queries<'_>,
        grid: Range,
        has_restarts: bool,
    ) -> Result<Self> {
        let windows = grid.windows();
        let mut starts = Found::new();
        // A window shows only its last start, so a restart would pass for the pod's first start.
        let mut hidden_starts = Found::new();
        let exact_queries = queries.new_start_times(grid.step);
        for (query, exact) in queries.start_times(windows.step).iter().zip(exact_queries) {
            starts = server.query(query, windows)?;
            if !starts.is_empty() {
                if has_restarts {
                    hidden_starts = server.query(&exact, grid)?;
                }
                break;
            }
        }
        let creations = server.query(&queries.creation_times(windows.step), windows)?;
        let readiness = server.query(&queries.readiness(grid.step), grid)?;
        let pod = |labels: &Labels| label(labels, "pod").to_owned();
        let mut by_pod = BTreeMap::<String, Points>::new();
        for (labels, series) in &readiness {
            let samples = &mut by_pod.entry(pod(labels)).or_default().samples;
            samples.extend(Points::of(series).samples);
            samples.sort_by_key(|&(time, _)| time);
        }
        Ok(Self {
            starts: unix_times(starts.iter().chain(&hidden_starts), |labels| {
                (pod(labels), label(labels, "container").to_owned())
            }),
            creations: unix_times(&creations, pod),
            readiness: by_pod,
        })
    }

    /// Fills in the life's times. `used` is the CPU time in its first sample.
    fn date(&self, life: &mut Life, labels: &Labels, used: f64, sampling: Sampling) {
        let key = (life.pod.clone(), label(labels, "container").to_owned());
        let starts = self.starts.get(&key).map_or(&[][..], Vec::as_slice);
        let known =
            starts.partition_point(|&start| start <= life.first_sample + sampling.grid.step);
        match starts[..known].last() {
            Some(&start) if life.first_sample - start > YOUTH => return,
            Some(&start) => {
                life.start = start;
                let length = life.first_sample - start;
                // Over less time, the doubt about the sample's time would swamp the rate.
                if length >= sampling.grid.step && length <= sampling.freshness() {
                    let first = CpuInterval {
                        from: start,
                        to: life.first_sample,
                        cores: used / length.as_f64(),
                    };
                    life.intervals.insert(0, first);
                }
            }
            None => match estimated_start(life, used, sampling) {
                Some(start) => life.start = start,
                None => return,
            },
        }
        let earlier_starts = &starts[..known.saturating_sub(1)];
        life.created = self.creation(life, earlier_starts.last().copied());
        life.readiness = self.readiness_of(life, sampling);
    }

    fn creation(&self, life: &Life, previous_start: Option<Seconds>) -> Option<Seconds> {
        let creations = self.creations.get(&life.pod)?;
        let &created = creations.iter().rfind(|&&time| time <= life.start)?;
        let is_first_run = previous_start.is_none_or(|start| start < created);
        (is_first_run && life.start - created <= LONGEST_PENDING).then_some(created)
    }

    fn readiness_of(&self, life: &Life, sampling: Sampling) -> Option<Readiness> {
        let samples = &self.readiness.get(&life.pod)?.samples;
        let first = samples.partition_point(|&(time, _)| time < life.start);
        let end = life.last_sample + sampling.freshness() + sampling.state_interval;
        let mut last_unready = None;
        for &(seen, ready) in samples[first..]
            .iter()
            .take_while(|&&(time, _)| time <= end)
        {
            let time = sampling.sample_time(seen).max(life.start);
            if ready > 0.0 {
                let scrape_before = time - sampling.state_interval.max(sampling.grid.step);
                // With no sample just before, kube-state-metrics may have been down for a while.
                let earliest = last_unready.unwrap_or(life.start).min(scrape_before);
                return Some(Readiness {
                    earliest: earliest.max(life.start),
                    latest: time,
                });
            }
            last_unready = Some(time);
        }
        last_unready.map(|earliest| Readiness {
            earliest,
            latest: Seconds::NEVER,
        })
    }
}

/// Goes back from the first sample at the rate that follows it. None for an old container.
fn estimated_start(life: &Life, used: f64, sampling: Sampling) -> Option<Seconds> {
    let rates = life.intervals.iter().map(|interval| interval.cores);
    let highest = rates.clone().fold(LIKELY_STARTUP_CORES, f64::max);
    if used > highest * sampling.freshness().as_f64() {
        return None;
    }
    let first_rate = rates.clone().next().unwrap_or(highest);
    let age = Seconds((used / first_rate) as i64);
    Some(life.first_sample - age.clamp(Seconds::ZERO, sampling.scrape_interval))
}

/// The distinct values of series whose values are Unix times, in order.
fn unix_times<'a, K: Ord>(
    found: impl IntoIterator<Item = (&'a Labels, &'a Series)>,
    key: impl Fn(&Labels) -> K,
) -> BTreeMap<K, Vec<Seconds>> {
    let mut all = BTreeMap::<K, Vec<Seconds>>::new();
    for (labels, series) in found {
        let times = all.entry(key(labels)).or_default();
        for &value in &series.values {
            if (1.0..Seconds::NEVER.as_f64()).contains(&value) {
                times.push(Seconds(value as i64));
            }
        }
        times.sort();
        times.dedup();
    }
    all
}
