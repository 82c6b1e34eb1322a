//! Files that are not the checkpoint that a world needs.

use std::path::Path;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::*;

use crate::puppet::*;

fn idle(count: u32) -> Plan {
    apart(count, |_, _, _| {})
}

fn saved(path: &Path) -> Vec<u8> {
    run(idle(3), ONE_THREAD, 1).save(path, b"scenario").unwrap();
    std::fs::read(path).unwrap()
}

fn refusal(path: &Path, bytes: &[u8]) -> String {
    std::fs::write(path, bytes).unwrap();
    Checkpoint::open(path).err().expect("it should be refused").to_string()
}

#[test]
fn every_cut_and_every_flipped_byte_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    let whole = saved(&path);
    for at in 1..whole.len() {
        assert!(refusal(&path, &whole[..at]).contains("cut short or damaged"));
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        let message = refusal(&path, &flipped);
        assert!(message.contains("damaged") || message.contains("not a checkpoint"), "{message}");
    }
    assert!(refusal(&path, b"").contains("not a checkpoint"));
}

#[test]
fn a_later_format_asks_for_an_upgrade() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    let mut bytes = saved(&path);
    bytes.truncate(bytes.len() - 8);
    bytes["townsfolk checkpoint\n".len()] += 1;
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    assert!(refusal(&path, &bytes).contains("upgrade townsfolk"));
}

#[derive(Serialize, Deserialize)]
struct LaterPuppet(u64);

impl Agent for LaterPuppet {
    const KIND: &'static str = "puppet";
    const VERSION: u32 = 2;
    type Letter = ();
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, _: Input<'_, Self>, _: &mut Context<'_, Self>) {}
}

#[test]
fn a_plan_with_other_agents_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    saved(&path);
    let mut later = Plan::new(1, clock(), Ground::Network(Network::Graph(Graph::new([]).into())));
    later.add((), 3, |_, _, _| (LaterPuppet(0), None));
    for plan in [idle(4), later] {
        let error = World::resume(plan, ONE_THREAD, Checkpoint::open(&path).unwrap()).err().unwrap();
        assert!(error.to_string().contains("kind `puppet`"), "{error}");
    }
}

#[test]
fn a_save_that_fails_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("a folder");
    std::fs::create_dir(&taken).unwrap();
    assert!(matches!(run(idle(3), ONE_THREAD, 1).save(&taken, &[]), Err(Error::Save { .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_world_of_several_slices_resumes_whole() {
    let plan = || {
        plan((0..40_000).map(|n| at(f64::from(n % 90), f64::from(n / 500))).collect(), |_, _, cx| {
            cx.send(id(99_999), 0)
        })
    };
    let folder = tempfile::tempdir().unwrap();
    let (path, mut world) = (folder.path().join("save"), World::new(plan(), THREE_THREADS).unwrap());
    world.save(&path, &[]).unwrap();
    let mut resumed = World::resume(plan(), ONE_THREAD, Checkpoint::open(&path).unwrap()).unwrap();
    assert_eq!(
        (resumed.digest().unwrap(), balanced(&mut resumed).in_flight),
        (world.digest().unwrap(), 40_000)
    );
}
