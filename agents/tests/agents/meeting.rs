//! A few NPCs on a virtual clock, with post that a test can tamper with.

use std::sync::Arc;
use std::time::Duration;

use townsfolk_agents::*;
use townsfolk_runtime::*;

pub fn clock() -> Clock {
    Clock::new(Duration::from_millis(100))
}

pub fn id(index: usize) -> NpcId {
    NpcId::new(KindId(0), index as u32)
}

pub fn fact(number: u32, tags: &[(&str, f32)]) -> Arc<Fact> {
    let (id, story) = (Serial { creator: id(99), number }, Story::Own(number.to_string().into()));
    Arc::new(Fact::plain(id, story, Tags::new(tags.iter().copied()), Tick(0), 40))
}

pub fn interests(weights: &[(&str, f32)]) -> Interests {
    Interests::new(weights.iter().map(|&(tag, weight)| (Tag::new(tag), weight)))
}

#[derive(Clone)]
pub struct Posted {
    pub due: u32,
    pub from: usize,
    pub to: usize,
    pub letter: Letter,
}

impl Posted {
    pub fn say(&self) -> &Say {
        let Letter::Talk(talk) = &self.letter else { panic!("NPCs send only talk") };
        &talk.say
    }
}

/// Gives the delays in ticks of the copies of a letter; none if it is lost.
type Postman = dyn FnMut(&Posted) -> Vec<u32>;

pub struct Meeting {
    pub npcs: Vec<Solo<Npc>>,
    pub now: u32,
    pub post: Vec<Posted>,
    /// Every letter that was sent, with the tick of its sending.
    pub sent: Vec<Posted>,
    pub postman: Box<Postman>,
}

impl Meeting {
    pub fn new(characters: impl IntoIterator<Item = Character>, rules: Rules) -> Self {
        let rules = Arc::new(rules);
        let start = |(at, character)| {
            Solo::start(id(at), Npc::new(id(at), character, &rules), rules.clone(), clock()).unwrap()
        };
        let npcs = characters.into_iter().enumerate().map(start).collect();
        Self { npcs, now: 0, post: Vec::new(), sent: Vec::new(), postman: Box::new(|_| vec![1]) }
    }

    /// NPCs who care for everything, and are willing from tick 100.
    pub fn of(count: usize) -> Self {
        Self::new(vec![Character::default(); count], Rules::thesis(clock()))
    }

    pub fn learn(&mut self, who: usize, fact: &Arc<Fact>) {
        self.npcs[who].give(Input::Letter { from: id(99), letter: Letter::News(fact.clone()) }).unwrap();
    }

    pub fn sees(&mut self, who: usize, other: usize) {
        self.npcs[who]
            .give(Input::Contacts(&[Contact { id: id(other), look: looks::NPC, at: Point::default() }]))
            .unwrap();
    }

    pub fn run_until(&mut self, tick: u32) {
        while self.now < tick {
            for (from, npc) in self.npcs.iter_mut().enumerate() {
                for (to, letter) in npc.letters() {
                    let posted = Posted { due: self.now, from, to: to.index() as usize, letter };
                    let delays = (self.postman)(&posted);
                    self.post.extend(
                        delays.into_iter().map(|delay| Posted { due: self.now + delay, ..posted.clone() }),
                    );
                    self.sent.push(posted);
                }
            }
            self.now += 1;
            self.npcs.iter_mut().for_each(|npc| npc.run_until(Tick(self.now)).unwrap());
            for Posted { from, to, letter, .. } in self.post.extract_if(.., |posted| posted.due == self.now) {
                self.npcs[to].give(Input::Letter { from: id(from), letter }).unwrap();
            }
        }
    }

    /// Each telling that was made, as its speaker and the number of its fact.
    pub fn tellings(&self) -> Vec<(usize, u32)> {
        let told = |posted: &Posted| {
            if let Say::Tell(Content::News(Tale { fact, .. })) = posted.say() {
                Some((posted.from, fact.id.number))
            } else {
                None
            }
        };
        self.sent.iter().filter_map(told).collect()
    }

    pub fn belief(&self, who: usize, fact: &Fact) -> Option<&Belief> {
        self.npcs[who].agent().memory().get(fact.id)
    }

    pub fn counted(&self, name: &str) -> u64 {
        self.npcs.iter().map(|npc| npc.tally().get(name)).sum()
    }

    /// Checks that nobody is in a conversation or halted, and that each conversation ended one way.
    pub fn assert_all_free(&mut self) {
        let endings = [counted::COMPLETED, counted::DECLINED, counted::TIMED_OUT, counted::INTERRUPTED];
        assert_eq!(
            self.counted(counted::PROPOSED),
            endings.iter().map(|name| self.counted(name)).sum::<u64>()
        );
        for npc in &mut self.npcs {
            assert_eq!(npc.agent().conversation(), None);
            assert_ne!(
                npc.orders().filter(|order| matches!(order, Order::Halt | Order::Proceed)).last(),
                Some(Order::Halt)
            );
        }
    }
}
