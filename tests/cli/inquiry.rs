//! Questions to a run that is over.

use serde_json::{Value, json};

use crate::shell::Shell;

/// Two cliques of four, and an edge from d to w.
const BARBELL: &str = "a b\na c\na d\nb c\nb d\nc d\nd w\nw x\nw y\nw z\nx y\nx z\ny z\n";

fn each<'a>(list: &'a Value, key: &'a str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|one| &one[key]).collect()
}

#[test]
fn a_cascade_on_a_barbell_has_the_figures_worked_by_hand() {
    let shell = Shell::new();
    shell.write("graph", BARBELL);
    shell.write("s.toml", "tick = 1\nduration = 9\nspace.graph = 'graph'\nspread.sources = 'a'");
    shell.ok("run s.toml --out o");
    let cascade = shell.json("cascades o rumor");
    assert_eq!([&cascade["reached"], &cascade["depth"], &cascade["crossings"]], [8, 3, 1]);
    assert_eq!([&cascade["depths"], &cascade["carriers"]], [&json!([1, 3, 1, 3]), &json!([["d", 1]])]);
    assert_eq!(cascade["reach"], json!([[0.0, 4], [1.0, 5], [2.0, 8]]));
    assert_eq!(each(&shell.json("why o z --believes rumor")["chains"][0], "listener"), ["a", "d", "w", "z"]);

    let [of_run, of_file] = ["o", "graph"].map(|what| shell.json(&format!("communities {what}")));
    assert!((of_file["modularity"].as_f64().unwrap() - (12.0 / 13.0 - 0.5)).abs() < 1e-12);
    assert!(["modularity", "null_modularity", "sizes"].iter().all(|key| of_run[key] == of_file[key]));
    assert_eq!(
        (each(&of_file["brokers"], "name"), &of_file["bridges"]),
        (vec![&json!("d"), &json!("w")], &json!(1))
    );
}

#[test]
fn a_graphs_traits_are_read_as_people_save_them() {
    let shell = Shell::new();
    shell.write("graph", BARBELL);
    let plain = "a 1\nb 1\nc 1\nd 1\nw 2\nx 2\ny 2\nz 2\n";
    let saved = format!(
        "\u{feff}The two clubs\r\n\r\nName;label\r\n{};\r\n",
        plain.replace(' ', ";").replace('\n', "\r\n")
    );
    for traits in [plain, &saved] {
        shell.write("traits", traits);
        assert_eq!(shell.json("communities graph --traits traits")["traits"]["label"]["alike"], 12.0 / 13.0);
    }
    shell.write("signed", "a b 1\nb c -1\n");
    for (line, expected) in [
        ("graph --traits graph --at 1", "no times"),
        ("signed", "signed:2:1"),
        ("graph --out graph", "extension"),
        (".", "not a run's folder"),
    ] {
        let (status, _, error) = shell.run(&format!("communities {line}"));
        assert!(status == 2 && error.contains(expected), "{error}");
    }
}

#[test]
fn a_runs_communities_are_those_of_its_graphml_and_of_its_summary_and_have_a_history() {
    let shell = Shell::new();
    let summary = shell.json("run communities --npcs 150 --for 1h --set record.ties_every=15m --out o");
    let [of_run, of_file] =
        ["o --out members.csv", "o/ties.graphml"].map(|what| shell.json(&format!("communities {what}")));
    let friends = &summary["comparison"]["friendships"];
    assert_eq!([&of_run["edges"], &of_file["edges"]], [&friends["pairs"]; 2]);
    assert_eq!(
        [&of_run["modularity"], &of_run["null_modularity"]],
        [&friends["modularity"], &friends["null_modularity"]]
    );
    assert_eq!(of_run["traits"]["camp"]["assortativity"], friends["assortativity"]);
    assert_eq!(each(&of_run["history"], "seconds"), [0.0, 900.0, 1800.0, 2700.0, 3600.0]);
    assert_eq!(shell.table("members.csv").len(), 5 * 150);

    // Those that began, less those that ended, are those that live.
    let turns = each(&of_run["history"], "turns").into_iter().flat_map(|turns| each(turns, "fate"));
    let living: i64 = turns.map(|fate| if fate == "born" || fate == "split" { 1 } else { -1 }).sum();
    assert_eq!(living as usize, of_run["history"][4]["lineages"].as_array().unwrap().len());
    assert_eq!(shell.json("communities o --at 30m")["count"], of_run["history"][2]["count"]);
    assert!(shell.run("communities o --at 31m").2.contains("1800s"));
}

#[test]
fn every_belief_goes_back_to_a_witness_by_as_many_tellings_as_its_hops() {
    let shell = Shell::new();
    let summary = shell.json("run --npcs 200 --for 4m --out o");
    let tellings = shell.table("o/tellings.parquet");
    let last = tellings.iter().rfind(|row| row["fact"] == "fire" && row["outcome"] == "new").unwrap();
    let chain =
        &shell.json(&format!("why o {} --believes fire", last["listener"].replace(' ', "~")))["chains"][0];
    let (speakers, listeners) = (each(chain, "speaker"), each(chain, "listener"));
    assert!(speakers[0].is_null() && speakers[1..] == listeners[..listeners.len() - 1]);
    assert!(last["hops"] == (speakers.len() - 1).to_string() && speakers.len() > 2);
    let facts = shell.json("cascades o")["facts"].clone();
    for fact in facts
        .as_array()
        .unwrap()
        .iter()
        .filter(|fact| summary["facts"][fact["fact"].as_str().unwrap()].is_object())
    {
        assert_eq!(fact["reached"], summary["facts"][fact["fact"].as_str().unwrap()]["reached"], "{fact}");
    }
    assert_eq!(
        summary["tellings"]["new"],
        each(&facts, "new").iter().map(|new| new.as_u64().unwrap()).sum::<u64>()
    );
}

#[test]
fn a_slander_is_traced_to_its_liar() {
    let shell = Shell::new();
    shell.ok("run slander --out o");
    let lie = shell
        .table("o/tellings.parquet")
        .into_iter()
        .find(|row| row["basis"] == "lie" && row["outcome"] == "new")
        .unwrap();
    let told =
        shell.ok(&format!("why o {} --believes {}", lie["listener"].replace(' ', "~"), lie["fact_id"]));
    assert!(
        told.contains(&format!("{} makes it up, and tells {}", lie["speaker"], lie["listener"])),
        "{told}"
    );
}

#[test]
fn a_replay_gives_each_change_in_a_tie_and_the_reasons_that_the_npc_had() {
    let shell = Shell::new();
    shell.ok("run camp --for 3m --no-record --checkpoint save --set ties.fading=false");
    shell.ok("resume save --for 5m --out o");
    let history = shell.json("why o Farkas --tie Lydia");
    let recorded = shell
        .table("o/ties.parquet")
        .into_iter()
        .rfind(|row| row["npc"] == "Farkas" && row["toward"] == "Lydia")
        .unwrap();
    let (before, after) = (each(&history["steps"], "before"), each(&history["steps"], "after"));
    assert!(before.len() > 3 && before[1..] == after[..after.len() - 1]);
    assert_eq!([after[after.len() - 1], &history["level"]], [recorded["level"].parse::<f64>().unwrap(); 2]);
    assert!(
        each(&history["steps"], "cause").iter().any(|cause| cause.as_str().unwrap().contains("agree about"))
    );

    let (_, _, aloud) = shell.run("run o/scenario.toml --for 4m --no-record --explain Farkas");
    let choices = shell.json("why o Farkas --chose --at 4m --last 1000000")["choices"].clone();
    assert!(
        aloud.len() > 1000
            && aloud
                == choices.as_array().unwrap().iter().map(|one| one[1].as_str().unwrap()).collect::<String>()
    );
}

#[test]
fn a_run_that_would_not_repeat_is_not_explained() {
    let shell = Shell::new();
    shell.write("cast.csv", "name\nAnn\nBob\nCy\nDi");
    shell.write("s.toml", "duration = 120\nspace.size = [4, 4]\n[[population]]\nfile = 'cast.csv'");
    for line in [
        "run s.toml --out live --host live --speed max --checkpoint save",
        "resume save --for 9s --out resumed",
        "run s.toml --out edited",
        "run s.toml --out o",
    ] {
        shell.ok(line);
    }
    shell.write("edited/scenario.toml", &shell.read("edited/scenario.toml").replace("seed = 1", "seed = 2"));
    let refusal = |run: &str| {
        Some(shell.run(&format!("why {run} Ann --chose"))).filter(|result| result.0 == 2).unwrap().2
    };
    assert!(
        refusal("live").contains("live host")
            && refusal("resumed").contains("does not repeat")
            && refusal("edited").contains("edited")
    );
    shell.write("cast.csv", "name\nAnn\nBob\nCy\nEd");
    assert!(refusal("o").contains("cast.csv has changed"));
    shell.ok("report o");
}

#[test]
fn every_builtin_has_a_report_with_nothing_to_fetch_and_a_town_has_every_part() {
    let shell = Shell::new();
    for name in each(&shell.json("list")["scenarios"], "name").into_iter().map(|name| name.as_str().unwrap())
    {
        for length in ["0s", "100s"] {
            shell.ok(&format!("run {name} --for {length} --out {name}{length}"));
            let report = shell.read(&format!("{name}{length}/report.html"));
            assert!(
                ["NaN", "inf ", "http:", "https:", "src=", "url("].iter().all(|bad| !report.contains(bad)),
                "{name} {length}"
            );
        }
    }
    let parts = [
        "Who is where",
        "How far news went",
        "By zone",
        "Who told whom",
        "The graph",
        "Communities over time",
        "Ranks",
        "Topics",
        "Reputations",
        "Overheard",
    ];
    parts.iter().for_each(|part| assert!(shell.read("town100s/report.html").contains(part), "{part}"));
}

#[test]
fn tables_from_pandas_give_the_same_communities() {
    let shell = Shell::new();
    shell.write("graph", BARBELL);
    shell.write("traits", ",name,club\n0,a,1\n1,b,1\n2,c,1\n3,d,1\n4,w,2\n5,x,2\n6,y,2\n7,zed,2\n");
    let found = shell.json("communities graph --traits traits");
    assert!(found["traits"]["club"]["nmi"] == 1.0 && found["warnings"].to_string().contains("7 of the 8"));
    shell.write("traits", "Club;Name\nred;a\nRed;b\n");
    assert!(
        shell.json("communities graph --traits traits")["warnings"].to_string().contains("`red` and `Red`")
    );
    // Only a and b are friends both ways.
    shell.write("ties", "npc,toward,level\na,b,40\nb,a,30\nb,c,50\nc,d,50\nd,c,-5\n");
    assert_eq!(shell.json("communities ties")["edges"], 1);
}

#[test]
fn a_recorded_scenario_whose_input_has_changed_says_so() {
    let shell = Shell::new();
    shell.write("graph", BARBELL);
    shell.write("s.toml", "tick = 1\nduration = 9\nspace.graph = 'graph'\nspread.sources = 'a'");
    shell.ok("run s.toml --out o");
    assert!(!shell.run("run o/scenario.toml --no-record").2.contains("has changed"));
    shell.write("graph", "a b\n");
    assert!(shell.run("run o/scenario.toml --no-record").2.contains("has changed"));
}
