//! Total demand over time, in whole units. A sample holds until the next one.

use std::sync::OnceLock;

use crate::base::statistics::median_step;
use crate::base::units::{Amount, Seconds, Unit};

#[derive(Debug, Clone)]
pub struct Demand {
    /// Rising from 0. The run ends at the last.
    pub times: Vec<Seconds>,
    pub signals: Vec<Signal>,
    /// The Unix time of elapsed time 0, if the trace has a clock.
    pub epoch: Option<i64>,
    /// The median time between samples.
    pub step: Seconds,
    /// Every step is that long.
    pub is_regular: bool,
}

#[derive(Debug, Clone)]
pub struct Signal {
    pub name: String,
    pub unit: Unit,
    pub values: Vec<Amount>,
    integral: OnceLock<f64>,
    peaks: OnceLock<Vec<Amount>>,
}

impl Signal {
    pub const BLOCK: usize = 16;

    pub fn new(name: &str, unit: Unit, values: Vec<Amount>) -> Self {
        Self {
            name: name.to_owned(),
            unit,
            values,
            integral: OnceLock::new(),
            peaks: OnceLock::new(),
        }
    }

    /// The highest value in each block of samples.
    pub fn peaks(&self) -> &[Amount] {
        self.peaks.get_or_init(|| {
            self.values
                .chunks(Self::BLOCK)
                .filter_map(|block| block.iter().copied().max())
                .collect()
        })
    }
}

impl Demand {
    /// `times` must not be empty.
    pub fn new(times: Vec<Seconds>, signals: Vec<Signal>, epoch: Option<i64>) -> Self {
        let first_step = times.get(1).copied().unwrap_or(Seconds(1));
        // Without an early exit this is vectorised, which matters where every sample of a plan is a new demand.
        let is_regular = times
            .iter()
            .zip(&times[1..])
            .fold(0, |odd, (&a, &b)| odd | (b - a - first_step).0)
            == 0;
        let step = if is_regular {
            first_step
        } else {
            Seconds(median_step(times.iter().map(|t| t.0)).unwrap_or(1))
        };
        Self {
            times,
            signals,
            epoch,
            step,
            is_regular,
        }
    }

    #[inline]
    pub fn end(&self) -> Seconds {
        self.times[self.times.len() - 1]
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.signals.iter().position(|signal| signal.name == name)
    }

    /// The sample that holds at `time`, which is 0 or later.
    #[inline]
    pub fn index_at(&self, time: Seconds) -> usize {
        if self.is_regular {
            ((time.0 as u64 / self.step.0 as u64) as usize).min(self.times.len() - 1)
        } else {
            self.times.partition_point(|&own| own <= time) - 1
        }
    }

    pub fn value_at(&self, signal: usize, time: Seconds) -> Amount {
        self.signals[signal].values[self.index_at(time)]
    }

    /// Each sample's index and the part of `from..to` that it covers.
    #[inline]
    pub fn pieces(
        &self,
        from: Seconds,
        to: Seconds,
    ) -> impl Iterator<Item = (usize, Seconds, Seconds)> {
        let spans = (self.index_at(from)..self.times.len() - 1).map(move |index| {
            (
                index,
                self.times[index].max(from),
                self.times[index + 1].min(to),
            )
        });
        spans.take_while(|(_, from, to)| from < to)
    }

    /// The time-weighted mean over `from..to`, rounded.
    pub fn mean(&self, signal: usize, from: Seconds, to: Seconds) -> Amount {
        let (length, values) = (i128::from((to - from).0), &self.signals[signal].values);
        let area: i128 = self
            .pieces(from, to)
            .map(|(index, from, to)| i128::from(values[index].0) * i128::from((to - from).0))
            .sum();
        Amount(((2 * area + length) / (2 * length)) as i64)
    }

    /// Over the whole run, in amounts times seconds.
    pub fn integral(&self, signal: usize) -> f64 {
        *self.signals[signal].integral.get_or_init(|| {
            let values = &self.signals[signal].values;
            let lengths = self
                .times
                .iter()
                .zip(&self.times[1..])
                .map(|(&from, &to)| to - from);
            lengths
                .zip(values)
                .map(|(length, value)| i128::from(length.0) * i128::from(value.0))
                .sum::<i128>() as f64
        })
    }

    /// The stretch `from..=to` as a run of its own.
    pub fn cut(&self, from: Seconds, to: Seconds) -> Demand {
        let (mut indices, mut times): (Vec<_>, Vec<_>) = self
            .pieces(from, to)
            .map(|(i, at, _)| (i, at - from))
            .unzip();
        indices.push(self.index_at(to));
        times.push(to - from);
        self.derive(times, self.epoch.map(|epoch| epoch + from.0), |signal| {
            indices.iter().map(|&i| signal.values[i]).collect()
        })
    }

    /// The same signals with other samples.
    pub fn derive(
        &self,
        times: Vec<Seconds>,
        epoch: Option<i64>,
        mut values: impl FnMut(&Signal) -> Vec<Amount>,
    ) -> Demand {
        Demand::new(
            times,
            self.signals
                .iter()
                .map(|own| Signal::new(&own.name, own.unit, values(own)))
                .collect(),
            epoch,
        )
    }
}
