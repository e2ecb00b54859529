//! A plan for programs: `summary.json`, whose `futures` are also the rows of `plan.csv`.

use serde::Serialize;
use serde_json::Value;

use super::calendar::Calendar;
use super::columns::Columns;
use super::fleet::FleetRow;
use super::tables::Row;
use crate::sim::Score;
use crate::study::guard_rails::breaking_point::BreakingPoint;
use crate::study::plan::{
    AtPeak, Calibration, Headroom, Outcome, Plan, PlanDoubt, Service, Shipment, Trend,
};

#[derive(Serialize)]
pub struct Summary {
    meets_objectives: bool,
    confidence: &'static str,
    doubts: Vec<String>,
    to_ship: Vec<ShipmentRow>,
    pub futures: Vec<FutureRow>,
    fleet: Vec<FleetRow>,
    headroom: Vec<HeadroomRow>,
    until: Option<Value>,
    forecasts: Vec<ForecastRow>,
}

#[derive(Serialize)]
pub struct FutureRow {
    service: String,
    growth: f64,
    event: Option<String>,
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
    event_start: Option<Value>,
    event_end: Option<Value>,
    event_nodes: Option<i64>,
    at_peak: Option<AtPeak>,
    least_min_replicas: Option<i64>,
    least_max_replicas: Option<i64>,
    planned_nodes: Option<i64>,
    longest_overload_seconds_p95: Option<f64>,
    max_runs_out: Option<Value>,
    until: Option<Value>,
    trend_per_week: f64,
    calibration_margin: Option<f64>,
    calibration_trials: Option<usize>,
    calibration_held: Option<usize>,
    ship_min_replicas: Option<i64>,
    ship_max_replicas: Option<i64>,
    limit: Option<String>,
    limit_needed: Option<String>,
}

#[derive(Serialize)]
struct ShipmentRow {
    service: String,
    #[serde(flatten)]
    shipment: Shipment,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaking_point: Option<BreakingPoint>,
}

#[derive(Serialize)]
struct ForecastRow {
    service: String,
    trend: Trend,
    calibration: Option<Calibration>,
}

#[derive(Serialize)]
struct HeadroomRow {
    service: String,
    #[serde(flatten)]
    headroom: Headroom,
}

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
        let forecasts = plan.services.iter().map(|service| ForecastRow {
            service: service.name.clone(),
            trend: service.trend,
            calibration: service.calibration,
        });
        let to_ship = plan.services.iter().filter_map(|service| {
            Some(ShipmentRow {
                service: service.name.clone(),
                shipment: service.to_ship.clone()?,
                breaking_point: service.breaking_point,
            })
        });
        Self {
            meets_objectives: plan.is_met(),
            confidence: if plan.doubts.is_empty() {
                "normal"
            } else {
                "low"
            },
            doubts: plan.doubts.iter().map(PlanDoubt::to_string).collect(),
            to_ship: to_ship.collect(),
            futures: rows.iter().map(|row| FutureRow::new(plan, row)).collect(),
            fleet: FleetRow::all(plan),
            headroom,
            until: until(&plan.services[0].input),
            forecasts: forecasts.collect(),
        }
    }
}

/// The end of a plan on the calendar.
fn until(service: &Service) -> Option<Value> {
    let end = Calendar::of(service).value(service.duration().0);
    service.is_dated().then_some(end)
}

impl FutureRow {
    fn new(plan: &Plan, row: &Row<'_>) -> Self {
        let Row {
            service, outlook, ..
        } = *row;
        let today = &outlook.today;
        let bounds = outlook.bounds.as_ref();
        let planned = bounds.map(|bounds| &bounds.outcome);
        let warm_start = outlook.warm_start.as_ref();
        let calibration = row.plan.calibration.as_ref();
        let to_ship = row.plan.to_ship.as_ref();
        let obstacle = outlook.obstacles.first();
        let calendar = Calendar::of(service);
        let longest_overload = today.spread(Score::LongestOverloadSeconds);
        Self {
            service: service.name.clone(),
            growth: outlook.future.growth,
            event: outlook.future.event.clone(),
            samples: service.samples(),
            meets_objectives: outlook.is_met() && plan.fits(&outlook.future),
            chance: today.chance.share,
            chance_low: today.chance.low,
            chance_high: today.chance.high,
            peaks_and_cost: peaks_and_cost("", service, Some(today)),
            median_scores: median_scores(service, today),
            min_replicas: bounds.map(|bounds| bounds.min_replicas),
            max_replicas: bounds.map(|bounds| bounds.max_replicas),
            planned_chance: planned.map(|outcome| outcome.chance.share),
            planned_peaks_and_cost: peaks_and_cost("planned_", service, planned),
            event_ready_pods: warm_start.map(|start| start.pods),
            event_lead_seconds: warm_start.map(|start| start.lead_seconds),
            event_start: warm_start.map(|start| calendar.value(start.from_seconds)),
            event_end: warm_start.map(|start| calendar.value(start.to_seconds)),
            event_nodes: warm_start.and_then(|start| start.nodes),
            at_peak: outlook.future.at_peak,
            least_min_replicas: bounds.map(|bounds| bounds.least_min_replicas),
            least_max_replicas: row.floor(),
            planned_nodes: bounds.and_then(|bounds| bounds.nodes),
            longest_overload_seconds_p95: longest_overload.map(|longest| longest.p95),
            max_runs_out: outlook
                .max_runs_out_seconds
                .map(|time| calendar.value(time)),
            until: until(service),
            trend_per_week: row.plan.trend.per_week,
            calibration_margin: calibration.map(|calibration| calibration.margin),
            calibration_trials: calibration.map(|calibration| calibration.trials),
            calibration_held: calibration.map(|calibration| calibration.held),
            ship_min_replicas: to_ship.map(|to_ship| to_ship.min_replicas),
            ship_max_replicas: to_ship.and_then(|to_ship| to_ship.max_replicas),
            limit: obstacle.map(|obstacle| obstacle.limit.clone()),
            limit_needed: obstacle.map(|obstacle| obstacle.needed.clone()),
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
