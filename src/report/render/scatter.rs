//! A sweep's scatter, as the page's script reads it.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Serialize)]
pub struct Scatter {
    /// The objectives, and where today stands.
    #[serde(skip)]
    pub introduction: Vec<String>,
    /// What is left out, if anything is.
    #[serde(skip)]
    pub omission: Option<String>,
    pub cost_name: &'static str,
    pub risk_name: &'static str,
    /// Risk is a share, on a scale that is logarithmic above this value. None if it is a count.
    pub knee: Option<f64>,
    /// The objective on the risk's score.
    pub risk_bound: Option<f64>,
    /// Explores today's settings. Each [`Choice`] has the words to add.
    pub command: String,
    pub axes: Vec<Axis>,
    pub score_names: Vec<&'static str>,
    pub today: ScatterPoint,
    /// The cheapest first.
    pub points: Vec<ScatterPoint>,
    /// The index in `points` of each configuration on the front.
    pub front: Vec<usize>,
    /// Likewise for each row of the page's tables.
    pub rows: Vec<usize>,
    /// Likewise for the cheapest that meets the objectives.
    pub best: Option<usize>,
}

#[derive(Serialize)]
pub struct Axis {
    pub name: String,
    pub today: String,
    /// By position on the axis. Only those of the points are here, since an axis may have millions.
    pub choices: BTreeMap<usize, Choice>,
}

/// One value of a setting.
#[derive(Serialize)]
pub struct Choice {
    pub text: String,
    pub words: String,
}

/// One point of the scatter.
#[derive(Serialize)]
pub struct ScatterPoint {
    pub cost: f32,
    pub risk: f32,
    /// None without objectives.
    pub meets: Option<bool>,
    /// Its position on each axis; empty for today.
    pub at: Vec<usize>,
    pub scores: Vec<String>,
}
