//! Runs the program in an empty folder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use serde_json::Value;

pub struct Shell {
    folder: tempfile::TempDir,
    pub program: PathBuf,
}

impl Shell {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), program: env!("CARGO_BIN_EXE_townsfolk").into() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of a Parquet or CSV file, with each cell as text.
    pub fn table(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        if name.ends_with(".csv") {
            return csv::Reader::from_path(self.path(name))
                .unwrap()
                .deserialize()
                .map(Result::unwrap)
                .collect();
        }
        let cell = |(column, field): (String, Field)| match field {
            Field::Null => (column, String::new()),
            Field::Str(text) => (column, text),
            Field::Double(number) => (column, number.to_string()),
            Field::Float(number) => (column, number.to_string()),
            other => (column, other.to_string()),
        };
        let rows = SerializedFileReader::try_from(self.path(name).as_path()).unwrap().into_iter();
        rows.map(|row| row.unwrap().into_columns().into_iter().map(cell).collect()).collect()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.program);
        // A tilde stands for a space within one argument.
        command
            .args(line.split(' ').map(|word| word.replace('~', " ")))
            .current_dir(self.folder.path())
            .env_remove("RUST_LOG");
        command
    }

    /// The exit status, standard output and standard error.
    pub fn run(&self, line: &str) -> (i32, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let (status, stdout, stderr) = self.run(line);
        assert_eq!(status, 0, "{line}: {stderr}");
        stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }
}
