//! Why the autoscaler did what it did.
//!
//! ```
//! use hpasim::Scenario;
//! use hpasim::explain::Cause;
//!
//! let scenario = Scenario::open("scenarios/flash-sale")?;
//! let decision = scenario.explain("12:02")?;
//! assert!(decision.to_string().contains("of the request"));
//!
//! let worst = &scenario.causes().overloads[0];
//! assert_eq!(worst.cause(), Some(Cause::LimitHidesLoad));
//! # Ok::<(), hpasim::Error>(())
//! ```

pub use crate::autoscaler::Cause;
pub use crate::study::explain::Explanation;
pub use crate::study::explain::episodes::{Causes, Episode};

use super::Reconcile;
use crate::base::error::Result;
use crate::scenario::Scenario;
use crate::study::explain;

impl Scenario {
    /// The last decision at or before a time: a date, a time of day in UTC, or the time since the
    /// first sample, such as `900` or `2d4h`. A time of day that comes on several days of the trace
    /// is an error.
    pub fn explain(&self, time: &str) -> Result<Explanation> {
        explain::at(self, time)
    }

    /// What caused each overload, and each stretch with more pods than the targets ask for.
    pub fn causes(&self) -> Causes {
        Causes::new(self)
    }
}

impl Explanation {
    /// The decision itself, as [`Scenario::replay`] shows it.
    pub fn reconcile(&self) -> Reconcile {
        Reconcile {
            elapsed_seconds: self.now.0,
            replicas: self.replicas.0,
            ready: self.ready.0,
            recommended: self.recommended.map(|replicas| replicas.0),
            desired: self.desired.0,
            reasons: self.conditions,
        }
    }
}
