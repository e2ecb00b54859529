//! The settings that the user has asked advice to leave alone.

use super::Scenario;
use super::overrides::is_spec_path;
use crate::autoscaler::TuningContext;
use crate::base::decode::Fault;
use crate::base::error::{Result, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::base::words::excerpt;

/// What advice can change outside the autoscaler.
const POD_SETTINGS: [&str; 10] = [
    "pods.requests.cpu",
    "pods.requests.memory",
    "pods.limits.cpu",
    "pods.limits.memory",
    "pods.rollingUpdate.maxSurge",
    "pods.rollingUpdate.maxUnavailable",
    "pods.livenessProbe.failureThreshold",
    "pods.readinessProbe.failureThreshold",
    "serving.maxWaiting",
    "serving.retries",
];

impl Scenario {
    /// Whether `guardRails.keep` holds this setting, a group around it or a part of it.
    pub(crate) fn keeps(&self, path: &KeyPath) -> bool {
        let Some(path) = self.setting_path(path) else {
            return false;
        };
        let written = self.settings().guard_rails.keep.iter();
        let mut kept = written.filter_map(|text| self.setting_path(&text.parse().ok()?));
        kept.any(|kept| overlap(&kept, &path))
    }

    /// Fails on a kept path that names no setting, which would otherwise protect nothing.
    pub(crate) fn check_kept_paths(&self) -> Result<()> {
        for (index, text) in self.settings().guard_rails.keep.iter().enumerate() {
            let path = text.parse().ok().and_then(|path| self.setting_path(&path));
            if !path.is_some_and(|path| self.is_setting(&path)) {
                let keys = self.spec.keys();
                let help = format!(
                    "write a path as --set takes it, such as {0}.{1}, {0}.{2}[0] or pods.requests",
                    keys.prefix, keys.max, keys.metrics
                );
                let error = error!(
                    "`{}` is not a setting of this autoscaler",
                    excerpt(text, 80)
                );
                let place = KeyPath::of("guardRails.keep").index(index);
                return Err(self.draft.blame(Fault::fatal(place, error.help(help))));
            }
        }
        Ok(())
    }

    fn setting_path(&self, path: &KeyPath) -> Option<KeyPath> {
        if is_spec_path(path) {
            self.spec_path(path)
        } else {
            Some(path.clone())
        }
    }

    /// Whether the manifest has it, or advice could add it.
    fn is_setting(&self, path: &KeyPath) -> bool {
        let keys = self.spec.keys();
        let Some(inner) = path.after(&[keys.prefix]) else {
            let mut settings = POD_SETTINGS.iter().map(|setting| KeyPath::of(setting));
            return settings.any(|setting| setting.0.starts_with(&path.0));
        };
        let tunables = self.model.autoscaler.tunables(&TuningContext {
            spec: &self.spec,
            enough: self.model.bounds().min,
            warmup: Seconds::ZERO,
        });
        let tunable_paths = tunables.iter().map(|tunable| tunable.path.as_str());
        let mut addable = tunable_paths.chain([keys.max]).map(KeyPath::of);
        inner.get(&self.spec.to_value()).is_some()
            || addable.any(|setting| setting.0.starts_with(&inner.0))
    }
}

fn overlap(first: &KeyPath, second: &KeyPath) -> bool {
    first.0.starts_with(&second.0) || second.0.starts_with(&first.0)
}
