//! A user's file, read as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Error, ErrorKind, Place, Result, error};
use super::words;

#[derive(Debug)]
pub struct Source {
    /// As the user wrote it, for messages.
    pub name: String,
    /// None for standard input, and for text that was never a file.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            path: None,
            text: text.into(),
        }
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark. `-` is standard input.
    pub fn read(path: &Path, max_bytes: u64) -> Result<Self> {
        if path == Path::new("-") {
            let name = "standard input";
            return Ok(Self::new(
                name,
                decode(io::stdin(), 0, max_bytes).map_err(|e| e.at(Place::file(name)))?,
            ));
        }
        let name = path.display().to_string();
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let text = opened
            .map_err(unreadable)
            .and_then(|(size, file)| decode(file, size, max_bytes));
        Ok(Self {
            text: text.map_err(|e| e.at(Place::file(&name)))?,
            name,
            path: Some(path.to_owned()),
        })
    }
}

fn decode(input: impl Read, size: u64, max_bytes: u64) -> Result<String> {
    let too_large = || {
        error!(
            "the file is larger than the limit of {}B",
            words::bytes(max_bytes as f64)
        )
    };
    if size > max_bytes {
        return Err(too_large());
    }
    let mut text = String::with_capacity(size as usize);
    let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    decoder
        .take(max_bytes + 1)
        .read_to_string(&mut text)
        .map_err(unreadable)?;
    if text.len() as u64 > max_bytes {
        Err(too_large())
    } else {
        Ok(text)
    }
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::InvalidData => error!("this is not UTF-8 text").help("save it as UTF-8"),
        _ => error!("cannot read it: {cause}"),
    }
    .of_kind(ErrorKind::Io)
}

/// The manifests at or under `path`, without what hpasim itself has left there, such as a tuned copy.
pub fn manifests_under(path: &Path) -> Result<Vec<PathBuf>> {
    const OURS: [&str; 4] = [
        "recommended.yaml",
        "patch.yaml",
        "fitted.yaml",
        "summary.json",
    ];
    let is_result = |file: &Path| {
        OURS.iter().any(|name| file.ends_with(name)) && file.with_file_name("report.html").is_file()
    };
    Ok(documents_under(path)?
        .into_iter()
        .filter(|file| file == path || !is_result(file))
        .collect())
}

/// The YAML and JSON files at or under `path`, in name order. Hidden files and folders are passed over.
pub fn documents_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    }) {
        let file = entry
            .map_err(|cause| error!("cannot read it: {cause}").at(Place::file(path.display())))?
            .into_path();
        let extension = file
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        if ["yaml", "yml", "json"].contains(&extension.as_str()) && file.is_file() {
            files.push(file);
        }
    }
    Ok(files)
}
