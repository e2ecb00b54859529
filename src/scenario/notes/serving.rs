//! What was fitted or assumed for `serving`, and what its model leaves out.

use crate::autoscaler::keda::TriggerSource;
use crate::base::units::Unit;
use crate::base::words::{amount, count, duration, list, number, percent};
use crate::kube::llm::{Aggregation, LlmServer};
use crate::note::{Note, Notes};
use crate::scenario::input::serving_settings::ServingSettings;
use crate::scenario::{CapacityOrigin, Declared, Scenario, amount_in_words, unit_of};
use crate::sim::{Live, RequestGauge, Requests};

impl Scenario {
    pub(super) fn note_serving(&self, notes: &mut Notes) {
        let (Some(serving), Some(requests)) =
            (&self.settings().serving, &self.model.workload.requests)
        else {
            return;
        };
        let declared = Declared::new(&self.spec, &self.pod);
        self.note_service_fit(serving, declared, notes);
        self.note_full_pod(serving, requests, declared, notes);
        let server = &requests.server.settings;
        if serving.timeout_seconds.is_none() {
            let retries = match server.retries {
                0 => ", and does not retry",
                _ => "",
            };
            let sentence = format!(
                "A caller gives up after {}{retries} (serving.timeoutSeconds, serving.retries).",
                duration(server.timeout_seconds)
            );
            notes.assume(Note::new("serving-timeout", sentence));
        }
        if serving.variation.is_none() {
            notes.assume(Note::new(
                "serving-variation",
                "Service times vary by as much as their mean (serving.variation).",
            ));
        }
        self.note_probes(requests, declared.llm, notes);
        self.note_pod_gauges(notes);
        notes.assume(match declared.llm {
            Some(server) => Note::new(
                "llm-batch-slows",
                format!(
                    "A request takes as long in a full batch as alone. {} slows as its batch \
                     grows, so serving.serviceSeconds should be that of a busy pod.",
                    server.name()
                ),
            ),
            None => Note::new(
                "no-thrashing",
                "An overloaded pod keeps its capacity. Real pods often thrash and serve less, so \
                 an overload can be worse than it is here.",
            ),
        });
    }

    fn note_service_fit(&self, serving: &ServingSettings, declared: Declared, notes: &mut Notes) {
        match self.service.outcome() {
            Some(Ok(fit)) => {
                let mut fitted = Vec::new();
                if serving.service_seconds.is_none() {
                    fitted.push(format!(
                        "a service time of {} s",
                        number(fit.service_seconds)
                    ));
                }
                if declared.workers(self.settings()).is_none() {
                    fitted.push(count(fit.workers, "worker"));
                }
                let full = amount(fit.per_pod, unit_of(&fit.signal));
                let sentence = format!(
                    "The recorded latency, taken as the p{} (serving.latencyPercentile), gives {}. \
                     A pod is then full at {full} of {}. \
                     On held-out time the fit is typically off by {} ({}).",
                    fit.percentile,
                    fitted.join(" and "),
                    fit.signal,
                    percent(fit.held_out_error),
                    count(fit.samples, "sample")
                );
                notes.assume(Note::new("fitted-serving", sentence));
            }
            Some(Err(error)) => {
                let sentence = format!("serving.workers is not fitted: {}.", error.message());
                notes.warn(Note::new("serving-not-fitted", sentence));
            }
            None => {}
        }
    }

    fn note_full_pod(
        &self,
        serving: &ServingSettings,
        requests: &Requests,
        declared: Declared,
        notes: &mut Notes,
    ) {
        let full = requests.full;
        let signal = &self.demand().signals[full.signal];
        let is_fitted = self.service.fit().is_some();
        let is_stated = self.capacity_origin(full) == CapacityOrigin::Stated;
        if signal.unit == Unit::Millicores && !is_stated && !is_fitted {
            let basis = match self.model.workload.throttle {
                Some(_) => "limit",
                None => "request",
            };
            let sentence = format!(
                "Requests queue once a pod has {} of cpu: its {basis} less its idle use \
                 (pods.capacity).",
                amount_in_words(signal.unit.value(full.per_pod), &signal.name)
            );
            notes.assume(Note::new("serving-full-pod", sentence));
        }
        let workers = requests.server.settings.workers;
        let basis = match declared.llm {
            _ if serving.workers.is_some() => return,
            Some(_) if declared.slots == Some(workers) => "as its command line says",
            None if declared.slots == Some(workers) => "its containerConcurrency",
            _ if is_fitted => return,
            _ if signal.unit == Unit::Millicores => "one for each core",
            _ => "going by its capacity",
        };
        let sentence = format!(
            "A pod works on {} at once, {basis} (serving.workers).",
            count(workers, "request")
        );
        notes.assume(Note::new("serving-workers", sentence));
    }

    fn note_probes(&self, requests: &Requests, llm: Option<LlmServer>, notes: &mut Notes) {
        let main = &self.pod.main;
        let probes = [
            ("readiness", &main.readiness_probe, requests.readiness),
            ("liveness", &main.liveness_probe, requests.liveness),
        ];
        let mut clauses = Vec::new();
        for (name, written, rule) in probes {
            clauses.push(match (rule, written, llm) {
                (Some(rule), ..) => format!(
                    "the {name} probe waits behind the requests, and fails after {}",
                    duration(rule.timeout.as_f64())
                ),
                (None, Some(_), Some(server)) => {
                    format!(
                        "the {name} probe passes, since {} answers it at once",
                        server.name()
                    )
                }
                (None, Some(_), None) => {
                    format!("the {name} probe passes, since it is no httpGet on the served port")
                }
                (None, None, _) => format!("there is no {name} probe"),
            });
        }
        let sentence = format!("Under load, {}.", clauses.join("; "));
        notes.assume(Note::new("serving-probes", sentence));
    }

    fn note_pod_gauges(&self, notes: &mut Notes) {
        let mut readings = Vec::new();
        let mut add = |name: &str, gauge, aggregation| {
            readings.push(format!(
                "`{name}` is {}",
                gauge_in_words(gauge, aggregation)
            ));
        };
        for trigger in self.polled_triggers() {
            if let (TriggerSource::Requests(gauge), Some(series)) =
                (&trigger.source, trigger.pod_series)
            {
                add(&trigger.name, *gauge, series.aggregation);
            }
        }
        if self.polled_triggers().is_empty() {
            for (index, metric) in self.hpa_spec().sources().enumerate() {
                for source in self.model.sources_of(index) {
                    if let Some(Live::Requests(gauge)) = source.live {
                        add(metric.name, gauge, Aggregation::Sum);
                    }
                }
            }
        }
        if !readings.is_empty() {
            let sentence = format!(
                "At each instant that it is read, {} (serving.metrics).",
                list(readings)
            );
            notes.assume(Note::new("pods-feed", sentence));
        }
    }
}

fn gauge_in_words(gauge: RequestGauge, aggregation: Aggregation) -> String {
    let what = match gauge {
        RequestGauge::Waiting => "waiting requests",
        RequestGauge::Running => "running requests",
        RequestGauge::InFlight => "waiting and running requests",
        RequestGauge::Served => "requests served a second",
    };
    match aggregation {
        Aggregation::Sum => format!("the simulated pods' {what}"),
        Aggregation::Mean => format!("the mean of the simulated pods' {what}"),
        Aggregation::Max => format!("an estimate of the fullest simulated pod's {what}"),
    }
}
