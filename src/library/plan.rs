//! What must be provisioned for growth and for events: the answer of [`Scenario::plan`].

pub use crate::study::plan::{
    AtPeak, Bounds, Calibration, Chance, DayKind, Future, Headroom, Obstacle, Outcome, Outlook,
    Plan, PlanDoubt, ServicePlan, Shipment, Spread, Trend, TrendBasis, WarmStart,
};

use crate::base::error::Result;
use crate::scenario::Scenario;

impl Scenario {
    /// Simulates the futures of the scenario's `plan` block on rayon's threads, as `hpasim plan` does.
    ///
    /// ```
    /// let scenario = hpasim::Scenario::open("scenarios/flash-sale")?
    ///     .set("plan.growth", "[1, 2]")?
    ///     .set("plan.samples", 20)?;
    /// let plan = scenario.plan()?;
    ///
    /// let outlooks = &plan.services[0].outlooks;
    /// let max_needed = |index: usize| outlooks[index].bounds.as_ref().map(|bounds| bounds.max_replicas);
    /// assert_eq!(outlooks[1].future.growth, 2.0);
    /// assert!(max_needed(1) > max_needed(0));
    /// # Ok::<(), hpasim::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the `plan` block is out of range, if the input cannot bear advice, or if the scenario has no objective
    /// on a shortage and cannot measure overload.
    pub fn plan(&self) -> Result<Plan> {
        Plan::new(vec![(self.name(), self.clone())], &[], &())
    }
}
