//! What the HPA's rivals would save.

use serde::Serialize;

use crate::base::words::percent;
use crate::report::Report;
use crate::report::render::csv::write_objects;
use crate::study::bench::{Front, FrontPoint};

pub const FRONTS_FILE: &str = "fronts.csv";

#[derive(Serialize)]
struct Summary<'a> {
    fronts: &'a [Front],
}

#[derive(Serialize)]
struct Row {
    candidate: String,
    #[serde(flatten)]
    point: FrontPoint,
}

/// What each rival would save at the overload of the first front, which is the HPA's. None without rivals.
pub fn savings(fronts: &[Front]) -> Option<String> {
    let (hpa, rivals) = fronts.split_first()?;
    let today = hpa.today();
    let clauses: Vec<String> = rivals.iter().map(|rival| clause(rival, today)).collect();
    Some(format!(
        "{} is overloaded {} of the time. With the same overload, {}.",
        hpa.candidate,
        percent(today.overload_share),
        clauses.join("; ")
    ))
}

pub fn add_fronts(report: &mut Report<'_>, fronts: &[Front]) {
    if fronts.is_empty() {
        return;
    }
    report.summarise(Summary { fronts });
    let mut rows = Vec::new();
    for front in fronts {
        for &point in &front.points {
            let candidate = front.candidate.clone();
            rows.push(Row { candidate, point });
        }
    }
    report.file(FRONTS_FILE, move |out| write_objects(out, &rows));
}

fn clause(rival: &Front, today: FrontPoint) -> String {
    let name = &rival.candidate;
    let Some(cost) = rival.cost_multiple_at_todays_overload else {
        let shares = rival.points.iter().map(|point| point.overload_share);
        let least = percent(shares.fold(1.0, f64::min));
        return format!("{name} cannot match it (its lowest overload is {least})");
    };
    let change = cost / today.cost_multiple - 1.0;
    if change.abs() < 0.001 || !change.is_finite() {
        format!("{name} would cost the same")
    } else if change < 0.0 {
        format!("{name} would save {:.1}%", -100.0 * change)
    } else {
        format!("{name} would cost {:.1}% more", 100.0 * change)
    }
}
