//! The settings that `tune` may change, and the values that it tries.

use serde_json::{Value, json};

use crate::autoscaler::hpa::Target;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::units::{Milli, Replicas};
use crate::kube::autoscaler::{Spec, wire_value};
use crate::kube::gates::gated_fields;
use crate::kube::hpa::MetricSource;
use crate::kube::pod::Resource;
use crate::kube::quantity::Quantity;
use crate::kube::scalers::{External, Scaler};
use crate::note::Notes;
use crate::scenario::{Override, Scenario, SpecEditor, is_spec_path};
use crate::study::grid::{Axis, Grid};

/// Unasked, `tune` goes below neither, unless the manifest is there already.
const LEAST_MIN_REPLICAS: i64 = 2;
const LEAST_DOWN_WINDOW: i64 = 120;
/// For a target that is not a utilization, the percentages of today's that are tried.
const TARGET_PERCENTS: [i64; 11] = [10, 20, 35, 50, 70, 85, 120, 150, 200, 300, 400];

#[derive(Debug, Clone)]
pub struct Knob {
    pub axis: Axis,
    /// What the autoscaler acts on today; null for a field that it lacks.
    pub current: Value,
}

#[derive(Debug, Clone)]
pub struct Space {
    pub knobs: Vec<Knob>,
}

/// A position on each knob.
pub type Choice = Vec<usize>;

impl Space {
    /// The scenario's `sweep` block, without what cannot be shipped in this manifest.
    pub fn stated(scenario: &Scenario, notes: &mut Notes) -> Result<Self> {
        let (release, mut knobs) = (scenario.model.hpa.flags.release, Vec::new());
        let gated = |spec: &Spec| {
            gated_fields(spec, release)
                .into_iter()
                .map(|own| own.path)
                .collect::<Vec<_>>()
        };
        let gated_today = gated(&scenario.spec);
        for mut axis in Grid::of(scenario)?.axes {
            if !is_spec_path(&axis.path) {
                notes.warn(format!(
                    "sweep varies {}, which is no field of the autoscaler, so tune leaves it as it is.",
                    axis.key
                ));
                continue;
            }
            let (editor, before) = (
                SpecEditor::new(&scenario.spec, [&axis.path]).ok(),
                axis.values.len(),
            );
            let spec_with = |value: &Value| editor.as_ref()?.apply([value]).ok();
            axis.values.retain(|value| {
                spec_with(value)
                    .is_none_or(|spec| gated(&spec).iter().all(|path| gated_today.contains(path)))
            });
            if axis.values.len() < before {
                notes.warn(format!("Values of {} that Kubernetes {release} would drop or refuse, with its default gates, are left out.", axis.key));
            }
            let current = axis
                .values
                .iter()
                .find(|value| spec_with(value).as_ref() == Some(&scenario.spec))
                .cloned();
            knobs.extend((!axis.values.is_empty()).then(|| Knob {
                axis,
                current: current.unwrap_or_default(),
            }));
        }
        Ok(Self { knobs })
    }

    /// `enough` pods would meet the objectives with no scaling at all, so no minimum need be higher.
    pub fn automatic(scenario: &Scenario, enough: Replicas, notes: &mut Notes) -> Self {
        let (keys, model) = (scenario.spec.keys(), &scenario.model);
        let mut space = Self { knobs: Vec::new() };
        let mut add = |path: &str, current: Value, mut values: Vec<Value>| {
            values.dedup();
            values.extend(Some(current.clone()).filter(|current| !values.contains(current)));
            let key = format!("{}.{path}", keys.prefix);
            space.knobs.push(Knob {
                axis: Axis {
                    path: KeyPath::of(&key),
                    key,
                    values,
                },
                current,
            });
        };
        targets(scenario, notes)
            .into_iter()
            .for_each(|(path, current, values)| add(&path, current, values));

        let (min, most) = (model.bounds().0.0, enough.min(model.hpa.max_replicas).0);
        let ladder = std::iter::successors(Some(min.min(LEAST_MIN_REPLICAS)), |&count| {
            Some((count + 1).max(count * 5 / 4))
        });
        let counts = ladder
            .take_while(|&count| count < most)
            .chain([most.max(min.min(LEAST_MIN_REPLICAS))]);
        add(keys.min, min.into(), counts.map(Value::from).collect());

        let windows = model.hpa.windows();
        let field = |name: &str| format!("{}.{name}", keys.behavior);
        let down_windows = [LEAST_DOWN_WINDOW, 180, 300, 450, 600, 900, 1200, 1800, 3600];
        add(
            &field("scaleUp.stabilizationWindowSeconds"),
            windows.up.0.into(),
            [0, 30, 60].map(Value::from).into(),
        );
        add(
            &field("scaleDown.stabilizationWindowSeconds"),
            windows.down.0.into(),
            down_windows.map(Value::from).into(),
        );

        let mut behavior = scenario.spec.behavior().cloned().unwrap_or_default();
        behavior.set_defaults();
        let today = wire_value(&behavior);
        let policy = |kind: &str, value: i64, period: i64| json!({"type": kind, "value": value, "periodSeconds": period});
        let rises = [(4, 100), (10, 300)].map(|(pods, percent)| {
            json!([policy("Pods", pods, 15), policy("Percent", percent, 15)])
        });
        let falls = [(100, 15), (25, 60), (10, 60)]
            .map(|(percent, period)| json!([policy("Percent", percent, period)]));
        for (direction, lists) in [("scaleUp", rises.to_vec()), ("scaleDown", falls.to_vec())] {
            // Under Min or Disabled the policies express a limit that the user means.
            if today[direction]["selectPolicy"] == "Max" {
                add(
                    &field(&format!("{direction}.policies")),
                    today[direction]["policies"].clone(),
                    lists,
                );
            }
        }
        if let Some(keda) = model.keda.as_ref().filter(|keda| {
            keda.poller.min_replicas == Replicas::ZERO || keda.poller.idle_replicas.is_some()
        }) {
            let interval = keda.polling_interval.0;
            add(
                "pollingInterval",
                interval.into(),
                [10, 15]
                    .into_iter()
                    .filter(|&own| own < interval)
                    .map(Value::from)
                    .collect(),
            );
            add(
                "cooldownPeriod",
                keda.poller.cooldown.0.into(),
                [LEAST_DOWN_WINDOW, 300, 900, 1800].map(Value::from).into(),
            );
        }
        space
    }

    /// A grid of at most `size` configurations, and for each of its axes the positions on the knob that it keeps.
    pub fn grid(&self, size: usize) -> (Grid, Vec<Vec<usize>>) {
        let mut kept: Vec<Vec<usize>> = self
            .knobs
            .iter()
            .map(|knob| (0..knob.axis.values.len()).collect())
            .collect();
        while kept.iter().map(|own| own.len() as f64).product::<f64>() > size as f64 {
            // The later knobs matter less, so they give way first.
            let weight = |index: usize| kept[index].len() * (index + 8);
            let Some(index) = (0..kept.len())
                .filter(|&index| kept[index].len() > 1)
                .max_by_key(|&index| weight(index))
            else {
                break;
            };
            let (knob, length) = (&self.knobs[index], kept[index].len());
            let is_spare = |at: &usize| knob.axis.values[kept[index][*at]] != knob.current;
            // Drop a value where the kept ones lie closest, and the ends last.
            let gap = |at: &usize| {
                if *at == 0 || *at + 1 == length {
                    usize::MAX
                } else {
                    kept[index][at + 1] - kept[index][at - 1]
                }
            };
            let dropped = (0..length)
                .rev()
                .filter(is_spare)
                .min_by_key(gap)
                .unwrap_or(0);
            kept[index].remove(dropped);
        }
        let axis = |(knob, kept): (&Knob, &Vec<usize>)| Axis {
            values: kept
                .iter()
                .map(|&at| knob.axis.values[at].clone())
                .collect(),
            ..knob.axis.clone()
        };
        (
            Grid::new(self.knobs.iter().zip(&kept).map(axis).collect()),
            kept,
        )
    }

    /// The values that differ from today's.
    pub fn changes(&self, choice: &Choice) -> Vec<Override> {
        let chosen = self
            .knobs
            .iter()
            .zip(choice)
            .map(|(knob, &at)| (knob, &knob.axis.values[at]));
        let changed = chosen.filter(|(knob, value)| **value != knob.current || value.is_null());
        changed
            .map(|(knob, value)| (knob.axis.path.clone(), value.clone()))
            .collect()
    }
}

/// Each target's path within the spec, its value, and the values to try, lowest first.
fn targets(scenario: &Scenario, notes: &mut Notes) -> Vec<(String, Value, Vec<Value>)> {
    let mut options = |source: MetricSource<'_>| -> Option<(&'static str, Value, Vec<Value>)> {
        if !is_scored(scenario, source) {
            notes.assume(format!(
                "The {0} target stays, since no capacity says how much {0} is too much (pods.capacity).",
                source.name
            ));
            return None;
        }
        if let Some(today) = source
            .target
            .average_utilization
            .filter(|_| source.target.average_value.is_none())
        {
            let percents = (20..=90).step_by(5);
            return Some((
                "averageUtilization",
                today.into(),
                percents.map(Value::from).collect(),
            ));
        }
        let (key, today) = source
            .target
            .average_value
            .map(|own| ("averageValue", own))
            .or(source.target.value.map(|own| ("value", own)))?;
        let unit = if source.name == Resource::Memory.name() {
            1000 << 20
        } else {
            1
        };
        let values = around(today.milli().ok()?, unit).map(|milli| match milli.0 % (1000 << 20) {
            0 if unit > 1 => format!("{}Mi", milli.0 / unit).into(),
            _ => Quantity::from_milli(milli).to_string().into(),
        });
        Some((key, today.to_string().into(), values.collect()))
    };
    let text = |value: Value| {
        if value.is_string() {
            value
        } else {
            value.to_string().into()
        }
    };
    match &scenario.spec {
        Spec::Hpa(hpa) => {
            let usable = hpa.sources().enumerate().filter(|(index, _)| {
                !matches!(
                    scenario.model.hpa.metrics[*index].target,
                    Target::Unusable(_)
                )
            });
            let path = |index, source: MetricSource<'_>, key| {
                format!("metrics[{index}].{}.target.{key}", source.kind.names().1)
            };
            usable
                .filter_map(|(index, source)| {
                    options(source)
                        .map(|(key, today, values)| (path(index, source, key), today, values))
                })
                .collect()
        }
        Spec::ScaledObject(object) => {
            let triggers = object.triggers.iter().enumerate().filter(|(_, trigger)| {
                trigger.is_resource() || object.scaling_modifiers().is_none()
            });
            let knobs = triggers.filter_map(|(index, trigger)| {
                let (key, today, values) = match Scaler::read(trigger).ok()? {
                    Scaler::Resource(metric) => {
                        options(metric.source()?).map(|(_, today, values)| {
                            ("value", text(today), values.into_iter().map(text).collect())
                        })?
                    }
                    Scaler::External(External {
                        target: Some(today),
                        target_key: Some((key, is_whole)),
                        ..
                    }) => {
                        let plain =
                            |milli: Milli| Value::from((milli.as_f64() / 1000.0).to_string());
                        (
                            key,
                            plain(today),
                            around(today, if is_whole { 1000 } else { 1 })
                                .map(plain)
                                .collect(),
                        )
                    }
                    _ => return None,
                };
                Some((format!("triggers[{index}].metadata.{key}"), today, values))
            });
            knobs.collect()
        }
    }
}

/// Values of two significant digits around today's, in whole `unit`s, without today's own.
fn around(today: Milli, unit: i64) -> impl Iterator<Item = Milli> {
    let values = TARGET_PERCENTS.into_iter().map(move |percent| {
        let units = (today.as_f64() / unit as f64 * percent as f64 / 100.0).max(1.0);
        let grain = 10f64.powi((units.log10().floor() as i32 - 1).max(0));
        Milli((((units / grain).round() * grain) as i64).saturating_mul(unit))
    });
    values.filter(move |&value| value != today)
}

/// Whether the scores would show it if this metric's target were too high. Only a resource can run out unseen.
fn is_scored(scenario: &Scenario, source: MetricSource<'_>) -> bool {
    let Some(resource) = Resource::named(source.name).filter(|_| source.kind.is_resource()) else {
        return true;
    };
    let container = scenario
        .pod
        .spec
        .running()
        .find(|own| Some(own.name.as_str()) == source.container)
        .unwrap_or(&scenario.pod.main);
    let signal = scenario
        .demand()
        .position(&scenario.pod.signal(container, resource));
    let drains = scenario.model.queue.is_some() && resource == Resource::Cpu;
    drains
        || scenario
            .model
            .capacities
            .iter()
            .any(|capacity| Some(capacity.signal) == signal)
}
