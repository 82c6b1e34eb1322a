//! Builds a C program against the C library.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::run::run;

/// Cargo puts the shared library beside the test or the benchmark.
pub fn libraries() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// `words` are the compiler's flags and sources, from the folder of the crate that calls this.
pub fn compile(words: &str, program: &Path) -> Result<String, String> {
    let (libraries, mut compiler) = (libraries(), Command::new("cc"));
    compiler.current_dir(env!("CARGO_MANIFEST_DIR")).args(words.split(' '));
    compiler.arg("-L").arg(&libraries).arg(format!("-Wl,-rpath,{}", libraries.display()));
    run(compiler.args(["-ltownsfolk_c", "-o"]).arg(program))
}
