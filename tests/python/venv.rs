//! A virtual environment that has the Python package, installed as a user would.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::run::run;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub fn package() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("bindings/python")
}

/// Builds the package with a profile of cargo's, installs it with `others`, and gives the interpreter.
pub fn install(profile: &str, others: &[&str]) -> Result<PathBuf, String> {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("venv-{profile}"));
    let python = venv.join(if cfg!(windows) { "Scripts" } else { "bin" }).join("python");
    run(Command::new(PYTHON).args(["-m", "venv"]).arg(&venv))?;
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet", "--no-compile", "."]).args(others).current_dir(package());
    run(pip.env("MATURIN_PEP517_ARGS", format!("--profile {profile}"))).map(|_| python)
}
