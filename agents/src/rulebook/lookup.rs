//! The parts of a rule that search an NPC's tables.

use smallvec::SmallVec;
use townsfolk_runtime::{NpcId, Tick};

use super::scope::bounded;
use super::{Among, Bond, Expr, Facet, Fold, Op, Recall, Role, Scope, Thing, Who};
use crate::{Credence, Party};

pub(super) type People = SmallVec<[NpcId; 16]>;

impl Scope<'_> {
    #[inline(never)]
    pub(super) fn look_up(&self, expr: &Expr) -> f32 {
        let (book, who) = (self.book, |who: Who| self.party(who).who);
        match *expr {
            Expr::Random(site) => self.random(site),
            Expr::Time => self.seconds(self.now.0),
            Expr::Hour => book.hour(self.now),
            Expr::Light => self.rules.light(self.psyche.place, self.now),
            Expr::ByPlace(ref values) => self.psyche.place.map_or(0.0, |place| values[usize::from(place)]),
            Expr::Bond(bond, ref ends) => self.bond(bond, who(ends[0]), who(ends[1])),
            Expr::Goal(bond, ref toward) => {
                let set = who(toward.0)
                    .and_then(|other| self.psyche.feeling(other, bond, Facet::Goal, book, self.now));
                set.unwrap_or_else(|| self.value(&toward.1))
            }
            Expr::Same(ref two) => (who(two[0]).is_some() && who(two[0]) == who(two[1])).into(),
            Expr::Shown(digit) => digit.of(self.appearance) as f32,
            Expr::Group(role) => {
                self.party(Who::Role(role)).group.map_or(0.0, |group| f32::from(group) + 1.0)
            }
            Expr::Repute(of, meter) => self.psyche.reputation(self.party(of), book, self.now)[meter as usize],
            Expr::Stock(thing) => bounded(self.item(thing).map_or(0, |item| self.psyche.stock(item)) as f32),
            Expr::Taste(thing) => {
                let item = self.item(thing).and_then(|item| book.items.get(usize::from(item)));
                bounded(
                    item.map_or(0.0, |item| {
                        item.tastes.iter().map(|&slot| self.frame[usize::from(slot)]).sum()
                    }),
                )
            }
            Expr::Chosen => self.thing.map_or(0.0, |thing| f32::from(thing) + 1.0),
            Expr::Recall(ref recall) => self.recall(recall),
            Expr::Knows(event) => self.memory.believed().any(|b| b.fact.story.event() == Some(event)).into(),
            Expr::Opinion(topic) => {
                self.memory.opinion(topic).map_or(0.0, |likes| if likes { 1.0 } else { -1.0 })
            }
            Expr::Over(fold, among, ref body) => {
                self.among(among).into_iter().fold(0.0, |so_far, someone| {
                    self.cast(Role::Someone, Party { who: Some(someone), group: None });
                    let value = self.value(body);
                    self.cast(Role::Someone, Party::UNKNOWN);
                    if fold == Fold::Sum { bounded(so_far + value) } else { Op::Max.apply(so_far, value) }
                })
            }
            Expr::Number(_)
            | Expr::Slot(_)
            | Expr::Within(..)
            | Expr::Sum(_)
            | Expr::Binary(..)
            | Expr::If(_)
            | Expr::Unless(..) => self.value(expr),
        }
    }

    pub(super) fn seconds(&self, ticks: u32) -> f32 {
        bounded((f64::from(ticks) * self.book.tick_seconds) as f32)
    }

    pub(super) fn item(&self, thing: Thing) -> Option<u16> {
        match thing {
            Thing::Chosen => self.thing,
            Thing::Item(item) => Some(item),
        }
    }

    fn bond(&self, bond: u8, from: Option<NpcId>, to: Option<NpcId>) -> f32 {
        let (book, psyche) = (self.book, self.psyche);
        let held = from.zip(to).and_then(|(from, to)| match bond {
            Bond::FRIENDSHIP if from == self.me => self.ties.of(to),
            Bond::INTRODUCED if from == self.me && !book.is_nicknamed(to) => Some(1.0),
            _ if from == self.me => psyche.feeling(to, bond, Facet::Own, book, self.now),
            _ if to == self.me => psyche.feeling(from, bond, Facet::Theirs, book, self.now),
            _ => psyche.tie_belief([from, to], bond, book, self.now),
        });
        held.unwrap_or(book.bonds[usize::from(bond)].gauge.rest)
    }

    fn recall(&self, recall: &Recall) -> f32 {
        let [subject, object] = recall.parties.map(|who| who.map(|who| self.party(who)));
        let fits = |asked: Option<Party>, held: Party| match asked {
            None => true,
            Some(Party { who: None, group }) => group.is_some() && group == held.group,
            Some(Party { who, .. }) => who == held.who,
        };
        let times = self.memory.accounts(recall.verb).filter_map(|(_, belief)| {
            let deed = belief.fact.story.deed().filter(|_| belief.credence == Credence::Believed)?;
            let is_asked =
                deed.verb == recall.verb && fits(subject, deed.subject) && fits(object, deed.object);
            (is_asked && !deed.is_denial).then_some(belief.fact.time)
        });
        if recall.is_since { self.since(times.max()) } else { times.count() as f32 }
    }

    /// The seconds since a tick, or the greatest number for what has never been.
    pub(super) fn since(&self, tick: Option<Tick>) -> f32 {
        tick.map_or(Expr::LIMIT, |tick| self.seconds(self.now.since(tick)))
    }

    /// Each once, and never the NPC itself.
    pub(super) fn among(&self, among: Among) -> People {
        let mut people = People::new();
        match among {
            Among::One(one) => people.push(one),
            Among::Bond(bond, [low, high]) => {
                let take = |who: NpcId, value: f32| {
                    if low <= value && value <= high {
                        people.push(who);
                    }
                };
                match bond {
                    Bond::FRIENDSHIP => self.ties.each(take),
                    _ => self.psyche.each_with_bond(bond, self.book, self.now, take),
                }
            }
            Among::Anyone => {
                self.ties.each(|who, _| people.push(who));
                people.extend(self.psyche.people());
                people.sort_unstable();
                people.dedup();
            }
        }
        if !matches!(among, Among::Bond(..)) {
            people.retain(|who| *who != self.me);
        }
        people
    }
}
