//! What the API server would refuse, and what it would accept and a user would regret. Needs no trace.

mod keda;
mod traps;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::decode::Fault;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::kube::autoscaler::AutoscalerManifest;
use crate::kube::bundle::{Bundle, Object};
use crate::kube::release::Release;
use crate::kube::workload::Workload;
use crate::scenario::{Cluster, Draft, Pod};

#[derive(Debug, Default)]
pub struct Lint {
    pub findings: Vec<Finding>,
    /// Those that could be read, and whether the API server would accept each.
    pub autoscalers: Vec<AutoscalerManifest>,
}

#[derive(Debug, Clone)]
pub struct Finding {
    /// The API server would refuse it. Otherwise it is a warning.
    pub is_refusal: bool,
    pub rule: &'static str,
    pub autoscaler: Option<String>,
    pub error: Error,
}

/// One valid autoscaler, with all that is known about its pods.
struct Subject<'a> {
    autoscaler: &'a AutoscalerManifest,
    workload: Option<&'a Workload>,
    draft: &'a Draft,
    pod: Pod,
    release: Release,
    /// The controller's flag.
    default_tolerance: f64,
    warnings: Vec<(&'static str, Error)>,
}

/// The rule and the text of each trap in a valid autoscaler.
pub fn traps(
    autoscaler: &AutoscalerManifest,
    workload: Option<&Workload>,
    draft: &Draft,
) -> Vec<(&'static str, Error)> {
    Subject::checked(autoscaler, workload, draft)
        .map(|subject| subject.warnings)
        .unwrap_or_default()
}

impl<'a> Subject<'a> {
    fn checked(
        autoscaler: &'a AutoscalerManifest,
        workload: Option<&'a Workload>,
        draft: &'a Draft,
    ) -> Result<Self, Fault> {
        let pod = Pod::new(workload, &autoscaler.spec, draft)?;
        let Cluster {
            flags, tolerance, ..
        } = Cluster::new(&draft.settings, &pod)?;
        let mut subject = Self {
            autoscaler,
            workload,
            draft,
            pod,
            release: flags.release,
            default_tolerance: tolerance,
            warnings: Vec::new(),
        };
        traps::check(&mut subject);
        keda::check(&mut subject);
        Ok(subject)
    }

    /// `path` is within the autoscaler's spec.
    fn warn(&mut self, rule: &'static str, path: &str, error: Error) {
        self.warnings.push((
            rule,
            self.autoscaler.blame(&Fault::fatal(
                KeyPath::of("spec").join(&KeyPath::of(path)),
                error,
            )),
        ));
    }

    /// Up, and down.
    fn tolerances(&self) -> [f64; 2] {
        let behavior = self.autoscaler.spec.behavior().cloned().unwrap_or_default();
        let own = [behavior.scale_up, behavior.scale_down].map(|rules| {
            rules?
                .tolerance
                .filter(|_| self.release.has_tolerance_per_direction())
        });
        own.map(|own| own.map_or(self.default_tolerance, |own| own.approximate()))
    }
}

impl Lint {
    pub fn refuse(&mut self, autoscaler: Option<&Object>, error: Error) {
        self.findings.push(Finding {
            is_refusal: true,
            rule: "invalid",
            autoscaler: autoscaler.map(Object::full_name),
            error,
        });
    }

    /// Checks every autoscaler in the bundle. The draft says what manifests cannot, such as the boot time.
    pub fn check(&mut self, bundle: &Bundle, draft: &Draft) -> Result<()> {
        let mut by_target: BTreeMap<(String, String), Vec<Arc<Object>>> = BTreeMap::new();
        for object in bundle.some_autoscalers()? {
            let read = AutoscalerManifest::read(object)
                .and_then(|autoscaler| Ok((Workload::find(bundle, &autoscaler)?, autoscaler)));
            let Ok((workload, autoscaler)) = read.map_err(|error| self.refuse(Some(object), error))
            else {
                continue;
            };
            autoscaler
                .faults
                .iter()
                .for_each(|fault| self.refuse(Some(object), autoscaler.blame(fault)));
            if autoscaler.spec.refusal().is_none() {
                let mut subject = match Subject::checked(&autoscaler, workload.as_ref(), draft) {
                    Ok(subject) => subject,
                    Err(fault) if fault.path.0.is_empty() => {
                        self.refuse(
                            Some(object),
                            fault.error.at(workload
                                .map_or(object.clone(), |own| own.object)
                                .document
                                .place(&KeyPath::of("spec"))),
                        );
                        continue;
                    }
                    Err(fault) => return Err(draft.blame(fault)),
                };
                let (kind, name) = autoscaler.spec.target();
                let rivals = by_target
                    .entry((kind.to_owned(), name.to_owned()))
                    .or_default();
                if let Some(rival) = rivals
                    .iter()
                    .find(|rival| rival.is_in(object.namespace.as_deref()))
                {
                    let error = error!(
                        "{} {} scales {kind} {name} too. With 2 autoscalers on its pods, each stops with AmbiguousSelector",
                        rival.kind,
                        rival.full_name()
                    );
                    subject.warn(
                        "two-autoscalers",
                        "scaleTargetRef",
                        error.help("put all the metrics in one of them, and delete the other"),
                    );
                }
                rivals.push(Arc::clone(object));
                let finding = |(rule, error)| Finding {
                    is_refusal: false,
                    rule,
                    autoscaler: Some(object.full_name()),
                    error,
                };
                self.findings
                    .extend(subject.warnings.into_iter().map(finding));
            }
            self.autoscalers.push(autoscaler);
        }
        Ok(())
    }

    pub fn refusals(&self) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.is_refusal)
            .count()
    }
}
