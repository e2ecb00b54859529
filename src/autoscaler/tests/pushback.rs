//! Timelines in which the load makes pods unready and Ready again, and restarts them.

use std::sync::Arc;

use super::{CPU, hpa_with, scenario};
use crate::Score;
use crate::autoscaler::Simulator;
use crate::autoscaler::taken::{Shortcut, TAKEN};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Curve, Demand, Event, Outcome, Pods, Pushback, PushbackModel};

#[derive(Debug)]
struct Script(Vec<(i64, Event)>);

impl PushbackModel for Script {
    fn start<'a>(&'a self, _: &'a Demand, _: Replicas) -> Box<dyn Pushback + 'a> {
        Box::new(&self.0[..])
    }
}

impl Pushback for &[(i64, Event)] {
    fn note_change(&mut self, _: Seconds, _: &Pods) {}

    fn next_event(&self) -> Seconds {
        self.first()
            .map_or(Seconds::NEVER, |&(time, _)| Seconds(time))
    }

    fn take_event(&mut self) -> Event {
        self.split_off_first().unwrap().1
    }
}

/// Four pods share two cores at their target of 50%, and take 30 s to start. Both engines must agree.
fn outcome_with(events: &[(i64, Event)]) -> Outcome {
    let settings = "pods: {requests: {cpu: 1}, startupSeconds: 30}";
    let mut scenario = scenario(&hpa_with(CPU), settings, "cpu", &[(0, 2.0), (5000, 2.0)]);
    scenario.model.workload.pushback = Some(Arc::new(Script(events.to_vec())));
    let plain = scenario.model.replay(scenario.demand(), |_| {});
    TAKEN.take();
    let fast = Simulator::default().outcome(&scenario.model, scenario.demand());
    assert_eq!(TAKEN.take(), [Shortcut::QuietStretch]);
    assert_eq!(fast, plain);
    assert_eq!(scenario.scores(), plain.scores);
    plain
}

#[test]
fn unready_pods_stop_serving_and_still_count_with_their_cpu() {
    let three = Replicas(3);
    let outcome = outcome_with(&[(1000, Event::Unready(three)), (1100, Event::Ready(three))]);
    assert_eq!(
        outcome.timeline.ready,
        Curve::of(&[(0, 4), (1000, 1), (1100, 4)])
    );
    // One pod at 200% and three idle ones average 50%, so the HPA sees nothing wrong.
    assert_eq!(outcome.timeline.replicas, Curve::constant(4));
    assert_eq!(outcome.scores.get(Score::OverloadSeconds), Some(100.0));
}

#[test]
fn a_restarted_pod_is_ready_after_its_back_off_and_its_start_up() {
    let restart = Event::Restart {
        pods: Replicas(2),
        back_off: Seconds(10),
    };
    let outcome = outcome_with(&[(990, Event::Unready(Replicas::ONE)), (1000, restart)]);
    let ready = &outcome.timeline.ready;
    let counts = [989, 990, 1000, 1039, 1040].map(|time| ready.at(Seconds(time)));
    assert_eq!(counts, [4, 3, 2, 2, 4]);
}

#[test]
fn a_scale_down_deletes_unready_pods_first() {
    let scale = Event::Disruption(crate::sim::DisruptionKind::Scale {
        replicas: Replicas(3),
    });
    let outcome = outcome_with(&[(1000, Event::Unready(Replicas::ONE)), (1001, scale)]);
    assert_eq!(outcome.timeline.ready.at(Seconds(1001)), 3);
    assert_eq!(outcome.timeline.pods.at(Seconds(1001)), 3);
}
