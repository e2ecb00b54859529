//! Where results, progress and warnings go.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::builder::styling::AnsiColor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::error::{Error, Result, error};
use crate::report::Report;
use crate::report::folder::{Folder, file_name};
use crate::report::render::terminal::Terminal;
use crate::report::render::{self, markdown, printable};
use crate::scenario::Scenario;
use crate::study::Progress;

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Style {
    /// Print the summary as JSON, for programs
    #[arg(long)]
    json: bool,
    /// Print the summary as Markdown, for a pull-request comment
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The folder for the files [default: results/<name>]
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Also draw each picture as SVG
    #[arg(long)]
    pub svg: bool,
    #[command(flatten)]
    pub style: Style,
}

/// Where results go unless the user says otherwise.
pub const RESULTS: &str = "results";

pub fn folder_for(out: Option<&Path>, name: &str, inputs: &[PathBuf]) -> Result<Folder> {
    Folder::open(
        out.unwrap_or(&Path::new(RESULTS).join(file_name(name))),
        inputs,
    )
}

impl Output {
    pub fn open(&self, scenario: &Scenario) -> Result<Folder> {
        folder_for(
            self.out.as_deref(),
            &scenario.name(),
            &scenario.input_files(),
        )
    }

    pub fn deliver(&self, report: &Report<'_>, folder: &Folder) -> Result<()> {
        self.style.show(
            report,
            Some((folder, &folder.write_report(report, self.svg)?)),
        )
    }
}

impl Style {
    pub fn show(self, report: &Report<'_>, written: Option<(&Folder, &[String])>) -> Result<()> {
        report
            .notes
            .warnings
            .iter()
            .for_each(|warning| warn(&warning.to_string()));
        let text = match (self.json, self.markdown) {
            (true, _) => render::json(report),
            (_, true) => markdown::report(report),
            _ => {
                let files = written.map(|(folder, names)| {
                    format!(
                        "\nWrote to {}: {}\n",
                        printable(&folder.path.to_string_lossy()),
                        names.join(", ")
                    )
                });
                terminal(&io::stdout()).report(report) + &files.unwrap_or_default()
            }
        };
        print(text.as_bytes())
    }
}

fn terminal(stream: &impl IsTerminal) -> Terminal {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    Terminal {
        wraps: stream.is_terminal(),
        has_colour: stream.is_terminal() && !is_set("NO_COLOR"),
    }
}

pub fn print(bytes: &[u8]) -> Result<()> {
    to_standard_output(|out| out.write_all(bytes))
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn to_standard_output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error!("cannot write to standard output: {cause}"))
        }
        _ => Ok(()),
    }
}

pub fn warn(text: &str) {
    remark("warning", AnsiColor::Yellow, text);
}

pub fn complain(error: &Error) {
    remark("error", AnsiColor::Red, &error.to_string());
}

fn remark(label: &str, colour: AnsiColor, text: &str) {
    // If standard error is closed there is nowhere left to say so.
    io::stderr()
        .write_all(
            terminal(&io::stderr())
                .remark(label, colour, text)
                .as_bytes(),
        )
        .ok();
}

/// A bar on standard error, if that is a terminal. It clears itself when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} {msg}, {eta} left")
                .unwrap_or(ProgressStyle::default_bar());
        Self(
            ProgressBar::no_length()
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }
}

impl Progress for Bar {
    fn begin(&self, what: &'static str, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_message(what);
        self.0.reset();
    }

    fn advance(&self, done: usize) {
        self.0.inc(done as u64);
    }
}
