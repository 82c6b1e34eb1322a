//! Stateless draws. Whatever must not depend on the order of work takes its chance from a hash.

/// Folds `value` into `salt`, with SplitMix64's finaliser.
#[inline]
pub const fn mix(salt: u64, value: u64) -> u64 {
    let z = salt.wrapping_add(value.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// A hash as a number from 0 up to 1.
#[inline]
pub const fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

/// A permutation of the ids for each salt, so no two ids tie. It uses 32-bit steps, which vectorise.
#[inline(always)]
pub const fn shuffle(salt: u64, id: u32) -> u32 {
    let z = id ^ salt as u32;
    let z = (z ^ (z >> 16)).wrapping_mul(0x85EB_CA6B).wrapping_add((salt >> 32) as u32);
    let z = (z ^ (z >> 13)).wrapping_mul(0xC2B2_AE35);
    z ^ (z >> 16)
}

/// What a draw decides. Each purpose has its own stream.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// How far a wanderer turns.
    Turn,
    /// Whom a body notices in a crowd.
    Crowd,
    /// Which one contact is reported.
    Pick,
    /// The order of the letters in a mailbox.
    Letters,
    /// An agent's own chances.
    Mind,
    /// What a generated agent is like.
    Birth,
    /// The route and the lane that a body takes.
    Lane,
    /// What a fault does to a letter.
    Mishap,
    /// Whom a fault strikes.
    Strike,
}

/// The salt of one purpose at one tick.
#[inline]
pub const fn salt(seed: u64, purpose: Purpose, tick: u32) -> u64 {
    mix(mix(0, seed), (purpose as u64) << 32 | tick as u64)
}
