//! What generated NPCs bring from before the run: ties to their neighbours, and memories of them.
//!
//! Each depends on the seed and on ids alone, so NPCs can be made in any order and on any thread.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rand::seq::IndexedRandom;
use townsfolk_agents::{Deed, Fact, Story, Tags, Verdict};
use townsfolk_runtime::{NpcId, Rng, Serial, Tick};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Town;
use crate::document::{Fault, KeyPath};
use crate::kinds::NPC;

/// With no districts, NPCs are neighbours in bands of about this many.
const BAND: u32 = 100;
/// Those this near in number are taken for one household, as homes are shared out in that order.
const HOUSEHOLD: u32 = 2;
/// The share of other ties that are bad.
const GRUDGES: f32 = 0.25;
/// What old news weighs. Anything new displaces it.
const STALE: f32 = 0.5;
const MOST: u32 = 255;

#[derive(Default)]
pub(crate) struct Past {
    /// The first index and the size of each generated population of NPCs.
    groups: Vec<(u32, u32)>,
    /// The old exchanges of each neighbourhood, which its people share.
    lore: Vec<OnceLock<Vec<Arc<Fact>>>>,
}

impl Past {
    pub fn new(town: &Town) -> Result<Self, Fault> {
        let keys = &town.file.past;
        if keys.ties.0.max(keys.memories.0) > MOST {
            return Err(KeyPath::of("past")
                .refuse(format_args!("an NPC has room for at most {MOST} of either"), "ask for fewer"));
        }
        let generated = town.npcs().filter(|(group, _)| group.numbered_from.is_some() && group.count > 1);
        let groups: Vec<_> = generated.map(|(group, _)| (group.first.index(), group.count)).collect();
        let bands = match town.file.space.district {
            Some(_) => town.ground.atlas.districts.count(),
            None => groups.iter().map(|group| group.1).sum::<u32>().div_ceil(BAND),
        };
        Ok(Self {
            groups,
            lore: vec![OnceLock::new(); if keys.ties.0 + keys.memories.0 > 0 { bands as usize } else { 0 }],
        })
    }

    /// The indexes of each population's members in a neighbourhood.
    fn members(&self, band: u32) -> impl Iterator<Item = Range<u32>> {
        let bands = self.lore.len() as u64;
        // The first member whose share, as `placement::share` gives it, is in this band or a later one.
        let first = move |band: u32, count: u32| {
            ((2 * u64::from(band) * u64::from(count) + bands - 1) / (2 * bands)) as u32
        };
        self.groups
            .iter()
            .map(move |&(start, count)| start + first(band, count)..start + first(band + 1, count))
    }

    /// The ties and the memories of an NPC.
    pub fn of(&self, id: NpcId, town: &Town, rng: &mut Rng) -> (Vec<(NpcId, f32)>, Vec<Arc<Fact>>) {
        let group = self.groups.iter().find(|&&(first, count)| (first..first + count).contains(&id.index()));
        let Some(&(first, count)) = group.filter(|_| !self.lore.is_empty()) else {
            return Default::default();
        };
        let band = crate::placement::share(id.index() - first, count, self.lore.len() as u32).0;
        let people: Vec<NpcId> = self.members(band).flatten().map(|index| NpcId::new(NPC, index)).collect();
        let lore = self.lore[band as usize].get_or_init(|| lore(&people, band, town));
        (ties(id, &people, town), lore.sample(rng, town.file.past.memories.0 as usize).cloned().collect())
    }
}

/// Neighbours stand in a ring, and each knows those at the same distances either way. So ties are mutual.
fn ties(id: NpcId, people: &[NpcId], town: &Town) -> Vec<(NpcId, f32)> {
    let (size, own) = (people.len() as u32, people.partition_point(|&other| other < id) as u32);
    let (furthest, pairs) = (size.saturating_sub(1) / 2, town.file.past.ties.0.div_ceil(2));
    let stride = (furthest.saturating_sub(HOUSEHOLD) / pairs.saturating_sub(HOUSEHOLD).max(1)).max(1);
    let gaps = (1..=HOUSEHOLD).chain((1..).map(|step| HOUSEHOLD + step * stride)).take(pairs as usize);
    let tie = |gap: u32, at: u32| {
        let other = people[(at % size) as usize];
        let pair = [id.min(other), id.max(other)].map(|id| id.bits().to_le_bytes());
        let draw = f32::from(xxh3_64_with_seed(pair.as_flattened(), town.seed()) as u16) / 65_536.0;
        let from = |low: f32, high: f32| (draw - low) / (high - low);
        (
            other,
            match () {
                () if gap <= HOUSEHOLD => 25.0 + 50.0 * draw,
                () if draw < GRUDGES => -2.0 - 35.0 * from(0.0, GRUDGES) * from(0.0, GRUDGES),
                () => 2.0 + 45.0 * from(GRUDGES, 1.0) * from(GRUDGES, 1.0),
            },
        )
    };
    gaps.take_while(|&gap| gap <= furthest)
        .flat_map(|gap| [tie(gap, own + gap), tie(gap, own + size - gap)])
        .collect()
}

/// Twice as many exchanges as one NPC remembers.
fn lore(people: &[NpcId], band: u32, town: &Town) -> Vec<Arc<Fact>> {
    let (book, mut rng) = (town.rulebook(), Rng::new(town.seed(), band.into()));
    let plain = book.exchanges.iter().filter(|one| {
        one.third.is_none() && one.thing.is_none() && one.secrecy.is_none() && one.starts.is_none()
    });
    let verbs: Vec<u16> = plain.map(|exchange| exchange.verb).collect();

    let exchange = |number: u32| {
        let [one, other] = people.sample_array(&mut rng)?;
        let [subject, object] =
            [one, other].map(|who| book.party(who, town.society.visible.appearance(who, &town.roster)));
        let verdict = Some(Verdict::NAMED.choose(&mut rng)?.0);
        let deed = Deed { verb: *verbs.choose(&mut rng)?, subject, object, verdict, ..Deed::default() };
        let (id, tags) =
            (Serial { creator: other, number: u32::MAX - number }, Tags::default().for_everyone(STALE));
        Some(Arc::new(Fact::plain(
            id,
            Story::Deed(deed),
            tags,
            Tick(0),
            town.file.talk.chat.tick(town.clock).0,
        )))
    };
    (0..2 * town.file.past.memories.0).filter_map(exchange).collect()
}
