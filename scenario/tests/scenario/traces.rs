use std::collections::BTreeMap;
use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::desk::*;

const SPREAD: &str = "space.contacts = 'data'\n[spread]\nsources = [1]";
const ROWS: [[&str; 5]; 5] = [
    ["100", "1", "2", "red", "red"],
    ["100", "2", "3", "red", "blue"],
    ["120", "10", "2", "blue", "red"],
    ["120", "3", "10", "blue", "blue"],
    ["86500", "3", "1", "blue", "red"],
];

fn written(separator: &str, ending: &str) -> String {
    ROWS.map(|row| row.join(separator) + ending).concat()
}

/// Who learns when, everyone's group, and the digest.
fn outcome(bytes: impl AsRef<[u8]>) -> (Vec<(String, f64)>, Vec<Option<String>>, String) {
    let scenario = with_file(SPREAD, bytes).unwrap_or_else(|problem| panic!("{problem}"));
    let roster = &scenario.town().roster;
    let groups = roster.agents().map(|(id, _)| roster.trait_of(id, "group")).collect();
    (
        learning(&scenario).into_iter().map(|one| (one.listener, one.seconds)).collect(),
        groups,
        run(&scenario).digest().unwrap().to_string(),
    )
}

#[test]
fn nothing_travels_two_hops_within_one_stamp_and_the_last_row_has_its_effect() {
    let (learnt, groups, _) = outcome(written(" ", "\n"));
    assert_eq!(
        learnt,
        [("1", 0.0), ("2", 0.0), ("10", 20.0), ("3", 86_400.0)].map(|(who, when)| (who.to_owned(), when))
    );
    assert_eq!(groups, ["red", "red", "blue", "blue"].map(|group| Some(group.to_owned())));
}

#[test]
fn however_a_trace_is_saved_the_run_is_the_same() {
    let (clean, commas) = (outcome(written(" ", "\n")), written(",", "\n"));
    let mut forms: Vec<String> =
        ["\t", ",", ";", "  ", ", ", " \t", "|"].map(|separator| written(separator, "\n")).into();
    forms.extend([
        written(",", "\r\n"),
        written("\t", "\r"),
        ROWS.map(|[t, i, j, ci, cj]| format!("{t},{i},{j}.0,{ci},{cj}\n")).concat(),
        format!(
            "id,timestamp,length,user_a,user_b,c1,c2\n{}",
            ROWS.map(|[t, rest @ ..]| format!("7,{t},9,{}\n", rest.join(","))).concat()
        ),
        written(";", ";;\n;;;;\n\n"),
        format!(
            "| t | i | j | ci | cj |\n|---|---|--:|---|---|\n{}",
            ROWS.map(|row| format!("| {} |\n", row.join(" | "))).concat()
        ),
        commas
            .replace("100,", "2013/6/4 8:00,")
            .replace("120,", "2013-6-4 8:00:20,")
            .replace("86500,", "2013-6-5 8:00,"),
        commas.lines().rev().collect::<Vec<_>>().join("\n"),
        format!("\u{FEFF}Time,ID1,ID2,c1,c2\n{commas}"),
        format!("School contacts, 2013\n\nt,i,j,ci,cj\n{commas}"),
        format!("Contacts of 4 people in 2013\n{}", written(" ", "\n")),
        format!("# t i j ci cj\n{}# the end\n", written(" ", "\n")),
        format!("sep=;\n{}", written(";", "\n")),
        format!("t,i,j,ci,cj\n{commas}t,i,j,ci,cj\n{commas}"),
        ROWS.map(|row| format!("\"{}\"\n", row.join("\",\""))).concat(),
        ROWS.map(|[t, rest @ ..]| format!("{t},0;{}\n", rest.join(";"))).concat(),
        ROWS.map(|[t, i, j, ci, cj]| format!("{j},{i},{t},{cj},{ci}\n"))
            .into_iter()
            .fold("source,target,time,c1,c2\n".into(), |all, row| all + &row),
        ROWS.map(|row| format!("7,{}\n", row.join(",")))
            .into_iter()
            .fold(",t,i,j,ci,cj\n".into(), |all, row| all + &row),
        commas
            .replace("100,", "2013-06-24 08:00:00,")
            .replace("120,", "2013/06/24 08:00:20,")
            .replace("86500,", "2013-06-25T10:00+02,"),
    ]);
    forms.iter().for_each(|form| assert_eq!(outcome(form), clean, "{form}"));

    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(commas.as_bytes()).unwrap();
    let zipped = zipped.finish().unwrap();
    assert_eq!(outcome(&zipped), clean);
    assert_refused(with_file(SPREAD, &zipped[..zipped.len() - 9]), &["cannot unpack"]);
    assert_eq!(
        outcome(format!("\u{FEFF}{commas}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        clean
    );
}

#[test]
fn a_trace_that_cannot_be_read_for_sure_is_refused_at_its_row() {
    let time_last: String =
        (0..30).map(|row| format!("{} {} {}\n", row % 5, (row + 1) % 5, 1000 + row * 20)).collect();
    let cases: &[(&[u8], &[&str])] = &[
        (b"20 1 2\n4O 1 3\n", &["data:2:1", "`4O` is not a time"]),
        (b"2O 1 2\n40 1 3\n", &["data:1:1", "`2O` is not a time"]),
        (b"20 1 2\nnan 1 3\n", &["data:2:1"]),
        (b"20,1,2\n\n40,1\n", &["data:3:1", "two people"]),
        (b"01/02/2024 08:00,1,2\n", &["data:1:1", "starts with the year"]),
        (b"1,200;1;2\n", &["data:1:1", "1200 or 1.200"]),
        (b"980;1;2\n1.040;1;3\n", &["data:2:1", "1040 or 1.040"]),
        (b"1372060800000 1 2\n1372060820000 1 3\n", &["milliseconds", "1ms"]),
        (b"time (min),i,j\n1,1,2\n2,1,3\n", &["minutes", "1m"]),
        (b"41449.333333,1,2\n41450.541667,1,3\n", &["as a spreadsheet counts dates"]),
        (b"t,i,j\n2O,8,9\n40,1,3\n", &["data:2:1", "`2O` is not a time"]),
        (b"t,i,j\n20,8,\n40,1,3\n", &["data:2:1", "two people"]),
        (b"erste,zweite,wann\n1,2,900\n2,3,920\n3,1,940\n", &["third column"]),
        (b"0.01 1 2\n0.02 1 3\n", &["one tick", "shorten `tick`"]),
        (b"0 1 2\n1e12 1 3\n", &["space.time_unit"]),
        (b"20 1 Ren\xe9e\n", &["data:1:9", "UTF-8"]),
        (b"", &["no row"]),
        (b"time,length,host,guest\n20,9,1,2\n", &["data:1:1", "which two columns"]),
        (b"day,time,i,j\n1,100,1,2\n", &["data:1:1", "`day`"]),
        (b"2024-03-01 09:00:00 1 2\n", &["data:1:1", "looks like a time"]),
        (b"time,i,j\n1 Mar 2024 09:00,1,2\n", &["data:2:1", "is not a time"]),
        (b"0,1,2\n20,2,NA\n", &["data:2:1", "two people"]),
        (b"1 2 900\n2 3 920\n3 1 940\n", &["third column"]),
        (b"20 7 2\n", &["s.toml:3:12", "unknown name `1`"]),
        (time_last.as_bytes(), &["third column", "space.columns"]),
    ];
    cases.iter().for_each(|(bytes, expected)| assert_refused(with_file(SPREAD, bytes), expected));
    let told = with_file(&format!("space.columns = ['i', 'j', 'time']\n{SPREAD}"), time_last).unwrap();
    assert_eq!(reached(&mut run(&told), "rumor"), 5);
}

#[test]
fn npcs_on_a_trace_talk_while_a_contact_lasts_and_keep_news_overnight() {
    let text = "space.contacts = 'data'\n[[npc]]\nname = 'cy'\ncooperativeness = 1\n[[event]]\nto = 'al'";
    let scenario = with_file(text, "0 al di\n600 al bo\n60000 bo cy\n").unwrap();
    let learnt: Vec<_> =
        learning(&scenario).into_iter().map(|one| (one.listener, (one.seconds / 100.0) as u32)).collect();
    assert!(learnt.ends_with(&[("bo".into(), 6), ("cy".into(), 600)]), "{learnt:?}");
}

#[test]
fn a_checkpoint_carries_its_trace() {
    let scenario = with_file(SPREAD, written(" ", "\n")).unwrap();
    let restored = townsfolk_scenario::Scenario::restore(&scenario.store(0), &Default::default()).unwrap().0;
    assert_eq!(learning(&restored), learning(&scenario));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_spreader_informs_whom_a_plain_sweep_of_the_rows_does(rows in prop::collection::vec((0..12u32, 1..14u32, 1..14u32), 1..80)) {
        let rows = [rows, vec![(0, 1, 1)]].concat();
        let mut informed = BTreeMap::from([(1, -1.0)]);
        for stamp in 0..12 {
            for (from, to) in rows.iter().filter(|row| row.0 == stamp).flat_map(|&(_, a, b)| [(a, b), (b, a)]) {
                if informed.get(&from).is_some_and(|&since| since < f64::from(stamp)) {
                    informed.entry(to).or_insert(stamp.into());
                }
            }
        }
        informed.insert(1, 0.0);
        let text: String = rows.iter().map(|(t, a, b)| format!("{t} {a} {b}\n")).collect();
        let learnt = learning(&with_file(&format!("tick = '1s'\n{SPREAD}"), text).unwrap());
        prop_assert_eq!(learnt.into_iter().map(|one| (one.listener.parse().unwrap(), one.seconds)).collect::<BTreeMap<u32, _>>(), informed);
    }

    #[test]
    fn no_table_makes_a_reader_panic(text in "[0-9a-cé,;\t \n\r\"#.-]{0,60}|(name|t,i,j|x|y|speed|[0-9]|é|[,; \n\"]){0,20}") {
        for scenario in ["space.contacts = 'data'", "[[population]]\nfile = 'data'"] {
            prop_assert!(with_file(scenario, &text).err().is_none_or(|message| message.contains("help: ")));
        }
    }
}
