//! Feeds every reader, and the checkpoint loader, damaged copies of good input. Each must be taken or refused with
//! a fix, with no panic, in bounded memory and time. `FUZZ=1000` tries a thousand times as many.

use std::alloc::System;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use townsfolk_runtime::{Checkpoint, Host, Rng, World};
use townsfolk_scenario::{BUILTINS, DataFile, Kinds, MapFile, NamedGraph, Problem, Scenario, Source};

#[global_allocator]
static MEMORY: cap::Cap<System> = cap::Cap::new(System, 4 << 30);

const HOST: Host = Host::Lockstep { threads: 1 };
/// A case that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(120);
const SCRAPS: &str = "\n|\r| |\t|,|;|\"|'|#|[|]|{|}|<|>|(|)|=|.|-|0|-1|255|65536|4294967296|1e308|1e-308|nan|inf|é|\u{2212}|\u{FEFF}|&amp;|never|true";

fn damage(good: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, scraps) = (good.to_vec(), Vec::from_iter(SCRAPS.split('|').map(str::as_bytes)));
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(at + rng.random_range(0..12));
        let number = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
        let digits = number..number + bytes[number..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (place, with) = match rng.random_range(0..8) {
            0 => (at..end, Vec::new()),
            1 => (at..at, bytes[at..end].repeat(*[1, 2, 200].choose(rng).unwrap())),
            2 => (at..at, scraps.choose(rng).unwrap().to_vec()),
            3 | 4 => (digits, scraps[20..29].choose(rng).unwrap().to_vec()),
            5 => (at..end.min(at + 1), vec![*[0, 1, 0x7F, 0x80, 0xFF].choose(rng).unwrap()]),
            _ => (at..end.min(at + 1), vec![rng.random()]),
        };
        bytes.splice(place, with);
    }
    bytes
}

/// Each case is first written to a file, which is kept if the process dies of it.
fn fuzz(name: &'static str, cases: u64, good: Vec<Vec<u8>>, read: impl Fn(&Path) -> bool + Send + 'static) {
    let times: u64 = std::env::var("FUZZ").map_or(1, |times| times.parse().unwrap());
    let (folder, (pulse, pulses)) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(name), channel());
    std::fs::create_dir_all(&folder).unwrap();
    let file = folder.join("data");
    println!("the last case is {}", file.display());
    let worker = std::thread::spawn(move || {
        for (at, good) in good.iter().enumerate() {
            std::fs::write(&file, good).unwrap();
            assert!(read(&file), "good input {at} is refused");
        }
        let is_taken = |seed: &u64| {
            let mut rng = Rng::seed_from_u64(*seed);
            std::fs::write(&file, damage(good.choose(&mut rng).unwrap(), &mut rng)).unwrap();
            pulse.send(()).unwrap();
            read(&file)
        };
        (0..cases * times).filter(is_taken).count() as u64
    });
    let end = std::iter::repeat_with(|| pulses.recv_timeout(PATIENCE)).find_map(Result::err);
    assert_ne!(end, Some(RecvTimeoutError::Timeout), "a case has hung");
    let taken = worker.join().unwrap();
    println!("{name}: {taken} of {} taken", cases * times);
    assert!((1..cases * times).contains(&taken));
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn checked<T>(outcome: Result<T, Problem>) -> Option<T> {
    outcome.inspect_err(|problem| assert!(!problem.to_string().is_empty())).ok()
}

/// Whether a scenario is taken. A small one is run for a moment, too.
fn runs(source: Result<Source, Problem>) -> bool {
    let Some(scenario) = checked(source.and_then(|source| Scenario::load(source, &[], &Kinds::default())))
    else {
        return false;
    };
    if scenario.town().roster.size() <= 300 {
        let mut world = World::new(scenario.plan().unwrap(), HOST).unwrap();
        world.run_until(world.now().after(5)).unwrap();
    }
    true
}

fn is_named_by(scenario: &str, file: &Path) -> bool {
    std::fs::write(file.with_file_name("s.toml"), scenario).unwrap();
    runs(Source::file(&file.with_file_name("s.toml")))
}

#[test]
fn scenarios_and_their_rules() {
    let good = BUILTINS.iter().map(|builtin| builtin.text.as_bytes().to_vec()).collect();
    fuzz("scenario", 60, good, |file| runs(Source::file(file)));
}

#[test]
fn rules() {
    let good = texts(&[
        "clamp(mood * 2 - 1, 0, 1) if friendship(them) > 20 and not guardian else -abs(hunger / 1m 30s)",
        "any(friendship(someone) > 50 and chance(0.5)) or max(1.5e+1, roll(20)) >= 3",
    ]);
    fuzz("rule", 200, good, |file| {
        let rule = toml::Value::from(String::from_utf8_lossy(&std::fs::read(file).unwrap()).as_ref());
        runs(Ok(Source::text(
            "s",
            format!("npcs = 4\n[status]\nmood = {{}}\nhunger = {{}}\n[exchange.x]\ndesire = {rule}"),
        )))
    });
}

#[test]
fn casts() {
    let good = texts(&[
        "name,x,y,speed,guardian,interests.wood,job\nBob,3,4.5,1,yes,3,miller\n\"Lee, Al\",10,4,,no,,\n",
        "Cast\nBob;3;4,5\nZoë;10;4\n",
    ]);
    fuzz("cast", 200, good, |file| is_named_by("[[population]]\nfile = 'data'", file));
}

#[test]
fn traces() {
    let good = texts(&[
        "100 1 2 red red\n120 2 3 red blue\n",
        "t,i,j\n2013-06-24 08:00:00,al,bo\n2013-06-24T08:00:20+00,bo,cy\n",
    ]);
    fuzz("trace", 200, good, |file| is_named_by("space.contacts = 'data'", file));
}

#[test]
fn graphs_and_tables() {
    let good = texts(&[
        "from,to,level\nAl,Bo,30\nBo,Cy,enemy\n",
        "1 2 {'weight': 2}\n2 3 {}\n",
        "graph [ directed 1 node [ id 7 label \"Cy\" ] node [ id 3 label \"Al\" ] edge [ source 3 target 7 level 40 ] ]",
        r#"<graphml><key id="d" for="edge" attr.name="level"/><graph><node id="a"/><node id="b"/><edge source="a" target="b"><data key="d">30</data></edge></graph></graphml>"#,
    ]);
    fuzz("graph", 200, good, |file| {
        if let Some(table) = checked(DataFile::read(file)) {
            (0..table.rows()).for_each(|row| _ = checked(table.value(row, 1)));
        }
        checked(NamedGraph::read(file).and_then(|mut graph| graph.label(file)));
        is_named_by("ties.file = 'data'", file)
    });
}

#[test]
fn maps() {
    let good = texts(&[
        "type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n",
        r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8"><layer name="collision" offsetx="0"><data encoding="csv">0,1,0,0,0,0</data></layer><objectgroup name="collision"><object x="16" y="0" width="4" height="4" rotation="10"/><object x="1" y="1"><polygon points="0,0 2,0 2,2"/></object></objectgroup></map>"#,
        r#"{"width":2,"height":2,"tilewidth":8,"tileheight":8,"layers":[{"name":"collision","chunks":[{"x":-2,"y":0,"width":2,"height":2,"data":[0,0,0,1]}]},{"objects":[{"name":"well","x":-12,"y":4,"width":2,"height":2,"ellipse":true}]}]}"#,
    ]);
    fuzz("map", 200, good, |file| {
        checked(MapFile::read(file, None)).is_some() && is_named_by("npcs = 3\nspace.map = 'data'", file)
    });
}

/// The damage is done within the packing and under a new checksum, or it would never reach the loader.
#[test]
fn checkpoints() {
    const PREAMBLE: usize = 25;
    let set = ["npcs=6".parse().unwrap(), "past.memories=2".parse().unwrap(), "past.ties=2".parse().unwrap()];
    let scenario = Scenario::load(Source::find("town").unwrap(), &set, &Kinds::default()).unwrap();
    let mut world = World::new(scenario.plan().unwrap(), HOST).unwrap();
    world.run_until(world.now().after(400)).unwrap();
    let saved = world.to_bytes(&[]).unwrap();
    let good = vec![zstd::decode_all(&saved[PREAMBLE..saved.len() - 8]).unwrap()];
    fuzz("checkpoint", 200, good, move |file| {
        let mut bytes =
            [&saved[..PREAMBLE], &zstd::encode_all(&*std::fs::read(file).unwrap(), 1).unwrap()].concat();
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        let resumed = Checkpoint::from_bytes("saved", bytes)
            .and_then(|saved| World::resume(scenario.plan().unwrap(), HOST, saved));
        // A mind that makes no sense may panic, which the world catches and reports.
        resumed
            .and_then(|mut world| world.run_until(world.now().after(20)).and_then(|()| world.digest()))
            .is_ok()
    });
}
