//! Writes each file whole or not at all, and never over an input.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::render::{self, html, picture};
use super::{Contents, Report};
use crate::base::error::{Error, Place, Result, error};

#[derive(Debug)]
pub struct Folder {
    pub path: PathBuf,
    /// As the file system resolves them.
    inputs: Vec<PathBuf>,
}

impl Folder {
    /// Makes the folder and tries it, so that a path that cannot be written fails before any long work.
    pub fn open(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let path = if path.as_os_str().is_empty() {
            Path::new(".")
        } else {
            path
        };
        std::fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path))
            .map_err(|cause| unwritable(path, &cause))?;
        Ok(Self {
            path: path.to_owned(),
            inputs: inputs
                .iter()
                .filter_map(|input| input.canonicalize().ok())
                .collect(),
        })
    }

    /// The report's own files and pictures, with `summary.json` and, if it has pictures, `report.html`.
    pub fn write_report(&self, report: &Report<'_>, with_svg: bool) -> Result<Vec<String>> {
        let mut files: Vec<(String, Contents<'_>)> = Vec::new();
        if !report.figures.is_empty() {
            files.push((
                "report.html".into(),
                Box::new(|out| html::write(report, out)),
            ));
        }
        for (name, figure) in &report.figures {
            files.push((
                format!("{name}.png"),
                Box::new(move |out| picture::png(figure, out)),
            ));
            if with_svg {
                files.push((
                    format!("{name}.svg"),
                    Box::new(move |out| out.write_all(picture::svg(figure, None)?.as_bytes())),
                ));
            }
        }
        files.push((
            "summary.json".into(),
            Box::new(|out| out.write_all(render::json(report).as_bytes())),
        ));
        let written = self.write(&report.files.iter().chain(&files).collect::<Vec<_>>())?;
        for path in report
            .outdated
            .iter()
            .map(|name| self.path.join(name))
            .filter(|path| path.is_file() && !self.is_input(path))
        {
            std::fs::remove_file(&path).map_err(|cause| unwritable(&path, &cause))?;
        }
        Ok(written)
    }

    /// Only the report's own files.
    pub fn write_files(&self, report: &Report<'_>) -> Result<Vec<String>> {
        self.write(&report.files.iter().collect::<Vec<_>>())
    }

    /// Writes none of them if one is an input. Gives their names.
    pub fn write(&self, files: &[&(String, Contents<'_>)]) -> Result<Vec<String>> {
        for path in files.iter().map(|file| self.path.join(&file.0)) {
            if self.is_input(&path) {
                return Err(error!("this is an input, and would be overwritten")
                    .at(Place::file(path.display()))
                    .help("choose another --out"));
            }
        }
        for (name, contents) in files {
            let path = self.path.join(name);
            self.replace(&path, contents)
                .map_err(|cause| unwritable(&path, &cause))?;
        }
        Ok(files.iter().map(|file| file.0.clone()).collect())
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| self.inputs.contains(&path))
    }

    fn replace(&self, path: &Path, contents: &Contents<'_>) -> io::Result<()> {
        // Made like any new file, since a temporary one would be readable by its owner alone.
        let draft =
            tempfile::Builder::new().make_in(&self.path, |path| std::fs::File::create_new(path))?;
        let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
        contents(&mut out)?;
        out.flush()?;
        drop(out);
        draft
            .persist(path)
            .map(drop)
            .map_err(|failure| failure.error)
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    error!("cannot write here: {cause}")
        .at(Place::file(path.display()))
        .help("choose another --out")
}

/// A name that is safe as one part of a path.
pub fn file_name(name: &str) -> String {
    let safe = name.chars().take(200).map(|c| {
        if c.is_alphanumeric() || "._-".contains(c) {
            c
        } else {
            '-'
        }
    });
    Some(
        safe.collect::<String>()
            .trim_start_matches(['.', '-'])
            .to_owned(),
    )
    .filter(|name| !name.is_empty())
    .unwrap_or("unnamed".into())
}
