//! How the pods come and go: their controller, the time that they take to stop, and disruptions.

use super::cluster::{Cluster, duration};
use super::disruptions::Schedule;
use super::pod::Pod;
use crate::base::decode::Fault;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::units::{Replicas, Seconds};
use crate::kube::autoscaler::Spec;
use crate::kube::workload::Workload;
use crate::kube::workload::strategy::{self, IntOrPercent, Management};
use crate::note::{DisruptionNote, Notes};
use crate::scenario::input::draft::Draft;
use crate::scenario::input::settings::Settings;
use crate::scenario::load::Load;
use crate::sim::{HalfLife, Lifecycle, Owner, Portion, Strategy};

/// What a lifecycle is made from, besides the load.
pub struct LifecycleSources<'a> {
    pub draft: &'a Draft,
    pub spec: &'a Spec,
    pub workload: Option<&'a Workload>,
    pub pod: &'a Pod,
    pub cluster: &'a Cluster,
}

impl LifecycleSources<'_> {
    /// The lifecycle for a run of that load. What was assumed for it is added to `notes`.
    pub fn build(&self, load: &Load, notes: &mut Notes) -> Result<Lifecycle> {
        let settings = &self.draft.settings;
        let blame = |fault| self.draft.blame(fault);
        let schedule = Schedule::new(settings, load).map_err(blame)?;
        notes.extend(&schedule.notes);
        let has_rollout = schedule.has_rollout();
        let mut management = self.management(has_rollout, notes)?;
        change_rolling_update(settings, &mut management).map_err(blame)?;
        if has_rollout {
            for &feature in &management.unmodelled {
                notes.warn(DisruptionNote::RolloutNotModelled { feature });
            }
        }
        let owner = owner(management.strategy);
        let flags = &self.cluster.flags;
        Ok(Lifecycle {
            owner,
            min_ready: management.min_ready,
            terminating: self.terminating(owner, has_rollout, notes).map_err(blame)?,
            disruptions: schedule.disruptions,
            load_half_life: load_half_life(settings).map_err(blame)?,
            age_memory: flags
                .cpu_initialization_period
                .max(flags.initial_readiness_delay),
        })
    }

    /// A strategy that cannot be read only stops a run that has a rollout.
    fn management(&self, has_rollout: bool, notes: &mut Notes) -> Result<Management> {
        let (kind, _) = self.spec.target();
        let Some(workload) = self.workload else {
            let management = Management::default_of(kind);
            if owner(management.strategy).is_ordered() {
                notes.assume(DisruptionNote::DefaultPodManagement);
            } else if has_rollout {
                notes.assume(DisruptionNote::DefaultStrategy);
            }
            return Ok(management);
        };
        match &workload.management {
            Ok(management) => Ok(management.clone()),
            Err(error) if has_rollout => Err(error.clone()),
            Err(error) => {
                let place = error.place().map(|place| format!("{place}: "));
                notes.warn(DisruptionNote::UnreadableStrategy {
                    fault: place.unwrap_or_default() + error.message(),
                });
                Ok(Management::default_of(&workload.object.kind))
            }
        }
    }

    fn terminating(
        &self,
        owner: Owner,
        has_rollout: bool,
        notes: &mut Notes,
    ) -> Result<Seconds, Fault> {
        if let Some(stated) = self.draft.settings.pods.terminating_seconds {
            return duration("pods.terminatingSeconds", stated);
        }
        // If these pods were gone at once, stopping them one after another would take no time.
        if owner.is_ordered() {
            let grace = self.pod.spec.grace_period();
            notes.assume(DisruptionNote::StopsInGracePeriod { seconds: grace.0 });
            return Ok(grace);
        }
        if has_rollout {
            notes.assume(DisruptionNote::StopsAtOnce);
        }
        Ok(Seconds::ZERO)
    }
}

fn change_rolling_update(settings: &Settings, management: &mut Management) -> Result<(), Fault> {
    let Some(stated) = &settings.pods.rolling_update else {
        return Ok(());
    };
    let refuse = |error| Fault::fatal(KeyPath::of("pods.rollingUpdate"), error);
    if let strategy::Strategy::StatefulSet { .. } = management.strategy {
        return Err(refuse(error!(
            "belongs to a Deployment, and a StatefulSet rolls one pod at a time"
        )));
    }
    let mut changes = serde_json::Map::new();
    for (key, value) in [
        ("maxSurge", &stated.max_surge),
        ("maxUnavailable", &stated.max_unavailable),
    ] {
        if let Some(value) = value {
            changes.insert(key.into(), value.clone());
        }
    }
    management.change_rolling_update(&changes).map_err(refuse)
}

fn owner(strategy: strategy::Strategy) -> Owner {
    let portion = |stated| match stated {
        IntOrPercent::Int(pods) => Portion::Pods(Replicas(pods.into())),
        IntOrPercent::Percent(percent) => Portion::Percent(percent),
    };
    match strategy {
        strategy::Strategy::RollingUpdate {
            max_surge,
            max_unavailable,
        } => Owner::Deployment(Strategy::RollingUpdate {
            max_surge: portion(max_surge),
            max_unavailable: portion(max_unavailable),
        }),
        strategy::Strategy::Recreate => Owner::Deployment(Strategy::Recreate),
        strategy::Strategy::StatefulSet { is_ordered } => Owner::StatefulSet { is_ordered },
    }
}

/// None if load spreads at once, which a half-life of 0 also says.
fn load_half_life(settings: &Settings) -> Result<Option<HalfLife>, Fault> {
    const KEY: &str = "pods.loadHalfLifeSeconds";
    let half_life = duration(KEY, settings.pods.load_half_life_seconds.unwrap_or(0))?;
    if half_life == Seconds::ZERO {
        return Ok(None);
    }
    if settings.queue.is_some() {
        let error = error!("does not go with a queue, whose workers take their own messages")
            .help("remove it; for workers that own partitions, give queue.partitions");
        return Err(Fault::fatal(KeyPath::of(KEY), error));
    }
    Ok(Some(HalfLife(half_life)))
}
