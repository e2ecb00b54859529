//! Fetches a workload's signals one by one: its replicas, its usage and its other metrics.

use std::collections::BTreeMap;

use super::demand::IdleUse;
use super::queries::Queries;
use super::{Client, Fetched, Range, Request, Target, idle};
use crate::base::error::{ErrorKind, Result, error};
use crate::base::words;
use crate::kube::autoscaler::Spec;
use crate::kube::pod::Resource;
use crate::note::FetchNote;
use crate::scenario::{Pod, RECORDED_REPLICAS, signal_names};
use crate::trace::points::Points;
use crate::trace::{Series, Trace};

pub struct Fetcher<'a> {
    client: &'a Client,
    request: &'a Request<'a>,
    /// What has been fetched so far.
    trace: Trace,
    idle: Vec<IdleUse>,
}

/// A metric of the autoscaler other than CPU and memory.
struct CustomMetric {
    signal: String,
    /// None if the query depends on the rules of a metrics adapter, which are not known.
    query: Option<String>,
}

impl<'a> Fetcher<'a> {
    pub fn new(client: &'a Client, request: &'a Request<'a>) -> Self {
        let trace = Trace {
            has_clock: true,
            ..Trace::default()
        };
        Self {
            client,
            request,
            trace,
            idle: Vec::new(),
        }
    }

    pub fn fetch(mut self, target: Option<&Target<'_>>) -> Result<Fetched> {
        for (signal, query) in self.request.user_queries {
            if !self.fetch_signal(signal, query)? {
                return Err(error!(
                    "the query for `{signal}` gives no sample in this range of time: {query}"
                ));
            }
        }
        if let Some(target) = target {
            self.fetch_workload(target)?;
        }
        Ok(Fetched {
            trace: self.trace,
            idle: self.idle,
        })
    }

    fn fetch_workload(&mut self, target: &Target<'_>) -> Result<()> {
        let autoscaler = &target.autoscaler;
        let namespace = self
            .request
            .namespace
            .or(autoscaler.object.namespace.as_deref());
        let mut queries = Queries::new(autoscaler, namespace, self.request.rate_window);
        if namespace.is_none() {
            queries.namespace = self.find_namespace(&queries)?;
        }
        self.fetch_replicas(&queries)?;
        for resource in Resource::BOTH {
            self.fetch_demand(&queries, &target.pod, resource)?;
        }
        for metric in self.custom_metrics(&queries, &autoscaler.spec) {
            self.fetch_custom_metric(metric)?;
        }

        let is_load = |series: &Series| series.name != RECORDED_REPLICAS;
        if !self.trace.series.iter().any(is_load) {
            let query = queries.usage(Resource::Cpu);
            let error = error!(
                "Prometheus has no samples for this workload. The query for CPU was: {query}"
            );
            return Err(error.help(
                "check --namespace and the range of time, \
                 or give your own PromQL with --query cpu=...",
            ));
        }
        Ok(())
    }

    /// The one namespace in which the workload's pods ran, if they ran at all.
    fn find_namespace(&mut self, queries: &Queries<'_>) -> Result<Option<String>> {
        let range = self.request.range.coarser();
        let found = self.query_by("namespace", &queries.namespaces(), range)?;
        if found.len() > 1 {
            let namespaces = words::list(found.keys());
            let error =
                error!("the manifest names no namespace, and such pods ran in {namespaces}");
            return Err(error
                .help("choose one with --namespace")
                .of_kind(ErrorKind::Setting));
        }
        Ok(found.into_keys().next())
    }

    /// Takes the first source of the replica count that has samples.
    fn fetch_replicas(&mut self, queries: &Queries<'_>) -> Result<()> {
        for query in queries.replicas() {
            if self.has(RECORDED_REPLICAS) {
                break;
            }
            self.fetch_signal(RECORDED_REPLICAS, &query)?;
        }
        Ok(())
    }

    /// Adds each container's demand for a resource, unless the user's query already gave it.
    fn fetch_demand(&mut self, queries: &Queries<'_>, pod: &Pod, resource: Resource) -> Result<()> {
        let range = self.request.range;
        let usages = self.query_by("container", &queries.usage(resource), range)?;
        if usages.is_empty() {
            return Ok(());
        }
        let counts = self.query_by("container", &queries.pod_count(resource), range)?;
        // Without the workload's manifest, a container of any name is the main one if it is alone.
        let is_lone_container = pod.is_invented && usages.len() == 1;
        for (name, usage) in usages {
            let container = match pod.spec.running().find(|container| container.name == name) {
                Some(container) => container,
                None if is_lone_container => &pod.main,
                None => {
                    self.trace
                        .notes
                        .warn(FetchNote::UnknownContainer { container: name });
                    continue;
                }
            };
            let signal = pod.signal(container, resource);
            if self.has(&signal) {
                continue;
            }
            let usage = Points::of(&usage);
            let Some(pods) = self.pods_behind(&usage, resource, counts.get(&name)) else {
                continue;
            };
            let idle = IdleUse::estimate(&container.name, resource, &usage, &pods);
            self.trace.series.push(idle.demand(signal, &usage, &pods));
            self.trace.notes.assume(idle.note());
            self.idle.push(idle);
        }
        Ok(())
    }

    /// The number of pods whose usage is in each sample. `count` is how many reported any.
    fn pods_behind(
        &self,
        usage: &Points,
        resource: Resource,
        count: Option<&Series>,
    ) -> Option<Vec<f64>> {
        // A rate spreads a pod's coming and going over its window, and so must the count.
        if resource == Resource::Cpu
            && let Some(replicas) = self.series(RECORDED_REPLICAS)
        {
            return Some(idle::window_means(
                &Points::of(replicas),
                usage.times(),
                self.request.rate_window,
                self.request.range.step,
            ));
        }
        Some(Points::of(count?).values_at(usage.times()).collect())
    }

    fn custom_metrics(&self, queries: &Queries<'_>, spec: &Spec) -> Vec<CustomMetric> {
        let mut metrics = Vec::new();
        match spec {
            Spec::Hpa(hpa) => {
                for source in hpa.sources().filter(|source| !source.kind.is_resource()) {
                    metrics.push(CustomMetric {
                        signal: source.name.to_owned(),
                        query: queries.custom(source),
                    });
                }
            }
            Spec::ScaledObject(object) => {
                for (index, trigger) in object.triggers.iter().enumerate() {
                    if trigger.is_resource() || trigger.r#type == "cron" {
                        continue;
                    }
                    // The user may have given a query under any of the trigger's names.
                    let mut names = signal_names(trigger, index);
                    if names.iter().any(|name| self.has(name)) {
                        continue;
                    }
                    let query = match trigger.r#type.as_str() {
                        "prometheus" => trigger.metadata.get("query").cloned(),
                        _ => None,
                    };
                    metrics.push(CustomMetric {
                        signal: names.swap_remove(0),
                        query,
                    });
                }
            }
        }
        metrics
    }

    fn fetch_custom_metric(&mut self, CustomMetric { signal, query }: CustomMetric) -> Result<()> {
        if let Some(query) = query
            && !self.has(&signal)
        {
            self.fetch_signal(&signal, &query)?;
        }
        if !self.has(&signal) {
            self.trace
                .notes
                .warn(FetchNote::MetricNotFetched { signal });
        }
        Ok(())
    }

    /// Adds the one series that a query gives to the trace. Returns false if it gives no sample.
    fn fetch_signal(&mut self, signal: &str, query: &str) -> Result<bool> {
        let found = self
            .client
            .query_range(query, self.request.range, &mut self.trace.notes)?;
        if found.len() > 1 {
            let names = words::list(found.values().map(|series| &series.name));
            let count = found.len();
            let error = error!("the query for `{signal}` gives {count} series: {names}");
            return Err(error.help("wrap it in sum(...), since a signal is a total"));
        }
        let Some(mut series) = found.into_values().find(Series::has_finite_value) else {
            return Ok(false);
        };
        series.name = signal.to_owned();
        self.trace.series.push(series);
        Ok(true)
    }

    /// The series that a query gives, by the value of one label.
    fn query_by(
        &mut self,
        label: &str,
        query: &str,
        range: Range,
    ) -> Result<BTreeMap<String, Series>> {
        let found = self
            .client
            .query_range(query, range, &mut self.trace.notes)?;
        let by_label = found
            .into_iter()
            .filter_map(|(mut labels, series)| Some((labels.remove(label)?, series)));
        Ok(by_label.collect())
    }

    fn series(&self, signal: &str) -> Option<&Series> {
        self.trace
            .series
            .iter()
            .find(|series| series.name == signal)
    }

    fn has(&self, signal: &str) -> bool {
        self.series(signal).is_some()
    }
}
