use serde_json::Value;

use crate::shell::Shell;

const TOWN: &str = "run --npcs 200 --for 2m";

fn sum(counts: &Value, names: &[&str]) -> u64 {
    names.iter().map(|name| counts[name].as_u64().unwrap()).sum()
}

#[test]
fn a_run_records_itself_in_a_new_folder_and_its_accounts_add_up() {
    let shell = Shell::new();
    let summary = shell.json(TOWN);
    let folder = summary["folder"].as_str().unwrap();
    assert_eq!(
        shell.list(folder).join(" "),
        "actions.parquet bonds.parquet conversations.parquet exchanges.parquet ground.json lines.parquet \
         metrics.prom minds.parquet npcs.parquet odd.md report.html run.json scenario.toml series.parquet \
         summary.json tellings.parquet ties.graphml ties.parquet transcript.txt zones.parquet"
    );
    assert_eq!(
        serde_json::from_str::<Value>(&shell.read(&format!("{folder}/summary.json"))).unwrap(),
        summary
    );
    assert_eq!(["seed", "npcs", "ticks"].map(|key| summary[key].as_u64().unwrap()), [1, 200, 1200]);

    let (letters, talks) = (&summary["letters"], &summary["conversations"]);
    assert_eq!(
        sum(letters, &["sent", "duplicated"]),
        sum(letters, &["delivered", "undeliverable", "dropped", "in_flight"])
    );
    assert_eq!(talks["proposed"], sum(talks, &["completed", "declined", "timed_out", "interrupted", "open"]));
    assert!(
        shell
            .read(&format!("{folder}/metrics.prom"))
            .contains(&format!("townsfolk_letters_sent_total {}", letters["sent"]))
    );

    let rows = shell.table(&format!("{folder}/tellings.parquet"));
    let learners = rows
        .iter()
        .filter(|row| row["fact"] == "fire" && row["outcome"] == "new")
        .map(|row| &row["listener"]);
    assert_eq!(
        summary["facts"]["fire"]["reached"],
        learners.collect::<std::collections::BTreeSet<_>>().len()
    );
    shell.ok(TOWN);
    assert_eq!(shell.list("runs").len(), 2);
}

#[test]
fn threads_recording_and_watching_change_neither_the_digest_nor_the_log() {
    let shell = Shell::new();
    let digest = shell.json(&format!("{TOWN} --no-record"))["digest"].clone();
    assert!(shell.list("").is_empty());
    for threads in [1, 2, 3, 8] {
        assert_eq!(
            shell.json(&format!("{TOWN} --threads {threads} --out {threads} --log --csv"))["digest"],
            digest
        );
        for file in [
            "tellings.csv",
            "lines.csv",
            "conversations.csv",
            "ties.csv",
            "series.csv",
            "zones.csv",
            "transcript.txt",
            "ties.graphml",
            "report.html",
        ] {
            assert!(shell.read(&format!("{threads}/{file}")) == shell.read(&format!("1/{file}")), "{file}");
        }
    }
    assert_ne!(shell.json(&format!("{TOWN} --no-record --seed 2"))["digest"], digest);
}

#[test]
fn the_recorded_scenario_repeats_the_run_whether_or_not_a_seed_was_given() {
    let shell = Shell::new();
    for (folder, seed) in [("a", ""), ("b", " --seed 18446744073709551615")] {
        let first = shell.json(&format!("{TOWN} --set talk.turns=1 --out {folder}{seed}"));
        let again = shell.json(&format!("run {folder}/scenario.toml --no-record"));
        assert_eq!(
            [&again["digest"], &again["seed"], &again["scenario"]],
            [&first["digest"], &first["seed"], &first["scenario"]]
        );
    }
}

#[test]
fn a_run_in_three_parts_ends_as_an_unbroken_one() {
    let shell = Shell::new();
    shell.ok("run --npcs 200 --for 47.3s --threads 3 --no-record --checkpoint save --checkpoint-every 10s");
    shell.ok("resume save --for 12.7s --no-record --checkpoint save");
    let (resumed, unbroken) = (
        shell.json("resume save --for 1m --threads 2 --out last"),
        shell.json(&format!("{TOWN} --no-record")),
    );
    for key in ["digest", "ticks", "letters", "conversations", "facts"] {
        assert_eq!(resumed[key], unbroken[key]);
    }
    assert_eq!(shell.json("resume save --no-record")["sim_seconds"], 600.0);
    assert_eq!(shell.json("run last/scenario.toml --no-record")["digest"], unbroken["digest"]);
    assert_eq!(shell.json("resume save --for 1m --host live --speed max --no-record")["ticks"], 1200);
}

#[test]
fn a_person_is_told_the_story_and_can_have_the_whole_log() {
    let (_, stdout, stderr) = Shell::new().run("run lumberjack --no-record --log");
    assert!(
        stdout.contains("Bob tells Teddy: \"A stranger felled a tree in the forest\"")
            && stdout.contains("67%")
    );
    assert!(stderr.contains("(old news)") && !stdout.contains("(old news)"));
}

#[test]
fn a_trace_follows_one_conversation_on_both_sides() {
    let shell = Shell::new();
    shell.ok("run lumberjack --out run");
    let told = shell.table("run/tellings.parquet").into_iter().find(|row| row["listener"] == "Hope").unwrap();
    let (_, _, trace) = shell.run(&format!("run lumberjack --no-record --follow {}", told["conversation"]));
    assert!(trace.lines().all(|line| line.contains(&format!("id={} ", told["conversation"]))), "{trace}");
    let steps = ["proposes", "accepts", "chooses", "has told", "has heard", "ends"]
        .map(|step| trace.find(step).unwrap());
    assert!(steps.is_sorted() && trace.contains("npc=k0n0") && trace.contains("npc=k0n2"), "{trace}");
}

#[test]
fn a_users_text_stays_text() {
    let shell = Shell::new();
    let npc = "[[npc]]\nname = '=SUM(A1), \"x\"'\ntraits = { '@job' = '+1+1', debt = -3 }";
    shell.write(
        "s.toml",
        &format!("name = '../../up'\n{npc}\n[[event]]\nname = '-2+3'\ntext = \"\\u001b[2Jboo\""),
    );
    assert!(!shell.ok("run s.toml --csv").contains('\u{1b}'));
    let folder = format!("runs/{}", shell.list("runs")[0]);
    let (npcs, tellings) =
        (shell.table(&format!("{folder}/npcs.csv")), shell.table(&format!("{folder}/tellings.csv")));
    assert_eq!([&npcs[0]["name"], &npcs[0]["'@job"], &npcs[0]["debt"]], ["'=SUM(A1), \"x\"", "'+1+1", "-3"]);
    assert_eq!(tellings[0]["fact"], "'-2+3");
}

#[test]
fn names_come_out_of_every_file_as_they_went_in() {
    let shell = Shell::new();
    let names = ["<b>Zoë</b> & co", "O'Neil, \"Red\"", "李 明"];
    let npc = |name: &str| {
        format!(
            "[[npc]]\nname = {name:?}\nat = [1, 1]\nmovement = 'stand'\ntraits = {{ 'a<b' = {name:?} }}\n"
        )
    };
    shell.write("s.toml", &(names.map(npc).concat() + "[[event]]\nat = [1, 1]\nradius = 1"));
    shell.ok("run s.toml --out run");
    let column = |file: &str, column: &str| {
        shell.table(file).iter().map(|row| row[column].clone()).collect::<std::collections::BTreeSet<_>>()
    };
    for (file, heading) in
        [("run/npcs.parquet", "name"), ("run/tellings.parquet", "listener"), ("run/lines.parquet", "speaker")]
    {
        assert!(column(file, heading).iter().eq(names), "{file}");
    }
    assert!(names.iter().all(|name| shell.read("run/transcript.txt").contains(&format!("{name}: "))));

    // The graph, read back as the people and the ties of another run.
    shell.write("again.toml", "duration = 0\nties.file = 'run/ties.graphml'");
    assert_eq!(
        shell.json("run again.toml --out again")["ties"],
        serde_json::from_str::<Value>(&shell.read("run/summary.json")).unwrap()["ties"]
    );
    assert!(
        column("again/npcs.parquet", "name").iter().eq(names)
            && column("again/npcs.parquet", "a<b").iter().eq(names)
    );
}

#[test]
fn the_default_lines_can_be_printed_edited_and_loaded() {
    let shell = Shell::new();
    shell.write("lines.csv", &shell.ok("lines").replace("My thoughts exactly.", "Ganz meine Meinung."));
    let (_, _, script) = shell.run("run topics --for 5m --out run --transcript --set sheets.lines=lines.csv");
    assert!(script.contains(": Ganz meine Meinung.\n") && script == shell.read("run/transcript.txt"));
    let rows = shell.table("run/lines.parquet");
    assert!(rows.iter().all(|row| (row["line"] == "agree-1") == (row["text"] == "Ganz meine Meinung.")));
    assert!(rows.iter().any(|row| row["line"].starts_with("like-") && row["about"] == "gravity"));
}
