//! The traces that a scenario's load can come from: files, a generator, or a program's samples.

use std::sync::Arc;

use super::Load;
use super::signal::{Binder, Files};
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::path::KeyPath;
use crate::scenario::input::settings::TraceSettings;
use crate::scenario::workload::pod::Pod;
use crate::trace::Trace;

#[derive(Debug, Clone, Default)]
pub struct Traces {
    pub files: Arc<Files>,
    /// What a program gave in place of `trace.file`.
    pub samples: Option<Arc<Trace>>,
    /// What `trace.generate` made.
    generated: Option<Arc<Trace>>,
}

impl Traces {
    /// Runs the generator of these settings, or forgets an earlier one's trace if they have none.
    pub fn generate(&mut self, settings: &TraceSettings) -> Result<(), Fault> {
        self.generated = None;
        let Some(generator) = &settings.generate else {
            return Ok(());
        };
        let refuse = |key, error| Fault::fatal(KeyPath::of(key), error);
        if settings.file.is_some() {
            return Err(refuse(
                "trace",
                error!("has `file` or `generate`, not both"),
            ));
        }
        if self.samples.is_some() {
            let error =
                error!("the load is already given as samples").help("leave one of them out");
            return Err(refuse("trace.generate", error));
        }
        let trace = generator
            .generate()
            .map_err(|error| refuse("trace.generate", error))?;
        self.generated = Some(Arc::new(trace));
        Ok(())
    }

    /// The trace of every signal that does not name a file of its own.
    pub fn main(&self, settings: &TraceSettings) -> Option<&Trace> {
        let file = settings.file.as_ref().and_then(|file| self.files.get(file));
        let main = self.generated.as_ref().or(self.samples.as_ref()).or(file);
        main.map(Arc::as_ref)
    }

    pub fn binder<'a>(&'a self, settings: &'a TraceSettings, pod: &'a Pod) -> Binder<'a> {
        Binder {
            settings,
            files: &self.files,
            main: self.main(settings),
            pod,
        }
    }

    /// The load made of those `wanted` signals that the traces supply.
    pub fn bind(&self, settings: &TraceSettings, pod: &Pod, wanted: Vec<String>) -> Result<Load> {
        let binder = self.binder(settings, pod);
        Load::new(&binder, wanted).map_err(|error| error.of_kind(ErrorKind::Trace))
    }
}
