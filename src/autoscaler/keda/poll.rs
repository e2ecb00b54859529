//! KEDA's own loop, which moves a workload to and from zero: `scale_scaledobjects.go` of v2.20.

use crate::base::units::{Amount, Replicas, Seconds};
use crate::kube::scaled_object::Pauses;
use crate::kube::scalers::KafkaOptions;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Poller {
    pub min_replicas: Replicas,
    pub idle_replicas: Option<Replicas>,
    pub cooldown: Seconds,
    pub initial_cooldown: Seconds,
    pub pauses: Pauses,
}

/// What a poll found in the triggers.
#[derive(Debug, Clone, Copy)]
pub struct Activity {
    pub is_active: bool,
    pub has_error: bool,
}

/// A write by KEDA. The HPA does not count it as a scale event.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Write {
    pub time: Seconds,
    pub from: Replicas,
    pub to: Replicas,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Reason {
    Activated,
    CooledDown,
    RaisedToMinimum,
    Paused,
}

impl Poller {
    /// `last_active` is the ScaledObject's state. The object was created at time 0.
    pub fn poll(
        &self,
        last_active: &mut Option<Seconds>,
        found: Activity,
        current: Replicas,
        now: Seconds,
    ) -> Option<Write> {
        let write = |to, reason| {
            (to != current).then_some(Write {
                time: now,
                from: current,
                to,
                reason,
            })
        };
        let Self {
            min_replicas: min,
            idle_replicas: idle,
            pauses,
            ..
        } = *self;
        if pauses.paused {
            return write(Replicas(pauses.paused_replicas?.into()), Reason::Paused);
        }
        if found.is_active || pauses.force_activation {
            let is_asleep = current == Replicas::ZERO || (idle.is_some() && current < min);
            if is_asleep && pauses.scale_out {
                return None;
            }
            if is_asleep || !found.has_error {
                *last_active = Some(now);
            }
            return write(min.max(Replicas::ONE), Reason::Activated).filter(|_| is_asleep);
        }
        if found.has_error {
            None
        } else if idle.is_some_and(|idle| current > idle)
            || (current > Replicas::ZERO && min == Replicas::ZERO)
        {
            let cooled_at = last_active.map_or(self.initial_cooldown, |last| last + self.cooldown);
            write(idle.unwrap_or_default(), Reason::CooledDown)
                .filter(|_| now >= cooled_at && !pauses.scale_in)
        } else {
            write(min, Reason::RaisedToMinimum).filter(|_| idle.is_none() && current < min)
        }
    }
}

/// The Kafka scaler reports no more lag than would ask for one consumer a partition.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PartitionCap {
    pub partitions: Replicas,
    /// `lagThreshold`, in milli-units like the lag.
    pub threshold: Amount,
    pub options: KafkaOptions,
}

impl PartitionCap {
    pub fn apply(&self, mut lag: Amount) -> Amount {
        let Self {
            partitions,
            threshold,
            options,
        } = *self;
        if options.even_distribution {
            let least = lag.pods_at(threshold).0.max(1);
            let divisor = (least..partitions.0).find(|divisor| partitions.0 % divisor == 0);
            lag = threshold.times(divisor.map_or(partitions, Replicas));
        }
        // The division truncates, so a lag just above the cap passes, and can ask for one consumer too many.
        let is_capped = !options.allow_idle_consumers && lag.0 / threshold.0 > partitions.0;
        if is_capped {
            threshold.times(partitions)
        } else {
            lag
        }
        .min(Amount::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capped(lag: i64, options: KafkaOptions) -> i64 {
        PartitionCap {
            partitions: Replicas(6),
            threshold: Amount(10),
            options,
        }
        .apply(Amount(lag))
        .0
    }

    #[test]
    fn kafka_caps_lag_by_truncating_division() {
        let plain = KafkaOptions::default();
        assert_eq!([69, 70, 5000].map(|lag| capped(lag, plain)), [69, 60, 60]);
        assert_eq!(
            capped(
                5000,
                KafkaOptions {
                    allow_idle_consumers: true,
                    ..plain
                }
            ),
            5000
        );
        let even = KafkaOptions {
            even_distribution: true,
            ..plain
        };
        assert_eq!(
            [10, 11, 31, 5000].map(|lag| capped(lag, even)),
            [10, 20, 60, 60]
        );
    }
}
