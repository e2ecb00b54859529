//! From a trace's series to one signal: select, take the rate, sum, and rebuild a total from per-pod values.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::pod::Pod;
use super::settings::{SignalSettings, TraceSettings};
use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::base::words;
use crate::kube::quantity::Quantity;
use crate::trace::points::Points;
use crate::trace::{Measure, Series, Trace};

/// The files that a scenario's trace names, as read.
pub type Files = BTreeMap<PathBuf, Arc<Trace>>;

pub struct Binder<'a> {
    pub settings: &'a TraceSettings,
    pub files: &'a Files,
    /// The trace's own file, or what was generated.
    pub main: Option<&'a Trace>,
    pub pod: &'a Pod,
}

/// A signal, in cores, bytes or its own unit once multiplied by `scale`.
pub struct Bound<'a> {
    pub points: Points,
    pub scale: f64,
    pub trace: &'a Trace,
}

impl<'a> Binder<'a> {
    /// The names that a signal answers to: the main container's may also carry its name.
    pub fn aliases(&self, signal: &str) -> Vec<String> {
        let of_main = self
            .pod
            .subject_of(signal)
            .filter(|_| !signal.contains(':'));
        [signal.to_owned()]
            .into_iter()
            .chain(of_main.map(|(main, _)| format!("{signal}:{}", main.name)))
            .collect()
    }

    /// None if the scenario does not bind it and no series has its name.
    pub fn bind(&self, signal: &str) -> Result<Option<Bound<'a>>> {
        let aliases = self.aliases(signal);
        if let Some((name, settings)) = aliases
            .iter()
            .find_map(|name| self.settings.signals.get_key_value(name))
        {
            return self.derive(name, settings).map(Some);
        }
        let present = aliases
            .iter()
            .find(|name| self.main.is_some_and(|trace| !trace.named(name).is_empty()));
        present
            .map(|name| self.derive(name, &SignalSettings::default()))
            .transpose()
    }

    fn trace(&self, file: Option<&PathBuf>) -> Result<&'a Trace> {
        let trace = file.map_or(self.main, |file| self.files.get(file).map(Arc::as_ref));
        trace.ok_or_else(|| {
            error!("a signal has no file to come from")
                .help("set trace.file, which cannot change within a sweep")
        })
    }

    fn derive(&self, signal: &str, settings: &SignalSettings) -> Result<Bound<'a>> {
        let trace = self.trace(settings.file.as_ref())?;
        let key = crate::base::path::KeyPath::of("trace.signals").key(signal);
        let refuse = |error: crate::Error| Err(trace.error(error));
        let pattern = settings.column.as_deref().unwrap_or(signal);
        let chosen = trace.select(pattern)?;
        if chosen.len() > 1 && !settings.sum {
            let error = error!(
                "`{pattern}` matches {} series: {}",
                chosen.len(),
                words::list(chosen.iter().map(|own| &own.name))
            );
            return refuse(error.help(format!(
                "name one, or add them up with --set {key}.sum=true"
            )));
        }
        let mut parts = Vec::new();
        for series in &chosen {
            series.fault.clone().map_or(Ok(()), Err)?;
            if settings.rate.is_none() && is_counter(series) {
                let what = if series.measure == Measure::PerInterval {
                    "a total for each interval"
                } else {
                    "a counter"
                };
                return refuse(
                    error!("`{}` is {what}, not a load", series.name)
                        .help(format!("take its rate a second with --set {key}.rate=true, or keep it with rate=false")),
                );
            }
            if settings.percent_of.is_none() && is_percent(series, signal) {
                return refuse(
                    error!(
                        "`{}` is in percent. Utilization falls as pods are added, so it cannot be replayed as demand",
                        series.name
                    )
                    .help(format!(
                        "say what it is a percentage of, and how many pods ran: \
                     --set {key}.percentOf=request (or limit, or a quantity) --set {key}.replicas=SERIES_OR_COUNT"
                    )),
                );
            }
            parts.push(if settings.rate == Some(true) {
                Points::rate_of(series)
            } else {
                Points::of(series)
            });
        }
        let mut points = if parts.len() == 1 {
            parts.remove(0)
        } else {
            Points::sum(parts)
        };
        if points.samples.is_empty() {
            return refuse(error!(
                "`{pattern}` has no finite value{}",
                if settings.rate == Some(true) {
                    "s to take a rate of"
                } else {
                    ""
                }
            ));
        }
        let scale = settings.scale.unwrap_or(1.0);
        if scale < 0.0 {
            return Err(error!("{key}.scale is {scale}, and must not be negative"));
        }
        let whole = settings.percent_of.as_deref().map(|base| {
            self.whole(signal, base)
                .map_err(|e| e.about(format!("{key}.percentOf")))
        });
        let scale = whole
            .transpose()?
            .map_or(scale, |whole| scale * whole / 100.0);
        let Some(replicas) = &settings.replicas else {
            if settings.percent_of.is_some() && !settings.sum {
                return refuse(
                    error!("`{pattern}` is one pod's percentage, and total demand needs the pods that ran").help(
                        format!(
                            "--set {key}.replicas=SERIES_OR_COUNT, or {key}.sum=true if there is a series for each pod"
                        ),
                    ),
                );
            }
            return Ok(Bound {
                points,
                scale,
                trace,
            });
        };
        let replicas = self.replicas(
            replicas,
            self.trace(settings.replicas_file.as_ref().or(settings.file.as_ref()))?,
            &points,
        )?;
        // Demand is what the load costs above the idle amount, which each pod's usage includes.
        let idle = self
            .pod
            .subject_of(signal)
            .and_then(|(own, resource)| Some(resource.unit().value(self.pod.idle(own, resource)?)));
        points
            .samples
            .retain(|sample| sample.0 >= replicas.samples[0].0);
        let counts: Vec<f64> = replicas
            .values_at(points.samples.iter().map(|sample| sample.0))
            .collect();
        for ((_, value), pods) in points.samples.iter_mut().zip(counts) {
            // A negative value stays negative, to be refused with the others.
            *value = (*value * scale - idle.unwrap_or(0.0)).max(value.min(0.0)) * pods;
        }
        if points.samples.is_empty() {
            return refuse(error!(
                "`{pattern}` and its replica series have no time in common"
            ));
        }
        Ok(Bound {
            points,
            scale: 1.0,
            trace,
        })
    }

    /// What 100% is, in cores or bytes.
    fn whole(&self, signal: &str, base: &str) -> Result<f64> {
        let subject = self.pod.subject_of(signal);
        let milli = match base {
            "request" => subject.and_then(|(container, resource)| container.request(resource)),
            "limit" => subject.and_then(|(container, resource)| container.limit(resource)),
            quantity => Some(
                quantity
                    .parse::<Quantity>()
                    .and_then(Quantity::milli)
                    .map_err(|e| e.help("write request, limit or a quantity"))?,
            ),
        };
        milli
            .map(|milli| milli.as_f64() / 1000.0)
            .ok_or_else(|| error!("`{signal}` has no {base}").help("write the quantity itself"))
    }

    fn replicas(&self, name: &str, trace: &Trace, usage: &Points) -> Result<Points> {
        let (count, series) = (
            name.parse::<f64>().ok().filter(|count| count.is_finite()),
            trace.select(name),
        );
        let points = match (count, series.as_deref()) {
            (Some(count), Err(_)) => Points {
                samples: vec![(usage.samples[0].0, count)],
                overruled: 0,
            },
            (_, Ok([only])) => only
                .fault
                .clone()
                .map_or_else(|| Ok(Points::of(only)), Err)?,
            (_, Ok(several)) => {
                return Err(trace.error(error!(
                    "`{name}` matches {} series, and the replicas are one",
                    several.len()
                )));
            }
            (None, Err(cause)) => return Err(cause.clone()),
        };
        if points.samples.is_empty() {
            Err(trace.error(error!("`{name}` has no finite value")))
        } else {
            Ok(points)
        }
    }
}

/// By Prometheus' naming, and by hardly ever falling.
fn is_counter(series: &Series) -> bool {
    let is_named_so = series
        .name
        .split('{')
        .next()
        .is_some_and(|name| name.ends_with("_total") && !name.contains(['(', ':']));
    let only_rises = || {
        let samples = series.finite();
        let falls = samples
            .windows(2)
            .filter(|pair| pair[1].1 < pair[0].1)
            .count();
        falls * 4
            < samples
                .windows(2)
                .filter(|pair| pair[1].1 > pair[0].1)
                .count()
    };
    series.measure == Measure::PerInterval || (is_named_so && only_rises())
}

/// By its cells or its name. A series with the signal's very name is that signal, whatever the name says.
fn is_percent(series: &Series, signal: &str) -> bool {
    let name = series.name.to_lowercase();
    let is_named_so = ["%", "percent", "utilization", "utilisation"]
        .iter()
        .any(|word| name.contains(word));
    series.measure == Measure::Percent || (is_named_so && series.name != signal)
}

impl Bound<'_> {
    pub fn span(&self) -> (Seconds, Seconds) {
        (
            self.points.samples[0].0,
            self.points.samples[self.points.samples.len() - 1].0,
        )
    }
}
