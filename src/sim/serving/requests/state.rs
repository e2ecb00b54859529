//! The requests during a run, calm or strained.

use super::calm::{Calm, Outlook};
use super::gauges::RequestReading;
use super::ledger::{Ledger, RequestSummary};
use super::settings::Requests;
use super::strain::Strain;
use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::pods::event::Event;
use crate::sim::pods::{Pods, Turnover};
use crate::sim::workload::Workload;

pub struct RequestState<'a> {
    workload: &'a Workload,
    requests: &'a Requests,
    demand: &'a Demand,
    served_until: Seconds,
    calm: Calm<'a>,
    outlook: Outlook,
    strain: Option<Strain<'a>>,
    ledger: Ledger<'a>,
    restarts: Replicas,
}

impl<'a> RequestState<'a> {
    pub fn new(
        workload: &'a Workload,
        requests: &'a Requests,
        demand: &'a Demand,
        pods: &Pods,
    ) -> Self {
        let mut calm = Calm::new(requests, demand);
        Self {
            workload,
            requests,
            demand,
            served_until: Seconds::ZERO,
            outlook: calm.begin(Seconds::ZERO, pods),
            calm,
            strain: None,
            ledger: Ledger::new(&requests.server, workload.timing),
            restarts: Replicas::ZERO,
        }
    }

    pub fn keep_rows(&mut self) {
        self.ledger.keep_rows(self.demand.end());
    }

    pub fn is_strained(&self) -> bool {
        self.strain.is_some()
    }

    /// The containers that have been killed so far.
    pub fn restarts(&self) -> Replicas {
        self.restarts
    }

    /// The requests that wait in the buffer in front of the pods.
    pub fn held(&self) -> f64 {
        self.strain.as_ref().map_or(0.0, Strain::held)
    }

    /// The backlog of a running pod, on average. It is 0 in a steady state.
    pub fn waiting_per_pod(&self) -> f64 {
        self.strain.as_ref().map_or(0.0, Strain::waiting_per_pod)
    }

    /// The share of the attempts that are retries, now. It is 0 in a steady state.
    pub fn retry_share(&self) -> f64 {
        self.strain.as_ref().map_or(0.0, Strain::retry_share)
    }

    /// When it next has to be looked at, if the pods stay as they are.
    #[inline]
    pub fn next_event(&self) -> Seconds {
        match self.strain {
            Some(_) => self.served_until + Seconds(1),
            None => self.outlook.until,
        }
    }

    /// The pods may have changed at `now`.
    pub fn note_change(&mut self, now: Seconds, pods: &Pods, turnover: Turnover, is_rolling: bool) {
        self.serve_until(now);
        match &mut self.strain {
            Some(strain) => strain.follow(now, pods, turnover, is_rolling, &mut self.ledger),
            None => self.outlook = self.calm.begin(now, pods),
        }
    }

    /// Catches up with the run, and returns a change of the pods that is due, for as long as there is one.
    pub fn take_event(&mut self, now: Seconds, pods: &Pods) -> Option<Event> {
        if self.strain.is_none() && now < self.outlook.until {
            return None;
        }
        self.serve_until(now);
        if let Some(strain) = &mut self.strain {
            let event = strain.take_event(now, &mut self.ledger);
            if let Some(Event::Restart { pods, .. }) = event {
                self.restarts += pods.count;
            }
            if event.is_some() || !strain.has_passed(now) {
                return event;
            }
        }
        self.outlook = self.calm.begin(now, pods);
        if !self.outlook.ends_in_strain || self.outlook.until > now {
            self.strain = None;
        } else if self.strain.is_none() {
            self.strain = Some(Strain::new(
                self.workload,
                self.requests,
                self.demand,
                now,
                pods,
            ));
        }
        None
    }

    fn serve_until(&mut self, time: Seconds) {
        let from = std::mem::replace(&mut self.served_until, time);
        match &mut self.strain {
            Some(strain) => (from.0..time.0)
                .for_each(|second| strain.pass_second(Seconds(second), &mut self.ledger)),
            None if from < time => self.calm.pass(from, time, &mut self.ledger),
            None => {}
        }
    }

    /// The reading that was taken at this time. None if the trace alone gives all that is read.
    pub fn reading(&self, taken: Seconds, pods: &Pods) -> Option<RequestReading> {
        if let Some(reading) = self
            .strain
            .as_ref()
            .and_then(|strain| strain.reading(taken))
        {
            return Some(reading);
        }
        if !self.workload.reads_request_gauges() {
            return None;
        }
        let server = &*self.requests.server;
        let serving = pods.serving(taken);
        let busy_pods = self
            .requests
            .busy_pods(self.demand, self.demand.index_at(taken))
            .min(serving.as_f64());
        let mut reading = RequestReading {
            served: busy_pods * server.settings.capacity(),
            ..RequestReading::default()
        };
        reading.add_steady(server, busy_pods / serving.as_f64(), serving.0, taken, 0);
        Some(reading)
    }

    pub fn finish(mut self) -> RequestSummary {
        let end = self.demand.end();
        self.serve_until(end);
        if let Some(strain) = self.strain {
            strain.finish(end, &mut self.ledger);
        }
        self.calm.finish(&mut self.ledger);
        self.ledger.finish(self.restarts.0)
    }
}
