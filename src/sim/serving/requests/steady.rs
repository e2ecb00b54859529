//! One pod's queue in its steady state, under random arrivals.
//!
//! It is an M/M/c/K queue, with Allen and Cunneen's factor on the wait for service times that vary
//! more or less than exponential ones. The same factor scales the waiting places.

/// The load is a share of the pod's capacity, and times are in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Steady {
    pub rejected: f64,
    /// Of the requests that are not rejected.
    pub waiting_chance: f64,
    /// Of those that wait. Their waits are exponential.
    pub mean_wait: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct QueueShape {
    pub workers: u32,
    /// Requests a second.
    pub capacity: f64,
    pub variation: f64,
    pub max_waiting: Option<u32>,
}

impl Steady {
    /// With no limit on waiting, the load must be under 1.
    pub fn new(shape: QueueShape, load: f64) -> Self {
        // The sums below have a removable singularity at exactly 1.
        let load = if (load - 1.0).abs() < 1e-6 {
            1.0 - 1e-6
        } else {
            load
        };
        let factor = (1.0 + shape.variation * shape.variation) / 2.0;
        let all_busy = erlang_b(shape.workers, load * f64::from(shape.workers));
        let places = shape.max_waiting.map(|places| f64::from(places) / factor);
        let last = places.map_or(0.0, |places| load.powf(places).min(1e100));
        let waiting_states = (1.0 - last) / (1.0 - load);
        let total = 1.0 + all_busy * load * waiting_states;
        let rejected = all_busy * last / total;
        let place_in_line = match places {
            Some(places) if last != 1.0 => 1.0 / (1.0 - load) - places * last / (1.0 - last),
            _ => 1.0 / (1.0 - load),
        };
        Self {
            rejected,
            waiting_chance: all_busy * waiting_states / total / (1.0 - rejected),
            mean_wait: (factor * place_in_line / shape.capacity).max(f64::MIN_POSITIVE),
        }
    }

    /// The share of the requests that start within this time.
    pub fn starts_within(self, seconds: f64) -> f64 {
        if seconds < 0.0 {
            return 0.0;
        }
        1.0 - self.waiting_chance * (-seconds / self.mean_wait).exp()
    }
}

/// The chance that all workers are busy, were no request to wait.
fn erlang_b(workers: u32, offered: f64) -> f64 {
    (1..=workers).fold(1.0, |fewer, count| {
        offered * fewer / (f64::from(count) + offered * fewer)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(workers: u32, max_waiting: Option<u32>) -> QueueShape {
        QueueShape {
            workers,
            capacity: f64::from(workers),
            variation: 1.0,
            max_waiting,
        }
    }

    #[test]
    fn two_workers_at_half_load_make_a_third_of_the_requests_wait() {
        let steady = Steady::new(shape(2, None), 0.5);
        assert!((steady.waiting_chance - 1.0 / 3.0).abs() < 1e-12);
        assert!((steady.mean_wait - 1.0).abs() < 1e-12);
        assert_eq!(steady.rejected, 0.0);
    }

    #[test]
    fn a_full_load_on_one_worker_with_three_places_rejects_a_fifth() {
        assert!((Steady::new(shape(1, Some(3)), 1.0).rejected - 0.2).abs() < 1e-5);
    }

    #[test]
    fn with_no_place_to_wait_nothing_waits() {
        let steady = Steady::new(shape(1, Some(0)), 0.5);
        assert!((steady.rejected - 1.0 / 3.0).abs() < 1e-12);
        assert_eq!(steady.waiting_chance, 0.0);
    }
}
