//! Social life as scenarios set it up.

use std::collections::BTreeSet;

use townsfolk_agents::*;
use townsfolk_runtime::*;

use crate::desk::*;

/// A small, busy town with secrets, tight quotas and ties that change fast.
fn hothouse(seed: u32) -> townsfolk_scenario::Scenario {
    let sets = [
        "npcs=60",
        "duration=6m",
        "day_length=1m",
        "ties.friend_quotas=[4, 2, 1]",
        "ties.enemy_quotas=[2, 1, 1]",
        "ties.fade=10m",
    ];
    let more =
        ["ties.agree=25", "ties.disagree=-30", "ties.size=12", "event.scandal.per=30", "memory.long_size=10"];
    builtin("town", &[&sets[..], &more, &[&format!("seed={seed}")]].concat())
}

#[test]
fn over_many_seeds_no_quota_is_exceeded_and_no_secret_reaches_the_untrusted() {
    let (mut secrets, mut quota_hits) = (0, 0);
    for scenario in (0..20).map(hothouse) {
        let (mut world, rules) = (start(&scenario, ONE_THREAD), scenario.town().tie_rules());
        let scandal = Story::Event(
            scenario.town().events.iter().position(|event| event.name == "scandal").unwrap() as u32,
        );
        // A telling arrives a tick after it ends, and this holds the ties of that earlier tick.
        let mut npcs = Vec::<(NpcId, Npc)>::new();
        for now in (0..=scenario.end().0).map(Tick) {
            world.run_until(now).unwrap();
            let is_secret =
                world.take::<Remark>().iter().any(|row| row.value.story.as_ref() == Some(&scandal));
            for row in world.take::<Telling>().iter().filter(|row| row.value.story == scandal) {
                let Some(speaker) = row.value.speaker else { continue };
                let trust = npcs[speaker.index() as usize].1.ties().get(row.agent, Tick(now.0 - 1), &rules);
                assert!(trust.is_some_and(|tie| tie.level >= 20.0), "{row:?} at {trust:?}");
                secrets += 1;
            }
            if is_secret || now.0 % 50 == 0 {
                npcs = world.agents::<Npc>().unwrap();
                for ties in npcs.iter().map(|(_, npc)| npc.ties().iter(now, &rules)) {
                    let counts = [20.0, 50.0, 80.0, -20.0, -50.0]
                        .map(|least| ties.clone().filter(|tie| tie.level / least >= 1.0).count());
                    assert!(
                        counts.iter().zip([4, 2, 1, 2, 1]).all(|(&count, quota)| count <= quota)
                            && ties.len() <= 12,
                        "{counts:?}"
                    );
                }
            }
        }
        quota_hits += world.tally().unwrap().get(counted::CAP_QUOTA);
    }
    assert!(secrets > 100 && quota_hits > 1000, "{secrets} and {quota_hits}");
}

#[test]
fn over_many_seeds_no_npc_knows_what_it_had_no_way_to_learn() {
    let faithful = |seed| {
        hothouse(seed)
            .with(&overrides(&["hearsay.distortion=false", "past.ties=0", "goal.raise_alarm.when=false"]))
            .unwrap()
    };
    for scenario in (0..20).map(faithful) {
        let mut world = start(&scenario, ONE_THREAD);
        let key = |story: &Story| format!("{story:?}");
        let mut known: BTreeSet<(NpcId, String)> = BTreeSet::new();
        for (id, npc) in world.agents::<Npc>().unwrap() {
            known.extend(npc.memory().beliefs().iter().map(|belief| (id, key(&belief.fact.story))));
        }
        world.run_until(scenario.end()).unwrap();
        let (tellings, remarks) = (world.take::<Telling>(), world.take::<Remark>());
        known.extend(
            tellings
                .iter()
                .filter(|row| row.value.speaker.is_none())
                .map(|row| (row.agent, key(&row.value.story))),
        );

        // What is said in a conversation can be known to those who spoke in it, but only if its speaker knew it.
        let mut company = std::collections::BTreeMap::<Serial, BTreeSet<NpcId>>::new();
        let culprit = |row: &Row<Telling>| Some((row.agent, row.value.story.deed()?.subject.who?));
        let mut met: BTreeSet<_> = tellings.iter().filter_map(culprit).collect();
        for Row { agent, value: remark, .. } in &remarks {
            company.entry(remark.conversation).or_default().extend([*agent, remark.listener]);
        }
        for Row { tick, agent, value: remark } in &remarks {
            let present = &company[&remark.conversation];
            met.extend(present.iter().flat_map(|&one| {
                present.iter().copied().chain(remark.person).map(move |other| (one, other))
            }));
            if let (
                Act::News | Act::Secret | Act::Like | Act::Dislike | Act::HaveItem | Act::Refer,
                Some(story),
            ) = (remark.act, &remark.story)
            {
                let is_claim =
                    |deed: &townsfolk_agents::Deed| deed.verdict.is_none() && deed.object.who == Some(*agent);
                assert!(
                    known.contains(&(*agent, key(story))) || story.deed().is_some_and(is_claim),
                    "{remark:?}"
                );
                let is_overheard = |row: &&Row<Telling>| {
                    (row.value.speaker, row.value.conversation, row.tick)
                        == (Some(*agent), None, tick.after(1))
                };
                let near = tellings.iter().filter(is_overheard).map(|row| row.agent);
                known.extend(present.iter().copied().chain(near).map(|one| (one, key(story))));
            }
        }
        for (id, npc) in world.agents::<Npc>().unwrap() {
            assert!(
                npc.memory().beliefs().iter().all(|belief| known.contains(&(id, key(&belief.fact.story))))
            );
            assert!(
                npc.ties()
                    .iter(world.now(), &scenario.town().tie_rules())
                    .all(|tie| met.contains(&(id, tie.to)))
            );
        }
    }
}

#[test]
fn each_switch_silences_its_mechanism_and_the_preset_none_silences_all() {
    let switches = [
        ("news.enabled", counted::REPEATED),
        ("news.alarms", counted::ALARMS),
        ("news.secrets", counted::SECRETS),
        ("talk.observation", counted::PASSED_BY),
        ("talk.questions", counted::QUESTIONS),
        ("talk.groups", counted::JOINS),
        ("topics.enabled", counted::AGREEMENTS),
        ("topics.adopt", counted::ADOPTIONS),
        ("ties.enabled", "ties.acquaintance"),
        ("ties.quotas", counted::CAP_QUOTA),
        ("ties.refuse", counted::REFUSALS),
        ("ties.introductions", counted::INTRODUCTIONS),
        ("ties.impressions", counted::IMPRESSIONS),
        ("hangouts.enabled", counted::OUTINGS),
        ("memory.long_term", counted::CAP_LONG_TERM),
        ("exchanges.enabled", "exchanges.compliment.positive"),
        ("hearsay.eavesdropping", counted::OVERHEARD),
        ("hearsay.distortion", counted::DISTORTIONS),
    ];
    let busy = [
        "npcs=150",
        "duration=10m",
        "ties.agree=25",
        "ties.disagree=-30",
        "event.theft.per=50",
        "event.scandal.per=100",
        "memory.long_size=8",
        "hearsay.distort_chance=0.3",
        "goal.raise_alarm.when=false",
    ];
    let tally = |more: &[&str]| run(&builtin("town", &[&busy[..], more].concat())).tally().unwrap();
    let (all, none) = (tally(&[]), tally(&["preset=none"]));
    for (switch, counter) in switches {
        // An answer or an alarm also carries a fact, and has its own switch.
        let others: &[&str] =
            if switch == "news.enabled" { &["talk.questions=false", "news.alarms=false"] } else { &[] };
        let off = tally(&[others, &[&format!("{switch}=false")]].concat());
        assert_eq!(
            [all.get(counter) > 0, off.get(counter) > 0, none.get(counter) > 0],
            [true, false, false],
            "{switch}"
        );
    }
    assert_eq!(none.get(counted::PROPOSED), 0);
    // With no ties, so that refusals do not limit talk in its place.
    let agreements = |switch| tally(&["ties.enabled=false", switch]).get(counted::AGREEMENTS);
    assert!(agreements("talk.willingness=false") > 2 * agreements("talk.willingness=true"));
}

#[test]
fn ties_fade_at_the_pace_of_the_time_scale_unless_fading_is_off() {
    let text = "duration = '3h'\ntalk.again = 'never'\n[[npc]]\nname = 'a'\nmovement = 'stand'\nassertiveness = 0\nties = { b = 60 }\n[[npc]]\nname = 'b'\nmovement = 'stand'\nassertiveness = 0";
    // 60 / e, and 60 / e^(3 hours / 30 days)
    for (set, expected) in
        [("seed=1", "a b 22.0"), ("memory.lasts=days", "a b 59.7"), ("ties.fading=false", "a b 60")]
    {
        let scenario = try_load(text, &[set]).unwrap();
        assert!(ties(&scenario, &mut run(&scenario))[0].starts_with(expected), "{set}");
    }
}

const SHOPS: &str = "duration = '10m'\npreset = 'none'\ntalk.questions = true\nmemory.long_term = true
[[line]]\nid = 'r'\nwhen = 'refer'\ntext = '{source} says {{ place }} has {item}'
[[line]]\nid = 'y'\nwhen = 'have_item'\ntext = 'Yes, {item}'
[[line]]\nid = 'n'\nwhen = 'no item'\ntext = 'No {item}'
[[place]]\nname = 'the dock'\nat = [40, 0]\nhangout = false
[[npc]]\nname = 'Chandler'\nat = [40, 0]\nmovement = 'stand'\nsells = ['rope']
[[npc]]\nname = 'Grocer'\nat = [0, 0]\nmovement = 'stand'\nsells = ['figs']\n";

#[test]
fn a_shopkeeper_says_yes_or_no_or_names_who_told_it_where() {
    let asker = |name: &str, from: f64, to: f64| {
        format!(
            "[[npc]]\nname = '{name}'\nat = [{from}, 0]\npatrol = [[{to}, 0], [{from}, 0]]\nwants = ['Rope']\n"
        )
    };
    let lines = script(&load(&format!("{SHOPS}{}", asker("Al", 10.0, 1.0))));
    assert!(lines.contains(&"Grocer: No rope".into()) && !lines.iter().any(|line| line.contains("says")));

    // The grocer wants rope too, and hears of it from Al, who has been to the dock. Bo asks much later.
    let town = SHOPS.replace("sells = ['figs']", "wants = ['rope']")
        + &asker("Al", 39.0, 1.0)
        + "[[npc]]\nname = 'Bo'\nat = [0, 500]\ngo_to = [0, 1]\nwants = ['rope']";
    let lines = script(&load(&town));
    let answers: Vec<&String> =
        lines.iter().filter(|line| line.contains("Yes, rope") || line.contains("says")).collect();
    assert_eq!(
        answers,
        ["Chandler: Yes, rope", "Al: Chandler says the dock has rope", "Grocer: Al says the dock has rope"]
    );
}

#[test]
fn a_question_about_a_third_person_is_answered_from_memory_even_when_it_is_no_longer_news() {
    let text = "duration = '20m'\npreset = 'gossip'\ntopics.enabled = false
[[npc]]\nname = 'Hannah'\nat = [90, 0]\nmovement = 'stand'\n[[npc]]\nname = 'Bob'\nat = [0, 0]\nmovement = 'stand'
[[npc]]\nname = 'John'\nat = [0, 900]\ngo_to = [0, 1]\nasks_about = 'Hannah'
[[event]]\nname = 'ring'\nto = 'Bob'\nabout = 'Hannah'\n";
    for (keys, expected) in [("significant = true", 2), ("", 1), ("significant = true\nsecret = true", 1)] {
        assert_eq!(reached(&mut run(&load(&format!("{text}{keys}"))), "ring"), expected, "{keys}");
    }
}

#[test]
fn opinions_follow_a_trait_and_a_new_topic_is_liked_at_even_odds() {
    let text = "preset = 'gossip'\n[[topic]]\nname = 'king'\nliked = { camp = { Red = 1, blue = 0 } }\n[[topic]]\nname = 'tea'\nknown = 0.1\nliked = 1
[[population]]\ncount = 600\ntraits = { camp = ['red', 'blue'] }";
    let scenario = load(text);
    let (npcs, roster) = (run(&scenario).agents::<Npc>().unwrap(), &scenario.town().roster);
    assert!(
        npcs.iter()
            .all(|(id, npc)| npc.memory().opinion(0) == Some(roster.trait_of(*id, "camp").unwrap() == "red"))
    );
    let learnt = npcs
        .iter()
        .flat_map(|(_, npc)| npc.memory().beliefs())
        .filter(|belief| belief.hops > 0)
        .filter_map(Belief::stance);
    let (all, liked) = (learnt.clone().count() as f64, learnt.filter(|stance| stance.likes).count() as f64);
    assert!(all > 150.0 && (liked / all - 0.5).abs() < 0.12, "{liked} of {all}");
}

#[test]
fn npcs_keep_to_the_streets_and_to_the_hours_of_a_hangout() {
    let text = "day_length = '10m'\nspace = { size = [40, 40], streets = 10 }\nhangouts.hours = [0.5, 0.8]
[[place]]\nname = 'inn'\nat = [20, 20]\nradius = 3\n[[population]]\ncount = 9\nmovement = 'junctions'";
    let scenario = load(text);
    let mut world = start(&scenario, ONE_THREAD);
    for (seconds, is_evening) in [(290, false), (470, true), (890, false), (1070, true)] {
        world.run_until(Tick(seconds * 10)).unwrap();
        for at in scenario.town().roster.agents().map(|(id, _)| world.body(id).unwrap().unwrap().at) {
            let is_at_inn = scenario.town().space().unwrap().distance(at, Point::new(20.0, 20.0)) <= 3.001;
            let is_in_street = at.x() % 10.0 == 5.0 || at.y() % 10.0 == 5.0;
            assert_eq!((is_at_inn, is_in_street), (is_evening, !is_evening), "{at:?} at {seconds}");
        }
    }
}

#[test]
fn facts_from_a_sheet_are_the_same_as_events_written_out() {
    let sheet = "Facts for act one\nID;Text;Time;To;tags.wood;Secret;Notes\noak;The oak, it fell;5s;npc 3;100;no;ask Sam\nelm;Elm;1m;npc 4;2,5;friend;\n";
    let written =
        "[[event]]\nname = 'elm'\ntext = 'Elm'\ntime = '1m'\nto = 'npc 4'\ntags.wood = 2.5\nsecret = true
[[event]]\nname = 'oak'\ntext = 'The oak, it fell'\ntime = 5\nto = 'npc 3'\ntags.wood = 100";
    let from_sheet = with_file("sheets.facts = 'data'", sheet).unwrap();
    assert!(
        script(&from_sheet) == script(&load(written))
            && script(&from_sheet).iter().any(|line| line.contains("The oak, it fell"))
    );
    let restored =
        townsfolk_scenario::Scenario::restore(&from_sheet.store(0), &Default::default()).unwrap().0;
    assert_eq!(run(&restored).digest().unwrap(), run(&from_sheet).digest().unwrap());
    assert_refused(
        with_file("sheets.facts = 'data'", sheet.replace("npc 4", "nobody")),
        &["data:4:1", "`nobody`"],
    );
    assert_refused(
        with_file("sheets.lines = 'data'", "id,when,text\na,greet,Hi\nb,greet,Hi {topic}\n"),
        &["data:3:1", "slot `topic`"],
    );
    for (key, sheet, expected) in [
        ("facts", "name,text,time\noak,It fell,5\nTotal,,5\n", ["data:3:1", "no `text`"]),
        ("facts", "name,words\noak,It fell\n", ["data:2:1", "headed `text`"]),
        ("facts", "text\nThe mill burnt\nBob ran off\n", ["no header", "column `name`"]),
        ("lines", "id,text\na,Hi\n", ["data:2:1", "no `when`"]),
        ("lines", "id,name,when,text\na,x,greet,Hi\na,y,greet,Ho\n", ["data:3:1", "the id `a`"]),
    ] {
        assert_refused(with_file(&format!("sheets.{key} = 'data'"), sheet), &expected);
    }
}

#[test]
fn a_cell_can_list_names_and_what_is_not_read_is_named() {
    let cast = "duration = 1\nsheets.facts = 'data'\npreset = 'news'\nnpc = [{ name = 'Al', ties.Bo = 9 }, { name = 'Bo' }, { name = 'Cy' }]";
    for to in ["Al;Bo", "\"Al, Bo\"", "\"['Al', 'Bo']\""] {
        let sheet = format!("id,text,to,secret,confidential,Notes\noak,It fell,{to},yes,yes,redo\n");
        let scenario = with_file(cast, sheet).unwrap();
        assert_eq!(reached(&mut run(&scenario), "oak"), 2);
        let notes = scenario.notes();
        let expected = ["`confidential` is no key", "nobody is trusted", "starting ties are not used"];
        assert!(
            notes.len() == 3 && notes.iter().zip(expected).all(|(note, part)| note.contains(part)),
            "{notes:?}"
        );
    }
    assert!(with_file("sheets.topics = 'data'", "Name,Kind\ntax,Belief\n").is_ok());
}

#[test]
fn an_npc_does_not_greet_one_whom_it_has_just_refused() {
    let scenario = load(
        "preset = 'gossip'
        npc = [{ name = 'Al', at = [1, 1], speed = 0 }, { name = 'Bo', at = [2, 1], speed = 0, ties.Al = -40 }]
        line = [{ id = 'no', when = 'refuse', text = 'No.' }, { id = 'hi', when = 'greet', text = 'Hi.' }]",
    );
    let mut plan = scenario.plan().unwrap();
    plan.record::<townsfolk_agents::Remark>();
    let mut world =
        townsfolk_runtime::World::new(plan, townsfolk_runtime::Host::Lockstep { threads: 1 }).unwrap();
    world.run_until(scenario.end()).unwrap();
    let rows = world.take::<townsfolk_agents::Remark>();
    let line = |row| scenario.town().speak(row).line;
    let refusals: Vec<_> = rows.iter().filter(|row| line(row) == "no").collect();
    assert!(refusals.len() > 10);
    for opening in rows.iter().filter(|row| line(row) == "hi" && row.agent == row.value.conversation.creator)
    {
        let is_just_before =
            |tick: townsfolk_runtime::Tick| tick <= opening.tick && opening.tick.since(tick) < 50;
        assert!(
            !refusals.iter().any(|refusal| refusal.agent == opening.agent && is_just_before(refusal.tick))
        );
    }
}

#[test]
fn each_bad_social_key_is_refused_at_its_place() {
    let cases: &[(&str, &[&str])] = &[
        ("[traits.gender]\nmatrix = [[1, 1]]", &["s.toml:2:10", "2 rows of 2"]),
        ("[traits.gender]\nmatrix = [[1, 1], [1]]", &["s.toml:2:19", "has 1 chances"]),
        ("[traits.gender]\nmatrix = [[95, 85], [80, 95]]", &["s.toml:2:12", "from 0 to 1"]),
        ("[traits.gender]\nvalues = ['m', 'f']", &["s.toml:5:21", "`male`"]),
        ("[traits.gendre]", &["s.toml:1:9", "`gender`?"]),
        ("[[npc]]\ntraits = { gender = 'femal' }\n[traits.gender]", &["s.toml:2:21", "`female`?"]),
        ("[[npc]]\nties = { Bobb = 30 }", &["s.toml:2:10", "`Bob`?"]),
        ("[[npc]]\nties = { Bob = 'pal' }", &["s.toml:2:16", "a rank such as"]),
        ("[[npc]]\nlikes = ['music', 'dise']", &["s.toml:2:19", "`dice`?"]),
        ("[[npc]]\nasks_about = ['Bobb']", &["s.toml:2:15", "`Bob`?"]),
        ("[[npc]]\nmovement = 'junctions'", &["s.toml:2:12", "no streets"]),
        ("[[line]]\nid = 'a'\nwhen = 'greet'\ntext = 'Hi {lisener}'", &["s.toml:4:8", "`listener`?"]),
        ("[[line]]\nid = 'a'\nwhen = 'gret'\ntext = 'Hi'", &["s.toml:3:8", "`greet`?"]),
        ("[[line]]\nid = 'a'\nwhen = 'greet'\ntext = 'Hi {'", &["s.toml:4:8", "never closed"]),
        ("[[topic]]\nname = 't'\nliked = { gender = { man = 1 } }", &["s.toml:3:9", "`man`"]),
        (
            "[[junction]]\nat = [1, 1]\nways = ['up']\n[[junction]]\nat = [1, 3]",
            &["s.toml:3:8", "straight up"],
        ),
        ("[ties]\nfriend_levels = [50, 20, 80]", &["s.toml:2:17", "not in order"]),
        ("[[event]]\nsecret = 'enemy'", &["s.toml:2:10", "close friend"]),
        ("compare = 'camp'", &["s.toml:1:11", "`camp`"]),
    ];
    for (text, expected) in cases {
        assert_refused(
            try_load(&format!("{text}\n[[npc]]\nname = 'Bob'\ntraits = {{ gender = 'male' }}"), &[]),
            expected,
        );
    }
}
