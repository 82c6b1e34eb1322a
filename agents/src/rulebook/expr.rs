//! Compiled expressions. Every value is a finite number, and false and true are 0 and 1.
//!
//! What rules read most lies in one flat **frame**: the [`Given`] values, the bonds toward the one
//! who is faced, and the NPC's own statuses and traits. A weighted sum of those is a dot product.

use townsfolk_runtime::NpcId;

use super::Digit;
use crate::Party;

/// What the occasion of a rule supplies. Each is the number of its slot in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// What the NPC would give with no rule.
    Usual,
    /// The fact's event, from 1.
    Event,
    /// Its verb, from 1.
    Verb,
    /// Its degree, from 1.
    Degree,
    /// The intention of its exchange, from 1.
    Intention,
    /// Its verdict, from 1.
    Verdict,
    /// Whether it is a denial.
    Denial,
    /// How much it appeals to the NPC.
    Appeal,
    /// How fresh the belief in it is.
    Freshness,
    /// The tellings between a witness and the NPC.
    Hops,
    /// The weight of the evidence for it.
    Support,
    /// How many different people have told it.
    Tellers,
    /// What it did to its object; in a trigger, only what is newly felt.
    Harm,
    /// How much of that is newly laid at the subject's door; below 0 when they are cleared.
    Blame,
    /// How much the NPC minds about the object.
    Care,
    /// Whether the NPC was a side of the exchange.
    TookPart,
    /// Whether the two agree.
    Agrees,
    /// The number of the hangout, from 1.
    Place,
    /// How far that is from home.
    Distance,
    /// The sum of the friendships last seen there.
    Company,
    /// How often this exchange is among the NPC's last few.
    Repeats,
    /// How many of those with the other ended negatively.
    Rebuffs,
    /// How many ended neutrally.
    Shrugs,
    /// The seconds since the last of them with anyone.
    Lull,
    /// Whether the NPC won its last contest.
    Won,
    /// Whether the one whom it last chased or struck is dead.
    Slain,
    /// Whether it is hiding.
    Hidden,
    /// Whether witnesses run to it.
    Guardian,
    /// Whether a player plays it.
    Player,
    /// The power of an action.
    Power,
    /// The like meter of the one who is faced, with that of their group.
    Like,
    /// The same for hate.
    Hate,
    /// The first of the values that the other reveals.
    Revealed,
}

impl Given {
    /// How many values one side of an exchange can reveal.
    pub const REVEALED: usize = 4;
    pub(super) const COUNT: usize = Self::Revealed as usize + Self::REVEALED;
}

/// Someone whom a rule speaks of by their part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The NPC whose rule it is.
    Me,
    /// The one whom it faces.
    Them,
    /// The third party of an exchange.
    Third,
    /// Each in turn of those whom an [`Expr::Over`] goes through.
    Someone,
    /// Who did a deed.
    Subject,
    /// To whom it was done.
    Object,
}

/// A person or a group in a rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Who {
    /// Whoever has this part.
    Role(Role),
    /// One that the rule names.
    Named(Party),
}

/// An item in a rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thing {
    /// The one that the exchange is about.
    Chosen,
    /// One that the rule names.
    Item(u16),
}

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Op {
    Times,
    /// Division, which gives 0 for a divisor of 0.
    Over,
    /// The absolute difference.
    Distance,
    /// For a draw from 0 up to 1, the roll of a die with so many sides.
    Roll,
    Min,
    Max,
    Less,
    AtMost,
    Equal,
    And,
    Or,
}

/// A constant, plus weighted slots, plus weighted expressions.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// The constant.
    pub constant: f32,
    /// Each slot with its weight.
    pub slots: Vec<(u16, f32)>,
    /// Each other term with its weight.
    pub rest: Vec<(Expr, f32)>,
}

/// Whom a search must go through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Among {
    /// All of whom the NPC holds anything.
    Anyone,
    /// Those toward whom a bond is within bounds that leave out its resting value.
    Bond(u8, [f32; 2]),
    /// One who is named.
    One(NpcId),
}

/// How the values of a search are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// Their sum.
    Sum,
    /// The greatest, or 0 if that is more.
    Most,
}

/// A question to memory about deeds.
#[derive(Clone, Debug)]
pub struct Recall {
    /// The verb.
    pub verb: u16,
    /// Who did it and to whom; `None` for anyone.
    pub parties: [Option<Who>; 2],
    /// Whether it gives the seconds since the last, in place of how many.
    pub is_since: bool,
}

/// An expression.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A constant.
    Number(f32),
    /// A slot of the frame.
    Slot(u16),
    /// Whether a slot is within bounds.
    Within(u16, [f32; 2]),
    /// A weighted sum.
    Sum(Box<Sum>),
    /// An operation.
    Binary(Op, Box<[Expr; 2]>),
    /// The second if the first is true, and else the third.
    If(Box<[Expr; 3]>),
    /// From 0 up to 1, by a hash of the seed, the tick, who and what is at hand, and this number.
    Random(u32),
    /// The seconds since the start.
    Time,
    /// The hour of the day, from 0 up to 24.
    Hour,
    /// The light where the NPC is.
    Light,
    /// The value for the place that the NPC is in, or 0 in none.
    ByPlace(Box<[f32]>),
    /// A bond from one to another: the NPC's own, or what it believes.
    Bond(u8, Box<[Who; 2]>),
    /// The goal in a slot, unless none is set there.
    Unless(u16, Box<Expr>),
    /// The goal of a network toward someone, and what that is where none is set.
    Goal(u8, Box<(Who, Expr)>),
    /// Whether the two are one known person.
    Same(Box<[Who; 2]>),
    /// A visible trait of the one who is faced.
    Shown(Digit),
    /// Someone's group, from 1.
    Group(Role),
    /// The like or the hate meter of someone, with that of their group.
    Repute(Who, crate::Meter),
    /// How many of an item the NPC has.
    Stock(Thing),
    /// The NPC's taste for an item.
    Taste(Thing),
    /// The number of the chosen item, from 1.
    Chosen,
    /// What memory holds of a verb.
    Recall(Box<Recall>),
    /// Whether the NPC believes an event.
    Knows(u32),
    /// 1 if it likes a topic, -1 if it dislikes it, and else 0.
    Opinion(u16),
    /// An expression for each [`Role::Someone`], put together.
    Over(Fold, Among, Box<Expr>),
}

impl Expr {
    /// No value is further from 0 than this, so none overflows.
    pub const LIMIT: f32 = 1e9;
}

impl Default for Expr {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

/// What a rule depends on, which says what must be made ready for it and when it must be run again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reads {
    /// Bonds toward the one who is faced.
    pub pair: bool,
    /// Anything of that one.
    pub them: bool,
    /// The NPC's last few exchanges.
    pub history: bool,
    /// A chance.
    pub chance: bool,
    /// The subject of a deed.
    pub subject: bool,
    /// [`Given::Harm`] or [`Given::Blame`].
    pub harm: bool,
}

/// A sum of terms, or conditions that must all hold.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// All of it, arranged for speed.
    pub whole: Expr,
    /// Each term or condition in the designer's words, for explanations.
    pub parts: Vec<(String, Expr)>,
    /// What it depends on.
    pub reads: Reads,
}
