//! Ranks autoscalers by cost and overload: on the built-in suite with [`on_suite`], or on a scenario's load and pods
//! with [`Scenario::bench`].

pub use crate::study::bench::{Bench, Candidate, Elasticity, Measurement, Standing};

use crate::base::error::Result;
use crate::base::source::Source;
use crate::kube::bundle::Bundle;
use crate::scenario::Scenario;
use crate::study::bench::{DEFAULT_OVERLOAD_WEIGHT, Workloads};

impl Candidate {
    /// Reads one autoscaler from manifests in YAML or JSON, which may hold its workload too.
    ///
    /// # Errors
    ///
    /// Fails if the text does not hold exactly one autoscaler that can be simulated.
    pub fn new(name: &str, manifests: &str) -> Result<Self> {
        let mut bundle = Bundle::default();
        bundle.add(Source::new(name, manifests))?;
        Self::of_bundle(name.into(), bundle, None)
    }
}

/// Ranks the candidates on the built-in workloads, each in its own pods, as `hpasim bench` does.
///
/// ```
/// use hpasim::bench::{self, Candidate};
///
/// let candidate = |name: &str, target: u32| {
///     let hpa = format!(
///         "apiVersion: autoscaling/v1
/// kind: HorizontalPodAutoscaler
/// metadata: {{name: web}}
/// spec:
///   scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}
///   maxReplicas: 40
///   targetCPUUtilizationPercentage: {target}"
///     );
///     Candidate::new(name, &hpa)
/// };
/// let bench = bench::on_suite(&[candidate("tight", 99)?, candidate("roomy", 60)?])?;
/// let names: Vec<_> = bench.ranking().map(|standing| &standing.name).collect();
/// assert_eq!(names, ["roomy", "tight"]);
/// # Ok::<(), hpasim::Error>(())
/// ```
///
/// # Errors
///
/// Fails if there is no candidate, or if one has a metric that the suite cannot drive, such as a `Value` target.
pub fn on_suite(candidates: &[Candidate]) -> Result<Bench> {
    let workloads = Workloads::of_suite(candidates, &[], None)?;
    Bench::new(candidates, workloads, DEFAULT_OVERLOAD_WEIGHT)
}

impl Scenario {
    /// Ranks the candidates on this scenario's load and pods, as `hpasim bench --scenario` does.
    ///
    /// ```
    /// use hpasim::Scenario;
    /// use hpasim::bench::Candidate;
    ///
    /// let eager = std::fs::read_to_string("scenarios/recipes/eager.yaml")?;
    /// let bench = Scenario::open("scenarios/flash-sale")?.bench(&[Candidate::new("eager", &eager)?])?;
    /// assert_eq!(bench.workloads, ["flash-sale"]);
    /// assert!(bench.standings[0].results[0].cost_multiple > 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if there is no candidate, if one needs a signal that the trace lacks, or if the scenario cannot measure
    /// overload.
    pub fn bench(&self, candidates: &[Candidate]) -> Result<Bench> {
        let workloads = Workloads::of_scenarios(vec![self.clone()]);
        Bench::new(candidates, workloads, DEFAULT_OVERLOAD_WEIGHT)
    }
}
