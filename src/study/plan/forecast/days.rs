//! The days of a history, and which of them stands for each day to come.

use std::ops::Range;

use rand::seq::IndexedRandom;
use serde::Serialize;

use crate::base::random::Random;
use crate::base::units::Seconds;
use crate::trace::time::is_weekend;

/// A shorter part of a day has no time to ease in, so its seams would look like bursts.
const SHORTEST_PART: Seconds = Seconds(2 * Seconds::HOUR.0);

/// The days of the week that stand in for each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DayKind {
    /// Monday to Friday, in UTC.
    Weekday,
    /// Saturday and Sunday.
    Weekend,
}

/// The days that samples are drawn from. All times count from the start of the history.
#[derive(Debug, Clone)]
pub struct Days {
    /// Without dates, the history starts at midnight and all days are of one kind.
    epoch: Option<i64>,
    /// In order, and never empty.
    all: Vec<Day>,
}

#[derive(Debug, Clone)]
pub struct Day {
    pub midnight: Seconds,
    /// The part of it that the history has.
    pub covered: Range<Seconds>,
    pub kind: DayKind,
}

/// A stretch of a sample, and the stretch of the history that fills it.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub target: Range<Seconds>,
    /// How much earlier the history's stretch is.
    pub shift: Seconds,
}

impl Day {
    pub fn is_whole(&self) -> bool {
        self.covered.end - self.covered.start == Seconds::DAY
    }

    fn overlaps(&self, span: &Range<Seconds>) -> bool {
        self.covered.start < span.end && span.start < self.covered.end
    }
}

impl Days {
    /// The days up to `end`. Those that touch a past event are left out, if a whole day remains.
    pub fn new(epoch: Option<i64>, end: Seconds, past_events: &[Range<Seconds>]) -> Self {
        let mut days = Self {
            epoch,
            all: Vec::new(),
        };
        let mut midnight = days.midnight_before(Seconds::ZERO);
        while midnight < end {
            days.all.push(Day {
                midnight,
                covered: midnight.max(Seconds::ZERO)..end.min(midnight + Seconds::DAY),
                kind: days.kind_at(midnight),
            });
            midnight += Seconds::DAY;
        }
        let is_ordinary = |day: &Day| !past_events.iter().any(|event| day.overlaps(event));
        if days.whole().any(is_ordinary) {
            days.all.retain(is_ordinary);
        }
        if days.whole().next().is_some() {
            days.all
                .retain(|day| day.covered.end - day.covered.start >= SHORTEST_PART);
        }
        days
    }

    pub fn whole(&self) -> impl Iterator<Item = &Day> {
        self.all.iter().filter(|day| day.is_whole())
    }

    pub fn midnight_before(&self, time: Seconds) -> Seconds {
        time - Seconds((self.epoch.unwrap_or(0) + time.0).rem_euclid(Seconds::DAY.0))
    }

    fn kind_at(&self, time: Seconds) -> DayKind {
        match self.epoch {
            Some(epoch) if is_weekend(epoch + time.0) => DayKind::Weekend,
            _ => DayKind::Weekday,
        }
    }

    /// The kind of day in `span` of which the history has no whole one, if there is such a kind.
    pub fn unseen_kind(&self, span: &Range<Seconds>) -> Option<DayKind> {
        let first = self.midnight_before(span.start);
        let midnights = (first.0..span.end.0).step_by(Seconds::DAY.0 as usize);
        let mut kinds = midnights.take(7).map(|time| self.kind_at(Seconds(time)));
        kinds.find(|&kind| self.whole().all(|day| day.kind != kind))
    }

    /// Fills each day of `span` with a random day of its kind.
    pub fn draw(&self, span: &Range<Seconds>, random: &mut Random) -> Vec<Piece> {
        self.fill(span, |days, _| days.choose(random).copied())
    }

    /// Fills each day of `span` with the latest day of its kind, and of its weekday if there is one.
    pub fn repeat_latest(&self, span: &Range<Seconds>) -> Vec<Piece> {
        self.fill(span, |days, midnight| {
            let is_same_weekday =
                |day: &&&Day| (midnight - day.midnight).0 % (7 * Seconds::DAY.0) == 0;
            days.iter().rfind(is_same_weekday).or(days.last()).copied()
        })
    }

    /// The history must have every time of day. `pick` is given the days that suit a midnight.
    fn fill<'a>(
        &'a self,
        span: &Range<Seconds>,
        mut pick: impl FnMut(&[&'a Day], Seconds) -> Option<&'a Day>,
    ) -> Vec<Piece> {
        // The history's first day begins late, and could not be drawn unless a piece began there.
        let late_start = self.all[0].covered.start - self.all[0].midnight;
        let mut pieces: Vec<Piece> = Vec::new();
        let mut time = span.start;
        while time < span.end {
            let midnight = self.midnight_before(time);
            let Some(day) = pick(&self.suitable(midnight, time - midnight), midnight) else {
                break;
            };
            let shift = midnight - day.midnight;
            let mut end = day.covered.end + shift;
            if day.covered.start > day.midnight && time < midnight + late_start {
                // Its missing hours come from the whole day after it.
                let next_day = shift - Seconds::DAY;
                end = midnight + late_start;
                pieces.push(Piece {
                    target: time..end.min(span.end),
                    shift: next_day,
                });
                time = end;
                end = midnight + Seconds::DAY;
            }
            if time < span.end {
                pieces.push(Piece {
                    target: time..end.min(span.end),
                    shift,
                });
            }
            time = end;
        }
        pieces
    }

    /// The days that have not ended by that time of day: those of the same kind, if there are any.
    fn suitable(&self, midnight: Seconds, time_of_day: Seconds) -> Vec<&Day> {
        let all = self.all.iter();
        let mut days: Vec<&Day> = all
            .filter(|day| day.midnight + time_of_day < day.covered.end)
            .collect();
        let kind = self.kind_at(midnight);
        if days.iter().any(|day| day.kind == kind && day.is_whole()) {
            days.retain(|day| day.kind == kind);
        }
        days
    }
}

/// Lays `top` over the pieces, which are in order.
pub fn overlay(pieces: &[Piece], top: &Piece) -> Vec<Piece> {
    let mut parts = vec![top.clone()];
    for Piece { target, shift } in pieces {
        let before = target.start..target.end.min(top.target.start);
        let after = target.start.max(top.target.end)..target.end;
        for target in [before, after] {
            if !target.is_empty() {
                parts.push(Piece {
                    target,
                    shift: *shift,
                });
            }
        }
    }
    parts.sort_by_key(|piece| piece.target.start);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::stream;

    /// Monday 2026-01-05 at 18:00 UTC.
    const MONDAY_EVENING: i64 = 1_767_636_000;

    fn days(count: f64) -> Seconds {
        Seconds((count * 86_400.0) as i64)
    }

    #[test]
    fn drawn_days_tile_the_span_from_within_the_history_and_keep_their_kind() {
        let end = days(13.5);
        let history = Days::new(Some(MONDAY_EVENING), end, &[]);
        let span = end..days(40.1);
        let mut has_first_evening = false;
        for seed in 0..20 {
            let mut time = span.start;
            for Piece { target, shift } in history.draw(&span, &mut stream(seed, &[])) {
                assert_eq!(target.start, time);
                assert!(target.start - shift >= Seconds::ZERO && target.end - shift <= end);
                assert_eq!(shift.0 % Seconds::DAY.0, 0);
                assert_eq!(history.kind_at(time), history.kind_at(time - shift));
                has_first_evening |= time == shift;
                time = target.end;
            }
            assert_eq!(time, span.end);
        }
        assert!(has_first_evening);
    }

    #[test]
    fn a_weekend_is_unseen_until_the_history_has_a_whole_day_of_it() {
        let unseen = |length: f64, until: f64| {
            Days::new(Some(MONDAY_EVENING), days(length), &[])
                .unseen_kind(&(days(length)..days(until)))
        };
        assert_eq!(unseen(3.0, 4.0), None);
        assert_eq!(unseen(4.5, 9.0), Some(DayKind::Weekend));
        assert_eq!(unseen(5.25, 19.0), None);
    }
}
