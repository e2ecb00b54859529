//! Writes each file whole or not at all, and never over an input.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::render;
use super::{Contents, Report};
use crate::base::error::{Error, Place, Result, error};

/// A name, and what writes the contents.
type File<'a> = (String, Contents<'a>);

/// A folder that results are written to.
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
        let mut rendered = pictures(report, with_svg);
        rendered.push(file("summary.json".into(), |out| {
            out.write_all(render::json(report).as_bytes())
        }));
        let files: Vec<_> = report.files.iter().chain(&rendered).collect();
        let names = self.write(&files)?;
        self.remove(report.outdated)?;
        Ok(names)
    }

    /// Only the report's own files.
    pub fn write_files(&self, report: &Report<'_>) -> Result<Vec<String>> {
        self.write(&report.files.iter().collect::<Vec<_>>())
    }

    /// Returns the names of the files. If one of them is an input, none is written.
    pub fn write(&self, files: &[&File<'_>]) -> Result<Vec<String>> {
        for (name, _) in files {
            let path = self.path.join(name);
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
        Ok(files.iter().map(|(name, _)| name.clone()).collect())
    }

    /// Removes those of the files that exist and are not inputs.
    fn remove(&self, names: &[&str]) -> Result<()> {
        for name in names {
            let path = self.path.join(name);
            if path.is_file() && !self.is_input(&path) {
                std::fs::remove_file(&path).map_err(|cause| unwritable(&path, &cause))?;
            }
        }
        Ok(())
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
        draft.persist(path)?;
        Ok(())
    }
}

/// The page and an image of each figure, if the report has any.
#[cfg(feature = "pictures")]
fn pictures<'a>(report: &'a Report<'_>, with_svg: bool) -> Vec<File<'a>> {
    use super::render::{html, picture};

    let mut files = Vec::new();
    if !report.figures.is_empty() {
        files.push(file("report.html".into(), |out| html::write(report, out)));
    }
    for (name, figure) in &report.figures {
        files.push(file(format!("{name}.png"), |out| picture::png(figure, out)));
        if with_svg {
            files.push(file(format!("{name}.svg"), |out| {
                out.write_all(picture::svg(figure, None)?.as_bytes())
            }));
        }
    }
    files
}

#[cfg(not(feature = "pictures"))]
fn pictures<'a>(_report: &'a Report<'_>, _with_svg: bool) -> Vec<File<'a>> {
    Vec::new()
}

fn file<'a>(name: String, contents: impl Fn(&mut dyn Write) -> io::Result<()> + 'a) -> File<'a> {
    (name, Box::new(contents))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    error!("cannot write here: {cause}")
        .at(Place::file(path.display()))
        .help("choose another --out")
}

/// A name that is safe as one part of a path.
pub fn file_name(name: &str) -> String {
    let is_unsafe = |character: char| !character.is_alphanumeric() && !"._-".contains(character);
    let shortened: String = name.chars().take(200).collect();
    let safe = shortened.replace(is_unsafe, "-");
    // A leading dot would hide the file or climb out of the folder, and a leading dash would look like a flag.
    match safe.trim_start_matches(['.', '-']) {
        "" => "unnamed".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}
