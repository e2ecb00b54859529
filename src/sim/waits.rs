//! How long messages wait, first in, first out. Messages are a fluid: they arrive and leave at even rates.

use std::collections::VecDeque;

/// Messages that arrived at an even rate and still wait.
#[derive(Debug, Clone, Copy)]
struct Parcel {
    /// When the oldest arrived.
    since: f64,
    /// Infinite for the initial backlog.
    rate: f64,
    amount: f64,
}

/// Messages whose waits are spread evenly from `low` to `high`.
#[derive(Debug, Clone, Copy)]
struct Spread {
    amount: f64,
    low: f64,
    high: f64,
}

#[derive(Debug, Default)]
pub struct Waits {
    line: VecDeque<Parcel>,
    spreads: Vec<Spread>,
    longest: f64,
}

impl Waits {
    pub fn enqueue(&mut self, since: f64, rate: f64, amount: f64) {
        match self.line.back_mut() {
            _ if amount == 0.0 => {}
            Some(last)
                if last.rate == rate && (last.since + last.amount / rate - since).abs() < 1e-6 =>
            {
                last.amount += amount
            }
            _ => self.line.push_back(Parcel {
                since,
                rate,
                amount,
            }),
        }
    }

    /// Serves the line at `rate` from `now` to `until`, during which it is not empty. `oldest` is given each stretch
    /// of time, and the oldest message's age at both its ends; in between, the age changes evenly.
    pub fn serve(
        &mut self,
        mut now: f64,
        until: f64,
        rate: f64,
        mut oldest: impl FnMut([f64; 2], [f64; 2]),
    ) {
        while now < until
            && let Some(head) = self.line.front_mut()
        {
            let runs_out = head.amount <= (until - now) * rate;
            let (end, amount) = if runs_out {
                (now + head.amount / rate, head.amount)
            } else {
                (until, (until - now) * rate)
            };
            let first = now - head.since;
            head.since += amount / head.rate;
            head.amount -= amount;
            let ages = [first, end - head.since];
            oldest([now, end], ages);
            self.note(amount, ages);
            self.line.pop_front_if(|_| runs_out);
            now = end;
        }
    }

    /// The queue has run empty: what is left of the line is rounding.
    pub fn clear(&mut self) {
        self.line.clear();
    }

    fn note(&mut self, amount: f64, [first, last]: [f64; 2]) {
        let spread = Spread {
            amount,
            low: first.min(last).max(0.0),
            high: first.max(last).max(0.0),
        };
        self.longest = self.longest.max(spread.high);
        self.spreads.extend((amount > 0.0).then_some(spread));
    }

    /// The longest wait and the 95th percentile among `total` messages, of which those never seen here did not wait.
    /// Messages that are still in line count with their wait so far.
    pub fn finish(mut self, end: f64, total: f64) -> (f64, f64) {
        while let Some(Parcel {
            since,
            rate,
            amount,
        }) = self.line.pop_front()
        {
            self.note(amount, [end - since, end - since - amount / rate]);
        }
        let (mut low, mut high, mut allowed_above) = (0.0, self.longest, 0.05 * total);
        while high - low > 1e-5 {
            let middle = (low + high) / 2.0;
            let part_above = |own: &Spread| match own {
                _ if own.high <= middle => 0.0,
                _ if own.low >= middle => own.amount,
                _ => own.amount * (own.high - middle) / (own.high - own.low),
            };
            if self.spreads.iter().map(part_above).sum::<f64>() > allowed_above {
                low = middle
            } else {
                high = middle
            }
            // Spreads outside the bracket count the same at every later probe, so the work shrinks with it.
            allowed_above -= self
                .spreads
                .iter()
                .filter(|own| own.low >= high)
                .map(|own| own.amount)
                .sum::<f64>();
            self.spreads.retain(|own| own.low < high && own.high > low);
        }
        (self.longest, high)
    }
}
