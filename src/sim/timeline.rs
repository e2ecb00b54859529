//! How a run went, in continuous time.

use crate::base::units::Seconds;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timeline {
    pub replicas: Curve,
    pub ready: Curve,
    pub nodes: Curve,
    /// Each unbroken overload, from and to.
    pub overloads: Vec<(f64, f64)>,
}

/// A count that changes in steps. Each point holds until the next, and neighbours differ.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve(pub Vec<(Seconds, i64)>);

impl Curve {
    /// Times must not decrease. The last value for an instant stands.
    pub fn set(&mut self, time: Seconds, value: i64) {
        self.0.pop_if(|last| last.0 == time);
        if self.0.last().is_none_or(|last| last.1 != value) {
            self.0.push((time, value));
        }
    }

    /// Zero before the first point.
    pub fn at(&self, time: Seconds) -> i64 {
        self.0[..self.0.partition_point(|point| point.0 <= time)]
            .last()
            .map_or(0, |point| point.1)
    }

    pub fn constant(value: i64) -> Self {
        Self(vec![(Seconds::ZERO, value)])
    }

    /// The highest value in `from..to`.
    pub fn peak_in(&self, from: Seconds, to: Seconds) -> i64 {
        let later = &self.0[self.0.partition_point(|point| point.0 <= from)..];
        later
            .iter()
            .take_while(|point| point.0 < to)
            .fold(self.at(from), |peak, point| peak.max(point.1))
    }

    pub fn peak(&self) -> i64 {
        self.0.iter().map(|point| point.1).max().unwrap_or(0)
    }

    /// Each value, with the part of `0..end` for which it holds.
    pub fn spans(&self, end: Seconds) -> impl Iterator<Item = (Seconds, Seconds, i64)> {
        let ends = self.0.iter().skip(1).map(|point| point.0).chain([end]);
        self.0
            .iter()
            .zip(ends)
            .map(move |(&(from, value), to)| (from, to.min(end), value))
            .filter(|span| span.0 < span.1)
    }

    /// The stretches of `0..end` in which neither curve changes, with the value of each.
    pub fn beside<'a>(
        &'a self,
        other: &'a Curve,
        end: Seconds,
    ) -> impl Iterator<Item = (Seconds, Seconds, i64, i64)> {
        let (mut ours, mut theirs) = (self.spans(end).peekable(), other.spans(end).peekable());
        std::iter::from_fn(move || {
            let (own, their) = (*ours.peek()?, *theirs.peek()?);
            let to = own.1.min(their.1);
            ours.next_if(|span| span.1 == to);
            theirs.next_if(|span| span.1 == to);
            Some((own.0.max(their.0), to, own.2, their.2))
        })
    }

    /// In count times hours.
    pub fn hours(&self, end: Seconds) -> f64 {
        self.spans(end)
            .map(|(from, to, value)| (to - from).as_f64() * value as f64)
            .sum::<f64>()
            / 3600.0
    }
}

impl FromIterator<(Seconds, i64)> for Curve {
    fn from_iter<I: IntoIterator<Item = (Seconds, i64)>>(points: I) -> Self {
        let mut curve = Self::default();
        points
            .into_iter()
            .for_each(|(time, value)| curve.set(time, value));
        curve
    }
}

/// Adds up stretches of time, joining those that touch.
#[derive(Debug, Default)]
pub struct Stretches {
    pub total: f64,
    pub longest: f64,
    last: Option<(f64, f64)>,
    /// Every stretch, if they are wanted.
    pub kept: Option<Vec<(f64, f64)>>,
}

impl Stretches {
    /// Stretches come in order of time.
    pub fn add(&mut self, from: f64, to: f64) {
        // A queue's instants come from divisions, so two that are equal can differ in their last bits.
        let joined = self.last.filter(|last| from - last.1 < 1e-6);
        let stretch = (joined.map_or(from, |last| last.0), to);
        self.total += to - from;
        self.longest = self.longest.max(stretch.1 - stretch.0);
        self.last = Some(stretch);
        if let Some(kept) = &mut self.kept {
            kept.pop_if(|_| joined.is_some());
            kept.push(stretch);
        }
    }
}
