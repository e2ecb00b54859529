//! Finds the next poll that changes the count, without making those before it.
//!
//! With no outage and no pause, a poll remembers only when the object was last active, which does
//! not depend on the run. So the polls fall into *stretches* that are all active or all inactive.
//! While the count stays the same, so does a poll's answer throughout a stretch, except that the
//! cooldown may end within it. That leaves at most two polls of each stretch to ask.

use crate::autoscaler::Job;
use crate::autoscaler::hpa::{PlannedWrite, SecondWriter};
use crate::autoscaler::keda::Keda;
use crate::autoscaler::keda::handler::ScaleHandler;
use crate::autoscaler::keda::poll::Activity;
use crate::autoscaler::keda::triggers::Situation;
use crate::base::units::{Replicas, Seconds};
use crate::sim::round_up;

/// Successive polls that find the same.
pub struct PollSeries {
    first_poll: Seconds,
    /// The first poll of the next stretch.
    end: Seconds,
    found: Activity,
    /// The last active poll before it.
    last_active: Option<Seconds>,
}

pub struct Polls<'a> {
    keda: &'a Keda,
    stretches: &'a [PollSeries],
}

pub fn stretches(keda: &Keda, job: Job<'_>) -> Vec<PollSeries> {
    let interval = keda.polling_interval;
    let mut handler = ScaleHandler::new(keda);
    let mut stretches: Vec<PollSeries> = Vec::new();
    let mut last_active = None;
    let mut now = Seconds::ZERO;
    while now <= job.demand.end() {
        let found = handler.poll(&Situation::without_pods(job.demand, now));
        let triggers = keda.triggers.iter();
        let changes = triggers.map(|trigger| trigger.source.next_change(job, now));
        let next_change = changes.fold(job.demand.end() + Seconds(1), Seconds::min);
        let end = round_up(next_change, interval);
        match stretches.last_mut() {
            Some(last) if last.found.is_active == found.is_active => last.end = end,
            _ => stretches.push(PollSeries {
                first_poll: now,
                end,
                found,
                last_active,
            }),
        }
        if found.is_active {
            last_active = Some(end - interval);
        }
        now = end;
    }
    stretches
}

impl<'a> Polls<'a> {
    pub fn new(keda: &'a Keda, stretches: &'a [PollSeries]) -> Self {
        Self { keda, stretches }
    }

    fn write_at(
        &self,
        time: Seconds,
        stretch: &PollSeries,
        count: Replicas,
    ) -> Option<PlannedWrite> {
        if time >= stretch.end {
            return None;
        }
        let mut last_active = stretch.last_active;
        let poller = &self.keda.poller;
        let write = poller.poll(&mut last_active, stretch.found, count, time)?;
        Some(PlannedWrite { time, to: write.to })
    }
}

impl SecondWriter for Polls<'_> {
    fn next_write(&mut self, count: Replicas, from: Seconds) -> Option<PlannedWrite> {
        let poller = &self.keda.poller;
        if self.keda.is_done_polling(count) {
            return None;
        }
        let interval = self.keda.polling_interval;
        let past = self.stretches.iter().take_while(|past| past.end <= from);
        self.stretches = &self.stretches[past.count()..];
        self.stretches.iter().find_map(|stretch| {
            let first = round_up(from, interval).max(stretch.first_poll);
            let cooled_down = round_up(poller.cooldown_end(stretch.last_active), interval);
            self.write_at(first, stretch, count)
                .or_else(|| self.write_at(cooled_down.max(first), stretch, count))
        })
    }
}
