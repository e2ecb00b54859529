//! Where the forecast's minimum came from, in words.

use super::StageLine;
use crate::autoscaler::forecast::{Prediction, SLOT};
use crate::base::words::{count, duration, list};

pub fn line(prediction: &Prediction) -> StageLine {
    let Prediction {
        earlier_days,
        look_ahead,
        stated_minimum,
        minimum,
    } = prediction;
    let effect = if minimum > stated_minimum {
        format!("raises minReplicas from {stated_minimum} to {minimum}")
    } else {
        format!("leaves minReplicas at {stated_minimum}")
    };
    let basis = if earlier_days.is_empty() {
        "it has seen no earlier day of this kind".into()
    } else {
        format!(
            "it takes the median of the pods that these {} needed on {} ({})",
            duration((SLOT + *look_ahead).as_f64()),
            count(earlier_days.len() as i64, "earlier day"),
            list(earlier_days.iter().map(ToString::to_string))
        )
    };
    StageLine::new(
        "Forecast",
        format!("hpasim's own reference {effect}: {basis}"),
    )
}
