//! `--watch`: gives a running world its rules anew each time that their files are saved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use townsfolk_scenario::{Problem, Scenario};

pub(super) struct Watch<'a> {
    load: &'a dyn Fn() -> Result<Scenario, Problem>,
    /// Each file with its time and length when it was last read.
    files: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
}

fn stamp(file: &Path) -> (PathBuf, Option<(SystemTime, u64)>) {
    (file.to_path_buf(), file.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len()))))
}

impl<'a> Watch<'a> {
    pub fn new(
        scenario: &Scenario,
        load: &'a dyn Fn() -> Result<Scenario, Problem>,
    ) -> Result<Self, Problem> {
        if scenario.files().is_empty() {
            let help = "copy it to a file first, with `new FILE --from NAME`";
            return Err(Problem::new("a built-in has no file to watch").from("--watch").help(help));
        }
        Ok(Self { load, files: scenario.files().iter().map(|file| stamp(file)).collect() })
    }

    /// If a file has changed, the scenario as it is now, or why there is none.
    pub fn poll(&mut self) -> Option<Result<Scenario, Problem>> {
        let files: Vec<_> = self.files.iter().map(|file| stamp(&file.0)).collect();
        if std::mem::replace(&mut self.files, files) == self.files {
            return None;
        }
        Some((self.load)().inspect(|new| {
            let unwatched: Vec<_> = new
                .files()
                .iter()
                .filter(|&file| self.files.iter().all(|known| known.0 != *file))
                .map(|file| stamp(file))
                .collect();
            self.files.extend(unwatched);
        }))
    }
}
