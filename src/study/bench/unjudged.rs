//! The changes since a baseline that the scores cannot judge.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Record;

/// Something that differs from the baseline, and that may do harm unseen.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unjudged {
    pub candidate: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    NewCandidate,
    GoneCandidate,
    NewWorkload {
        workload: String,
    },
    GoneWorkload {
        workload: String,
    },
    OtherLoad {
        workload: String,
    },
    UnexercisedSetting {
        setting: String,
    },
    UnreachedMaximum {
        max_replicas: i64,
    },
    /// The spec differs, and no score does.
    SpecWithoutEffect,
}

/// One workload that both sides ran.
pub(super) struct Pair<'a> {
    pub workload: &'a str,
    pub before: &'a Record,
    pub now: &'a Record,
    pub peak_replicas: f64,
    pub scores_differ: bool,
}

pub(super) fn changes(pairs: &[Pair<'_>]) -> Vec<Change> {
    let mut found = Vec::new();
    let Some(first) = pairs.first() else {
        return found;
    };
    for pair in pairs {
        let differs = |(signal, sum)| pair.now.load.get(signal).is_some_and(|now| now != sum);
        if pair.before.load.iter().any(differs) {
            let workload = pair.workload.into();
            found.push(Change::OtherLoad { workload });
        }
    }
    let before = first.before.unexercised.keys();
    let settings: BTreeSet<_> = before.chain(first.now.unexercised.keys()).collect();
    for setting in settings {
        let is_unseen = |pair: &Pair<'_>| {
            pair.before.unexercised.get(setting) != pair.now.unexercised.get(setting)
        };
        if pairs.iter().all(is_unseen) {
            let setting = setting.clone();
            found.push(Change::UnexercisedSetting { setting });
        }
    }
    let max_replicas = first.now.max_replicas;
    let is_reached = pairs
        .iter()
        .any(|pair| pair.peak_replicas >= max_replicas as f64);
    if max_replicas != first.before.max_replicas && !is_reached {
        found.push(Change::UnreachedMaximum { max_replicas });
    }
    let has_effect = pairs.iter().any(|pair| pair.scores_differ);
    if found.is_empty() && first.before.spec != first.now.spec && !has_effect {
        found.push(Change::SpecWithoutEffect);
    }
    found
}
