//! A workload's history from Prometheus: the queries, the client, and the step from usage to demand.

mod client;
mod idle;
mod queries;

use std::collections::BTreeMap;

pub use client::{Client, Connection, Range};
use serde_json::{Map, Value, json};

use self::queries::Queries;
use crate::base::error::{Result, error};
use crate::base::units::{Amount, Seconds};
use crate::base::words;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::pod::Resource;
use crate::note::Notes;
use crate::scenario::{Pod, RECORDED_REPLICAS, signal_names};
use crate::trace::points::Points;
use crate::trace::{Series, Trace};

/// What to ask for.
pub struct Request<'a> {
    pub range: Range,
    /// The window of `rate`.
    pub rate_window: Seconds,
    /// The user's own PromQL, by signal. Each takes the place of what would be built for that signal.
    pub own_queries: &'a BTreeMap<String, String>,
    pub namespace: Option<&'a str>,
}

#[derive(Debug, Default)]
pub struct Fetched {
    /// Each series is named for its signal.
    pub trace: Trace,
    /// The scenario's `pods.containers`: the idle amounts that were taken out of the demand.
    pub containers: Map<String, Value>,
}

/// The user's own queries and, for an autoscaler, those of its workload.
pub fn fetch(
    client: &Client,
    request: &Request<'_>,
    workload: Option<(&AutoscalerManifest, &Pod)>,
) -> Result<Fetched> {
    let mut fetcher = Fetcher {
        client,
        request,
        fetched: Fetched::default(),
        notes: Notes::default(),
    };
    for (signal, query) in request.own_queries {
        let series = fetcher.one(signal, query)?;
        fetcher.fetched.trace.series.push(series.ok_or_else(|| {
            error!("the query for `{signal}` gives no sample in this range of time: {query}")
        })?);
    }
    if let Some((autoscaler, pod)) = workload {
        fetcher.workload(autoscaler, pod)?;
    }
    let Fetcher {
        mut fetched, notes, ..
    } = fetcher;
    (fetched.trace.has_clock, fetched.trace.notes) = (true, notes);
    Ok(fetched)
}

struct Fetcher<'a> {
    client: &'a Client,
    request: &'a Request<'a>,
    fetched: Fetched,
    notes: Notes,
}

impl Fetcher<'_> {
    fn has(&self, signal: &str) -> bool {
        self.fetched
            .trace
            .series
            .iter()
            .any(|series| series.name == signal)
    }

    /// A query that must give one series at most.
    fn one(&mut self, signal: &str, query: &str) -> Result<Option<Series>> {
        let mut found = self
            .client
            .query_range(query, self.request.range, &mut self.notes)?;
        if found.len() > 1 {
            let names = words::list(found.values().map(|series| &series.name));
            return Err(error!(
                "the query for `{signal}` gives {} series: {names}",
                found.len()
            )
            .help("wrap it in sum(...), since a signal is a total"));
        }
        Ok(found
            .pop_first()
            .map(|(_, series)| Series {
                name: signal.to_owned(),
                ..series
            })
            .filter(|series| !series.finite().is_empty()))
    }

    fn by(&mut self, label: &str, query: &str, range: Range) -> Result<BTreeMap<String, Series>> {
        let found = self.client.query_range(query, range, &mut self.notes)?;
        Ok(found
            .into_iter()
            .filter_map(|(mut labels, series)| Some((labels.remove(label)?, series)))
            .collect())
    }

    fn workload(&mut self, autoscaler: &AutoscalerManifest, pod: &Pod) -> Result<()> {
        let mut queries = Queries::new(
            autoscaler,
            self.request
                .namespace
                .or(autoscaler.object.namespace.as_deref()),
            self.request.rate_window,
        );
        if queries.namespace.is_none() {
            let found = self.by(
                "namespace",
                &queries.namespaces(),
                self.request.range.coarser(),
            )?;
            if found.len() > 1 {
                let error = error!(
                    "the manifest names no namespace, and such pods ran in {}",
                    words::list(found.keys())
                );
                return Err(error.help("choose one with --namespace"));
            }
            queries.namespace = found.into_keys().next();
        }
        if !self.has(RECORDED_REPLICAS) {
            for query in queries.replicas() {
                if let Some(series) = self.one(RECORDED_REPLICAS, &query)? {
                    self.fetched.trace.series.push(series);
                    break;
                }
            }
        }
        Resource::BOTH
            .into_iter()
            .try_for_each(|resource| self.usage(&queries, pod, resource))?;
        self.custom_metrics(&queries, autoscaler)?;
        if self
            .fetched
            .trace
            .series
            .iter()
            .all(|series| series.name == RECORDED_REPLICAS)
        {
            let help = "check --namespace and the range of time, or give your own PromQL with --query cpu=...";
            return Err(error!(
                "Prometheus has no samples for this workload. The query for CPU was: {}",
                queries.usage(Resource::Cpu)
            )
            .help(help));
        }
        Ok(())
    }

    fn usage(&mut self, queries: &Queries<'_>, pod: &Pod, resource: Resource) -> Result<()> {
        let (range, usage) = (
            self.request.range,
            self.by("container", &queries.usage(resource), self.request.range)?,
        );
        let counts = if usage.is_empty() {
            BTreeMap::new()
        } else {
            self.by("container", &queries.pods(resource), range)?
        };
        let recorded = self
            .fetched
            .trace
            .series
            .iter()
            .find(|series| series.name == RECORDED_REPLICAS)
            .map(Points::of);
        let is_lone = pod.is_invented && usage.len() == 1;
        for (name, series) in usage {
            let Some(container) = pod
                .spec
                .running()
                .find(|own| own.name == name)
                .or(is_lone.then_some(&pod.main))
            else {
                self.notes.warn(format!("The container `{name}` is not in the manifests, so it is left out. If the HPA counts it, add it under pods.containers."));
                continue;
            };
            let signal = pod.signal(container, resource);
            if self.has(&signal) {
                continue;
            }
            let mut usage = Points::of(&series);
            let times = || usage.samples.iter().map(|sample| sample.0);
            // A rate spreads a pod's coming and going over its window, and so must the count that goes with it.
            let pods: Vec<f64> = match (&recorded, counts.get(&name)) {
                (Some(recorded), _) if resource == Resource::Cpu => {
                    idle::window_means(recorded, times(), self.request.rate_window, range.step)
                }
                (_, Some(count)) => Points::of(count).values_at(times()).collect(),
                _ => continue,
            };
            let (idle, is_measured) = idle::estimate(&usage.samples, &pods, resource);
            let (unit, key) = (
                resource.unit(),
                if resource == Resource::Cpu {
                    "idleCpu"
                } else {
                    "idleMemory"
                },
            );
            // Whole millicores and whole mebibytes, rounded down so that no demand turns negative.
            let (grain, suffix) = if resource == Resource::Cpu {
                (1, "m")
            } else {
                (1 << 20, "Mi")
            };
            let grains = (idle * unit.per_one() as f64 / grain as f64 + 0.01) as i64;
            usage
                .samples
                .iter_mut()
                .zip(pods)
                .for_each(|(sample, pods)| {
                    sample.1 = (sample.1 - unit.value(Amount(grains * grain)) * pods).max(0.0)
                });
            let rounded = usage.samples.iter().map(|&(time, value)| {
                (
                    time.into(),
                    unit.value(Amount(unit.per_one()).scaled(value)),
                )
            });
            self.fetched.trace.series.push(Series::new(signal, rounded));
            self.fetched
                .containers
                .entry(&container.name)
                .or_insert(json!({}))[key] = format!("{grains}{suffix}").into();
            let basis = if is_measured {
                "from how usage moved with the replica count"
            } else {
                "a guess, as the replica count hardly changed"
            };
            self.notes.assume(format!(
                "An idle {} uses {grains}{suffix} of {}: {basis} ({key}).",
                container.name,
                resource.name()
            ));
        }
        Ok(())
    }

    /// Those that can be found without knowing the metrics adapter's rules.
    fn custom_metrics(
        &mut self,
        queries: &Queries<'_>,
        autoscaler: &AutoscalerManifest,
    ) -> Result<()> {
        let wanted: Vec<(String, Option<String>)> = match &autoscaler.spec {
            Spec::Hpa(hpa) => hpa
                .sources()
                .filter(|own| !own.kind.is_resource())
                .map(|own| (own.name.to_owned(), queries.custom(own)))
                .collect(),
            Spec::ScaledObject(object) => {
                let external = object
                    .triggers
                    .iter()
                    .enumerate()
                    .filter(|(_, own)| !own.is_resource() && own.r#type != "cron");
                let is_asked = |names: &Vec<String>| names.iter().any(|name| self.has(name));
                let named = external
                    .map(|(index, own)| (signal_names(own, index), own))
                    .filter(|(names, _)| !is_asked(names));
                named
                    .map(|(mut names, own)| {
                        (
                            names.swap_remove(0),
                            own.metadata
                                .get("query")
                                .filter(|_| own.r#type == "prometheus")
                                .cloned(),
                        )
                    })
                    .collect()
            }
        };
        for (signal, query) in wanted {
            if !self.has(&signal) {
                match query.map(|query| self.one(&signal, &query)).transpose()?.flatten() {
                    Some(series) => self.fetched.trace.series.push(series),
                    None => self.notes.warn(format!(
                        "Nothing was fetched for the metric `{signal}`: give its total with --query '{signal}=PROMQL'."
                    )),
                }
            }
        }
        Ok(())
    }
}
