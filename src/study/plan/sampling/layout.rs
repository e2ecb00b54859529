//! Turns pieces of the history into one demand.

use std::ops::Range;

use crate::base::units::{Amount, Seconds};
use crate::sim::{Demand, Signal};
use crate::study::plan::forecast::days::Piece;

/// A drawn day eases in from where the last one ended for this long, so that no seam looks like a burst.
const EASING: Seconds = Seconds::HOUR;

/// Which of the history's values stands at each time of a sample.
pub struct Layout {
    pub times: Vec<Seconds>,
    /// For each time, an index into the history.
    sources: Vec<u32>,
    /// When each piece begins, and the trend's factor on it.
    levels: Vec<(Seconds, f64)>,
    /// The stretches that ease in, after two pieces meet that were not neighbours in the history.
    seams: Vec<Range<Seconds>>,
}

impl Layout {
    /// The pieces follow each other without gaps, and the sample's time 0 is the start of the
    /// first. No seam is eased within `kept`, or at its ends.
    pub fn new(
        history: &Demand,
        pieces: &[Piece],
        kept: Option<Range<Seconds>>,
        level: impl Fn(&Piece) -> f64,
    ) -> Self {
        let start = pieces[0].target.start;
        let last = &pieces[pieces.len() - 1];
        // The spare room is for an event's ramps.
        let capacity = ((last.target.end - start).0 / history.step.0) as usize + pieces.len() + 256;
        let capacity = capacity.min(history.times.len() * pieces.len() + 256);
        let mut layout = Self {
            times: Vec::with_capacity(capacity),
            sources: Vec::with_capacity(capacity),
            levels: Vec::new(),
            seams: Vec::new(),
        };
        let mut previous_shift = pieces[0].shift;
        for piece in pieces {
            let Range { start: from, end } = piece.target;
            layout.append(history, piece, start);
            layout.levels.push((from - start, level(piece)));
            let is_kept = |kept: &Range<Seconds>| (kept.start..=kept.end).contains(&from);
            if piece.shift != previous_shift && !kept.as_ref().is_some_and(is_kept) {
                let eased_until = end.min(from + EASING);
                layout.seams.push(from - start..eased_until - start);
            }
            previous_shift = piece.shift;
        }
        layout.times.push(last.target.end - start);
        let last_source = history.index_at(last.target.end - last.shift);
        layout.sources.push(last_source as u32);
        layout
    }

    fn append(&mut self, history: &Demand, piece: &Piece, start: Seconds) {
        let first = history.index_at(piece.target.start - piece.shift);
        let end = history.index_at(piece.target.end - piece.shift - Seconds(1)) + 1;
        let shift = piece.shift - start;
        self.times.push(piece.target.start - start);
        let later = &history.times[first + 1..end];
        self.times.extend(later.iter().map(|&time| time + shift));
        self.sources.extend(first as u32..end as u32);
    }

    /// Makes sure that a value begins at `time`, by repeating the one before it.
    pub fn split_at(&mut self, time: Seconds) {
        if let Err(index) = self.times.binary_search(&time)
            && index < self.times.len()
        {
            self.times.insert(index, time);
            self.sources.insert(index, self.sources[index - 1]);
        }
    }

    /// The indices of the times in `from..to`.
    pub fn indices(&self, from: Seconds, to: Seconds) -> Range<usize> {
        self.times.partition_point(|&time| time < from)
            ..self.times.partition_point(|&time| time < to)
    }

    /// The history's signals in this layout, times a further factor for each time.
    pub fn into_demand(self, history: &Demand, factors: &[f64], epoch: Option<i64>) -> Demand {
        let signals = history.signals.iter();
        let signals = signals.map(|signal| self.signal(signal, factors)).collect();
        Demand::new(self.times, signals, epoch)
    }

    fn signal(&self, signal: &Signal, factors: &[f64]) -> Signal {
        let round = |value| Amount(1).scaled(value);
        let values = self.values(|source| signal.values[source].as_f64(), factors, round);
        let mut drawn = Signal::new(&signal.name, signal.unit, values);
        if let Some(unrounded) = &signal.unrounded {
            let highest = signal.unit.value(Amount::MAX);
            let limit = |value: f64| value.min(highest);
            drawn.unrounded = Some(self.values(|source| unrounded[source], factors, limit));
        }
        drawn
    }

    /// `sample` gives the history's value at an index, and `store` converts each result.
    fn values<T>(
        &self,
        sample: impl Fn(usize) -> f64,
        factors: &[f64],
        store: impl Fn(f64) -> T,
    ) -> Vec<T> {
        let mut values = Vec::with_capacity(self.times.len());
        let ends = self.levels.iter().skip(1).map(|&(from, _)| from);
        for (&(from, level), to) in self.levels.iter().zip(ends.chain([Seconds::NEVER])) {
            let indices = self.indices(from, to);
            let sources = self.sources[indices.clone()].iter().zip(&factors[indices]);
            values.extend(
                sources.map(|(&source, &factor)| store(sample(source as usize) * level * factor)),
            );
        }
        for seam in &self.seams {
            let piece = self.levels.partition_point(|&(from, _)| from < seam.start);
            let traced = |index: usize, piece: usize| {
                sample(self.sources[index] as usize) * self.levels[piece].1
            };
            let easing = self.indices(seam.start, seam.end);
            let before_seam = traced(easing.start - 1, piece - 1);
            let length = (seam.end - seam.start).as_f64();
            for index in easing {
                let carried_share = 1.0 - (self.times[index] - seam.start).as_f64() / length;
                let drawn = traced(index, piece);
                let eased = drawn + carried_share * (before_seam - drawn);
                values[index] = store(eased * factors[index]);
            }
        }
        values
    }
}
