//! `hpasim trace fetch`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::base::document::to_yaml;
use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::cli::Status;
use crate::cli::fleet::{self, Origin, Selection};
use crate::cli::input::{Changes, pair, path_value, set};
use crate::cli::output::{Style, folder_for};
use crate::kube::bundle::{Bundle, Object};
use crate::kube::workload::Workload;
use crate::prometheus::{self, Client, Connection, Range, Request};
use crate::report::fleet::Member;
use crate::report::folder::Folder;
use crate::report::{self, Block, Report};
use crate::scenario::{Draft, Pod, read_autoscaler, read_bundle};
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
    #[arg(long, value_name = "DATE", value_parser = date, conflicts_with = "last", visible_alias = "start")]
    from: Option<Seconds>,
    /// End at this date [default: now]
    #[arg(long, value_name = "DATE", value_parser = date, visible_alias = "end")]
    to: Option<Seconds>,
    /// The time between samples
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration)]
    step: Seconds,
    /// The window of CPU's rate: at least two scrapes long. A shorter one shows more of a burst
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = duration)]
    rate_window: Seconds,
    /// Your own PromQL for a signal's total, taken as it is; repeatable
    #[arg(long, value_name = "SIGNAL=PROMQL", value_parser = query)]
    query: Vec<(String, String)>,
    /// The workload's namespace, in place of the manifest's
    #[arg(short, long)]
    namespace: Option<String>,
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
    Some(Seconds(time::duration(text)? as i64))
        .filter(|own| own.0 > 0)
        .ok_or_else(|| error!("must be at least 1s"))
}

fn date(text: &str) -> Result<Seconds> {
    let read = TimeReader::UTC
        .read(text)
        .ok()
        .filter(|own| own.1.has_clock());
    read.map(|own| own.0.whole_seconds())
        .ok_or_else(|| error!("write a date such as 2026-01-05T00:00:00Z"))
}

/// PromQL has `=` of its own, within brackets.
fn query(text: &str) -> Result<(String, String)> {
    pair(text)
        .ok()
        .filter(|own| !own.0.contains(['{', '(', '[']))
        .ok_or_else(|| error!("name its signal first, as in cpu='sum(rate(...))'"))
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        if self.manifests.iter().any(|path| path == Path::new("-")) {
            return Err(error!(
                "the scenario names its manifests by path, so they cannot come from standard input"
            )
            .help("save them to a file first"));
        }
        let now = Seconds(jiff::Timestamp::now().as_second());
        let to = self.to.unwrap_or(now - Seconds(now.0 % self.step.0));
        let own_queries = self.query.iter().cloned().collect();
        let range = Range::new(self.from.unwrap_or(to - self.last), to, self.step)?;
        let request = Request {
            range,
            rate_window: self.rate_window,
            own_queries: &own_queries,
            namespace: self.namespace.as_deref(),
        };
        let client = Client::new(&self.connection)?;
        let manifests = set(
            "manifests",
            self.manifests
                .iter()
                .map(|path| path_value(path))
                .collect::<Value>(),
        );
        let overrides = [vec![manifests], self.changes.overrides()].concat();
        if self.selection.all {
            return self.selection.each(
                report::fleet::Command::Fetch,
                fleet::sources(None, &overrides)?,
                self.out.as_deref(),
                self.style,
                |source, path| {
                    let Origin::AutoscalerManifest(draft, bundle, object) = &source.origin else {
                        return Err(error!("this is no autoscaler"));
                    };
                    let folder = Folder::open(path, &bundle.files())?;
                    let report =
                        self.fetch(&client, &request, Some((draft, bundle, object)), &folder)?;
                    source.show_warnings(&report);
                    folder.write_files(&report)?;
                    Ok(Member::done("fetched"))
                },
            );
        }
        let draft = Draft::read(None, &overrides)?;
        let bundle = if self.manifests.is_empty() {
            Bundle::default()
        } else {
            read_bundle(&draft)?
        };
        let object = (!self.manifests.is_empty())
            .then(|| bundle.pick(self.changes.hpa.as_deref()))
            .transpose()?;
        let folder = folder_for(
            self.out.as_deref(),
            &object.map_or("fetched".into(), |own| own.full_name()),
            &bundle.files(),
        )?;
        let report = self.fetch(
            &client,
            &request,
            object.map(|object| (&draft, &bundle, object)),
            &folder,
        )?;
        self.style
            .show(&report, Some((&folder, &folder.write_files(&report)?)))
            .map(|()| Status::Done)
    }

    fn fetch<'a>(
        &self,
        client: &Client,
        request: &Request<'_>,
        subject: Option<(&Draft, &Bundle, &Arc<Object>)>,
        folder: &Folder,
    ) -> Result<Report<'a>> {
        let [trace_file, scenario_file] =
            ["trace.csv", "scenario.yaml"].map(|name| folder.path.join(name));
        // A scenario is soon edited by hand, and Prometheus may no longer have the old trace.
        if let Some(existing) = [&trace_file, &scenario_file]
            .into_iter()
            .find(|file| file.exists() && !self.force)
        {
            return Err(error!("{} is already there", existing.display())
                .help("replace it with --force, or choose another --out"));
        }
        let read = |(draft, bundle, object): (&Draft, &Bundle, &Arc<Object>)| {
            let autoscaler = read_autoscaler(object)?;
            let pod = Pod::new(
                Workload::find(bundle, &autoscaler)?.as_ref(),
                &autoscaler.spec,
                draft,
            )
            .map_err(|fault| draft.blame(fault))?;
            Ok((autoscaler, pod))
        };
        let workload = subject.map(read).transpose()?;
        let mut fetched = prometheus::fetch(
            client,
            request,
            workload.as_ref().map(|(autoscaler, pod)| (autoscaler, pod)),
        )?;
        fetched.trace.file = trace_file.display().to_string();
        let mut report = report::trace::show(&fetched.trace);
        if let Some((draft, _, object)) = subject {
            let mut scenario = draft.relocated(&folder.path);
            (scenario["autoscaler"], scenario["trace"]["file"]) =
                (object.full_name().into(), json!("trace.csv"));
            for (name, idle) in &fetched.containers {
                idle.as_object()
                    .into_iter()
                    .flatten()
                    .for_each(|(key, amount)| {
                        scenario["pods"]["containers"][name][key] = amount.clone()
                    });
            }
            report.text_file("scenario.yaml", to_yaml(&scenario)?);
            report.blocks.push(Block::Code(format!(
                "hpasim run {}",
                crate::base::words::quoted(&scenario_file.to_string_lossy())
            )));
        }
        report.file("trace.csv", move |out| {
            report::trace::write_csv(&fetched.trace.series.iter().collect::<Vec<_>>(), true, out)
        });
        Ok(report)
    }
}
