//! A first, coarse look at the server: where the workload ran, which pods are its own, and how
//! often they are scraped.

use std::collections::{BTreeMap, BTreeSet};

use super::clusters::refuse_mixed_clusters;
use crate::base::error::{Error, ErrorKind, Result, error};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::base::words;
use crate::kube::workload::pod::Resource;
use crate::note::Note;
use crate::prometheus::Range;
use crate::prometheus::client::server::{Found, Server, label};
use crate::prometheus::query::pod_names::{escape, pattern_of_namesakes};
use crate::prometheus::query::promql::Queries;

/// Prometheus' own default, for series that do not show their interval.
const DEFAULT_SCRAPE_INTERVAL: Seconds = Seconds(60);

pub struct Survey {
    /// The series of the workload's containers.
    pub containers: Found,
    /// The time between cAdvisor's samples.
    pub scrape_interval: Seconds,
    /// The time between those of kube-state-metrics.
    pub state_interval: Seconds,
}

impl Survey {
    /// Also narrows the `queries` to the workload's namespace and pods.
    pub fn take(server: &mut Server<'_>, queries: &mut Queries<'_>, range: Range) -> Result<Self> {
        let windows = range.windows();
        let window = windows.step;
        let mut containers = server.query(&queries.survey(Resource::Cpu, window), windows)?;
        if containers.is_empty() {
            containers = server.query(&queries.survey(Resource::Memory, window), windows)?;
        }
        let owners = server.query(&queries.owners(window), windows)?;
        let neighbours = narrow_to_own_pods(queries, &containers, &owners)?;
        containers.retain(|labels, _| !neighbours.contains(label(labels, "pod")));
        if let Some(example) = neighbours.first() {
            let sentence = format!(
                "Left out as another workload's: {}, such as {example}.",
                words::count(neighbours.len(), "pod")
            );
            server.notes.assume(Note::new("other-pods", sentence));
        }
        if queries.namespace.is_none() {
            queries.namespace = only_namespace(&containers)?;
        }
        let state = server.query(&queries.survey_of_state(window), windows)?;
        if queries.namespace.is_none() {
            queries.namespace = only_namespace(&state)?;
        }
        refuse_mixed_clusters(&containers, &state, queries.matchers)?;

        let intervals = server.query(&queries.scrape_interval(window), windows)?;
        // The longer one counts where the interval was changed within the range.
        let scrape_interval = percentile_of(&intervals, 0.9).map_or(DEFAULT_SCRAPE_INTERVAL, whole);
        let state_interval = percentile_of(&state, 0.9).map(|count| window.as_f64() / count);
        Ok(Self {
            containers,
            scrape_interval,
            state_interval: state_interval.map_or(scrape_interval, whole),
        })
    }

    /// The most series of containers that any window has.
    pub fn most_series(&self) -> usize {
        let mut by_window = BTreeMap::<_, usize>::new();
        for series in self.containers.values() {
            for &time in series.times.iter() {
                *by_window.entry(time).or_default() += 1;
            }
        }
        by_window.into_values().max().unwrap_or(0)
    }
}

fn percentile_of(found: &Found, share: f64) -> Option<f64> {
    let values = found.values().flat_map(|series| &series.values);
    let mut finite: Vec<f64> = values.copied().filter(|value| value.is_finite()).collect();
    percentile(&mut finite, share)
}

fn whole(interval: f64) -> Seconds {
    Seconds(interval.round() as i64).clamp(Seconds(1), Seconds::HOUR)
}

/// A pod's owner decides where kube-state-metrics gives it, and its name elsewhere.
/// Returns the pods that are left out.
fn narrow_to_own_pods(
    queries: &mut Queries<'_>,
    containers: &Found,
    owners: &Found,
) -> Result<BTreeSet<String>> {
    let names = queries.names;
    let mut is_owned = BTreeMap::new();
    for labels in owners.keys() {
        if let Some(owns) = names.owns(label(labels, "owner_kind"), label(labels, "owner_name")) {
            *is_owned.entry(label(labels, "pod")).or_default() |= owns;
        }
    }
    let exact_pattern = names.exact_pattern();
    let exact = regex_lite::Regex::new(&format!("^(?:{exact_pattern})$")).map_err(Error::new)?;
    let pods: BTreeSet<&str> = containers
        .keys()
        .map(|labels| label(labels, "pod"))
        .collect();
    // Other controllers than Kubernetes' own may spell their hashes otherwise.
    let has_other_hashes = !pods.iter().any(|pod| exact.is_match(pod));

    let mut patterns = BTreeSet::from([exact_pattern]);
    let mut neighbours = BTreeSet::new();
    let mut look_alikes = Vec::new();
    for pod in pods {
        let is_exact = exact.is_match(pod);
        let is_own_by_name = is_exact || (has_other_hashes && names.has_some_hash(pod));
        if !is_owned.get(pod).copied().unwrap_or(is_own_by_name) {
            neighbours.insert(pod.to_owned());
            if is_exact {
                look_alikes.push(escape(pod));
            }
        } else if !is_exact {
            patterns.insert(pattern_of_namesakes(pod));
        }
    }
    queries.pods = Vec::from_iter(patterns).join("|");
    queries.neighbours = (!look_alikes.is_empty()).then(|| look_alikes.join("|"));
    Ok(neighbours)
}

/// The one namespace of these series, if there are any.
fn only_namespace(found: &Found) -> Result<Option<String>> {
    let mut namespaces: BTreeSet<&str> = found
        .keys()
        .map(|labels| label(labels, "namespace"))
        .collect();
    namespaces.remove("");
    if namespaces.len() > 1 {
        let namespaces = words::list(namespaces);
        let error = error!("the manifest names no namespace, and such pods ran in {namespaces}");
        return Err(error
            .help("choose one with --namespace")
            .of_kind(ErrorKind::Setting));
    }
    Ok(namespaces.pop_first().map(str::to_owned))
}
