//! The built-in workloads, scaled to the candidates, as scenarios.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Baseline, Candidate, Scale, Workloads, first_of};
use crate::base::document::{Document, parse_value};
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Milli;
use crate::base::words;
use crate::kube::quantity::Quantity;
use crate::kube::workload::Workload;
use crate::kube::workload::pod::Resource;
use crate::note::{Note, Notes};
use crate::scenario::{Draft, Files, Override, Pod, Scenario, amount_in_words, wanted_signals};
use crate::trace::generate::Generator;

/// What a container requests where no workload says.
const DEFAULT_REQUESTS: [(Resource, &str); 2] = [(Resource::Cpu, "1"), (Resource::Memory, "1Gi")];

const LATEST_VERSION: u64 = 2;

/// The workloads of one version, each with its name.
struct Suite {
    version: u64,
    workloads: Vec<(String, Entry)>,
}

/// One workload.
#[derive(Deserialize)]
struct Entry {
    /// A scenario's `trace.generate`.
    generate: Value,
    /// The highest load, in multiples of the suite's peak.
    reach: Option<f64>,
    #[serde(default)]
    disruptions: Vec<Value>,
}

impl Suite {
    fn of_version(version: u64) -> Result<Self> {
        if !(1..=LATEST_VERSION).contains(&version) {
            return Err(error!(
                "the baseline is of suite version {version}, and this release has versions 1 to \
                 {LATEST_VERSION}"
            ));
        }
        let first = parse_value(include_str!("suite.yaml"))?;
        let mut written = Map::deserialize(&first["workloads"]).map_err(Error::new)?;
        for generator in written.values_mut() {
            *generator = json!({"generate": generator});
        }
        if version >= 2 {
            let added = parse_value(include_str!("suite-2.yaml"))?;
            written.extend(Map::deserialize(added).map_err(Error::new)?);
        }
        let mut workloads = Vec::new();
        for (name, entry) in written {
            workloads.push((name, Entry::deserialize(entry).map_err(Error::new)?));
        }
        Ok(Self { version, workloads })
    }
}

/// What all the suite's scenarios share: the first candidate's pods, and the user's overrides.
struct Template<'a> {
    first: &'a Candidate,
    workload: Option<Workload>,
    overrides: Vec<Override>,
}

impl Workloads {
    /// The built-in suite. With a baseline, it is scaled as it was for that.
    pub fn of_suite(
        candidates: &[Candidate],
        overrides: &[Override],
        baseline: Option<&Baseline>,
    ) -> Result<Self> {
        let name = &first_of(candidates)?.name;
        let saved = baseline.and_then(|baseline| baseline.scale_of(name));
        let suite = Suite::of_version(saved.map_or(LATEST_VERSION, |saved| saved.suite_version))?;

        let mut notes = Notes::default();
        let template = Template::new(first_of(candidates)?, overrides, &mut notes)?;
        let mut scale = template.scale_for(candidates, &suite)?;
        if let Some(saved) = saved {
            scale.peak_pods = saved.peak_pods;
            scale.per_pod.extend(saved.per_pod.clone());
        }
        notes.assume(scale_note(suite.version, &scale, saved.is_some()));
        if candidates[1..]
            .iter()
            .any(|candidate| candidate.workload.is_none())
        {
            let sentence = format!("A candidate without a workload runs in the pods of {name}.");
            notes.assume(Note::new("shared-pods", sentence));
        }

        let mut scenarios = Vec::new();
        for (name, entry) in &suite.workloads {
            scenarios.push((name.clone(), template.scenario(entry, &scale)?));
        }
        Ok(Self {
            scenarios,
            scale: Some(scale),
            notes,
        })
    }
}

impl<'a> Template<'a> {
    fn new(first: &'a Candidate, overrides: &[Override], notes: &mut Notes) -> Result<Self> {
        let mut template = Self {
            first,
            workload: Workload::find(&first.bundle, &first.autoscaler)?,
            overrides: overrides.to_vec(),
        };
        let pod = template.pod(&template.draft()?)?;
        if !pod.is_invented {
            return Ok(template);
        }
        for (resource, request) in DEFAULT_REQUESTS {
            for container in pod.spec.running() {
                if container.request(resource).is_none() {
                    let path = KeyPath::of("pods.containers")
                        .key(&container.name)
                        .key("requests")
                        .key(resource.name());
                    template.overrides.push((path, request.into()));
                    let sentence = format!(
                        "{} has no workload beside it, so a container requests 1 core and 1Gi \
                         (--request).",
                        first.name
                    );
                    notes.assume(Note::new("default-requests", sentence));
                }
            }
        }
        Ok(template)
    }

    fn draft(&self) -> Result<Draft> {
        Draft::read(None, &self.overrides)
    }

    fn pod(&self, draft: &Draft) -> Result<Pod> {
        Pod::new(self.workload.as_ref(), &self.first.autoscaler.spec, draft)
            .map_err(|fault| draft.blame(fault))
    }

    /// The scale depends on the candidates' bounds and targets, which only a built scenario shows. So each candidate
    /// is first built on one workload with a provisional scale.
    fn scale_for(&self, candidates: &[Candidate], suite: &Suite) -> Result<Scale> {
        let draft = self.draft()?;
        let pod = self.pod(&draft)?;
        let signals = candidates.iter().flat_map(|candidate| {
            wanted_signals(&candidate.autoscaler.spec, &draft.settings, &pod)
        });
        let provisional = Scale {
            suite_version: suite.version,
            peak_pods: 1.0,
            per_pod: signals.map(|signal| (signal, 1.0)).collect(),
        };
        let workload = self.scenario(&suite.workloads[0].1, &provisional)?;
        let built: Result<Vec<_>> = candidates
            .iter()
            .map(|candidate| candidate.facing(&workload))
            .collect();
        provisional.fitted_to(&built?)
    }

    /// Every signal follows the generator's one series, stretched so that its highest value fills the peak's pods.
    fn scenario(&self, entry: &Entry, scale: &Scale) -> Result<Scenario> {
        let generator = &entry.generate;
        let generated = Generator::deserialize(generator)
            .map_err(Error::new)?
            .generate()?;
        let values = generated.series.iter().flat_map(|series| &series.values);
        let highest = values.copied().fold(0.0, f64::max);
        let mut signals = BTreeMap::new();
        for (signal, full) in &scale.per_pod {
            let factor = full * scale.peak_pods * entry.reach.unwrap_or(1.0) / highest;
            signals.insert(signal, json!({"column": "load", "scale": factor}));
        }
        let has_request = self.pod(&self.draft()?)?.default_capacity().is_some();
        let loads_cpu = scale
            .loaded_signals()
            .any(|(signal, _)| signal == Resource::Cpu.name());
        // Where no capacity is stated, each pod serves its own CPU request.
        let follows_request = scale.suite_version >= 2 && has_request && loads_cpu;
        // All signals fill a pod at the same moment, so one capacity is enough to score overload.
        let mut capacity = BTreeMap::new();
        if let Some((signal, full)) = scale.loaded_signals().next()
            && !follows_request
        {
            let quantity = Quantity::from_milli(Milli((full * 1000.0).round() as i64));
            capacity.insert(signal, quantity.to_string());
        }
        let settings = json!({
            "trace": {"generate": generator, "signals": signals},
            "pods": {"capacity": capacity},
            "disruptions": entry.disruptions,
        });
        let draft = Draft::of(Document::of("", settings), &self.overrides)?;
        Scenario::new(
            draft,
            &self.first.bundle,
            &self.first.autoscaler.object,
            &mut Files::new(),
        )
    }
}

fn scale_note(version: u64, scale: &Scale, is_from_baseline: bool) -> Note {
    let basis = if is_from_baseline {
        "as in the baseline"
    } else {
        "half of the smallest maximum, or of 100 without one"
    };
    let per_pod: BTreeMap<&str, f64> = scale.loaded_signals().collect();
    let amounts = per_pod
        .into_iter()
        .map(|(signal, full)| format!("{} of {signal}", amount_in_words(full, signal)));
    let sentence = format!(
        "The suite (version {version}) peaks at {} full pods, {basis}. A pod is full at {}.",
        words::number(scale.peak_pods),
        words::list(amounts)
    );
    Note::new("suite-scale", sentence)
}
