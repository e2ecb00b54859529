//! Which configurations stand for a large sweep in the page's scatter.

use std::collections::BTreeSet;

use super::point::Dot;
use crate::sim::Score;
use crate::study::sweep::Sweep;

/// The scatter is cut into cells of about the size of a dot.
const COLUMNS: usize = 80;
const ROWS: usize = 40;
/// A sweep of up to this many configurations is drawn whole.
const DRAWN_WHOLE: usize = 2000;
/// Smaller shares of the requests are not worth telling apart.
const FINEST_SHARE: f64 = 1e-5;

/// How high a risk is drawn.
#[derive(Clone, Copy)]
pub struct RiskScale {
    /// The scale is logarithmic above this risk, and linear throughout if there is none.
    pub knee: Option<f64>,
}

impl RiskScale {
    pub fn of(sweep: &Sweep, dots: &[Dot]) -> Self {
        let finest = match sweep.risk {
            Score::OverloadSeconds => 1.0,
            Score::SlowShare | Score::FailedShare => FINEST_SHARE,
            _ => return Self { knee: None },
        };
        let risks = dots.iter().map(|dot| dot.risk).filter(|&risk| risk > 0.0);
        let least = risks.reduce(f64::min).unwrap_or(finest);
        Self {
            knee: Some(least.max(finest)),
        }
    }

    fn height(self, risk: f64) -> f64 {
        self.knee.map_or(risk, |knee| (risk / knee).ln_1p())
    }
}

/// In each cell, one configuration that meets the objectives and one that does not, if it has them.
pub fn representatives(dots: &[Dot], scale: RiskScale) -> BTreeSet<usize> {
    if dots.len() <= DRAWN_WHOLE {
        return dots.iter().map(|dot| dot.configuration).collect();
    }
    let costs = || dots.iter().map(|dot| dot.cost);
    let least_cost = costs().fold(f64::INFINITY, f64::min);
    let width = costs().fold(0.0, f64::max) - least_cost;
    let height = scale.height(dots.iter().map(|dot| dot.risk).fold(0.0, f64::max));
    let mut cells = vec![[None; 2]; COLUMNS * ROWS];
    for dot in dots {
        let column = part(dot.cost - least_cost, width, COLUMNS);
        let row = part(scale.height(dot.risk), height, ROWS);
        cells[row * COLUMNS + column][usize::from(dot.meets_objectives)]
            .get_or_insert(dot.configuration);
    }
    cells.into_iter().flatten().flatten().collect()
}

/// Which of `parts` equal parts of `whole` the value is in. If `whole` is 0, the cast makes that the first.
fn part(value: f64, whole: f64, parts: usize) -> usize {
    ((value / whole * parts as f64) as usize).min(parts - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_is_thinned_and_a_lone_point_is_kept() {
        let dot = |configuration| Dot {
            configuration,
            cost: (configuration % 1000) as f64,
            risk: (configuration / 1000) as f64,
            meets_objectives: configuration == 50_500,
        };
        let mut dots: Vec<Dot> = (0..100_000).map(dot).collect();
        dots.push(dot(900_000));
        let kept = representatives(&dots, RiskScale { knee: Some(1.0) });
        assert!(kept.len() <= COLUMNS * ROWS);
        assert!(kept.contains(&900_000) && kept.contains(&50_500));
    }
}
