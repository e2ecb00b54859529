//! Finds a user's files, and reads them as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

use super::error::{Error, ErrorKind, Place, Result, error};
use super::words;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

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

    /// Reads UTF-8, or UTF-16 with a byte-order mark, packed with gzip or not. `-` is standard input.
    pub fn read(path: &Path, max_bytes: u64) -> Result<Self> {
        if path == Path::new("-") {
            let name = "standard input";
            let text = read_text(io::stdin(), 0, max_bytes)
                .map_err(|error| error.at(Place::file(name)))?;
            return Ok(Self::new(name, text));
        }
        let name = path.display().to_string();
        let text = read_file(path, max_bytes).map_err(|error| error.at(Place::file(&name)))?;
        Ok(Self {
            name,
            path: Some(path.to_owned()),
            text,
        })
    }
}

fn read_file(path: &Path, max_bytes: u64) -> Result<String> {
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    read_text(file, size, max_bytes)
}

/// `size` is 0 for input whose length is not known beforehand, such as a pipe.
fn read_text(input: impl Read, size: u64, max_bytes: u64) -> Result<String> {
    let too_large = || {
        let limit = words::bytes(max_bytes as f64);
        error!("the file is larger than the limit of {limit}B").of_kind(ErrorKind::Limit)
    };
    if size > max_bytes {
        return Err(too_large());
    }
    let mut text = String::with_capacity(size as usize);
    let decoder = DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(unpacked(input).map_err(unreadable)?);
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

fn unpacked<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    let is_gzip = start == GZIP_MAGIC;
    let whole = io::Cursor::new(start).chain(input);
    if is_gzip {
        return Ok(Box::new(MultiGzDecoder::new(whole)));
    }
    Ok(Box::new(whole))
}

fn unreadable(cause: io::Error) -> Error {
    let error = match cause.kind() {
        io::ErrorKind::InvalidData => error!("this is not UTF-8 text").help("save it as UTF-8"),
        _ => error!("cannot read it: {cause}"),
    };
    error.of_kind(ErrorKind::Io)
}

/// The YAML and JSON files at or under `path`, in name order. Hidden files and folders are passed
/// over.
pub fn documents_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    let mut files = Vec::new();
    for entry in entries {
        if entry.as_ref().is_err_and(is_harmless_link) {
            continue;
        }
        let entry = entry.map_err(|cause| {
            error!("cannot read it: {cause}")
                .at(Place::file(path.display()))
                .of_kind(ErrorKind::Io)
        })?;
        let file = entry.into_path();
        if has_document_extension(&file) && file.is_file() {
            files.push(file);
        }
    }
    Ok(files)
}

/// A link back to a folder that is being read, or a broken one that would not have been read anyway.
fn is_harmless_link(cause: &walkdir::Error) -> bool {
    let Some(path) = cause.path() else {
        return false;
    };
    let is_broken = path.is_symlink() && !path.exists();
    let is_wanted = has_document_extension(path) && !is_hidden(path);
    cause.loop_ancestor().is_some() || (is_broken && !is_wanted)
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with('.')
}

fn has_document_extension(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
