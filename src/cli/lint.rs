//! `hpasim lint`.

use std::path::PathBuf;

use super::Status;
use super::input::set;
use super::output::Style;
use crate::base::document;
use crate::base::error::Result;
use crate::base::source::{Source, manifests_under};
use crate::kube::bundle::Bundle;
use crate::kube::release::Release;
use crate::report;
use crate::scenario::{Draft, Override, is_scenario_file, parse_override, read_bundle};
use crate::study::lint::Lint;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Manifests: files, folders, or - for standard input. A scenario file stands for its manifests
    #[arg(value_name = "PATH", required_unless_present = "manifests")]
    paths: Vec<PathBuf>,
    /// The same, as the other commands take them
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    manifests: Vec<PathBuf>,
    /// Exit 1 if there is a warning
    #[arg(long)]
    strict: bool,
    /// The cluster's release, for the fields that it drops [default: 1.34]
    #[arg(long, value_name = "RELEASE")]
    kubernetes: Option<Release>,
    /// How long the main container takes until it can serve, for its probes' budget
    #[arg(long, value_name = "SECONDS")]
    boot_seconds: Option<u32>,
    /// Any other scenario key, such as queue.partitions=64; repeatable
    #[arg(long, value_name = "PATH=VALUE", value_parser = parse_override)]
    set: Vec<Override>,
    #[command(flatten)]
    style: Style,
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        let own = [
            self.kubernetes
                .map(|release| set("controller.version", release.to_string())),
            self.boot_seconds.map(|boot| set("pods.bootSeconds", boot)),
        ];
        let overrides: Vec<Override> = own.into_iter().flatten().chain(self.set.clone()).collect();
        let (scenarios, paths): (Vec<&PathBuf>, Vec<_>) = self
            .paths
            .iter()
            .chain(&self.manifests)
            .partition(|path| is_scenario_file(path));
        let (mut lint, mut bundle) = (Lint::default(), Bundle::default());
        for file in paths
            .iter()
            .map(|path| manifests_under(path))
            .collect::<Result<Vec<_>>>()?
            .concat()
        {
            // One file that cannot be read does not hide what is wrong in the others.
            Source::read(&file, document::MAX_BYTES)
                .and_then(|source| bundle.add(source))
                .unwrap_or_else(|error| lint.refuse(None, error));
        }
        if !paths.is_empty() && (lint.findings.is_empty() || !bundle.autoscalers().is_empty()) {
            lint.check(&bundle, &Draft::read(None, &overrides)?)?;
        }
        for scenario in scenarios {
            let draft = Draft::read(Some(scenario), &overrides)?;
            lint.check(&read_bundle(&draft)?, &draft)?;
        }
        self.style.show(&report::lint::report(&lint), None)?;
        Ok(if lint.refusals() > 0 {
            Status::BadInput
        } else {
            Status::of(!self.strict || lint.findings.is_empty())
        })
    }
}
