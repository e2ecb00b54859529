//! The specs of a sweep: one spec, with each of some paths set to one of its values.
//!
//! [`SpecEditor`] defines what setting a path means, but it copies and decodes the whole spec. So
//! each axis that sets a plain field is compiled once into a typed setter, and the editor runs only
//! when one of the other axes moves.

use std::collections::BTreeMap;

use serde_json::Value;

use super::SpecEditor;
use super::field::{Field, FieldValue};
use crate::base::decode::Fault;
use crate::base::path::KeyPath;
use crate::kube::autoscaler::Spec;

/// A sweep's axes within the spec, compiled. Threads share it, and each has a [`SpecCursor`].
pub struct SpecVariants<'a> {
    editor: SpecEditor,
    axes: Vec<SpecAxis<'a>>,
}

struct SpecAxis<'a> {
    values: &'a [Value],
    /// None if only the editor can set these values.
    setter: Option<Setter>,
}

struct Setter {
    field: Field,
    values: Vec<FieldValue>,
    /// For each value, whether the API server refuses it whatever the other axes hold.
    is_refused: Vec<bool>,
}

/// One spec that moves from variant to variant.
pub struct SpecCursor<'a> {
    variants: &'a SpecVariants<'a>,
    /// None until the first move, and after a move that failed.
    spec: Option<Spec>,
    positions: Vec<usize>,
    /// Whether the spec is valid, for each combination so far of the fields that are judged together.
    /// It holds until the editor runs again.
    verdicts: BTreeMap<usize, bool>,
}

impl<'a> SpecVariants<'a> {
    /// `spec` is valid. Each axis is a spec path and its values. A fault's path is the axis's.
    pub fn new(spec: &Spec, axes: &[(&KeyPath, &'a [Value])]) -> Result<Self, Fault> {
        let editor = SpecEditor::new(spec, axes.iter().map(|&(path, _)| path))?;
        let start = editor.unedited()?;
        let mut compiled = Vec::new();
        for (index, &(path, values)) in axes.iter().enumerate() {
            // Where two paths overlap their order matters, and only the editor keeps it.
            let setter = if editor.overlaps_another(index) {
                None
            } else {
                Setter::compile(path, values, start.clone())
            };
            compiled.push(SpecAxis { values, setter });
        }
        Ok(Self {
            editor,
            axes: compiled,
        })
    }

    pub fn cursor(&self) -> SpecCursor<'_> {
        SpecCursor {
            variants: self,
            spec: None,
            positions: vec![0; self.axes.len()],
            verdicts: BTreeMap::new(),
        }
    }

    fn setters(&self, positions: &[usize]) -> impl Iterator<Item = (&Setter, usize)> {
        let axes = self.axes.iter().zip(positions);
        axes.filter_map(|(axis, &position)| Some((axis.setter.as_ref()?, position)))
    }
}

impl Setter {
    /// None unless the path is a plain field and every value fits it. `spec` is a valid one to try
    /// the values in.
    fn compile(path: &KeyPath, written: &[Value], mut spec: Spec) -> Option<Self> {
        let field = Field::at(&path.0)?;
        let mut values = Vec::with_capacity(written.len());
        let mut is_refused = Vec::with_capacity(written.len());
        for value in written {
            let slot = field.slot(&mut spec)?;
            let value = slot.decode(value)?;
            slot.set(&value);
            values.push(value);
            is_refused.push(field.is_judged_alone() && spec.refusal().is_some());
        }
        Some(Self {
            field,
            values,
            is_refused,
        })
    }

    fn apply(&self, position: usize, spec: &mut Spec) {
        let slot = self.field.slot(spec);
        let slot = slot.expect("the editor has set this path, and no other axis touches it");
        slot.set(&self.values[position]);
    }
}

impl SpecCursor<'_> {
    /// The spec with each axis at that position, or None if the API server would refuse it.
    /// A fault's path is within the spec.
    pub fn move_to(&mut self, positions: &[usize]) -> Result<Option<&Spec>, Fault> {
        let variants = self.variants;
        let moved = (0..positions.len()).filter(|&axis| positions[axis] != self.positions[axis]);
        let needs_editor = moved
            .clone()
            .any(|axis| variants.axes[axis].setter.is_none());
        let spec = match self.spec.take() {
            Some(mut spec) if !needs_editor => {
                for axis in moved {
                    if let Some(setter) = &variants.axes[axis].setter {
                        setter.apply(positions[axis], &mut spec);
                    }
                }
                spec
            }
            _ => {
                self.verdicts.clear();
                let axes = variants.axes.iter().zip(positions);
                let values = axes.map(|(axis, &position)| &axis.values[position]);
                variants.editor.apply(values)?
            }
        };
        let spec = self.spec.insert(spec);
        self.positions.copy_from_slice(positions);

        let mut combination = 0;
        for (setter, position) in variants.setters(positions) {
            if setter.is_refused[position] {
                return Ok(None);
            }
            if !setter.field.is_judged_alone() {
                combination = combination * setter.values.len() + position;
            }
        }
        // Every value that is judged alone is valid here, so the verdict depends only on the rest.
        let verdict = self.verdicts.entry(combination);
        let is_valid = *verdict.or_insert_with(|| spec.refusal().is_none());
        Ok(is_valid.then_some(spec))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kube::hpa::HpaSpec;

    fn hpa() -> Spec {
        let metric = |name| {
            let target = json!({"type": "Utilization", "averageUtilization": 50});
            json!({"type": "Resource", "resource": {"name": name, "target": target}})
        };
        let written = json!({
            "scaleTargetRef": {"kind": "Deployment", "name": "web"},
            "maxReplicas": 10,
            "metrics": [metric("cpu"), metric("memory")],
        });
        Spec::Hpa(HpaSpec::default())
            .decode_alike(&written)
            .unwrap()
    }

    fn scaled_object() -> Spec {
        let written = json!({
            "scaleTargetRef": {"name": "web"},
            "triggers": [{"type": "rabbitmq", "metadata": {"queueLength": "5"}}],
        });
        Spec::ScaledObject(Box::default())
            .decode_alike(&written)
            .unwrap()
    }

    /// Checks every variant, forwards and then backwards, against the editor and a full validation.
    /// Returns how many axes have a typed setter.
    #[track_caller]
    fn compare_with_editor(spec: &Spec, sweep: Value) -> usize {
        let sweep = sweep.as_object().unwrap();
        let paths: Vec<KeyPath> = sweep.keys().map(|key| key.parse().unwrap()).collect();
        let lists: Vec<_> = sweep
            .values()
            .map(|list| &list.as_array().unwrap()[..])
            .collect();
        let axes: Vec<_> = paths.iter().zip(lists.iter().copied()).collect();
        let variants = SpecVariants::new(spec, &axes).unwrap();
        let editor = SpecEditor::new(spec, &paths).unwrap();
        let mut cursor = variants.cursor();
        let size = lists.iter().map(|list| list.len()).product();
        for mut number in (0..size).chain((0..size).rev()) {
            let mut positions = Vec::new();
            for list in &lists {
                positions.push(number % list.len());
                number /= list.len();
            }
            let values = lists.iter().zip(&positions).map(|(list, &at)| &list[at]);
            let expected = editor
                .apply(values)
                .map(|spec| spec.refusal().is_none().then_some(spec));
            let found = cursor.move_to(&positions).map(|spec| spec.cloned());
            assert_eq!(found, expected, "{positions:?}");
        }
        variants.setters(&vec![0; lists.len()]).count()
    }

    #[test]
    fn plain_fields_of_an_hpa_are_typed() {
        let sweep = json!({
            "hpa.minReplicas": [0, 2, "6"],
            "hpa.maxReplicas": [4, 8],
            "hpa.metrics[1].resource.target.averageUtilization": [0, 70],
            "hpa.behavior.scaleDown.stabilizationWindowSeconds": [60, 4000],
            "hpa.behavior.scaleDown.policies": [[], [{"type": "Pods", "value": 1, "periodSeconds": 9}]],
            "hpa.behavior.scaleUp.tolerance": [0.05, "350m", -1],
            "hpa.behavior.scaleUp.selectPolicy": ["Min", "Most"],
            "hpa.behavior.scaleUp.policies[0].type": ["Pods", "Percent"],
            "hpa.behavior.scaleUp.policies[1].value": [50, 200],
            "hpa.behavior.scaleUp.policies[1].periodSeconds": [30, 60],
        });
        assert_eq!(compare_with_editor(&hpa(), sweep), 10);
    }

    #[test]
    fn plain_fields_of_a_scaled_object_are_typed() {
        let sweep = json!({
            "hpa.minReplicas": [0, 2, 6],
            "scaledObject.maxReplicaCount": [4, 8],
            "scaledObject.idleReplicaCount": [0, 3],
            "scaledObject.pollingInterval": [0, 10, 20],
            "scaledObject.cooldownPeriod": [60, 90],
            "scaledObject.initialCooldownPeriod": [0, 30],
            "scaledObject.triggers[0].metadata.queueLength": ["many", 7],
            "scaledObject.triggers[0].metadata.value": [3, "0"],
            "hpa.behavior.scaleUp.stabilizationWindowSeconds": [0, 30],
        });
        assert_eq!(compare_with_editor(&scaled_object(), sweep), 9);
    }

    #[test]
    fn overlaps_removals_and_misfits_are_left_to_the_editor() {
        let sweep = json!({
            "hpa.maxReplicas": [1, 8],
            "hpa.minReplicas": [null, 2, "few"],
            "hpa.behavior.scaleUp.stabilizationWindowSeconds": [10, 20],
            "hpa.behavior.scaleUp": [null, {"selectPolicy": "Min"}],
            "hpa.metrics[1].resource.target.averageUtilization": [60, 70],
            "hpa.metrics[0]": [null],
            "hpa.behavior.scaleDown.stabilizationWindowSeconds": [30, 60],
        });
        assert_eq!(compare_with_editor(&hpa(), sweep), 2);
    }

    #[test]
    fn a_target_can_change_its_kind() {
        let sweep = json!({
            "hpa.metrics[0].resource.target.averageValue": ["500m", 1],
            "hpa.metrics[0].resource.target.averageUtilization": [null, 60],
        });
        assert_eq!(compare_with_editor(&hpa(), sweep), 0);
    }
}
