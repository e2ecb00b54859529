//! How load that the pods cannot serve acts on them, as when it makes their probes fail.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::pods::Pods;
use crate::sim::pods::event::Event;

/// The settings, which many runs share.
pub trait PushbackModel: Debug + Send + Sync + RefUnwindSafe {
    fn start<'a>(&'a self, demand: &'a Demand, ready: Replicas) -> Box<dyn Pushback + 'a>;
}

/// Its state during one run.
pub trait Pushback {
    /// The Ready pods have changed at `now`.
    fn note_change(&mut self, now: Seconds, pods: &Pods);

    /// When it next changes a pod, if the Ready pods stay as they are.
    fn next_event(&self) -> Seconds;

    /// The run has come to that time.
    fn take_event(&mut self) -> Event;
}

/// Runs share work only if they have the very same model.
impl PartialEq for dyn PushbackModel {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}
