//! The flags of a [`Look`] that our agents show. Bits 16 to 31 are left for other kinds.

use townsfolk_runtime::Look;

/// Understands [`crate::Letter`].
pub const NPC: Look = Look(1);
/// Is not in a conversation.
pub const FREE: Look = Look(1 << 1);
/// Is free, rested and willing to listen.
pub const OPEN: Look = Look(1 << 2);
/// Is one to whom witnesses run.
pub const GUARDIAN: Look = Look(1 << 3);
/// Is a plain spreader.
pub const SPREADER: Look = Look(1 << 4);
