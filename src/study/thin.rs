//! Reduces a long curve to few points without hiding a spike.

/// A time and a value.
type Point = (f64, f64);

/// Of the points in each bucket of time, keeps the first, the lowest, the highest and the last.
#[derive(Debug, Clone)]
pub struct Thinner {
    width: f64,
    open: Option<Bucket>,
    kept: Vec<Point>,
}

#[derive(Debug, Clone, Copy)]
struct Bucket {
    end: f64,
    first: Point,
    lowest: Point,
    highest: Point,
    last: Point,
}

pub fn thin(points: impl IntoIterator<Item = Point>, width: f64) -> Vec<Point> {
    let mut thinner = Thinner::new(width);
    for (time, value) in points {
        thinner.add(time, value);
    }
    thinner.finish()
}

impl Thinner {
    /// Buckets are `width` long, and the first starts at 0.
    pub fn new(width: f64) -> Self {
        Self {
            width,
            open: None,
            kept: Vec::new(),
        }
    }

    /// Times must not decrease. NaN stands for no value.
    #[inline]
    pub fn add(&mut self, time: f64, value: f64) {
        let point = (time, value);
        match &mut self.open {
            Some(bucket) if time < bucket.end => bucket.add(point),
            _ => {
                self.close_bucket();
                self.open = Some(Bucket {
                    end: ((time / self.width).floor() + 1.0) * self.width,
                    first: point,
                    lowest: point,
                    highest: point,
                    last: point,
                });
            }
        }
    }

    pub fn finish(mut self) -> Vec<Point> {
        self.close_bucket();
        self.kept
    }

    fn close_bucket(&mut self) {
        let Some(bucket) = self.open.take() else {
            return;
        };
        let mut points = [bucket.first, bucket.lowest, bucket.highest, bucket.last];
        points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        for (time, value) in points {
            if self
                .kept
                .last()
                .is_none_or(|&(last_time, _)| last_time != time)
            {
                self.kept.push((time, value));
            }
        }
    }
}

impl Bucket {
    #[inline]
    fn add(&mut self, point: Point) {
        let (_, value) = point;
        let (_, lowest) = self.lowest;
        let (_, highest) = self.highest;
        if value < lowest || lowest.is_nan() {
            self.lowest = point;
        }
        if value > highest || highest.is_nan() {
            self.highest = point;
        }
        self.last = point;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_spike_and_a_dip_of_one_sample() {
        let value = |time| match time {
            4321 => 9.0,
            4322 => -3.0,
            _ => 1.0,
        };
        let points = (0..100_000).map(|time| (f64::from(time), value(time)));
        let kept = thin(points, 1000.0);
        assert!(kept.len() <= 400);
        assert!(
            kept.windows(2)
                .any(|pair| pair == [(4321.0, 9.0), (4322.0, -3.0)])
        );
    }
}
