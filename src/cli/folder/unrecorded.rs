//! Recognises hpasim's results in a folder that has no record, such as one that release 0.1.0 wrote.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use crate::base::document::{self, parse_value, to_yaml};
use crate::base::source::Source;

const PICTURES: [&str; 7] = [
    "backtest",
    "before-after",
    "bench",
    "curves",
    "pareto",
    "plan",
    "replicas",
];
/// The header chunk of a PNG that is 1,400 pixels wide, and the same for an SVG.
const PNG_MARK: &[u8] = b"IHDR\0\0\x05\x78";
const SVG_MARK: &[u8] = b"<svg width=\"1400\"";
/// How much of a file is searched for its mark.
const HEAD_BYTES: u64 = 8192;
/// The most time that passes between writing a report's YAML files and its picture.
const LONGEST_DRAWING: Duration = Duration::from_secs(30);

/// The names of the files that are plainly hpasim's.
pub fn results_in(folder: &Path) -> io::Result<Vec<String>> {
    let has_summary = is_summary(&folder.join("summary.json"));
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type()?.is_file() {
            continue;
        }
        if stands_alone(folder, &name) || (has_summary && is_part_of_report(folder, &name)) {
            names.push(name);
        }
    }
    Ok(names)
}

/// The results that are known without a `summary.json` beside them.
fn stands_alone(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    match name {
        "explain.json" => is_summary(&path),
        "report.html" => has_mark(&path, b"<title>hpasim "),
        _ if name.starts_with("fleet") && name.ends_with(".csv") => {
            has_mark(&path, b"name,status,overload_share,")
        }
        _ => false,
    }
}

fn is_part_of_report(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let precedes = |picture| was_written_just_before(&path, &folder.join(picture));
    match name {
        "summary.json" => true,
        "timeline.csv" => has_mark(&path, b",able_to_scale,scaling_active,"),
        "sweep.csv" => has_mark(&path, b",pod_hours,"),
        "plan.csv" => has_mark(&path, b"service,growth,event,"),
        "bench.csv" => has_mark(&path, b"candidate,workload,reference,"),
        // People edit these three, and have files of their own by these names.
        "recommended.yaml" => precedes("before-after.png"),
        "patch.yaml" => precedes("before-after.png") && is_generated_yaml(&path),
        "fitted.yaml" => precedes("backtest.png") && is_generated_yaml(&path),
        _ => match name.split_once('.') {
            Some((stem, "png")) if PICTURES.contains(&stem) => has_mark(&path, PNG_MARK),
            Some((stem, "svg")) if PICTURES.contains(&stem) => has_mark(&path, SVG_MARK),
            _ => false,
        },
    }
}

fn text_of(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(Source::read(path, document::MAX_BYTES).ok()?.text)
}

fn is_summary(path: &Path) -> bool {
    let text = text_of(path).unwrap_or_default();
    serde_json::from_str::<serde_json::Value>(&text)
        .is_ok_and(|summary| summary["assumptions"].is_array() && summary["warnings"].is_array())
}

/// Whether it is laid out as hpasim would write it, with no comment.
fn is_generated_yaml(path: &Path) -> bool {
    let text = text_of(path).unwrap_or_default();
    let rewritten = parse_value(&text).and_then(|value| to_yaml(&value));
    rewritten.is_ok_and(|rewritten| rewritten == text)
}

fn has_mark(path: &Path, mark: &[u8]) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    read.is_ok() && head.windows(mark.len()).any(|window| window == mark)
}

fn was_written_just_before(path: &Path, picture: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|found| found.modified());
    let (Ok(written), Ok(drawn)) = (modified(path), modified(picture)) else {
        return false;
    };
    written < drawn && drawn <= written + LONGEST_DRAWING
}
