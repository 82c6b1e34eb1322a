//! The flags of a [`Look`] that our agents show. Bits 25 to 31 are left for other kinds.

use townsfolk_runtime::Look;

/// Understands [`crate::Letter`].
pub const NPC: Look = Look(1);
/// Is not in a conversation.
pub const FREE: Look = Look(1 << 1);
/// Is free, rested and willing to listen, or has opened a group that others may join.
pub const OPEN: Look = Look(1 << 2);
/// Is one to whom witnesses run.
pub const GUARDIAN: Look = Look(1 << 3);
/// Is a plain spreader.
pub const SPREADER: Look = Look(1 << 4);

/// Is hiding, so that nobody can act on it.
pub const HIDDEN: Look = Look(1 << 5);
/// Is the body of an NPC.
pub const DEAD: Look = Look(1 << 6);
/// Is an animal.
pub const ANIMAL: Look = Look(1 << 7);

/// Is asleep or unconscious.
pub const SENSELESS: Look = Look(1 << 24);

/// The lowest bit of an NPC's [appearance](crate::Observation).
const APPEARANCE_SHIFT: u32 = 8;
/// How many appearances a look can tell apart.
pub const APPEARANCES: u32 = 1 << 16;

pub(crate) const fn showing(appearance: u32) -> Look {
    Look((appearance % APPEARANCES) << APPEARANCE_SHIFT)
}

pub(crate) const fn appearance(look: Look) -> u32 {
    (look.0 >> APPEARANCE_SHIFT) % APPEARANCES
}
