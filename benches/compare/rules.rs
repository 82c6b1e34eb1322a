//! Compiled rules beside the same rules written in Rust, and in casts of very different sizes.

use std::hint::black_box;
use std::time::Instant;

use townsfolk::agents::rulebook::{Bond, Facet, Rulebook};
use townsfolk::agents::{Npc, Psyche, Rules, Side, Verdict};
use townsfolk::runtime::{Host, NpcId, Tick, World};
use townsfolk::scenario::{Kind, Kinds, NoKeys, Override, Scenario, Source};

use crate::measure::{Report, Target};

/// The pairs a second that Ensemble scores on its own sample rules, in a cast of 3.
const ENSEMBLE: f64 = 43_000.0;
const THREE: [&str; 3] = ["compliment", "insult", "flirt"];
const PAIRS: usize = 400_000;
const ROUNDS: usize = 7;

/// NPCs who have lived for a while by the standard library.
struct Cast {
    npcs: Vec<(NpcId, Npc)>,
    rules: Rules,
    now: Tick,
}

impl Cast {
    /// After that, they keep only the exchanges for which `is_kept` holds.
    fn new(count: u32, life: &str, is_kept: impl Fn(&str) -> bool) -> Self {
        let text =
            format!("include = 'standard'\nduration = '{life}'\n[[population]]\ncount = {count}\nroam = 6");
        let load = |sets: &[Override]| {
            Scenario::load(Source::text("cast", &text), sets, &Kinds::default()).expect("it is sound")
        };
        let whole = load(&[]);
        let mut world =
            World::new(whole.plan().expect("it is sound"), Host::Lockstep { threads: 2 }).expect("it starts");
        world.run_until(whole.end()).expect("it runs");
        let book = whole.town().rulebook();
        let names = book.exchanges.iter().map(|exchange| &book.verbs[usize::from(exchange.verb)].name);
        let off: Vec<_> = names
            .filter(|name| !is_kept(name))
            .map(|name| Override::new(&format!("exchange.{name}.when"), false))
            .collect();
        let rules = Npc::rules(NoKeys {}, load(&off).town()).expect("it is sound");
        Self { npcs: world.agents().expect("it has NPCs"), rules, now: world.now() }
    }

    /// Pairs from across the whole cast: `run` in a row for each NPC, with those whom it knows.
    fn pairs(&self, run: usize) -> Vec<(usize, NpcId)> {
        let of = |turn: usize| {
            let at = turn.wrapping_mul(7919) % self.npcs.len();
            let known = self.npcs[at].1.ties().iter(self.now, &self.rules.ties).map(|tie| tie.to);
            let others: Vec<NpcId> = known.chain([self.npcs[(at + 1) % self.npcs.len()].0]).collect();
            (0..run).map(move |pair| (at, others[pair % others.len()]))
        };
        (0..PAIRS / run).flat_map(of).collect()
    }

    /// The best volition of one toward another, or 0.
    fn compiled(&self, at: usize, them: NpcId) -> f32 {
        let (me, npc) = &self.npcs[at];
        let mut scope = npc.scope(*me, &self.rules, self.now).expect("there are rules");
        scope.face(them, 0);
        scope.best_exchange().map_or(0.0, |(_, volition)| volition)
    }
}

/// Nanoseconds for each pair.
fn time(pairs: &[(usize, NpcId)], score: impl Fn(usize, NpcId) -> f32) -> f64 {
    let start = Instant::now();
    pairs.iter().for_each(|&(at, them)| _ = black_box(score(at, black_box(them))));
    start.elapsed().as_secs_f64() * 1e9 / pairs.len() as f64
}

/// Three exchanges of the standard library with every norm that bears on them, in Rust.
struct ByHand<'a> {
    cast: &'a Cast,
    book: &'a Rulebook,
    traits: [usize; 10],
    statuses: [usize; 6],
    bonds: [u8; 9],
    verbs: [u16; 3],
}

impl<'a> ByHand<'a> {
    fn new(cast: &'a Cast) -> Self {
        fn find<'n, const N: usize>(
            names: [&str; N],
            all: impl Iterator<Item = &'n String> + Clone,
        ) -> [usize; N] {
            names.map(|name| all.clone().position(|one| one == name).expect("the library has it"))
        }
        let book = &*cast.rules.book;
        let traits = [
            "friendly",
            "hostile",
            "shy",
            "obnoxious",
            "romantic",
            "jealous",
            "openness",
            "conscientiousness",
            "extraversion",
            "agreeableness",
        ];
        let statuses = ["joy", "disgust", "fear", "anticipation", "tiredness", "loneliness"];
        let bonds = [
            "attraction",
            "respect",
            "anger",
            "resentment",
            "envy",
            "admiration",
            "happy_for",
            "friends",
            "dating",
        ];
        Self {
            cast,
            book,
            traits: find(traits, book.traits.iter()),
            statuses: find(statuses, book.statuses.iter().map(|status| &status.name)),
            bonds: find(bonds, book.bonds.iter().map(|bond| &bond.name)).map(|at| at as u8),
            verbs: find(THREE, book.verbs.iter().map(|verb| &verb.name)).map(|at| at as u16),
        }
    }

    fn has_rival(&self, psyche: &Psyche, them: NpcId) -> bool {
        let (book, now, [attraction, _, _, _, _, admiration, ..]) = (self.book, self.cast.now, self.bonds);
        let (mut found, believed) =
            (false, |ends, bond| psyche.tie_belief(ends, bond, book, now).unwrap_or(0.0) > 10.0);
        psyche.each_with_bond(attraction, book, now, |loved, level| {
            found |= level >= 50.0
                && (believed([them, loved], attraction)
                    || believed([loved, them], attraction)
                    || believed([loved, them], admiration));
        });
        found
    }

    fn best(&self, at: usize, them: NpcId) -> f32 {
        let (book, now, npc) = (self.book, self.cast.now, &self.cast.npcs[at].1);
        let psyche = npc.psyche().expect("there are rules");
        let [
            friendly,
            hostile,
            shy,
            obnoxious,
            romantic,
            jealous,
            openness,
            conscientiousness,
            extraversion,
            agreeableness,
        ] = self.traits.map(|number| psyche.trait_value(number, book));
        let neuroticism = psyche.trait_value(self.traits[9] + 1, book);
        let [joy, disgust, fear, anticipation, tiredness, loneliness] =
            self.statuses.map(|status| psyche.status(status, book, now));
        let (mut own, mut returned, mut goals) = ([0.0; 32], 0.0, [None; 2]);
        psyche.each_bond_toward(them, book, now, |bond, facet, value| match facet {
            Facet::Own => own[usize::from(bond)] = value,
            Facet::Theirs if bond == self.bonds[0] => returned = value,
            Facet::Goal if bond == Bond::FRIENDSHIP || bond == self.bonds[0] => {
                goals[usize::from(bond != Bond::FRIENDSHIP)] = Some(value)
            }
            _ => {}
        });
        let [attraction, respect, anger, resentment, envy, admiration, happy_for, friends, dating] =
            self.bonds.map(|bond| own[usize::from(bond)]);
        let tie = npc.ties().get(them, now, &self.cast.rules.ties).map_or(0.0, |tie| tie.level);
        let [like, hate] = psyche.reputation(book.party(them, 0), book, now);

        let common = |verb: u16| {
            let (mut repeats, mut slights, mut last) = (0.0, 0.0, Tick(0));
            for past in
                psyche.history().iter().filter(|past| past.verb == verb && past.side == Side::Proposer)
            {
                (repeats, last) = (repeats + 1.0, past.time);
                slights += match past.verdict {
                    Verdict::Negative if past.partner == them => 12.0,
                    Verdict::Neutral if past.partner == them => 4.0,
                    _ => 0.0,
                };
            }
            let faded = (now.since(last) as f32 * book.tick_seconds as f32 / 600.0).min(1.0);
            let habit = (5.0 - 3.0 * obnoxious) * repeats * (faded - 1.0) - 3.0 * openness * repeats;
            habit - slights + 3.0 * extraversion - 0.03 * tiredness + 0.03 * loneliness
        };
        let warm = 8.0 * dating + 0.15 * (like - hate);
        let closeness = goals[0].unwrap_or(20.0 + 35.0 * friendly - 45.0 * hostile + 15.0 * agreeableness);
        let compliment = 0.2 * (closeness - tie) + 0.25 * admiration + 0.2 * happy_for + 0.04 * joy - 3.0
            + (5.0 * friends + 0.08 * tie + 3.0 * friendly - 0.3 * (anger + envy));
        let rivalry = if self.has_rival(psyche, them) { 10.0 + 8.0 * jealous } else { 0.0 };
        let insult = -9.0 + 0.35 * anger + 0.2 * resentment + 0.1 * disgust - 0.2 * fear
            + 6.0 * obnoxious
            + (rivalry + 0.2 * envy)
            + (-0.15 * tie + 10.0 * hostile - 5.0 * shy - 8.0 * agreeableness + 4.0 * neuroticism
                - 0.1 * respect);
        let best = (compliment + warm + common(self.verbs[0])).max(insult + common(self.verbs[1])).max(0.0);
        if attraction <= 10.0 {
            return best;
        }
        let is_taken = psyche.pacts().any(|(bond, with)| bond == self.bonds[8] && with != them);
        let longing = goals[1].unwrap_or(40.0 + 50.0 * romantic) - attraction;
        let flirt = 0.3 * attraction + 0.1 * longing + 0.1 * returned + 0.1 * anticipation + 4.0 * romantic
            - 6.0 * shy
            - if is_taken { 20.0 + 10.0 * conscientiousness } else { 0.0 };
        best.max(flirt + warm + common(self.verbs[2]))
    }
}

pub fn compare(report: &mut Report) {
    let cast = Cast::new(300, "1h", |name| THREE.contains(&name));
    let (by_hand, pairs) = (ByHand::new(&cast), cast.pairs(32));
    for &(at, them) in &pairs {
        let (compiled, written) = (cast.compiled(at, them), by_hand.best(at, them));
        assert!((compiled - written).abs() < 1e-3, "the rules give {compiled}, and the Rust {written}");
    }
    let round = |_| {
        (time(&pairs, |at, them| cast.compiled(at, them)), time(&pairs, |at, them| by_hand.best(at, them)))
    };
    report.row(
        "three exchanges, ns per pair: compiled / written in Rust",
        (0..ROUNDS).map(round),
        Target::Under(4.0),
    );

    let [few, some, many, old] = [(3, "5m"), (1000, "5m"), (100_000, "5m"), (300, "4h")]
        .map(|(count, life)| Cast::new(count, life, |_| true));
    let cost = |cast: &Cast, run: usize| {
        let pairs = cast.pairs(run);
        time(&pairs, |at, them| cast.compiled(at, them))
    };
    let sizes = |run: usize| (0..ROUNDS).map(|_| (cost(&many, run), cost(&few, run))).collect::<Vec<_>>();
    report.row("the standard library, ns per pair: a cast of 100000 / of 3", sizes(32), Target::Under(1.25));
    report.row("the same, with another mind fetched for each pair", sizes(1), Target::None);
    let alike = (0..ROUNDS).map(|_| (cost(&many, 32), cost(&some, 32)));
    report.row("the same library, ns per pair: a cast of 100000 / of 1000", alike, Target::Under(1.25));
    let rates = (0..ROUNDS).map(|_| (1e6 / cost(&old, 32), ENSEMBLE / 1e3));
    report.row(
        "thousand pairs/s, after 4 hours: the standard library / Ensemble's figure",
        rates,
        Target::AtLeast(10.0),
    );
}
