//! Runs the tests of the viewer, the schema and the JavaScript example. What lacks its program is reported as skipped.

#[path = "../support/node.rs"]
mod node;
#[path = "../support/run.rs"]
mod run;
#[path = "../support/served.rs"]
#[expect(dead_code, reason = "the example brings its own socket")]
mod served;
#[path = "../support/wolves.rs"]
mod wolves;

use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use run::run;

fn passes(file: &str) -> Result<(), Failed> {
    print!("{}", run(node::node()?.args(["--test", "--test-reporter=spec", file]))?);
    Ok(())
}

fn example() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let server = served::Served::start(folder.path(), "serve town --npcs 200 --paused", &[]);
    let socket = format!("ws://{}/ws", server.address);
    wolves::check(&run(node::node()?.args(["examples/javascript/wolves.js", &socket]))?);
    Ok(())
}

fn main() {
    let has = |program: &str| run(Command::new(program).arg("--version")).is_ok();
    let has_node = has("node") && has(node::NPM);
    let has_chromium = has_node && has(&std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    if !has_node {
        eprintln!(
            "Skipped: the tests of the viewer, the schema and the JavaScript example, which need Node 20 with npm."
        );
    } else if !has_chromium {
        eprintln!("Skipped: the tests of the viewer, which need `chromium`, or its path in CHROMIUM.");
    }
    let trials = vec![
        Trial::test("the_javascript_example_agrees_with_rust", example).with_ignored_flag(!has_node),
        Trial::test("every_command_and_message_fits_the_schema", || passes("tests/browser/schema.test.js"))
            .with_ignored_flag(!has_node),
        Trial::test("the_viewer_and_the_games_work_in_chromium", || passes("tests/browser/viewer.test.js"))
            .with_ignored_flag(!has_chromium),
    ];
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit();
}
