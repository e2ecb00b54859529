//! What the fast engine keeps from one run to the next.

use std::any::Any;

/// What an autoscaler keeps from one run to the next.
pub trait Shortcuts: Any + Send {
    /// The next run has another workload or another demand.
    fn forget_runs(&mut self);
}

/// Holds the [`Shortcuts`] of the kind of autoscaler that ran last.
#[derive(Default)]
pub struct Cache(Option<Box<dyn Shortcuts>>);

impl Cache {
    /// The next run has another workload or another demand.
    pub fn forget_runs(&mut self) {
        if let Some(shortcuts) = &mut self.0 {
            shortcuts.forget_runs();
        }
    }

    /// Lends the shortcuts of this type, which are new if another kind of autoscaler ran last.
    pub fn with<T: Shortcuts + Default, R>(&mut self, work: impl FnOnce(&mut T) -> R) -> R {
        let kept = self.0.take().map(|kept| kept as Box<dyn Any>);
        let kept = kept.and_then(|kept| kept.downcast::<T>().ok());
        let mut shortcuts = kept.unwrap_or_default();
        let result = work(&mut shortcuts);
        self.0 = Some(shortcuts);
        result
    }
}
