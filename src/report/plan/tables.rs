//! The tables of a plan.

use crate::base::words::{count, duration, number, percent};
use crate::report::scores::money;
use crate::report::{Cell, Table};
use crate::sim::Score;
use crate::study::plan::{Chance, Headroom, Outcome, Outlook, Plan, Service, Spread};

/// One service in one future.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub service: &'a Service,
    pub outlook: &'a Outlook,
    is_in_fleet: bool,
}

/// A row's cells, each under its column's heading. None where the row has nothing to show.
type Cells = Vec<(&'static str, Option<Cell>)>;

impl<'a> Row<'a> {
    pub fn all(plan: &'a Plan) -> Vec<Self> {
        let mut rows = Vec::new();
        for service in &plan.services {
            for outlook in &service.outlooks {
                rows.push(Self {
                    service: &service.input,
                    outlook,
                    is_in_fleet: plan.is_fleet(),
                });
            }
        }
        rows
    }

    fn name_cells(&self) -> Cells {
        vec![
            (
                "service",
                self.is_in_fleet.then(|| self.service.name.as_str().into()),
            ),
            ("future", Some(self.outlook.future.to_string().into())),
        ]
    }

    fn outcome_cells(&self, outcome: Option<&Outcome>) -> Cells {
        let spread = |score| outcome?.spread(score);
        let peak = |per_pod: f64| {
            let replicas = spread(Score::PeakReplicas)?;
            (per_pod > 0.0).then(|| spread_cell(replicas.times(per_pod)))
        };
        let cost = outcome.and_then(|outcome| outcome.median_cost(self.service));
        // The cost says the same as the pod-hours, in more useful units.
        let pod_hours = if cost.is_some() {
            None
        } else {
            spread(Score::PodHours)
        };
        vec![
            ("chance", outcome.map(|outcome| chance_cell(outcome.chance))),
            ("peak pods", peak(1.0)),
            ("cores", peak(self.service.cores_per_pod())),
            ("GiB", peak(self.service.gibibytes_per_pod())),
            ("nodes", spread(Score::PeakNodes).map(spread_cell)),
            (
                "pod-hours",
                pod_hours.map(|hours| Cell::number(hours.p50, number)),
            ),
            ("cost", cost.map(|cost| Cell::number(cost, money))),
        ]
    }
}

/// How today's settings fare.
pub fn today(title: &str, rows: &[Row<'_>]) -> Table {
    let cells = |row: &Row<'_>| {
        [
            row.name_cells(),
            row.outcome_cells(Some(&row.outlook.today)),
        ]
        .concat()
    };
    without_empty_columns(title, rows.iter().map(cells).collect())
}

/// The bounds that are needed, and how they fare.
pub fn planned(title: &str, rows: &[Row<'_>]) -> Table {
    let cells = |row: &Row<'_>| {
        let bounds = row.outlook.bounds.as_ref();
        let range = match bounds {
            Some(bounds) => format!("{} to {}", bounds.min_replicas, bounds.max_replicas),
            None => "none do".into(),
        };
        let warm_up = row.outlook.warm_start.map(|start| {
            let lead = duration(start.lead_seconds as f64);
            format!("{}, {lead}", count(start.pods, "pod"))
        });
        let mut cells = row.name_cells();
        cells.push(("bounds", Some(range.into())));
        cells.extend(row.outcome_cells(bounds.map(|bounds| &bounds.outcome)));
        cells.push(("warm up", warm_up.map(Cell::from)));
        cells
    };
    without_empty_columns(title, rows.iter().map(cells).collect())
}

/// Every row has the same headings.
fn without_empty_columns(title: &str, rows: Vec<Cells>) -> Table {
    let mut headings = Vec::new();
    let mut shown_rows = vec![Vec::new(); rows.len()];
    let columns = rows.first().map_or(0, Vec::len);
    for column in 0..columns {
        let cells = || rows.iter().map(|row| &row[column].1);
        if cells().any(Option::is_some) {
            let (heading, _) = rows[0][column];
            headings.push(heading);
            for (shown, cell) in shown_rows.iter_mut().zip(cells()) {
                shown.push(cell.clone().unwrap_or_default());
            }
        }
    }
    Table::new(title, headings, shown_rows)
}

/// The chance is rounded down and its interval outwards, so that neither promises too much.
fn chance_cell(chance: Chance) -> Cell {
    // Without the nudge, 0.57 would show as 56%.
    let percent_below = |share: f64| (share * 100.0 + 1e-9).floor();
    let mut text = format!("{}%", percent_below(chance.share));
    if chance.low < chance.high {
        text += &format!(
            " ({}-{})",
            percent_below(chance.low),
            (chance.high * 100.0).ceil()
        );
    }
    Cell {
        text,
        number: Some(chance.share),
    }
}

pub fn spread_cell(spread: Spread) -> Cell {
    Cell {
        text: [spread.p50, spread.p95, spread.p99].map(number).join("/"),
        number: Some(spread.p95),
    }
}

pub fn headroom(hours: &[Headroom]) -> Table {
    let row = |headroom: &Headroom| {
        vec![
            format!("{:02}:00", headroom.hour).into(),
            Cell::number(headroom.replicas as f64, number),
            Cell::number(headroom.step, percent),
            Cell::number(headroom.ramp_per_minute, percent),
        ]
    };
    let headings = ["hour", "pods", "largest step", "steepest ramp, a minute"];
    Table::new("Headroom by hour", headings, hours.iter().map(row))
}
