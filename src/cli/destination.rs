//! Checks where a run will write before it begins, so that it neither fails at its end nor replaces
//! what it should not.

use std::path::Path;

use townsfolk_runtime::Checkpoint;
use townsfolk_scenario::Problem;

use super::args::Running;

pub(super) fn check(flags: &Running) -> Result<(), Problem> {
    if let Some(out) = &flags.out {
        let is_free = out.read_dir().map_or(!out.exists(), |mut entries| entries.next().is_none());
        if !is_free {
            let problem =
                Problem::new(format_args!("{} is taken, and a run never replaces another", out.display()));
            return Err(problem.from("--out").help("name a new or an empty folder"));
        }
    }
    let Some(file) = &flags.checkpoint else { return Ok(()) };
    let refuse = |message: String, help: &str| Err(Problem::new(message).from("--checkpoint").help(help));
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() && flags.out.as_deref() != Some(folder) {
        return refuse(format!("there is no folder {}", folder.display()), "make it first");
    }
    if file.to_string_lossy().ends_with(std::path::is_separator) {
        return refuse(format!("{} names a folder", file.display()), "name a file in it");
    }
    let is_empty_file = file.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
    if file.exists() && !is_empty_file && !Checkpoint::is_at(file) {
        return refuse(
            format!("{} is not a checkpoint, so it will not be replaced", file.display()),
            "choose another name",
        );
    }
    Ok(())
}
