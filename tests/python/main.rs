//! Runs the tests of the Python package. With no Python, that is reported as skipped.

#[path = "../support/run.rs"]
mod run;
mod venv;

use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use run::run;
use venv::PYTHON;

fn passes() -> Result<(), Failed> {
    let mut pytest = Command::new(venv::install("dev", &["-r", "tests/requirements.txt"])?);
    pytest
        .args(["-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "tests"])
        .current_dir(venv::package());
    print!("{}", run(pytest.env("TOWNSFOLK", env!("CARGO_BIN_EXE_townsfolk")))?);
    Ok(())
}

fn main() {
    let has_python =
        run(Command::new(PYTHON).args(["-c", "import ensurepip, sys; assert sys.version_info >= (3, 10)"]))
            .is_ok();
    if !has_python {
        eprintln!("Skipped: the tests of the Python package, which need {PYTHON} 3.10 or later, with venv.");
    }
    let trial = Trial::test("the_python_package_installs_and_passes_its_tests", passes);
    libtest_mimic::run(&Arguments::from_args(), vec![trial.with_ignored_flag(!has_python)]).exit();
}
