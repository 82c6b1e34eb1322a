//! A world as a game sees it, through the commands' form on the wire.

mod bodies;
mod dialogue;
mod games;
mod minds;
mod mishaps;
mod patches;
mod players;
mod saves;
mod table;
mod threads;
