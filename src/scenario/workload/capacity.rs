//! Where a pod's capacity comes from: the settings, the recorded latency, or the request.

use std::sync::Arc;

use crate::base::decode::Fault;
use crate::base::error::{Error, Result, error};
use crate::base::path::KeyPath;
use crate::scenario::input::draft::Draft;
use crate::scenario::load::Load;
use crate::scenario::load::latency::{self, LatencyFit};
use crate::scenario::load::signal::Binder;

/// The evidence for a capacity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CapacityOrigin {
    /// The main container's request less its idle use, which is only a guess.
    Request,
    /// `pods.capacity`.
    Stated,
    /// The recorded latency crosses the SLO there.
    Knee,
    /// The highest load that was seen to be healthy. Nothing is known of higher ones.
    AtLeast,
    /// The memory limit less the idle use.
    MemoryLimit,
    /// The workers and the service time of `serving`.
    Serving,
}

/// The fit for one load and one SLO. A failure is kept too, so that a sweep does not try again.
#[derive(Debug, Clone, Default)]
pub struct Fitted(Option<Arc<Result<LatencyFit>>>);

impl Fitted {
    /// Empty without an SLO.
    pub fn new(draft: &Draft, binder: &Binder<'_>, load: &Load) -> Result<Self> {
        let Some(slo_seconds) = draft.settings.slo.latency_seconds else {
            return Ok(Self::default());
        };
        if !(slo_seconds > 0.0 && slo_seconds.is_finite()) {
            let error = error!("is {slo_seconds}, and must be more than 0");
            return Err(blame_slo(draft, error));
        }
        let fit = LatencyFit::new(binder, load, slo_seconds);
        Ok(Self(Some(Arc::new(fit))))
    }

    /// A fit that failed is an error, unless a stated capacity would have won anyway.
    pub fn check(&self, draft: &Draft, load: &Load) -> Result<()> {
        let settings = &draft.settings;
        if self.0.is_some() && settings.queue.is_some() {
            let error = error!("a queue's overload is measured by its waits")
                .help("set queue.maxWaitSeconds instead");
            return Err(blame_slo(draft, error));
        }
        let is_stated = latency::candidates(load)
            .iter()
            .any(|signal| settings.pods.capacity.contains_key(&signal.name));
        match self.failure() {
            // With `serving`, the SLO says which requests are slow, and needs no recorded latency.
            Some(error) if !is_stated && settings.serving.is_none() => {
                Err(blame_slo(draft, error.clone()))
            }
            _ => Ok(()),
        }
    }

    pub fn fit(&self) -> Option<&LatencyFit> {
        self.0.as_deref()?.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&Error> {
        self.0.as_deref()?.as_ref().err()
    }
}

/// An error that already names a file, such as a bad cell's, is left as it is.
fn blame_slo(draft: &Draft, error: Error) -> Error {
    if error.place().is_some() {
        return error;
    }
    draft.blame(Fault::fatal(KeyPath::of("slo.latencySeconds"), error))
}
