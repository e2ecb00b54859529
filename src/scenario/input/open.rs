//! Reads the manifests and the traces that a scenario names.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::draft::Draft;
use crate::base::decode::{Fault, FaultKind};
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::Workload;
use crate::scenario::Scenario;
use crate::scenario::build::assemble::Inputs;
use crate::scenario::build::assemble::in_manifest;
use crate::scenario::load::signal::Files;
use crate::scenario::load::traces::Traces;
use crate::trace;

impl Scenario {
    /// Reads a scenario file, and the manifests and the trace that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_draft(Draft::read(Some(path.as_ref()), &[])?)
    }

    /// Reads manifests (files or folders) and a trace, with every other setting at its default.
    pub fn from_files(manifests: &[impl AsRef<Path>], trace: impl AsRef<Path>) -> Result<Self> {
        let text = |path: &Path| Value::from(path.to_string_lossy());
        let manifests = manifests.iter().map(|path| text(path.as_ref())).collect();
        let overrides = [
            (KeyPath::of("manifests"), manifests),
            (KeyPath::of("trace"), text(trace.as_ref())),
        ];
        Self::from_draft(Draft::read(None, &overrides)?)
    }

    pub(crate) fn from_draft(draft: Draft) -> Result<Self> {
        let bundle = read_bundle(&draft)?;
        let object = pick_autoscaler(&bundle, &draft)?;
        Self::new(draft, &bundle, object, &mut Files::new())
    }

    /// The scenario of one autoscaler in the bundle. `files` holds traces that were read before,
    /// and is left with those that this scenario uses.
    pub(crate) fn new(
        draft: Draft,
        bundle: &Bundle,
        object: &Arc<Object>,
        files: &mut Files,
    ) -> Result<Self> {
        let mut inputs = read_manifests(draft, bundle, object)?;
        let settings = &inputs.draft.settings.trace;
        files.retain(|file, _| settings.files().any(|named| named == file));
        for file in settings.files() {
            if !files.contains_key(file) {
                let trace = trace::read(file, &settings.format)
                    .map_err(|error| error.of_kind(ErrorKind::Trace))?;
                files.insert(file.clone(), Arc::new(trace));
            }
        }
        inputs.traces.files = Arc::new(files.clone());
        Self::assemble(inputs, None)
    }
}

pub fn read_bundle(draft: &Draft) -> Result<Bundle> {
    if draft.settings.manifests.is_empty() {
        let error = error!("no manifests are given")
            .help("give a scenario file, or -f MANIFESTS --trace FILE");
        return Err(draft.blame(Fault::fatal(KeyPath::default(), error)));
    }
    Bundle::read(&draft.settings.manifests).map_err(in_manifest)
}

/// The autoscaler that the draft names or, if it names none, the only one.
pub fn pick_autoscaler<'a>(bundle: &'a Bundle, draft: &Draft) -> Result<&'a Arc<Object>> {
    // With no autoscaler at all the manifests are at fault. Otherwise the choice is.
    bundle.some_autoscalers().map_err(in_manifest)?;
    bundle.pick(draft.settings.autoscaler.as_deref())
}

/// A scenario's inputs, as yet without a trace.
pub fn read_manifests(draft: Draft, bundle: &Bundle, object: &Arc<Object>) -> Result<Inputs> {
    let mut autoscaler = read_autoscaler(object, bundle)?;
    autoscaler.passed_over = bundle.passed_over();
    let workload = Workload::find(bundle, &autoscaler).map_err(in_manifest)?;
    Ok(Inputs {
        draft: Arc::new(draft),
        autoscaler: Arc::new(autoscaler),
        workload: workload.map(Arc::new),
        traces: Traces::default(),
        manifest_files: bundle.files().into(),
    })
}

/// Refuses only the faults that leave the meaning unclear. The others become warnings.
pub fn read_autoscaler(object: &Arc<Object>, bundle: &Bundle) -> Result<AutoscalerManifest> {
    let autoscaler = AutoscalerManifest::read_among(object, bundle).map_err(in_manifest)?;
    let is_fatal = |fault: &&Fault| fault.kind == FaultKind::Fatal;
    match autoscaler.faults.iter().find(is_fatal) {
        Some(fault) => Err(in_manifest(autoscaler.blame(fault))),
        None => Ok(autoscaler),
    }
}
