use crate::desk::*;

const CAST: &str =
    "duration = '1m'\nspace.size = [20, 20]\n[[event]]\nto = 'Bob'\n[[population]]\nfile = 'data'\n";
const ROWS: [[&str; 3]; 3] = [["Bob", "3", "4.5"], ["Zoë", "10", "4"], ["Ann", "0", "0"]];

fn written(separator: &str) -> String {
    ROWS.map(|row| row.join(separator) + "\n").concat()
}

fn digest(scenario: &str, cast: &str) -> String {
    run(&with_file(scenario, cast).unwrap_or_else(|problem| panic!("{cast}\n{problem}")))
        .digest()
        .unwrap()
        .to_string()
}

fn names(cast: &str) -> Vec<String> {
    let scenario = with_file("[[population]]\nfile = 'data'", cast).unwrap();
    scenario.town().roster.agents().map(|(id, _)| scenario.town().roster.name(id).to_string()).collect()
}

#[test]
fn however_a_cast_is_saved_it_is_the_same_as_its_npcs_written_out() {
    let entries = [2, 0, 1].map(|row| {
        format!("[[npc]]\nname = '{}'\nat = [{}, {}]\n", ROWS[row][0], ROWS[row][1], ROWS[row][2])
    });
    let expected = digest(&CAST.replace("[[population]]\nfile = 'data'\n", &entries.concat()), "");
    let mut forms = Vec::new();
    for separator in [",", ";", "\t", " ", ", ", "   "] {
        forms.extend([written(separator), ["name", "x", "y"].join(separator) + "\n" + &written(separator)]);
    }
    forms.extend([
        written(",").lines().rev().collect::<Vec<_>>().join("\r\n"),
        format!("\u{FEFF}The cast,,\n,,\n Name ,X,Y\n{},,\n", written(",")),
        format!("The cast of our play\nname x y\n{}", written(" ")),
        format!("The cast\n{}", written(";").replace('.', ",")),
        format!("y,name,x\n{}", ROWS.map(|[name, x, y]| format!("{y},\"{name}\",{x}\n")).concat()),
        format!(",name,x,y\n{}", ROWS.map(|row| format!("0,{}\n", row.join(","))).concat()),
    ]);
    forms.iter().for_each(|form| assert_eq!(digest(CAST, form), expected, "{form}"));
}

#[test]
fn columns_are_keys_laid_over_the_populations_and_the_rest_are_traits() {
    let cast = "Name,Speed,interests.Wood,Guardian,patrol,Job Title\nBob,2,3,Yes,\"[[1, 1], [5, 5]]\",miller\nCy,,,no,,007\n";
    let shared = "speed = 0.5\nmovement = 'stand'\ninterests = { wood = 1, rock = 1 }\n";
    let bob = "[[npc]]\nname = 'Bob'\nspeed = 2\ninterests = { wood = 3, rock = 1 }\nguardian = true\npatrol = [[1, 1], [5, 5]]\n";
    let entries = format!("{bob}[[npc]]\nname = 'Cy'\n{shared}");
    assert_eq!(
        digest(&format!("{CAST}{shared}"), cast),
        digest(&CAST.replace("[[population]]\nfile = 'data'\n", &entries), "")
    );
    let scenario = with_file(CAST, cast).unwrap();
    let roster = &scenario.town().roster;
    assert_eq!(roster.trait_of(roster.find("Cy").unwrap(), "job_title").as_deref(), Some("007"));
}

#[test]
fn names_keep_their_spaces_and_commas() {
    assert_eq!(names("name\nMary Ann\nBob Smith\n"), ["Bob Smith", "Mary Ann"]);
    assert_eq!(names("Mary Ann\nBob\nCy Twombly\n"), ["Bob", "Cy Twombly", "Mary Ann"]);
    assert_eq!(names("name;job\nSmith, Bob;miller\nLee, Al;smith\n"), ["Lee, Al", "Smith, Bob"]);
    assert_eq!(names("name job\n\"Mary Ann\" miller\n"), ["Mary Ann"]);
    assert_eq!(names("Our cast, draft 2\nname,job\nBob,\"two\nlines\"\n"), ["Bob"]);
    assert_eq!(names("name,job\nBob\nAl\n"), ["Al", "Bob"]);
}

#[test]
fn no_row_is_lost_to_a_later_one_that_looks_like_a_header() {
    for cast in [
        "name,job\nAl,smith\nname,job\nBob,miller\n",
        "name,asks\nAl,age\nBob,name\n",
        "Names\nAl\nBob\n",
        "Name\nname,job\nAl,a\nBob,b\n",
    ] {
        assert_eq!(names(cast), ["Al", "Bob"], "{cast}");
    }
}

#[test]
fn a_truth_can_be_written_as_people_tick_a_column() {
    let cast = |yes: &str, no: &str| digest(CAST, &format!("name,guardian\nBob,{yes}\nAl,{no}\n"));
    for (yes, no) in [("Y", "N"), ("1", "0"), ("x", ""), ("TRUE", "FALSE"), ("T", "F")] {
        assert_eq!(cast(yes, no), cast("true", "false"));
    }
    assert_ne!(cast("Y", "N"), cast("N", "Y"));
    assert_refused(
        with_file(CAST, format!("name\n{}", "Bob,".repeat(2000)).replace("name\n", "name,job\n")),
        &["over 1024 cells"],
    );
}

#[test]
fn a_cast_gives_traits_to_the_people_of_a_trace() {
    // The one file is both: a trace of three people, and a cast whose names are its first column.
    let text = "space.contacts = 'data'\n[[population]]\nfile = 'data'\ncolumns = ['name', 'loves', 'fears']";
    let scenario = with_file(text, "1 2 3\n2 3 1\n9 1 2\n").unwrap();
    let roster = &scenario.town().roster;
    assert_eq!((roster.size(), roster.trait_of(roster.find("2").unwrap(), "fears")), (3, Some("1".into())));
    assert_eq!(
        scenario.notes(),
        ["1 of the cast, such as `9`, are not in the trace or graph and are left out"]
    );
}

#[test]
fn a_bad_cast_is_refused_at_its_cell() {
    let cases: &[(&str, &[&str])] = &[
        ("name,asertiveness\nBob,1\n", &["data:1:6", "`assertiveness`?"]),
        ("name,speed\nAl,1\nBob,fast\n", &["data:3:5", "`speed`"]),
        ("name,assertiveness\nBob,NaN\n", &["data:2:5", "from 0 to 1"]),
        ("name,x,y\nBob,-1,2\n", &["data:2:5"]),
        ("name,x,y\nBob,1,2\nAl,1,99\n", &["data:3:", "outside the space"]),
        ("name,x,y\nBob,1\n", &["data:2:1", "half a place"]),
        ("name,job\nBob,a\nBob,b\n", &["data:3:1", "two rows"]),
        ("name,job\nBob,a,b\n", &["data:2:1", "3 cells"]),
        ("name,job\nBob,a\n,b\n", &["data:3:1", "no name"]),
        ("name,job\n\"Bob,a\nAl,b\n", &["data:2:", "never closed"]),
        ("name,job\nBob,\"a\nAl,b\n", &["data:2:1", "never closed"]),
        ("name,interest_wood\nBob,1\n", &["data:1:6", "`interests`?"]),
        ("Bob,0.5\nAl,0.7\n", &["data:1:5", "header"]),
        ("name,job\n", &["no rows"]),
    ];
    cases.iter().for_each(|(cast, expected)| assert_refused(with_file(CAST, cast), expected));
}
