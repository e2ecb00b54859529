//! The time from a container's start to Ready that its probes imply.

use super::pod::Container;
use crate::base::units::Seconds;

/// Until the kubelet counts the container as started, and goes on to the next after a native
/// sidecar. Without a startup probe it does not wait.
pub fn time_to_started(container: &Container, boot: Seconds) -> Seconds {
    let probe = container.startup_probe.as_ref();
    probe.map_or(Seconds::ZERO, |probe| probe.first_tick_from(boot))
}

/// For a container that can serve `boot` seconds after it starts.
pub fn time_to_ready(container: &Container, boot: Seconds) -> Seconds {
    let started = container
        .startup_probe
        .as_ref()
        .map(|probe| probe.first_tick_from(boot));
    let Some(readiness) = container.readiness_probe.as_ref() else {
        return started.unwrap_or(boot);
    };
    // Passing the startup probe fires a readiness probe at once, if the readiness delay is over.
    let first_success = match started {
        Some(started) if started >= readiness.delay() => started,
        _ => readiness.first_tick_from(boot),
    };
    first_success + readiness.periods(i64::from(readiness.success_threshold.max(1)) - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn probes_delay_readiness_to_their_ticks() {
        let cases = [
            (json!({}), 42, 42),
            (
                json!({"readinessProbe": {"initialDelaySeconds": 45}}),
                0,
                50,
            ),
            (
                json!({"readinessProbe": {"periodSeconds": 20, "successThreshold": 2}}),
                41,
                80,
            ),
            (
                json!({
                    "startupProbe": {"periodSeconds": 5},
                    "readinessProbe": {"periodSeconds": 60},
                }),
                41,
                45,
            ),
            (
                json!({
                    "startupProbe": {},
                    "readinessProbe": {"initialDelaySeconds": 70, "periodSeconds": 30},
                }),
                41,
                90,
            ),
        ];
        for (container, boot, ready) in cases {
            let parsed = serde_json::from_value(container.clone()).unwrap();
            assert_eq!(
                time_to_ready(&parsed, Seconds(boot)),
                Seconds(ready),
                "{container}"
            );
        }
    }
}
