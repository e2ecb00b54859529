//! A plan for programs: `summary.json`, whose `futures` are also the rows of `plan.csv`.

use serde::{Serialize, Serializer};

use super::fleet::FleetRow;
use super::tables::Row;
use crate::sim::Score;
use crate::study::plan::{Future, Headroom, Outcome, Plan, PlanDoubt, Service, Spread};

#[derive(Serialize)]
pub struct Summary {
    meets_objectives: bool,
    confidence: &'static str,
    doubts: Vec<String>,
    pub futures: Vec<FutureRow>,
    fleet: Vec<FleetRow>,
    headroom: Vec<HeadroomRow>,
}

#[derive(Serialize)]
pub struct FutureRow {
    service: String,
    #[serde(flatten)]
    future: Future,
    samples: usize,
    meets_objectives: bool,
    chance: f64,
    chance_low: f64,
    chance_high: f64,
    #[serde(flatten)]
    peaks_and_cost: Columns,
    #[serde(flatten)]
    median_scores: Columns,
    min_replicas: Option<i64>,
    max_replicas: Option<i64>,
    planned_chance: Option<f64>,
    #[serde(flatten)]
    planned_peaks_and_cost: Columns,
    event_ready_pods: Option<i64>,
    event_lead_seconds: Option<i64>,
}

#[derive(Serialize)]
struct HeadroomRow {
    service: String,
    #[serde(flatten)]
    headroom: Headroom,
}

/// Numbers whose names are put together at run time. They are written as a map, in order.
#[derive(Default)]
pub struct Columns(Vec<(String, Option<f64>)>);

impl Summary {
    pub fn new(plan: &Plan, rows: &[Row<'_>]) -> Self {
        let mut headroom = Vec::new();
        for service in &plan.services {
            for &hour in &service.headroom {
                headroom.push(HeadroomRow {
                    service: service.name.clone(),
                    headroom: hour,
                });
            }
        }
        Self {
            meets_objectives: plan.is_met(),
            confidence: if plan.doubts.is_empty() {
                "normal"
            } else {
                "low"
            },
            doubts: plan.doubts.iter().map(PlanDoubt::to_string).collect(),
            futures: rows.iter().map(FutureRow::new).collect(),
            fleet: FleetRow::all(plan),
            headroom,
        }
    }
}

impl FutureRow {
    fn new(row: &Row<'_>) -> Self {
        let Row {
            service, outlook, ..
        } = *row;
        let today = &outlook.today;
        let bounds = outlook.bounds.as_ref();
        let planned = bounds.map(|bounds| &bounds.outcome);
        Self {
            service: service.name.clone(),
            future: outlook.future.clone(),
            samples: service.samples(),
            meets_objectives: outlook.is_met(),
            chance: today.chance.share,
            chance_low: today.chance.low,
            chance_high: today.chance.high,
            peaks_and_cost: peaks_and_cost("", service, Some(today)),
            median_scores: median_scores(service, today),
            min_replicas: bounds.map(|bounds| bounds.min_replicas),
            max_replicas: bounds.map(|bounds| bounds.max_replicas),
            planned_chance: planned.map(|outcome| outcome.chance.share),
            planned_peaks_and_cost: peaks_and_cost("planned_", service, planned),
            event_ready_pods: outlook.warm_start.map(|start| start.pods),
            event_lead_seconds: outlook.warm_start.map(|start| start.lead_seconds),
        }
    }
}

fn peaks_and_cost(prefix: &str, service: &Service, outcome: Option<&Outcome>) -> Columns {
    let spread = |score| outcome?.spread(score);
    let mut columns = Columns::default();
    for (name, per_pod) in [
        ("peak_replicas", 1.0),
        ("peak_cores", service.cores_per_pod()),
        ("peak_memory_gib", service.gibibytes_per_pod()),
    ] {
        let peak = spread(Score::PeakReplicas).map(|replicas| replicas.times(per_pod));
        columns.add_spread(&format!("{prefix}{name}"), peak);
    }
    if service.model.workload.nodes.is_some() {
        columns.add_spread(&format!("{prefix}peak_nodes"), spread(Score::PeakNodes));
    }
    let cost = outcome.and_then(|outcome| outcome.median_cost(service));
    columns.add(format!("{prefix}cost"), cost);
    columns
}

fn median_scores(service: &Service, outcome: &Outcome) -> Columns {
    let mut columns = Columns::default();
    for &score in Score::ALL {
        if !score.is_opt_in() || service.model.workload.has(score) {
            columns.add(score.name(), outcome.spread(score).map(|spread| spread.p50));
        }
    }
    columns
}

impl Columns {
    pub fn add(&mut self, name: impl Into<String>, value: Option<f64>) {
        self.0.push((name.into(), value));
    }

    pub fn add_spread(&mut self, name: &str, spread: Option<Spread>) {
        self.add(format!("{name}_p50"), spread.map(|spread| spread.p50));
        self.add(format!("{name}_p95"), spread.map(|spread| spread.p95));
        self.add(format!("{name}_p99"), spread.map(|spread| spread.p99));
    }
}

impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
