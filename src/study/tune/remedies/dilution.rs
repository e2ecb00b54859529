//! Whether a sidecar's request hides the main container's load from a utilization target.

use crate::autoscaler::Target;
use crate::kube::hpa::MetricType;
use crate::kube::workload::pod::Resource;
use crate::note::Note;
use crate::scenario::Scenario;

/// The main container must run at least this many times the target before that is worth a word.
const NOTABLE: f64 = 1.1;

/// The suggestion of a ContainerResource metric, if the main container runs well above the pod's
/// CPU target while the pod as a whole is on it.
pub fn suggestion(scenario: &Scenario) -> Option<Note> {
    let mut sources = scenario.hpa_spec().sources();
    let index = sources.position(|source| {
        source.kind == MetricType::Resource && source.name == Resource::Cpu.name()
    })?;
    let Target::Utilization { percent, request } = scenario.model.autoscaler.goals()[index].target
    else {
        return None;
    };
    let pod = &scenario.pod;
    let demand = scenario.demand();
    let load_of = |container| {
        let signal = demand.position(&pod.signal(container, Resource::Cpu));
        signal.map_or(0.0, |signal| demand.integral(signal))
    };
    let idle_of = |container| {
        pod.idle(container, Resource::Cpu)
            .unwrap_or_default()
            .as_f64()
    };
    let all_load: f64 = pod.spec.running().map(load_of).sum();
    let all_idle: f64 = pod.spec.running().map(idle_of).sum();
    let load_at_target = request.as_f64() * percent as f64 / 100.0 - all_idle;
    let main_usage = idle_of(&pod.main) + load_at_target * load_of(&pod.main) / all_load;
    let main_percent = 100.0 * main_usage / pod.main.request(Resource::Cpu)?.as_f64();
    (main_percent >= NOTABLE * percent as f64).then(|| {
        let main = &pod.main.name;
        let sentence = format!(
            "A sidecar dilutes the target: with the pod at {percent}%, `{main}` is at {}% of its \
             own request.",
            main_percent.round() as i64
        );
        let fix = format!(
            "A ContainerResource metric with `container: {main}` would measure it directly."
        );
        Note::new("diluted-target", sentence).with_fix(fix)
    })
}
