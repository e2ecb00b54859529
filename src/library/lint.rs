//! Finds what the API server would refuse in manifests, and what it would accept and a user would regret.

pub use crate::study::lint::{CheckedAutoscaler, Finding, Lint, Problem, Trap};

use crate::base::error::Result;
use crate::base::source::Source;

/// Checks every autoscaler in manifests in YAML or JSON, as `hpasim lint` does. With its workload among them, an
/// autoscaler is also checked against its pods' requests, limits and probes.
///
/// ```
/// let lint = hpasim::lint::check(
///     "apiVersion: autoscaling/v2beta2
/// kind: HorizontalPodAutoscaler
/// metadata: {name: web}
/// spec:
///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
///   maxReplicas: 10",
/// )?;
/// assert!(lint.is_valid());
/// let finding = &lint.findings[0];
/// assert_eq!((finding.rule(), finding.line), ("removed-version", Some(1)));
/// assert_eq!(finding.fix().as_deref(), Some("convert it to autoscaling/v2"));
/// # Ok::<(), hpasim::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the text holds no autoscaler. Text that is malformed is a finding, and not an error.
pub fn check(manifests: &str) -> Result<Lint> {
    let mut lint = Lint::empty();
    let source = Source::new("manifests", manifests);
    lint.check_sources([Ok(source)], &[])?;
    Ok(lint)
}
