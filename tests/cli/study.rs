//! Runs the commands of docs/study.md, and holds the page to what they give.

use crate::shell::Shell;

const PAGE: &str = include_str!("../../docs/study.md");

#[test]
fn the_worked_study_gives_what_its_page_says_and_recovers_the_planted_strength() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("examples")).unwrap();
    shell.write("examples/friend-seeking.toml", include_str!("../../examples/friend-seeking.toml"));
    let printed: String =
        PAGE.lines().filter_map(|line| line.strip_prefix("townsfolk ")).map(|line| shell.ok(line)).collect();
    let quoted: Vec<&str> =
        PAGE.split("```text\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines()).collect();
    assert!(quoted.len() > 10);
    quoted.iter().for_each(|line| assert!(printed.contains(line), "{line}\nis not in\n{printed}"));
    assert!(PAGE.contains("--set ties.seeking=0.2 ") && printed.contains("Best fit    ties.seeking = 0.2\n"));
}
