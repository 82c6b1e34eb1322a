//! Node, with the packages that `package-lock.json` names.

use std::process::Command;
use std::sync::OnceLock;

use crate::run::run;

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// A command in the project's folder, which finds the program in TOWNSFOLK.
pub fn node() -> Result<Command, String> {
    static INSTALLED: OnceLock<Result<String, String>> = OnceLock::new();
    let root = env!("CARGO_MANIFEST_DIR");
    let install = ["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"];
    INSTALLED.get_or_init(|| run(Command::new(NPM).args(install).current_dir(root))).clone()?;
    let mut node = Command::new("node");
    node.current_dir(root).env("TOWNSFOLK", env!("CARGO_BIN_EXE_townsfolk"));
    Ok(node)
}
