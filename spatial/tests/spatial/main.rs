//! Contacts, sight and routes against brute force, and each gait against its description.

mod contacts;
mod gaits;
mod maps;
mod plane;
