//! Townsfolk beside its peers, and beside itself at ten times the size. Run
//! `cargo bench --bench compare`, or add `-- SECTION...` for some of those in `main`.
//!
//! Every figure is a ratio of two programs that take turns within one run, so the machine's own
//! speed cancels out. The run fails if a target is missed.

#[path = "../../tests/support/cc.rs"]
mod cc;
mod cluster;
mod embedding;
mod growth;
mod letters;
mod measure;
#[path = "../../tests/support/node.rs"]
mod node;
mod routes;
mod rules;
#[path = "../../tests/support/run.rs"]
mod run;
#[path = "../../tests/support/served.rs"]
#[expect(dead_code, reason = "only tests look at its links")]
mod served;
mod serving;
mod study;
mod town;
#[path = "../../tests/python/venv.rs"]
mod venv;
mod walk;

use std::process::ExitCode;

use measure::Report;

#[global_allocator]
static ALLOCATOR: townsfolk::runtime::Allocator = townsfolk::runtime::Allocator;

type Section = fn(&mut Report);

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [flag, design] = &words[..]
        && flag == letters::CHILD
    {
        letters::carry(design);
        return ExitCode::SUCCESS;
    }
    // A child's peak memory counts its parent's, so the sections that build worlds in this process come last.
    let sections: [(&str, Section); 18] = [
        ("walk", walk::compare),
        ("town", town::compare),
        ("letters", letters::compare),
        ("growth", growth::compare),
        ("upkeep", growth::upkeep),
        ("cluster", cluster::compare),
        ("faults", cluster::faults),
        ("record", study::record),
        ("sweep", study::sweep),
        ("python", study::python),
        ("serve", serving::lockstep),
        ("live", serving::live),
        ("viewer", serving::viewer),
        ("c", embedding::through_c),
        ("frames", embedding::budget),
        ("million", town::million),
        ("rules", rules::compare),
        ("routes", routes::compare),
    ];
    if let Some(word) = words.iter().find(|word| sections.iter().all(|section| section.0 != *word)) {
        eprintln!(
            "error: there is no section `{word}`; use {}",
            sections.map(|section| section.0).join(", ")
        );
        return ExitCode::from(2);
    }
    let mut report = Report::begin();
    for (name, section) in sections {
        if words.is_empty() || words.iter().any(|word| word == name) {
            section(&mut report);
        }
    }
    if report.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
