//! Whether the bounds of `plan` hold on days that it has not seen.
//!
//! `cargo bench --bench calibration -- FOLDER_OR_FILE...`
//!
//! A trace is a CSV file with a header and two columns: the time, in seconds or RFC 3339, and the
//! load. Each is planned from several dates, and the bounds are replayed on the days that followed.

use std::error::Error;
use std::path::{Path, PathBuf};

use hpasim::{Scenario, Score};
use jiff::Timestamp;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DAY: i64 = 86_400;
const DAYS_AHEAD: i64 = 3;
const FEWEST_DAYS: i64 = 3;
const MOST_DAYS: i64 = 14;
/// So that one long trace does not outweigh the others.
const MOST_DATES: i64 = 16;
/// Each history is scaled to this mean.
const MEAN_CORES: f64 = 20.0;
const OVERLOAD_SHARE: f64 = 0.001;
const TODAYS_MINIMUM: i64 = 2;

const MANIFEST: &str = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 100000
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
";

struct Trace {
    samples: Vec<(i64, f64)>,
    has_dates: bool,
}

struct Trial {
    held: bool,
    /// The pod-hours, over those of the lowest minimum that would have held.
    cost: f64,
    /// The maximum, over the pods that the highest load needed.
    maximum: f64,
}

fn main() -> Result<()> {
    let mut all = Vec::new();
    for path in trace_files()? {
        let trace = Trace::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        let mut trials = Vec::new();
        for date in trace.starting_dates() {
            trials.extend(trace.try_from_date(date)?);
        }
        print_row(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            &trials,
        );
        all.extend(trials);
    }
    if all.is_empty() {
        println!("Name a folder of traces that have at least six days.");
    }
    print_row("all", &all);
    Ok(())
}

fn trace_files() -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    // Cargo adds the argument --bench.
    for path in std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with("--"))
    {
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "csv") {
                files.push(path);
            }
        }
    }
    Ok(files)
}

impl Trace {
    fn read(path: &Path) -> Result<Self> {
        let mut samples = Vec::new();
        let mut has_dates = false;
        for row in csv::Reader::from_path(path)?.deserialize() {
            let (time, load): (String, f64) = row?;
            has_dates = time.contains('T');
            let second = if has_dates {
                time.parse::<Timestamp>()?.as_second()
            } else {
                time.parse()?
            };
            samples.push((second, load));
        }
        Ok(Self { samples, has_dates })
    }

    /// Whole days after its start, evenly spread.
    fn starting_dates(&self) -> Vec<i64> {
        let [(first, _), (second, _), .., (last, _)] = self.samples[..] else {
            return Vec::new();
        };
        let whole_days = (last + (second - first) - first) / DAY;
        let choices = whole_days - DAYS_AHEAD - FEWEST_DAYS + 1;
        let count = choices.min(MOST_DATES);
        let day = |index: i64| FEWEST_DAYS + index * choices / count;
        (0..count).map(|index| first + day(index) * DAY).collect()
    }

    fn between(&self, from: i64, to: i64) -> Vec<(i64, f64)> {
        let samples = self.samples.iter().copied();
        samples
            .filter(|(time, _)| (from..to).contains(time))
            .collect()
    }

    fn scenario(&self, samples: &[(i64, f64)], scale: f64) -> Result<Scenario> {
        let start = samples[0].0;
        let mut settings = format!(
            "pods: {{requests: {{cpu: 1}}, capacity: {{cpu: 1}}}}\n\
             objectives: {{overload_share: {OVERLOAD_SHARE}}}\n"
        );
        if self.has_dates {
            settings += &format!("trace: {{start: '{}'}}", Timestamp::from_second(start)?);
        }
        let scaled = samples
            .iter()
            .map(|&(time, load)| (time - start, load * scale));
        let builder = Scenario::builder().manifests(MANIFEST).settings(settings);
        let scenario = builder.samples("cpu", scaled).build()?;
        Ok(scenario.set("hpa.minReplicas", TODAYS_MINIMUM)?)
    }

    /// None if there is no load before that date, or none after it.
    fn try_from_date(&self, date: i64) -> Result<Option<Trial>> {
        let history = self.between(date - MOST_DAYS * DAY, date);
        let came = self.between(date, date + DAYS_AHEAD * DAY);
        let total: f64 = history.iter().map(|(_, load)| load).sum();
        let peak = came.iter().map(|&(_, load)| load).fold(0.0, f64::max);
        if total <= 0.0 || peak <= 0.0 {
            return Ok(None);
        }
        let scale = MEAN_CORES * history.len() as f64 / total;
        let until = date + DAYS_AHEAD * DAY - history[0].0;
        let plan = self
            .scenario(&history, scale)?
            .set("plan.until", until)?
            .plan()?;
        let bounds = plan.services[0].outlooks[0].bounds.as_ref();
        let bounds = bounds.ok_or("no bounds meet the objective")?;

        let came = self.scenario(&came, scale)?;
        let advised = came.set("hpa.maxReplicas", bounds.max_replicas)?;
        let (held, pod_hours) = replay(&advised, bounds.min_replicas)?;
        let mut minimum = TODAYS_MINIMUM;
        while !replay(&came, minimum)?.0 {
            minimum += 1;
        }
        Ok(Some(Trial {
            held,
            cost: pod_hours / replay(&came, minimum)?.1,
            maximum: bounds.max_replicas as f64 / (peak * scale).ceil(),
        }))
    }
}

/// Whether the objective is met with that minimum, and the pod-hours.
fn replay(scenario: &Scenario, minimum: i64) -> Result<(bool, f64)> {
    let scores = scenario.set("hpa.minReplicas", minimum)?.scores();
    let score = |score| scores.get(score).unwrap_or_default();
    Ok((
        score(Score::OverloadShare) <= OVERLOAD_SHARE,
        score(Score::PodHours),
    ))
}

fn print_row(name: &str, trials: &[Trial]) {
    if trials.is_empty() {
        return;
    }
    let median_and_worst = |value: fn(&Trial) -> f64| {
        let mut values: Vec<f64> = trials.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        format!(
            "{:.2} (at most {:.2})",
            values[values.len() / 2],
            values[values.len() - 1]
        )
    };
    println!(
        "{name}: held {} of {}, cost {}, maximum {}",
        trials.iter().filter(|trial| trial.held).count(),
        trials.len(),
        median_and_worst(|trial| trial.cost),
        median_and_worst(|trial| trial.maximum),
    );
}
