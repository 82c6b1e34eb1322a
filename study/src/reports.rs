//! Writes the reports of runs that are recorded.

use std::path::{Path, PathBuf};

use townsfolk_analysis::report::{self, Contrast};
use townsfolk_analysis::{Folder, write_text};

use crate::Error;

/// Draws the report of the run in `folder`, and gives its path.
pub fn write_report(folder: &Path, file: Option<&Path>) -> Result<PathBuf, Error> {
    let file = file.map_or_else(|| folder.join("report.html"), Path::to_owned);
    write_text(&file, &report::of_run(&Folder::open(folder)?)?)?;
    Ok(file)
}

/// Compares two runs, and writes the report to `file`.
pub fn compare(before: &Path, after: &Path, file: &Path) -> Result<Contrast, Error> {
    let contrast = Contrast::of(&Folder::open(before)?, &Folder::open(after)?)?;
    write_text(file, &contrast.report)?;
    Ok(contrast)
}
