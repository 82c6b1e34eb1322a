use crate::shell::Shell;

#[test]
fn bad_input_exits_2_names_the_cause_and_writes_nothing() {
    let shell = Shell::new();
    shell.ok("run lumberjack --no-record --checkpoint whole");
    let mut bytes = std::fs::read(shell.path("whole")).unwrap();
    std::fs::write(shell.path("cut"), &bytes[..bytes.len() / 2]).unwrap();
    bytes[99] ^= 1;
    std::fs::write(shell.path("corrupt"), bytes).unwrap();
    shell.write("slip.toml", "[space]\nwrapp = true");
    shell.write("empty.txt", "");
    let before = (shell.list(""), shell.read("slip.toml"));

    for (line, expected) in [
        ("run slip.toml", "slip.toml:2:1"),
        ("check slip.toml", "did you mean `wrap`?"),
        ("run gone.toml", "gone.toml"),
        ("run whole", "`resume`"),
        ("run empty.txt", "is empty"),
        ("run --checkpoint saves/", "names a folder"),
        ("run twon", "did you mean `town`?"),
        ("run --set space.contact_radius=nan", "--set space.contact_radius=nan"),
        ("run --npcs 1000000000000", "--npcs 1000000000000"),
        ("run lumberjack --npcs 50", "none to scale"),
        ("run --for -5m", "--for"),
        ("run --for forever", "--for never"),
        ("run --threads 0", "--threads"),
        ("run --speed 5", "--host live"),
        ("run --host live --speed nan", "--speed"),
        ("run --out .", "never replaces"),
        ("run --checkpoint slip.toml", "will not be replaced"),
        ("run --checkpoint nowhere/save", "no folder nowhere"),
        ("run --checkpoint-every 1m", "--checkpoint"),
        ("resume cut --for 1m", "cut short or damaged"),
        ("resume corrupt --for 1m", "cut short or damaged"),
        ("resume slip.toml", "not a checkpoint"),
        ("resume gone", "gone"),
        ("resume whole", "--for"),
        ("new slip.toml", "there already"),
        ("new fresh.toml --from twon", "did you mean `town`?"),
        ("import slip.toml", "not a whole Genesis map"),
    ] {
        let (status, stdout, stderr) = shell.run(line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(expected), "{line}: {status}, {stderr}");
        assert_eq!((shell.list(""), shell.read("slip.toml")), before, "{line}");
    }
}

#[test]
fn a_record_that_cannot_be_written_exits_1() {
    let shell = Shell::new();
    shell.write("runs", "");
    let (status, _, stderr) = shell.run("run lumberjack");
    assert!(status == 1 && stderr.contains("cannot write runs"), "{stderr}");
}
