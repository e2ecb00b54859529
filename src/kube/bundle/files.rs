//! Which of the files in a folder are the user's manifests.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::file_names::{FITTED_FILE, PAGE_FILE, SUMMARY_FILE};
use crate::base::source::documents_under;
use crate::kube::edit::file_names::ADVICE_FILES;

/// The manifests at or under `path`, without what hpasim itself has left there, such as a tuned
/// copy.
pub fn manifests_under(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = documents_under(path)?;
    files.retain(|file| file == path || !is_hpasim_output(file));
    Ok(files)
}

fn is_hpasim_output(file: &Path) -> bool {
    let mut outputs = ADVICE_FILES.iter().chain(&[FITTED_FILE, SUMMARY_FILE]);
    outputs.any(|name| file.ends_with(name)) && file.with_file_name(PAGE_FILE).is_file()
}
