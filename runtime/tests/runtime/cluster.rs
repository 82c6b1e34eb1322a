//! Clusters whose processes are threads of the test, over loopback.

use std::io::Write;
use std::thread::JoinHandle;
use std::time::Duration;

use townsfolk_runtime::*;

use crate::faults::troubled;
use crate::puppet::*;
use crate::repeatability::outcome;

type Follower = JoinHandle<Result<(), Error>>;

fn meeting(rank: usize, processes: usize, port: u16) -> Meeting {
    Meeting {
        hosts: vec![("127.0.0.1".into(), port)],
        processes,
        rank,
        secret: b"sesame".to_vec(),
        scenario: Some("one".into()),
        wait: Duration::from_secs(60),
        silence: Duration::from_secs(60),
        interrupt: Default::default(),
    }
}

fn follower(meeting: Meeting, plan: fn() -> Plan) -> Follower {
    std::thread::spawn(move || meeting.listen()?.meet(&|_| {})?.follow(|_| Ok(plan())))
}

fn cluster(processes: usize, plan: fn() -> Plan) -> (Cluster, Vec<Follower>) {
    let lobby = meeting(0, processes, 0).listen().unwrap();
    let followers =
        (1..processes).map(|rank| follower(meeting(rank, processes, lobby.port()), plan)).collect();
    (lobby.meet(&|_| {}).unwrap(), followers)
}

fn shared(mut plan: Plan, cluster: &Cluster) -> Plan {
    plan.share(cluster, Vec::new());
    plan
}

fn failure<T>(outcome: Result<T, Error>) -> String {
    outcome.err().unwrap().to_string()
}

#[test]
fn any_number_of_processes_gives_one_world_one_record_and_one_checkpoint() {
    let seen = |mut world: World| {
        world.hand(&[id(3), id(119)], 7_u32).unwrap();
        world.run_until(Tick(110)).unwrap();
        let states = world.inspect(50.., |_, puppet: &Puppet, _| Some(puppet.state)).unwrap();
        let (rows, positions, bytes) =
            (world.take::<String>(), world.positions().unwrap(), world.to_bytes(&[]).unwrap());
        (states, rows, positions, bytes, outcome(world))
    };
    let expected = seen(run(troubled(), ONE_THREAD, 100));
    for (processes, threads) in [(2, 1), (3, 2)] {
        let (cluster, followers) = cluster(processes, troubled);
        let host = Host::Lockstep { threads };
        let mut world = run(shared(troubled(), &cluster), host, 50);
        world.replan(shared(troubled(), &cluster), host).unwrap();
        world.run_until(Tick(100)).unwrap();
        assert!(world.traffic() > 10_000 && seen(world) == expected, "on {processes} processes");

        let saved =
            Checkpoint::from_bytes("it", run(troubled(), ONE_THREAD, 44).to_bytes(&[]).unwrap()).unwrap();
        let mut world = World::resume(shared(troubled(), &cluster), host, saved).unwrap();
        world.run_until(Tick(100)).unwrap();
        assert_eq!(seen(world).4, expected.4);
        drop(cluster);
        followers.into_iter().for_each(|follower| follower.join().unwrap().unwrap());
    }
}

#[test]
fn a_panic_in_another_process_is_named_by_the_leader() {
    let plan = || {
        apart(4, |_, input, cx| match input {
            Input::Start => cx.wake_at(0, Tick(3)),
            _ => assert!(me(cx) != 3, "out of cheese"),
        })
    };
    let (cluster, _) = cluster(2, plan);
    let ran = World::new(shared(plan(), &cluster), ONE_THREAD).unwrap().run_until(Tick(9));
    assert_eq!(failure(ran), "puppet 3 panicked at tick 3 while handling a timer: out of cheese");
}

#[test]
fn a_process_with_other_agents_ends_the_cluster_and_is_named() {
    let (cluster, followers) = cluster(2, || apart(5, |_, _, _| {}));
    let said = failure(World::new(shared(apart(4, |_, _, _| {}), &cluster), ONE_THREAD));
    assert!(said.starts_with("process 1: its kinds of agent"), "{said}");
    followers.into_iter().for_each(|follower| assert_eq!(failure(follower.join().unwrap()), said));
}

#[test]
fn strangers_are_turned_away_and_the_meeting_goes_on() {
    let lobby = meeting(0, 2, 0).listen().unwrap();
    let port = lobby.port();
    let others = std::thread::spawn(move || {
        std::net::TcpStream::connect(("127.0.0.1", port)).unwrap().write_all(&[b'x'; 99]).unwrap();
        let wrong = Meeting { secret: b"barley".to_vec(), ..meeting(1, 2, port) };
        let said = failure(wrong.listen().unwrap().meet(&|_| {}));
        (said, follower(meeting(1, 2, port), troubled))
    });
    let warnings = std::cell::RefCell::new(Vec::new());
    drop(lobby.meet(&|news| warnings.borrow_mut().push(news.to_owned())).unwrap());
    let (said, right) = others.join().unwrap();
    assert!(said.contains("do not have the same secret") && right.join().unwrap().is_ok(), "{said}");
    assert_eq!(warnings.borrow()[1], "a process at 127.0.0.1 was turned away: it has the wrong secret");
}

#[test]
fn processes_that_disagree_all_say_so() {
    type Change = fn(Meeting) -> Meeting;
    let changes: [(Change, _); 2] = [
        (|own| Meeting { scenario: Some("two".into()), ..own }, "has another scenario than process 0"),
        (|own| Meeting { processes: 3, ..own }, "counts 3 processes, and process 0 counts 2"),
    ];
    for (change, expected) in changes {
        let lobby = meeting(0, 2, 0).listen().unwrap();
        let other = follower(change(meeting(1, 2, lobby.port())), troubled);
        let said = failure(lobby.meet(&|_| {}));
        assert!(said.starts_with("process 1 at") && said.contains(expected), "{said}");
        assert_eq!(failure(other.join().unwrap()), said);
    }
}
