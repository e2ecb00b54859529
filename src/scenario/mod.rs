//! From a user's files and flags to checked simulator input.

mod assumptions;
mod build;
mod cluster;
mod draft;
mod keda;
mod load;
mod metrics;
mod overrides;
mod pod;
pub mod settings;
mod signal;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use assumptions::COARSEST_STEP;
pub use build::wanted_signals;
pub use cluster::{Cluster, within};
pub use draft::{Draft, is_scenario_file, name_of, scenario_in};
pub use load::{Load, RECORDED_REPLICAS, unit_of};
pub use metrics::{resource_metrics, signal_names};
pub use overrides::{
    Override, SpecEditor, is_spec_path, parse_override, parse_value, removed_item,
};
pub use pod::Pod;
pub use signal::Files;

use self::build::Builder;
use self::settings::Settings;
use self::signal::Binder;
use crate::base::decode::{Fault, FaultKind};
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::{AutoscalerManifest, Spec};
use crate::kube::bundle::{Bundle, Object};
use crate::kube::hpa::HpaSpec;
use crate::kube::scaled_object::Pauses;
use crate::kube::workload::Workload;
use crate::sim::{Demand, Model, Score};
use crate::trace::{self, Trace};

pub const CREATES_BEHAVIOR: &str = "The manifest has no `behavior`, and these settings create one. That switches the \
    controller to its other algorithm, with other limits on scaling up.";

/// An autoscaler, its workload and its load, checked and ready to simulate. Cloning and changing one are cheap.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(crate) draft: Arc<Draft>,
    /// As its manifest has it.
    pub(crate) autoscaler: Arc<AutoscalerManifest>,
    pub(crate) workload: Option<Arc<Workload>>,
    /// With the overrides.
    pub(crate) spec: Spec,
    generated: Option<HpaSpec>,
    pauses: Pauses,
    pub(crate) pod: Arc<Pod>,
    cluster: Cluster,
    traces: Traces,
    pub(crate) load: Arc<Load>,
    pub(crate) model: Model,
    manifest_files: Arc<[PathBuf]>,
}

#[derive(Debug, Clone)]
struct Traces {
    files: Arc<Files>,
    generated: Option<Arc<Trace>>,
}

/// What a scenario is made from.
struct Parts<'a> {
    draft: Arc<Draft>,
    autoscaler: Arc<AutoscalerManifest>,
    workload: Option<Arc<Workload>>,
    files: Arc<Files>,
    manifest_files: Arc<[PathBuf]>,
    /// A scenario whose prepared load may serve again.
    earlier: Option<&'a Scenario>,
}

impl Scenario {
    /// Reads a scenario file, and the manifests and the trace that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_draft(Draft::read(Some(path.as_ref()), &[])?)
    }

    /// Reads manifests (files or folders) and a trace, with every other setting at its default.
    pub fn from_files(manifests: &[impl AsRef<Path>], trace: impl AsRef<Path>) -> Result<Self> {
        let text = |path: &Path| serde_json::Value::from(path.to_string_lossy());
        let manifests = (
            KeyPath::of("manifests"),
            manifests.iter().map(|path| text(path.as_ref())).collect(),
        );
        Self::from_draft(Draft::read(
            None,
            &[manifests, (KeyPath::of("trace"), text(trace.as_ref()))],
        )?)
    }

    /// This scenario with one value changed, as by `--set PATH=VALUE`. It reads no file.
    pub fn set(&self, path: &str, value: impl std::fmt::Display) -> Result<Self> {
        self.with(&[(path.parse()?, parse_value(&value.to_string())?)])
    }

    /// The scenario file's name or, without one, the autoscaler's namespace and name.
    pub fn name(&self) -> String {
        self.draft
            .document
            .source
            .path
            .as_deref()
            .and_then(name_of)
            .unwrap_or_else(|| self.autoscaler.object.full_name().replace('/', "-"))
    }

    pub(crate) fn from_draft(draft: Draft) -> Result<Self> {
        let bundle = read_bundle(&draft)?;
        let object = Arc::clone(bundle.pick(draft.settings.autoscaler.as_deref())?);
        Self::new(draft, &bundle, &object, &mut Files::new())
    }

    /// `files` holds traces that were read before, and is left with those that this scenario uses.
    pub(crate) fn new(
        draft: Draft,
        bundle: &Bundle,
        object: &Arc<Object>,
        files: &mut Files,
    ) -> Result<Self> {
        let autoscaler = read_autoscaler(object)?;
        let workload = Workload::find(bundle, &autoscaler)?.map(Arc::new);
        let settings = &draft.settings.trace;
        files.retain(|file, _| settings.files().any(|own| own == file));
        for file in settings.files() {
            if !files.contains_key(file) {
                files.insert(file.clone(), Arc::new(trace::read(file, &settings.format)?));
            }
        }
        let manifest_files = bundle.files().into();
        let (draft, autoscaler, files) = (
            Arc::new(draft),
            Arc::new(autoscaler),
            Arc::new(files.clone()),
        );
        Self::assemble(Parts {
            draft,
            autoscaler,
            workload,
            files,
            manifest_files,
            earlier: None,
        })
    }

    pub(crate) fn with(&self, overrides: &[Override]) -> Result<Self> {
        let draft = self.draft.with(overrides)?;
        let (own, new) = (self.settings(), &draft.settings);
        if (&own.manifests, &own.autoscaler, &own.trace.format)
            != (&new.manifests, &new.autoscaler, &new.trace.format)
            || new
                .trace
                .files()
                .any(|file| !self.traces.files.contains_key(file))
        {
            return Err(error!(
                "the manifests and the trace's files cannot change once they are read"
            ));
        }
        Self::assemble(Parts {
            draft: Arc::new(draft),
            ..self.parts()
        })
    }

    /// Another autoscaler, as it is written, facing this scenario's pods and load.
    pub(crate) fn with_autoscaler(&self, autoscaler: Arc<AutoscalerManifest>) -> Result<Self> {
        let draft = self
            .draft
            .with(&[(KeyPath::of("set"), serde_json::Value::Null)])?;
        Self::assemble(Parts {
            draft: Arc::new(draft),
            autoscaler,
            ..self.parts()
        })
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            draft: Arc::clone(&self.draft),
            autoscaler: Arc::clone(&self.autoscaler),
            workload: self.workload.clone(),
            files: Arc::clone(&self.traces.files),
            manifest_files: Arc::clone(&self.manifest_files),
            earlier: Some(self),
        }
    }

    fn assemble(
        Parts {
            draft,
            autoscaler,
            workload,
            files,
            manifest_files,
            earlier,
        }: Parts<'_>,
    ) -> Result<Self> {
        let (settings, blame) = (&draft.settings, |fault| draft.blame(fault));
        let spec = overridden_spec(&autoscaler.spec, &draft)?;
        let pauses = Pauses::read(&autoscaler.annotations).map_err(|e| {
            e.at(autoscaler
                .object
                .document
                .place(&KeyPath::of("metadata.annotations")))
        })?;
        let pod = Pod::new(workload.as_deref(), &spec, &draft).map_err(blame)?;
        let cluster = Cluster::new(settings, &pod).map_err(blame)?;
        let earlier = earlier.filter(|earlier| earlier.settings().trace == settings.trace);
        let generated = match (&settings.trace.generate, earlier) {
            (Some(_), _) if settings.trace.file.is_some() => {
                return Err(blame(Fault::fatal(
                    KeyPath::of("trace"),
                    error!("has `file` or `generate`, not both"),
                )));
            }
            (Some(generator), None) => {
                Some(Arc::new(generator.generate().map_err(|error| {
                    blame(Fault::fatal(KeyPath::of("trace.generate"), error))
                })?))
            }
            _ => earlier.and_then(|earlier| earlier.traces.generated.clone()),
        };
        let traces = Traces { files, generated };
        let wanted = wanted_signals(&spec, settings, &pod);
        // Only a signal that is rebuilt from per-pod values depends on the pod.
        let reads_pod = settings
            .trace
            .signals
            .values()
            .any(|signal| signal.replicas.is_some() || signal.percent_of.is_some());
        let load = match earlier.filter(|own| {
            own.load.wanted == wanted && own.pod.main.name == pod.main.name && !reads_pod
        }) {
            Some(earlier) => Arc::clone(&earlier.load),
            None => Arc::new(traces.bind(settings, &pod, wanted)?),
        };
        let (model, generated) = Builder {
            settings,
            cluster: &cluster,
            pod: &pod,
            load: &load,
        }
        .build(&spec, pauses)
        .map_err(blame)?;
        let pod = Arc::new(pod);
        let scenario = Self {
            draft,
            autoscaler,
            workload,
            spec,
            generated,
            pauses,
            pod,
            cluster,
            traces,
            load,
            model,
            manifest_files,
        };
        scenario
            .settings()
            .objectives
            .keys()
            .try_for_each(|&score| scenario.require(score))?;
        Ok(scenario)
    }

    /// The model of another valid spec, and the demand that it reads: this scenario's, unless it names other signals.
    pub(crate) fn model_of(&self, spec: &Spec) -> Result<(Model, Arc<Demand>)> {
        let (settings, wanted) = (
            self.settings(),
            wanted_signals(spec, self.settings(), &self.pod),
        );
        let is_bound = wanted
            .iter()
            .all(|signal| self.load.wanted.contains(signal));
        let rebound = (!is_bound)
            .then(|| self.traces.bind(settings, &self.pod, wanted))
            .transpose()?;
        let load = rebound.as_ref().unwrap_or(&self.load);
        let built = Builder {
            settings,
            cluster: &self.cluster,
            pod: &self.pod,
            load,
        }
        .build(spec, self.pauses);
        Ok((
            built.map_err(|fault| self.draft.blame(fault))?.0,
            Arc::clone(&load.demand),
        ))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.draft.settings
    }

    pub(crate) fn demand(&self) -> &Arc<Demand> {
        &self.load.demand
    }

    /// The HPA that runs: the user's own, or the one that KEDA generates.
    pub(crate) fn hpa_spec(&self) -> &HpaSpec {
        match (&self.spec, &self.generated) {
            (Spec::Hpa(hpa), _) | (_, Some(hpa)) => hpa,
            (Spec::ScaledObject(_), None) => {
                unreachable!("building a ScaledObject's model generates its HPA")
            }
        }
    }

    /// A distinct name for each of the HPA's metrics.
    pub(crate) fn metric_names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for (source, position) in self.hpa_spec().sources().zip(1..) {
            let name = source.container.map_or_else(
                || source.name.to_owned(),
                |own| format!("{}:{own}", source.name),
            );
            names.push(if names.contains(&name) {
                format!("{name}#{position}")
            } else {
                name
            });
        }
        names
    }

    /// Fails, asking for the key that is missing, if runs of this scenario lack that score.
    pub(crate) fn require(&self, score: Score) -> Result<()> {
        let help = match score {
            _ if self.model.has(score) => return Ok(()),
            Score::PeakNodes | Score::NodeHours => "describe the `nodes`",
            Score::UnservedShare if self.model.queue.is_some() => {
                "a queue serves every message; bound overload_share or a wait instead"
            }
            _ if score.is_opt_in() => "describe the `queue`",
            _ => &self.how_to_score(),
        };
        Err(self.draft.blame(Fault::fatal(
            KeyPath::default(),
            error!(
                "this needs the score {}, which cannot be measured here",
                score.name()
            )
            .help(help),
        )))
    }

    pub(crate) fn how_to_score(&self) -> String {
        let signal = self
            .demand()
            .signals
            .first()
            .map_or("SIGNAL", |signal| &signal.name);
        match self.model.queue {
            Some(_) => {
                "say how long a wait is acceptable, with --set queue.maxWaitSeconds=N".into()
            }
            None => {
                format!(
                    "say what one Ready pod can serve, with --set '{}=N'",
                    KeyPath::of("pods.capacity").key(signal)
                )
            }
        }
    }

    /// What one pod costs an hour, if the scenario gives prices.
    pub(crate) fn pod_hour_price(&self) -> Option<f64> {
        let (cores, gibibytes) = self.pod.size();
        self.settings()
            .prices
            .as_ref()
            .map(|prices| cores * prices.core_hour + gibibytes * prices.gib_hour)
    }

    /// Every file that was read, none of which may be overwritten.
    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        self.draft
            .document
            .source
            .path
            .iter()
            .chain(&*self.manifest_files)
            .chain(self.traces.files.keys())
            .cloned()
            .collect()
    }
}

impl Traces {
    fn bind(&self, settings: &Settings, pod: &Pod, wanted: Vec<String>) -> Result<Load> {
        let main = self.generated.as_ref().or(settings
            .trace
            .file
            .as_ref()
            .and_then(|file| self.files.get(file)));
        Load::new(
            &Binder {
                settings: &settings.trace,
                files: &self.files,
                main: main.map(Arc::as_ref),
                pod,
            },
            wanted,
        )
    }
}

pub fn read_bundle(draft: &Draft) -> Result<Bundle> {
    if draft.settings.manifests.is_empty() {
        let error = error!("no manifests are given")
            .help("give a scenario file, or -f MANIFESTS --trace FILE");
        return Err(draft.blame(Fault::fatal(KeyPath::default(), error)));
    }
    Bundle::read(&draft.settings.manifests)
}

/// Refuses only what leaves the meaning unclear; the other faults become warnings.
pub fn read_autoscaler(object: &Arc<Object>) -> Result<AutoscalerManifest> {
    let autoscaler = AutoscalerManifest::read(object)?;
    match autoscaler
        .faults
        .iter()
        .find(|fault| fault.kind == FaultKind::Fatal)
    {
        Some(fault) => Err(autoscaler.blame(fault)),
        None => Ok(autoscaler),
    }
}

fn overridden_spec(written: &Spec, draft: &Draft) -> Result<Spec> {
    let set = &draft.settings.set;
    let blame_key =
        |key: &str, error: Error| draft.blame(Fault::fatal(KeyPath::of("set").key(key), error));
    let paths = set.keys().map(|key| match key.parse() {
        Ok(path) if is_spec_path(&path) => Ok(path),
        Ok(_) => Err(blame_key(
            key,
            error!("`set` takes paths that begin with hpa. or scaledObject."),
        )),
        Err(error) => Err(blame_key(key, error)),
    });
    let paths = paths.collect::<Result<Vec<_>>>()?;
    let editor = SpecEditor::new(written, &paths)
        .map_err(|fault| blame_key(&fault.path.to_string(), fault.error))?;
    let spec = editor
        .apply(set.values())
        .and_then(|spec| spec.refusal().map_or(Ok(spec), Err));
    spec.map_err(|fault| {
        blame_key(
            &KeyPath::of(written.keys().prefix)
                .join(&fault.path)
                .to_string(),
            fault.error,
        )
    })
}
