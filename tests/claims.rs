//! The claims of Perrie and Li's experiments, and ours on communities. With `--nocapture` these
//! print the figures of `docs/papers.md`.

use townsfolk::agents::Remark;
use townsfolk::analysis::{Cohort, Comparison};
use townsfolk::runtime::{Host, Tick, World};
use townsfolk::scenario::{Kinds, Override, Scenario, Source};

const SEEDS: u32 = 20;
const LOCKSTEP: Host = Host::Lockstep { threads: 1 };

fn compare(name: &str, sets: &[&str], host: Host) -> Comparison {
    let sets: Vec<Override> = sets.iter().map(|set| set.parse().unwrap()).collect();
    let scenario = Scenario::load(Source::find(name).unwrap(), &sets, &Kinds::default()).unwrap();
    let (town, mut plan) = (scenario.town(), scenario.plan().unwrap());
    plan.record::<Remark>();
    let (mut world, mut comparison) = (World::new(plan, host).unwrap(), Comparison::new(town).unwrap());
    for part in 1..=10 {
        world.run_until(Tick(scenario.end().0 * part / 10)).unwrap();
        comparison.add(&world.take(), town);
    }
    comparison.finish(&mut world, town).unwrap()
}

/// The two sets of an experiment, for each seed.
fn experiment(name: &str, sets: [&str; 2], more: &[&str]) -> Vec<[Cohort; 2]> {
    let run = |seed| compare(name, &[more, &[&format!("seed={seed}")]].concat(), LOCKSTEP);
    (1..=SEEDS).map(run).map(|run| sets.map(|set| run.cohorts[set].clone())).collect()
}

fn mean(values: impl Iterator<Item = u64>) -> f64 {
    values.sum::<u64>() as f64 / f64::from(SEEDS)
}

#[test]
fn figure_1_the_diverse_twelve_talk_under_half_as_much() {
    let runs = experiment("contact-rates", ["diverse", "uniform"], &[]);
    let [diverse, uniform] = [0, 1].map(|set| mean(runs.iter().map(|run| run[set].conversations)));
    println!("conversations in an hour: diverse {diverse}, uniform {uniform}");
    assert!(
        runs.iter().all(|[diverse, uniform]| diverse.conversations > 20
            && 2 * diverse.conversations < uniform.conversations)
    );
}

#[test]
fn figure_2_a_shared_belief_is_the_favourite_topic_and_an_unshared_one_the_rarest() {
    let runs = experiment("topics", ["1", "2"], &[]);
    for (set, kind) in [0, 1]
        .into_iter()
        .flat_map(|set| ["belief", "activity", "interest", "occupation"].map(|kind| (set, kind)))
    {
        println!("set {}, {kind}: {}", set + 1, mean(runs.iter().map(|run| run[set].topics[kind])));
    }
    for [one, two] in runs {
        let rarest = |set: &Cohort| *set.topics.iter().min_by_key(|kind| kind.1).unwrap().0;
        assert_eq!(*one.topics.iter().max_by_key(|kind| kind.1).unwrap().0, "belief");
        assert_eq!([rarest(&one), rarest(&two)], ["occupation", "belief"]);
        assert!(two.topics["belief"] * 20 > two.topics.values().sum());
    }
}

fn ties(set: &Cohort, ranks: &[&str]) -> u64 {
    ranks.iter().filter_map(|rank| set.ties.get(rank)).sum()
}

const GOOD: &[&str] = &["friend", "close_friend", "best_friend"];
const BAD: &[&str] = &["unliked", "enemy", "arch_enemy"];

#[test]
fn figure_3_the_agreeable_set_turns_positive_and_the_mixed_set_stays_mixed() {
    for minutes in [10, 30, 90] {
        let runs = experiment("friendships", ["1", "3"], &[&format!("duration={minutes}m")]);
        let count = |set: usize, ranks| mean(runs.iter().map(|run| ties(&run[set], ranks)));
        let [one, three] = [0, 1].map(|set| [GOOD, BAD, &["best_friend"]].map(|ranks| count(set, ranks)));
        println!("good, bad and best of 132 ties at {minutes} minutes: set 1 {one:?}, set 3 {three:?}");
        for [one, three] in &runs {
            match minutes {
                10 => assert!([one, three].iter().all(|set| ties(set, GOOD) + ties(set, BAD) < 132 / 3)),
                30 => assert!(
                    ties(one, GOOD) > 3 * ties(one, BAD) && ties(three, GOOD) > 0 && ties(three, BAD) > 0
                ),
                _ => {
                    assert!(
                        ties(one, GOOD) > 132 * 2 / 3
                            && ties(one, BAD) < 132 / 8
                            && ties(one, &["best_friend"]) >= 6
                    );
                    assert!(ties(three, GOOD) > 132 / 6 && ties(three, BAD) > 132 / 6);
                }
            }
        }
    }
}

fn assert_communities_form(host: Host) {
    let [seeking, not] =
        ["true", "false"].map(|seek| compare("communities", &[&format!("ties.seek_friends={seek}")], host));
    let margin = |run: &Comparison| run.friendships.modularity - run.friendships.null_modularity;
    let enmities: u64 = seeking.cohorts.values().map(|camp| ties(camp, BAD)).sum();
    println!(
        "{host:?}\nseeking: {:.2?}, {enmities} enmities\nnot seeking: {:.2?}",
        seeking.friendships, not.friendships
    );
    assert!(
        margin(&seeking) >= 0.3
            && seeking.friendships.assortativity >= Some(0.4)
            && seeking.friendships.befriended >= 0.8
    );
    assert!(enmities > 100 && margin(&not) <= margin(&seeking) / 2.0);
}

#[test]
fn communities_form_by_themselves_if_npcs_seek_their_friends() {
    assert_communities_form(LOCKSTEP);
}

#[test]
fn communities_form_on_the_live_host_too() {
    assert_communities_form(Host::Live { threads: 2, speed: f64::INFINITY });
}
