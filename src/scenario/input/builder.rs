//! A scenario made from text and samples that a program holds, with no file.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::draft::Draft;
use super::open::{pick_autoscaler, read_manifests};
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, Place, Result, error};
use crate::base::path::KeyPath;
use crate::base::source::Source;
use crate::kube::bundle::Bundle;
use crate::scenario::Scenario;
use crate::scenario::build::assemble::in_manifest;
use crate::trace::time::Millis;
use crate::trace::{MAX_SAMPLES, Series, Trace};

/// What errors call the samples, where they would name a trace's file.
const SAMPLES: &str = "samples";

/// Makes a [`Scenario`] from text and samples in memory. It reads no file.
///
/// ```
/// use hpasim::{Scenario, Score};
///
/// let hpa = "
/// apiVersion: autoscaling/v2
/// kind: HorizontalPodAutoscaler
/// metadata: {name: web}
/// spec:
///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
///   maxReplicas: 20
///   metrics:
///   - type: Resource
///     resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}
/// ";
/// let scenario = Scenario::builder()
///     .manifests(hpa)
///     .settings("pods: {requests: {cpu: 1}}")
///     .samples("cpu", [(0, 1.0), (600, 4.0), (1800, 4.0)])
///     .build()?;
///
/// // Four cores at half of one core each take eight pods.
/// assert_eq!(scenario.scores().get(Score::PeakReplicas), Some(8.0));
/// # Ok::<(), hpasim::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct ScenarioBuilder {
    manifests: Vec<String>,
    settings: Option<String>,
    series: Vec<(String, Vec<(i64, f64)>)>,
}

impl Scenario {
    /// Starts a scenario that is made in memory. [`ScenarioBuilder`] has an example.
    pub fn builder() -> ScenarioBuilder {
        ScenarioBuilder::default()
    }
}

impl ScenarioBuilder {
    /// Adds Kubernetes objects in YAML or JSON: the autoscaler and, if you have it, its workload.
    pub fn manifests(mut self, text: impl Into<String>) -> Self {
        self.manifests.push(text.into());
        self
    }

    /// Sets the text of a scenario file, without the keys that name files, in place of any earlier
    /// text. By default every setting has its default.
    pub fn settings(mut self, text: impl Into<String>) -> Self {
        self.settings = Some(text.into());
        self
    }

    /// Adds a series of `(seconds, value)` samples in order of time. Each value holds until the next.
    ///
    /// A series feeds the signal of the same name, such as `cpu`, `memory` or a custom metric, unless
    /// `trace.signals` in the settings says otherwise. Values are the whole workload's demand, in
    /// cores, bytes or the metric's unit. All series count seconds from one origin, and are never
    /// read as dates: `trace.start` gives the first sample its date.
    pub fn samples(
        mut self,
        name: impl Into<String>,
        samples: impl IntoIterator<Item = (i64, f64)>,
    ) -> Self {
        self.series
            .push((name.into(), samples.into_iter().collect()));
        self
    }

    /// Checks everything and makes the scenario.
    ///
    /// # Errors
    ///
    /// Fails as [`Scenario::open`] does. It also fails if the settings name a file, if two series
    /// share a name, or if a series is empty, is out of order, or has a negative or non-finite value.
    pub fn build(self) -> Result<Scenario> {
        let draft = match self.settings {
            Some(text) => Draft::parse(Source::new("settings", text), &[])?,
            None => Draft::read(None, &[])?,
        };
        refuse_files(&draft)?;
        let bundle = parse_manifests(self.manifests)?;
        let object = pick_autoscaler(&bundle, &draft)?;
        let has_generator = draft.settings.trace.generate.is_some();
        let mut inputs = read_manifests(draft, &bundle, object)?;
        if !self.series.is_empty() {
            let trace = trace_of(self.series)
                .map_err(|error| error.at(Place::file(SAMPLES)).of_kind(ErrorKind::Trace))?;
            inputs.traces.samples = Some(Arc::new(trace));
        } else if !has_generator {
            return Err(error!("the scenario has no load")
                .help("call `samples`, or put `trace.generate` in the settings")
                .of_kind(ErrorKind::Trace));
        }
        Scenario::assemble(inputs, None)
    }
}

fn refuse_files(draft: &Draft) -> Result<()> {
    let refuse = |key, method| {
        let error = error!("names a file, and a scenario that is built in memory reads none")
            .help(format!("leave it out, and call `{method}`"));
        Err(draft.blame(Fault::fatal(KeyPath::of(key), error)))
    };
    if !draft.settings.manifests.is_empty() {
        return refuse("manifests", "manifests");
    }
    if draft.settings.trace.files().next().is_some() {
        return refuse("trace", "samples");
    }
    Ok(())
}

fn parse_manifests(texts: Vec<String>) -> Result<Bundle> {
    if texts.is_empty() {
        return Err(error!("no manifests are given").help("call `manifests` with an autoscaler"));
    }
    let mut bundle = Bundle::default();
    for (index, text) in texts.into_iter().enumerate() {
        let source = Source::new(&format!("manifests[{index}]"), text);
        bundle.add(source).map_err(in_manifest)?;
    }
    Ok(bundle)
}

fn trace_of(named_samples: Vec<(String, Vec<(i64, f64)>)>) -> Result<Trace> {
    let total: usize = named_samples.iter().map(|(_, samples)| samples.len()).sum();
    if total > MAX_SAMPLES {
        let error = error!("there are {total} samples, beyond the limit of {MAX_SAMPLES}");
        return Err(error.of_kind(ErrorKind::Limit));
    }
    let mut names = BTreeSet::new();
    let mut series = Vec::new();
    for (name, samples) in named_samples {
        if !names.insert(name.clone()) {
            return Err(error!("`{name}` is given twice").help("give each series in one call"));
        }
        series.push(checked_series(&name, &samples)?);
    }
    Ok(Trace {
        file: SAMPLES.into(),
        series,
        ..Trace::default()
    })
}

fn checked_series(name: &str, samples: &[(i64, f64)]) -> Result<Series> {
    if samples.is_empty() {
        return Err(error!("`{name}` has no sample"));
    }
    let mut checked = Vec::with_capacity(samples.len());
    let mut previous = None;
    for &(seconds, value) in samples {
        let Some(time) = Millis::from_seconds(seconds as f64) else {
            return Err(error!(
                "`{name}` has a sample at second {seconds}, which is centuries away"
            )
            .help("count time in seconds, not in a smaller unit"));
        };
        if let Some(previous) = previous
            && seconds <= previous
        {
            return Err(error!(
                "`{name}` has a sample at second {seconds} after one at second {previous}"
            )
            .help("sort the samples by time, and keep one for each second"));
        }
        if !(value.is_finite() && value >= 0.0) {
            return Err(error!(
                "`{name}` is {value} at second {seconds}, and must be a finite number, 0 or more"
            )
            .help("leave that sample out, and the value before it holds"));
        }
        checked.push((time, value));
        previous = Some(seconds);
    }
    Ok(Series::new(name, checked))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HPA: &str = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, \
        spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}}";
    const STEADY: [(i64, f64); 2] = [(0, 1.0), (60, 1.0)];

    fn web() -> ScenarioBuilder {
        let builder = Scenario::builder().manifests(HPA);
        builder.settings("pods: {requests: {cpu: 1}}")
    }

    #[track_caller]
    fn assert_refused(builder: ScenarioBuilder, kind: ErrorKind, words: &str) {
        let error = builder.build().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(error.kind(), kind, "{error}");
    }

    #[test]
    fn samples_outlast_a_change_of_the_trace_settings() {
        let scenario = web().samples("cpu", STEADY).build().unwrap();
        let scaled = scenario.set("trace.signals.cpu.scale", 4).unwrap();
        let peak = |scenario: &Scenario| scenario.scores().get(crate::Score::PeakReplicas);
        assert_eq!(peak(&scenario), Some(2.0));
        assert_eq!(peak(&scaled), Some(5.0));
    }

    #[test]
    fn bad_samples_are_refused() {
        let cases: [(&[(i64, f64)], &str); 7] = [
            (&[], "`cpu` has no sample"),
            (&[(0, 1.0)], "one moment only"),
            (&[(0, 1.0), (60, f64::NAN)], "is NaN at second 60"),
            (&[(0, -1.0), (60, 1.0)], "is -1 at second 0"),
            (&[(60, 1.0), (0, 1.0)], "second 0 after one at second 60"),
            (&[(0, 1.0), (0, 2.0)], "second 0 after one at second 0"),
            (&[(0, 1.0), (i64::MAX, 1.0)], "centuries away"),
        ];
        for (samples, words) in cases {
            assert_refused(
                web().samples("cpu", samples.to_vec()),
                ErrorKind::Trace,
                words,
            );
        }
        let twice = web().samples("cpu", STEADY).samples("cpu", STEADY);
        assert_refused(twice, ErrorKind::Trace, "given twice");
        assert_refused(web(), ErrorKind::Trace, "call `samples`");
    }

    #[test]
    fn errors_tell_their_kind() {
        let loaded = || web().samples("cpu", STEADY);
        assert_refused(
            loaded().manifests("a: ["),
            ErrorKind::Manifest,
            "manifests[1]",
        );
        assert_refused(
            loaded().settings("trace: load.csv"),
            ErrorKind::Setting,
            "reads none",
        );
        assert_refused(
            loaded().settings("pods: {colour: red}"),
            ErrorKind::Setting,
            "settings:1",
        );
        assert_refused(
            web().samples("rps", STEADY),
            ErrorKind::Trace,
            "nothing supplies",
        );
        let decades = web().samples("cpu", [(0, 1.0), (1_000_000_000, 1.0)]);
        assert_refused(decades, ErrorKind::Limit, "beyond the limit");
    }
}
