//! Checks where a command will write before it begins, so that it neither fails at its end nor replaces
//! what it should not.

use std::path::Path;

use townsfolk_scenario::Problem;
use townsfolk_study::Simulation;

use super::args::Running;

/// The extensions of a table.
pub(super) const TABLES: &[&str] = &["csv", "parquet"];

/// `coming` is a folder that will be there by then.
fn check_place(file: &Path, coming: Option<&Path>) -> Result<(), Problem> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() && coming != Some(folder) {
        return Err(
            Problem::new(format_args!("there is no folder {}", folder.display())).help("make it first")
        );
    }
    if file.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Problem::new(format_args!("{} names a folder", file.display())).help("name a file in it"));
    }
    Ok(())
}

pub(super) fn check(flags: &Running) -> Result<(), Problem> {
    let Some(file) = &flags.checkpoint else { return Ok(()) };
    let checked = check_place(file, flags.out.as_deref()).and_then(|()| Simulation::check_checkpoint(file));
    checked.map_err(|problem| problem.from("--checkpoint"))
}

/// Checks the file of `--out`, which must be new and have one of these extensions.
pub(super) fn check_new(file: Option<&Path>, extensions: &[&str]) -> Result<(), Problem> {
    let Some(file) = file else { return Ok(()) };
    let extension = file.extension().unwrap_or_default();
    let checked = if !extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        Err(Problem::new(format_args!("{} has the wrong extension", file.display()))
            .help(format_args!("end it in .{}", extensions.join(" or ."))))
    } else if file.exists() {
        Err(Problem::new(format_args!("{} is there already", file.display()))
            .help("remove it, or choose another name"))
    } else {
        check_place(file, None)
    };
    checked.map_err(|problem| problem.from("--out"))
}
