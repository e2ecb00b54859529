//! Writes a file whole or not at all: first as a hidden draft, which then takes its place.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::report::Contents;

/// The ending of the drafts that are written while the folder's record is locked.
pub const RECORDED: &str = ".hpasim-draft";
/// The ending of the others, which only the next write of the same file can take to be abandoned.
const UNRECORDED: &str = ".hpasim-new";

/// It is removed if it is dropped before it is published.
pub struct StagedFile {
    pub path: PathBuf,
    target: PathBuf,
}

impl StagedFile {
    /// The draft's name follows from the target's, so one that a killed process left is found again.
    pub fn write(target: &Path, ending: &str, contents: &Contents<'_>) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(target.file_name().unwrap_or_default());
        name.push(ending);
        let draft = Self {
            path: target.with_file_name(name),
            target: target.to_owned(),
        };
        draft.remove();
        fill(File::create_new(&draft.path)?, contents)?;
        Ok(draft)
    }

    pub fn publish(self) -> io::Result<()> {
        if let Ok(old) = self.target.metadata() {
            // Not every file system has permissions.
            let _ = fs::set_permissions(&self.path, old.permissions());
        }
        fs::rename(&self.path, &self.target)
    }

    fn remove(&self) {
        // Usually there is none.
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Replaces a plain file. A link, a pipe or a device stays what it is, and is written through.
pub fn write(path: &Path, contents: &Contents<'_>) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return fill(File::create(path)?, contents);
    }
    StagedFile::write(path, UNRECORDED, contents)?.publish()
}

fn fill(file: File, contents: &Contents<'_>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    contents(&mut out)?;
    out.flush()
}

/// Removes what interrupted reports have left.
pub fn remove_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') && name.ends_with(RECORDED) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
