//! `hpasim trace fetch`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Result, error};
use crate::base::file_names::{SCENARIO_FILE, TRACE_FILE};
use crate::base::units::Seconds;
use crate::cli::Status;
use crate::cli::fleet::{self, Origin, Selection};
use crate::cli::folder::Folder;
use crate::cli::input::{Changes, pair, path_value, set};
use crate::cli::output::{Style, folder_for};
use crate::prometheus::{self, Client, Connection, Matcher, Range, Request, Target};
use crate::report::{self, Report};
use crate::scenario::input::settings::ExcludedStretch;
use crate::scenario::{Draft, Override, parse_exclusion, read_bundle};
use crate::study::fleet::Member;
use crate::trace::time::{self, TimeReader};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Manifests with the autoscaler and its workload: a file or a folder; repeatable
    #[arg(
        short = 'f',
        long = "filename",
        value_name = "PATH",
        required_unless_present = "query"
    )]
    manifests: Vec<PathBuf>,
    /// How far back to go
    #[arg(long, value_name = "DURATION", default_value = "14d", value_parser = duration)]
    last: Seconds,
    /// Begin at this date instead
    #[arg(long, value_name = "DATE", value_parser = date, visible_alias = "start")]
    #[arg(conflicts_with = "last")]
    from: Option<Seconds>,
    /// End at this date [default: now]
    #[arg(long, value_name = "DATE", value_parser = date, visible_alias = "end")]
    to: Option<Seconds>,
    /// The time between samples
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration)]
    step: Seconds,
    /// The time over which CPU is averaged. A shorter one shows more of a burst [default: 2m, or two scrapes]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    rate_window: Option<Seconds>,
    /// Your own PromQL for a signal's total, taken as it is; repeatable
    #[arg(long, value_name = "SIGNAL=PROMQL", value_parser = query)]
    query: Vec<(String, String)>,
    /// The workload's namespace, in place of the manifest's
    #[arg(short, long)]
    namespace: Option<String>,
    /// Take only series with this label, such as cluster=eu; repeatable
    #[arg(long = "match", value_name = "LABEL=VALUE", requires = "manifests")]
    matchers: Vec<Matcher>,
    /// Leave a stretch, such as an incident or a load test, out of the measurements and the replay; repeatable
    #[arg(long, value_name = "FROM..TO", value_parser = parse_exclusion, requires = "manifests")]
    exclude: Vec<ExcludedStretch>,
    /// The folder for trace.csv and scenario.yaml [default: results/<name>]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace a trace.csv and a scenario.yaml that are there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    style: Style,
}

fn duration(text: &str) -> Result<Seconds> {
    let seconds = time::duration(text)? as i64;
    if seconds < 1 {
        return Err(error!("must be at least 1s"));
    }
    Ok(Seconds(seconds))
}

fn date(text: &str) -> Result<Seconds> {
    match TimeReader::UTC.read(text) {
        Ok((time, spelling)) if spelling.has_clock() => Ok(time.whole_seconds()),
        _ => Err(error!("write a date such as 2026-01-05T00:00:00Z")),
    }
}

/// Splits `SIGNAL=PROMQL`. An `=` after a bracket is PromQL's own, so the signal is missing.
fn query(text: &str) -> Result<(String, String)> {
    match pair(text) {
        Ok((signal, query)) if !signal.contains(['{', '(', '[']) => Ok((signal, query)),
        _ => Err(error!("name its signal first, as in cpu='sum(rate(...))'")),
    }
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        if self.manifests.iter().any(|path| path == Path::new("-")) {
            let error = error!(
                "the scenario names its manifests by path, so they cannot come from standard input"
            );
            return Err(error.help("save them to a file first"));
        }
        let range = self.range()?;
        let request = Request {
            range,
            matchers: &self.matchers,
            excluded: &self.excluded(range)?,
            rate_window: self.rate_window,
            user_queries: &self.query.iter().cloned().collect(),
            namespace: self.namespace.as_deref(),
        };
        let client = Client::new(&self.connection)?;
        if self.selection.all {
            return self.fetch_all(&client, &request);
        }
        self.fetch_one(&client, &request)?;
        Ok(Status::Done)
    }

    fn range(&self) -> Result<Range> {
        let now = jiff::Timestamp::now().as_second();
        let to = self.to.unwrap_or(Seconds(now - now % self.step.0));
        let from = self.from.unwrap_or(to - self.last);
        Range::new(from, to, self.step)
    }

    /// In Unix time. A duration counts from the beginning of the range.
    fn excluded(&self, range: Range) -> Result<Vec<std::ops::Range<Seconds>>> {
        let mut stretches = Vec::new();
        for stretch in &self.exclude {
            let elapsed = stretch
                .range(Some(range.from.0), range.to - range.from)
                .map_err(|error| error.about("--exclude"))?;
            stretches.push(range.from + elapsed.start..range.from + elapsed.end);
        }
        Ok(stretches)
    }

    fn overrides(&self) -> Vec<Override> {
        let manifests: Value = self.manifests.iter().map(|path| path_value(path)).collect();
        let mut overrides = vec![set("manifests", manifests)];
        overrides.extend(self.changes.overrides());
        overrides
    }

    /// Fetches for every autoscaler in the manifests, each into its own folder.
    fn fetch_all(&self, client: &Client, request: &Request<'_>) -> Result<Status> {
        let sources = fleet::sources(None, &self.overrides())?;
        let out = self.out.as_deref();
        let command = report::fleet::Command::Fetch;
        self.selection
            .each(command, sources, out, self.style, |source, path| {
                let Origin::AutoscalerManifest(draft, bundle, object) = &source.origin else {
                    return Err(error!("this is no autoscaler"));
                };
                let folder = Folder::open(path, &bundle.files())?;
                self.refuse_to_overwrite(&folder)?;
                let target = Target::read(draft, bundle, object)?;
                let report = fetch(client, request, Some(&target), &folder)?;
                source.show_warnings(&report);
                folder.write_files(&report)?;
                Ok(Member::done("fetched"))
            })
    }

    /// Fetches for one autoscaler or, if there are no manifests, only the user's queries.
    fn fetch_one(&self, client: &Client, request: &Request<'_>) -> Result<()> {
        let draft = Draft::read(None, &self.overrides())?;
        let (folder, target) = if self.manifests.is_empty() {
            (self.open_folder("fetched", &[])?, None)
        } else {
            let bundle = read_bundle(&draft)?;
            let object = bundle.pick(self.changes.hpa.as_deref())?;
            let folder = self.open_folder(&object.full_name(), &bundle.files())?;
            (folder, Some(Target::read(&draft, &bundle, object)?))
        };
        let report = fetch(client, request, target.as_ref(), &folder)?;
        let written = folder.write_files(&report)?;
        self.style.show(&report, Some((&folder, &written)))
    }

    fn open_folder(&self, name: &str, inputs: &[PathBuf]) -> Result<Folder> {
        let folder = folder_for(self.out.as_deref(), name, inputs)?;
        self.refuse_to_overwrite(&folder)?;
        Ok(folder)
    }

    /// A scenario is soon edited by hand, and Prometheus may no longer have the old trace.
    fn refuse_to_overwrite(&self, folder: &Folder) -> Result<()> {
        for name in [TRACE_FILE, SCENARIO_FILE] {
            let file = folder.path.join(name);
            if file.exists() && !self.force {
                return Err(error!("{} is already there", file.display())
                    .help("replace it with --force, or choose another --out"));
            }
        }
        Ok(())
    }
}

fn fetch<'a>(
    client: &Client,
    request: &Request<'_>,
    target: Option<&Target<'_>>,
    folder: &Folder,
) -> Result<Report<'a>> {
    let fetched = prometheus::fetch(client, request, target)?;
    let scenario = match target {
        Some(target) => {
            Some(target.scenario(&folder.path, TRACE_FILE, &fetched, request.excluded)?)
        }
        None => None,
    };
    Ok(report::fetch::fetched(
        fetched.trace,
        scenario,
        &folder.path,
    ))
}
