//! Peaks that suggest a wrong unit.

use crate::base::units::Unit;
use crate::base::words::count;
use crate::note::{Note, Notes};
use crate::scenario::{Scenario, amount_in_words};
use crate::sim::Signal;

const MEBIBYTE: i64 = 1 << 20;

impl Scenario {
    /// A peak under a mebibyte, or under a hundredth of one pod's capacity.
    pub(super) fn note_tiny_peaks(&self, notes: &mut Notes) {
        for (index, signal) in self.demand().signals.iter().enumerate() {
            let mut capacities = self.model.workload.capacities.iter();
            let capacity = capacities.find(|capacity| capacity.signal == index);
            let plausible = if signal.unit == Unit::Bytes {
                MEBIBYTE
            } else {
                capacity.map_or(0, |capacity| capacity.per_pod.0 / 100)
            };
            let peak = signal.peaks().iter().copied().max().unwrap_or_default();
            if (1..plausible).contains(&peak.0) && !self.is_unit_confirmed(signal) {
                let name = &signal.name;
                let sentence = format!(
                    "`{name}` peaks at only {}, which is nothing to one pod.",
                    amount_in_words(signal.unit.value(peak), name)
                );
                let fix = format!(
                    "Check its unit, and the request's. Convert it with --scale '{name}=FACTOR', \
                     where a factor of 1 says that it is right."
                );
                notes.warn(Note::new("tiny-peak", sentence).with_fix(fix));
            }
        }
    }

    /// A peak that needs over ten times the maximum.
    pub(super) fn note_huge_peaks(&self, notes: &mut Notes) {
        if self.model.workload.queue.is_some() {
            return;
        }
        let max_replicas = i64::from(self.hpa_spec().max_replicas);
        for capacity in &self.model.workload.capacities {
            let signal = &self.demand().signals[capacity.signal];
            let peak = signal.peaks().iter().copied().max().unwrap_or_default();
            let needed = peak.pods_at(capacity.per_pod).0;
            if needed <= 10 * max_replicas || self.is_unit_confirmed(signal) {
                continue;
            }
            let name = &signal.name;
            let sentence = format!(
                "The peak needs {}, and the maximum is {max_replicas}, so the unit of `{name}` is \
                 in doubt.",
                count(needed, "pod")
            );
            let keys = self.spec.keys();
            let fix = format!(
                "It must be total demand in cores, bytes or the metric's unit: for millicores, \
                 give --scale '{name}=0.001'. If the peak is real, give --scale '{name}=1', or a \
                 higher {}.{} with --set.",
                keys.prefix, keys.max
            );
            notes.warn(Note::new("peak-far-above-maximum", sentence).with_fix(fix));
        }
    }

    /// Any other factor may itself be the mistake.
    fn is_unit_confirmed(&self, signal: &Signal) -> bool {
        let binding = self.settings().trace.signals.get(&signal.name);
        binding.is_some_and(|binding| binding.scale == Some(1.0))
    }
}
