use crate::shell::Shell;

#[test]
fn every_builtin_can_be_copied_checked_and_run_as_a_file() {
    let shell = Shell::new();
    let listed = shell.json("list");
    assert_eq!(listed["scenarios"][0]["name"], "town");
    for name in listed["scenarios"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()) {
        shell.ok(&format!("new {name}.toml --from {name}"));
        let [file, builtin] = [&format!("{name}.toml"), name]
            .map(|which| shell.json(&format!("run {which} --for 20s --no-record")));
        assert_eq!(file["digest"], builtin["digest"]);
        let checked = shell.json(&format!("check {name}.toml"));
        assert_eq!((&checked["npcs"], checked["warnings"].as_array().unwrap().len()), (&file["npcs"], 0));
    }
}

#[test]
fn a_new_scenario_points_editors_to_its_schema() {
    let shell = Shell::new();
    shell.ok("new mine.toml");
    assert!(shell.read("mine.toml").starts_with("#:schema ./townsfolk.schema.json\n"));
    assert_eq!(shell.read("townsfolk.schema.json"), shell.ok("schema"));
    let radius = &shell.json("schema")["properties"]["space"]["properties"]["contact_radius"];
    assert_eq!((radius["default"].as_f64(), radius["minimum"].as_f64()), (Some(2.56), Some(0.0)));
}

#[test]
fn the_manual_has_every_key() {
    let schema = Shell::new().json("schema");
    let manual = [
        include_str!("../../docs/scenarios.md"),
        include_str!("../../docs/society.md"),
        include_str!("../../docs/rules.md"),
        include_str!("../../docs/world.md"),
        include_str!("../../docs/goals.md"),
        include_str!("../../docs/record.md"),
        include_str!("../../docs/experiments.md"),
        include_str!("../../docs/baselines.md"),
        include_str!("../../docs/games.md"),
        include_str!("../../docs/faults.md"),
    ]
    .concat();
    for (name, schema) in schema["properties"].as_object().unwrap() {
        let keys = schema
            .get("items")
            .or(schema.get("additionalProperties").filter(|any| any.is_object()))
            .unwrap_or(schema)["properties"]
            .as_object();
        for key in keys.map_or(vec![name], |keys| keys.keys().collect()) {
            assert!(manual.contains(&format!("`{key}`")), "`{key}` is not in the manual");
        }
    }
}

#[test]
fn bad_input_exits_with_2_even_when_nobody_reads_the_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = std::process::Command::new(Shell::new().program)
        .args(["check", "nothing.toml"])
        .stderr(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(2));
}
