//! The command line on public data. The data is not part of the project: these tests run when a
//! folder `shared/data` lies beside it, or `TOWNSFOLK_DATA` names one, and are ignored otherwise.
//!
//! The maps are Pedro Saldanha's, from Genesis. The traces are by the SocioPatterns collaboration:
//! Stehlé et al. 2011 and Gemmetto et al. 2014, Vanhems et al. 2013, and Génois et al. 2015. The
//! graphs are by Zachary 1977, Lusseau et al. 2003, and Girvan and Newman 2002.

#[expect(dead_code, reason = "the other tests use the rest")]
#[path = "../cli/shell.rs"]
mod shell;

mod maps;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use rand::{RngExt, SeedableRng};
use shell::Shell;
use townsfolk::runtime::Rng;

/// File, NPCs, columns, rows and cells of water.
const MAPS: [(&str, [u64; 4]); 12] = [
    ("neogenesis_148", [148, 100, 100, 1499]),
    ("neogenesis", [151, 100, 100, 1430]),
    ("genesis", [121, 100, 100, 1502]),
    ("default", [2, 50, 50, 527]),
    ("MapLoading", [1, 7, 7, 0]),
    ("cenario2", [2, 20, 9, 0]),
    ("Cenario3", [25, 40, 40, 25]),
    ("cen3", [25, 40, 40, 25]),
    ("Cenario5", [25, 40, 40, 25]),
    ("cen1", [25, 40, 40, 25]),
    ("cen9", [25, 40, 40, 25]),
    ("cen10", [25, 40, 40, 25]),
];

/// What a plain sweep of the rows gives. Times are from the first row.
struct Trace {
    file: &'static str,
    source: &'static str,
    people: u64,
    span: f64,
    /// The informed at 1%, 5%, 25%, 50% and 100% of the span.
    informed: [u64; 5],
    last_informed: f64,
    sum_of_delays: f64,
}

const SCHOOL: Trace = Trace {
    file: "primaryschool.csv",
    source: "1558",
    people: 242,
    span: 116_900.0,
    informed: [7, 22, 235, 235, 241],
    last_informed: 89_700.0,
    sum_of_delays: 2_560_620.0,
};

const TRACES: [Trace; 4] = [
    SCHOOL,
    Trace { file: "primaryschool_header.csv", ..SCHOOL },
    Trace {
        file: "detailed_list_of_contacts_Hospital.dat_.gz",
        source: "1157",
        people: 75,
        span: 347_500.0,
        informed: [6, 31, 52, 62, 75],
        last_informed: 330_460.0,
        sum_of_delays: 5_624_000.0,
    },
    Trace {
        file: "InVS13.dat",
        source: "63",
        people: 92,
        span: 987_620.0,
        informed: [2, 3, 74, 86, 90],
        last_informed: 869_160.0,
        sum_of_delays: 15_138_620.0,
    },
];

fn a_map_imports_and_runs(data: &Path, name: &str, expected: [u64; 4]) {
    let shell = Shell::new();
    std::fs::copy(data.join(format!("genesis/{name}.txt")), shell.path("map.txt")).unwrap();
    let checked = shell.json("check map.txt");
    assert_eq!(["npcs", "width", "height", "blocked"].map(|key| checked[key].as_u64().unwrap()), expected);
    shell.write("map.toml", &shell.ok("import map.txt"));
    let summary = shell.json("run map.toml --for 20m --no-record");
    assert_eq!(
        (summary["npcs"].as_u64(), summary["sim_seconds"].as_f64()),
        (Some(expected[0]), Some(1200.0))
    );
    if name == "neogenesis_148" {
        // Five of its messages are due in that time, and each is given to one NPC.
        assert_eq!(summary["tellings"]["witnessed"], 5);
        assert!(
            summary["facts"].as_object().unwrap().values().any(|fact| fact["reached"].as_u64() > Some(50))
        );
    }
}

fn the_spreader_gives_the_reference_counts(data: &Path, trace: &Trace) {
    let shell = Shell::new();
    std::fs::copy(data.join("contacts").join(trace.file), shell.path("trace")).unwrap();
    shell.write("s.toml", &format!("space.contacts = 'trace'\n[spread]\nsources = ['{}']", trace.source));
    for (share, expected) in [0.01, 0.05, 0.25, 0.5].into_iter().zip(trace.informed) {
        let summary = shell.json(&format!("run s.toml --no-record --for {:.1}s", share * trace.span));
        assert_eq!(summary["facts"]["rumor"]["reached"], expected, "at {share}");
    }
    for (folder, flags) in
        [("one", ""), ("three", " --threads 3"), ("live", " --host live --speed max --threads 2")]
    {
        let summary = shell.json(&format!("run s.toml --out {folder}{flags}"));
        assert_eq!(
            [&summary["npcs"], &summary["facts"]["rumor"]["reached"]],
            [trace.people, trace.informed[4]]
        );
        let rows = shell.table(&format!("{folder}/tellings.parquet"));
        let delays = rows.iter().map(|row| row["seconds"].parse::<f64>().unwrap());
        assert_eq!(
            (delays.clone().sum(), delays.fold(0.0, f64::max)),
            (trace.sum_of_delays, trace.last_informed)
        );
    }
}

fn the_schools_metadata_gives_each_child_a_class_and_a_gender(data: &Path) {
    let shell = Shell::new();
    for file in ["primaryschool.csv", "metadata_primaryschool.txt"] {
        std::fs::copy(data.join("contacts").join(file), shell.path(file)).unwrap();
    }
    let cast = "[[population]]\nfile = 'metadata_primaryschool.txt'\ncolumns = ['name', 'class', 'gender']";
    shell.write(
        "s.toml",
        &format!("space.contacts = 'primaryschool.csv'\n{cast}\n[[event]]\nname = 'news'\nto = 1558"),
    );
    assert!(shell.json("run s.toml --out run")["facts"]["news"]["reached"].as_u64() > Some(200));
    let npcs = shell.table("run/npcs.parquet");
    assert_eq!(npcs.len(), 242);
    assert!(npcs.iter().all(|npc| npc["class"] == npc["group"]
        || (npc["class"].as_str(), npc["group"].as_str()) == ("T0", "Teachers")));
    assert_eq!([&npcs[0]["name"], &npcs[0]["class"], &npcs[0]["gender"]], ["1426", "5B", "M"]);
}

/// File, nodes and edges.
const GRAPHS: [(&str, u64, u64); 6] = [
    ("karate.edges", 34, 78),
    ("karate.gml", 34, 78),
    ("dolphins.edges", 62, 159),
    ("dolphins.gml", 62, 159),
    ("football.gml", 115, 613),
    ("football.graphml", 115, 613),
];

fn a_graph_gives_starting_ties_and_can_be_the_space(data: &Path, (file, nodes, edges): (&str, u64, u64)) {
    let shell = Shell::new();
    std::fs::copy(data.join("graphs").join(file), shell.path("graph")).unwrap();
    shell.write("ties.toml", "duration = 0\n[ties]\nfile = 'graph'\nquotas = false");
    let summary = shell.json("run ties.toml --no-record");
    assert_eq!([&summary["npcs"], &summary["ties"]["friend"]], [nodes, 2 * edges]);
    shell.write("space.toml", "duration = 1\nspace.graph = 'graph'\n[spread]");
    assert_eq!(shell.json("run space.toml --no-record")["facts"]["rumor"]["reached"], nodes);
}

/// For each of the graphs: the best modularity of leidenalg, its communities, and their NMI with the truth.
const BEST: [(f64, u64, f64); 3] = [(0.419790, 4, 0.6873), (0.528519, 5, 0.5865), (0.604570, 10, 0.8903)];

fn communities_are_those_of_the_reference(data: &Path, at: usize) {
    let (shell, (file, nodes, edges), (modularity, count, nmi)) = (Shell::new(), GRAPHS[at], BEST[at / 2]);
    std::fs::copy(data.join("graphs").join(file), shell.path("graph")).unwrap();
    let has_labels =
        std::fs::copy(data.join("graphs").join(file.replace("edges", "clusters")), shell.path("truth"))
            .is_ok()
            && file.ends_with("edges");
    let found = shell.json(if has_labels { "communities graph --traits truth" } else { "communities graph" });
    let truth = ["label", "gt", "value"]
        .map(|name| &found["traits"][name])
        .into_iter()
        .find(|one| one.is_object())
        .unwrap();
    println!("{file}: {} against {modularity}", found["modularity"]);
    assert_eq!([&found["nodes"], &found["edges"], &found["count"]], [nodes, edges, count]);
    assert!((found["modularity"].as_f64().unwrap() - modularity).abs() < 1e-6);
    assert!((truth["nmi"].as_f64().unwrap() - nmi).abs() < 1e-4);
    assert!(found["null_modularity"].as_f64().unwrap() < modularity - 0.1);
}

/// The share of pairs within one class, among as many as were friends, drawn without replacement in
/// proportion to their time in contact.
fn alike_by_contact_time(trace: &str, pairs: usize, rng: &mut Rng) -> f64 {
    let mut times = BTreeMap::new();
    for row in trace.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        *times.entry((row[1].min(row[2]), row[1].max(row[2]), row[3] == row[4])).or_insert(0.0) += 1.0;
    }
    let mut drawn: Vec<(f64, bool)> =
        times.iter().map(|(pair, time)| (-libm::log(rng.random::<f64>()) / time, pair.2)).collect();
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    drawn[..pairs].iter().filter(|pair| pair.1).count() as f64 / pairs as f64
}

fn at_school_friendships_form_and_news_survives_the_night(data: &Path) {
    let (shell, trace) =
        (Shell::new(), std::fs::read_to_string(data.join("contacts/primaryschool.csv")).unwrap());
    shell.write("trace", &trace);
    shell.write(
        "s.toml",
        "compare = 'group'\nspace.contacts = 'trace'\n[[event]]\nname = 'late'\nto = 1558\ntime = '8h'",
    );
    let summary = shell.json("run s.toml --out run");
    // The first day ends 8.6 hours after its first contact, and the second begins after 23.
    let rows = shell.table("run/tellings.parquet");
    let next_day = rows
        .iter()
        .filter(|row| row["outcome"] == "new" && row["seconds"].parse::<f64>().unwrap() > 23.0 * 3600.0);
    assert!(next_day.count() > 100);

    let friends = &summary["comparison"]["friendships"];
    let [pairs, befriended, alike] =
        ["pairs", "befriended", "alike"].map(|key| friends[key].as_f64().unwrap());
    let mut rng = Rng::seed_from_u64(1);
    let by_chance =
        (0..20).map(|_| alike_by_contact_time(&trace, pairs as usize, &mut rng)).sum::<f64>() / 20.0;
    println!(
        "{pairs} mutual friendships; within a class: {alike:.3}, against {by_chance:.3} drawn by contact time"
    );
    assert!(befriended > 0.9 && alike > 0.6);
}

fn main() {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let data = std::env::var_os("TOWNSFOLK_DATA").map_or(beside, PathBuf::from);
    let trial = |name: String, test: Box<dyn FnOnce(&Path) + Send>| {
        let (is_missing, data) = (!data.is_dir(), data.clone());
        let run = move || {
            test(&data);
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(is_missing)
    };
    let maps = MAPS.map(|(name, expected)| {
        trial(
            format!("a_map_imports_and_runs::{name}"),
            Box::new(move |data| a_map_imports_and_runs(data, name, expected)),
        )
    });
    let traces = TRACES.map(|trace| {
        let name = format!("the_spreader_gives_the_reference_counts::{}", trace.file);
        trial(name, Box::new(move |data| the_spreader_gives_the_reference_counts(data, &trace)))
    });
    let name = "the_schools_metadata_gives_each_child_a_class_and_a_gender";
    let metadata = trial(name.into(), Box::new(the_schools_metadata_gives_each_child_a_class_and_a_gender));
    let graphs = GRAPHS.map(|graph| {
        let name = format!("a_graph_gives_starting_ties_and_can_be_the_space::{}", graph.0);
        trial(name, Box::new(move |data| a_graph_gives_starting_ties_and_can_be_the_space(data, graph)))
    });
    let communities = (0..GRAPHS.len()).map(|at| {
        let name = format!("communities_are_those_of_the_reference::{}", GRAPHS[at].0);
        trial(name, Box::new(move |data| communities_are_those_of_the_reference(data, at)))
    });
    let name = "at_school_friendships_form_and_news_survives_the_night";
    let school = trial(name.into(), Box::new(at_school_friendships_form_and_news_survives_the_night));
    let walled = [
        trial("routes_are_optimal".into(), Box::new(maps::routes_are_optimal)),
        trial("tiled_maps_load".into(), Box::new(maps::tiled_maps_load)),
        trial("a_day_in_smallville".into(), Box::new(maps::a_day_in_smallville)),
    ];
    libtest_mimic::run(
        &Arguments::from_args(),
        maps.into_iter()
            .chain(traces)
            .chain(graphs)
            .chain(communities)
            .chain([metadata, school])
            .chain(walled)
            .collect(),
    )
    .exit();
}
