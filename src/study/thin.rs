//! Keeps a long curve small without hiding a spike.

/// Of the points in each bucket of time, keeps the first, the lowest, the highest and the last.
#[derive(Debug, Clone)]
pub struct Thinner {
    width: f64,
    /// Where the open bucket ends.
    edge: f64,
    open: Option<[(f64, f64); 4]>,
    kept: Vec<(f64, f64)>,
}

impl Thinner {
    /// Buckets are `width` long, from 0.
    pub fn new(width: f64) -> Self {
        Self {
            width,
            edge: f64::NEG_INFINITY,
            open: None,
            kept: Vec::new(),
        }
    }

    /// Times must not decrease. NaN stands for no value.
    #[inline]
    pub fn add(&mut self, time: f64, value: f64) {
        let point = (time, value);
        match &mut self.open {
            Some([_, low, high, last]) if time < self.edge => {
                *low = if value < low.1 || low.1.is_nan() {
                    point
                } else {
                    *low
                };
                *high = if value > high.1 || high.1.is_nan() {
                    point
                } else {
                    *high
                };
                *last = point;
            }
            _ => {
                self.close();
                (self.open, self.edge) = (
                    Some([point; 4]),
                    ((time / self.width).floor() + 1.0) * self.width,
                );
            }
        }
    }

    fn close(&mut self) {
        let Some(mut points) = self.open.take() else {
            return;
        };
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for point in points {
            if self.kept.last().is_none_or(|last| last.0 != point.0) {
                self.kept.push(point);
            }
        }
    }

    pub fn finish(mut self) -> Vec<(f64, f64)> {
        self.close();
        self.kept
    }
}

pub fn thin(points: impl IntoIterator<Item = (f64, f64)>, width: f64) -> Vec<(f64, f64)> {
    let mut thinner = Thinner::new(width);
    points
        .into_iter()
        .for_each(|(time, value)| thinner.add(time, value));
    thinner.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_spike_and_a_dip_of_one_sample() {
        let value = |time| {
            [(4321, 9.0), (4322, -3.0)]
                .iter()
                .find(|own| own.0 == time)
                .map_or(1.0, |own| own.1)
        };
        let kept = thin(
            (0..100_000).map(|time| (f64::from(time), value(time))),
            1000.0,
        );
        assert!(kept.len() <= 400);
        assert!(
            kept.windows(2)
                .any(|pair| pair == [(4321.0, 9.0), (4322.0, -3.0)])
        );
    }
}
