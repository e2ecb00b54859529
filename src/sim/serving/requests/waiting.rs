//! The attempts that are at no pod: retries that are not due yet, and what a buffer holds.

use std::collections::VecDeque;

use super::ledger::Ledger;
use super::server::Server;

/// Fewer requests than this are the tail of a distribution. They fail, so that a strain can end.
const NEGLIGIBLE: f64 = 1e-6;

/// Attempts that are sent together. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Parcel {
    pub count: f64,
    /// Counted from 0.
    pub attempt: usize,
    pub sent: f64,
}

pub struct Retries<'a> {
    server: &'a Server,
    /// For each attempt, in the order in which they are due.
    timed_out: Vec<VecDeque<Parcel>>,
    /// Those whose container was killed, which are due at once.
    killed: Vec<f64>,
}

impl Parcel {
    pub fn first_sent(&self, server: &Server) -> f64 {
        (self.sent - server.delay_of(self.attempt)).max(0.0)
    }
}

impl<'a> Retries<'a> {
    pub fn new(server: &'a Server) -> Self {
        let attempts = server.settings.retries as usize + 1;
        Self {
            server,
            timed_out: vec![VecDeque::new(); attempts],
            killed: vec![0.0; attempts],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.timed_out.iter().all(VecDeque::is_empty)
            && self.killed.iter().all(|&count| count == 0.0)
    }

    /// These attempts get no answer before their timeout.
    #[inline]
    pub fn time_out(&mut self, parcel: Parcel, ledger: &mut Ledger<'_>) {
        let attempt = parcel.attempt + 1;
        let sent = parcel.sent + self.server.settings.timeout_seconds;
        match self.timed_out.get_mut(attempt) {
            Some(due) if parcel.count >= NEGLIGIBLE => match due.back_mut() {
                Some(last) if last.sent == sent => last.count += parcel.count,
                _ => due.push_back(Parcel {
                    attempt,
                    sent,
                    ..parcel
                }),
            },
            _ => ledger.fail(parcel.count, parcel.first_sent(self.server)),
        }
    }

    /// These attempts were in a container that has been killed.
    pub fn lose(&mut self, count: f64, attempt: usize, first_sent: f64, ledger: &mut Ledger<'_>) {
        match self.killed.get_mut(attempt + 1) {
            Some(due) => *due += count,
            None => ledger.fail(count, first_sent),
        }
    }

    /// Adds those that are due before `until` to `offered`, as sent at `now`.
    pub fn take_due(&mut self, now: f64, until: f64, offered: &mut Vec<Parcel>) {
        for (attempt, due) in self.timed_out.iter_mut().enumerate().skip(1) {
            let mut count = std::mem::take(&mut self.killed[attempt]);
            while let Some(parcel) = due.pop_front_if(|parcel| parcel.sent < until) {
                count += parcel.count;
            }
            if count > 0.0 {
                offered.push(Parcel {
                    count,
                    attempt,
                    sent: now,
                });
            }
        }
    }
}

/// One queue in front of all the pods, oldest first.
#[derive(Default)]
pub struct Buffer {
    parcels: VecDeque<Parcel>,
    pub held: f64,
}

impl Buffer {
    /// Takes in what is `offered`, and leaves there the oldest attempts that the pods have `room` for. Those
    /// that were sent by `expired` have timed out.
    pub fn exchange(
        &mut self,
        offered: &mut Vec<Parcel>,
        mut room: f64,
        expired: f64,
        mut time_out: impl FnMut(Parcel),
    ) {
        self.held += offered.iter().map(|parcel| parcel.count).sum::<f64>();
        self.parcels.extend(offered.drain(..));
        while let Some(parcel) = self.parcels.pop_front_if(|parcel| parcel.sent <= expired) {
            self.held -= parcel.count;
            time_out(parcel);
        }
        while room > 0.0
            && let Some(oldest) = self.parcels.front_mut()
        {
            let count = oldest.count.min(room);
            offered.push(Parcel { count, ..*oldest });
            room -= count;
            self.held -= count;
            oldest.count -= count;
            self.parcels.pop_front_if(|oldest| oldest.count == 0.0);
        }
        if self.parcels.is_empty() {
            self.held = 0.0;
        }
    }
}
