//! The counts of pods and nodes during a run, and its overloads, in continuous time.

use crate::base::units::Seconds;
use crate::sim::serving::requests::RequestRow;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timeline {
    pub replicas: Curve,
    /// The pods that exist, surge and terminating ones included.
    pub pods: Curve,
    pub ready: Curve,
    pub nodes: Curve,
    /// The start and end of each unbroken overload, in elapsed seconds.
    pub overloads: Vec<(f64, f64)>,
    /// With `serving`: the containers killed so far.
    pub restarts: Curve,
    /// With `serving`: for each reconcile, the requests that were sent before the next.
    pub requests: Vec<RequestRow>,
}

impl Timeline {
    /// Goes on with the timeline of a run that began at `from`.
    pub fn append(&mut self, later: &Self, from: Seconds) {
        for (curve, part) in [
            (&mut self.replicas, &later.replicas),
            (&mut self.pods, &later.pods),
            (&mut self.ready, &later.ready),
            (&mut self.nodes, &later.nodes),
        ] {
            for &(time, value) in &part.0 {
                curve.set(from + time, value);
            }
        }
        let restarts_before = self.restarts.peak();
        for &(time, count) in &later.restarts.0 {
            self.restarts.set(from + time, restarts_before + count);
        }
        self.requests.extend(&later.requests);
        for (start, end) in &later.overloads {
            self.overloads
                .push((from.as_f64() + start, from.as_f64() + end));
        }
    }
}

/// A count that changes in steps, as points of a time and a value. Each value holds until the next point, and differs
/// from the one before.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve(pub Vec<(Seconds, i64)>);

impl Curve {
    pub fn constant(value: i64) -> Self {
        Self(vec![(Seconds::ZERO, value)])
    }

    /// From pairs of seconds and a value.
    #[cfg(test)]
    pub fn of(points: &[(i64, i64)]) -> Self {
        points
            .iter()
            .map(|&(time, count)| (Seconds(time), count))
            .collect()
    }

    /// Sets the value from `time` on. Times must not decrease. A second value for the same time replaces the first.
    pub fn set(&mut self, time: Seconds, value: i64) {
        self.0.pop_if(|(last_time, _)| *last_time == time);
        let last_value = self.0.last().map(|&(_, value)| value);
        if last_value != Some(value) {
            self.0.push((time, value));
        }
    }

    /// The value at `time`, which is zero before the first point.
    pub fn at(&self, time: Seconds) -> i64 {
        let earlier = &self.0[..self.first_point_after(time)];
        earlier.last().map_or(0, |&(_, value)| value)
    }

    /// When the value last changed, up to and including `time`.
    pub fn last_change(&self, time: Seconds) -> Option<Seconds> {
        let changes = self.0.get(1..self.first_point_after(time))?;
        changes.last().map(|&(since, _)| since)
    }

    fn first_point_after(&self, time: Seconds) -> usize {
        self.0.partition_point(|&(since, _)| since <= time)
    }

    pub fn peak(&self) -> i64 {
        self.0.iter().map(|&(_, value)| value).max().unwrap_or(0)
    }

    /// The highest value in `from..to`.
    pub fn peak_in(&self, from: Seconds, to: Seconds) -> i64 {
        let mut peak = self.at(from);
        for &(time, value) in &self.0[self.first_point_after(from)..] {
            if time >= to {
                break;
            }
            peak = peak.max(value);
        }
        peak
    }

    /// Splits `0..end` where the value changes. Each span is a start, an end and the value between them.
    pub fn spans(&self, end: Seconds) -> impl Iterator<Item = (Seconds, Seconds, i64)> {
        let next_times = self.0.iter().skip(1).map(|&(time, _)| time).chain([end]);
        self.0
            .iter()
            .zip(next_times)
            .map(move |(&(from, value), to)| (from, to.min(end), value))
            .filter(|(from, to, _)| from < to)
    }

    /// Splits `0..end` where either curve changes. Each span is a start, an end, this curve's value and the other's.
    pub fn beside<'a>(
        &'a self,
        other: &'a Curve,
        end: Seconds,
    ) -> impl Iterator<Item = (Seconds, Seconds, i64, i64)> {
        let mut left = self.spans(end).peekable();
        let mut right = other.spans(end).peekable();
        std::iter::from_fn(move || {
            let (left_from, left_to, left_value) = *left.peek()?;
            let (right_from, right_to, right_value) = *right.peek()?;
            let to = left_to.min(right_to);
            if left_to == to {
                left.next();
            }
            if right_to == to {
                right.next();
            }
            Some((left_from.max(right_from), to, left_value, right_value))
        })
    }

    /// The integral over `0..end`, such as pod-hours or node-hours.
    pub fn hours(&self, end: Seconds) -> f64 {
        let areas = self
            .spans(end)
            .map(|(from, to, value)| (to - from).as_f64() * value as f64);
        areas.sum::<f64>() / 3600.0
    }
}

impl FromIterator<(Seconds, i64)> for Curve {
    fn from_iter<I: IntoIterator<Item = (Seconds, i64)>>(points: I) -> Self {
        let mut curve = Self::default();
        for (time, value) in points {
            curve.set(time, value);
        }
        curve
    }
}
