//! The C library. It holds no model logic, and no panic leaves it.
//!
//! `include/townsfolk.h` is generated from this file, so these comments are the C programmer's.

#![expect(unsafe_code, reason = "C hands in raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "the header states the one rule for every pointer")]

mod boundary;
mod world;

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::time::Duration;

use townsfolk_game::protocol::{PROTOCOL, Request};

use self::boundary::{guard, last_error, text};
pub use self::world::TownsfolkWorld;

/// The version of the commands and messages.
#[unsafe(no_mangle)]
pub extern "C" fn townsfolk_protocol() -> u32 {
    PROTOCOL
}

/// Why the last call on this thread failed, or an empty string. It lasts until the next call on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn townsfolk_error() -> *const c_char {
    last_error()
}

/// Opens a world, or gives NULL. `options` is a JSON object: `scenario` (a file, or the name of a built-in) or
/// `text`; `set` (keys with their values); `threads`; `folder`; and `background`, which puts the world on a
/// thread of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_open(options: *const c_char) -> *mut TownsfolkWorld {
    guard(null_mut(), || Ok(Box::into_raw(TownsfolkWorld::open(unsafe { text(options) }?)?.into())))
}

/// Joins the world's threads and frees it. NULL is passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_close(world: *mut TownsfolkWorld) {
    guard((), || {
        drop((!world.is_null()).then(|| unsafe { Box::from_raw(world) }));
        Ok(())
    })
}

/// Runs `job` on a world that is not NULL. After a panic, that world is of no further use.
unsafe fn with<T>(
    world: *mut TownsfolkWorld,
    failed: T,
    job: impl FnOnce(&mut TownsfolkWorld) -> Result<T, String>,
) -> T {
    guard(failed, || unsafe { world.as_mut() }.ok_or("the world is NULL")?.carefully(job))
}

/// Lets so many real seconds pass, and runs the ticks that fall due. Call it once a frame. A world in the
/// background returns at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_advance(world: *mut TownsfolkWorld, seconds: f64) -> bool {
    let elapsed = Duration::try_from_secs_f64(seconds).map_err(|_| format!("{seconds} seconds cannot pass"));
    unsafe { with(world, false, |world| world.advance(elapsed?).map(|()| true)) }
}

/// Runs so many ticks, and waits for them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_step(world: *mut TownsfolkWorld, ticks: u32) -> bool {
    unsafe { with(world, false, |world| world.with(move |game| game.step(ticks)).map(|()| true)) }
}

/// Does a command, and waits for it. Gives its `result` or its `error` as JSON, which lasts until the next
/// `townsfolk_call` or `townsfolk_load` on this world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_call(world: *mut TownsfolkWorld, command: *const c_char) -> *const c_char {
    unsafe { with(world, null(), |world| world.call(text(command)?.to_owned())) }
}

/// Hands a command in. Its `result` or `error` comes from `townsfolk_poll`. A world in the background returns at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_send(world: *mut TownsfolkWorld, command: *const c_char) -> bool {
    unsafe { with(world, false, |world| world.submit(Request::parse(text(command)?)).map(|()| true)) }
}

/// The next message as JSON, or NULL if none has come. It lasts until the next `townsfolk_poll` on this world.
/// It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_poll(world: *mut TownsfolkWorld) -> *const c_char {
    unsafe { with(world, null(), |world| Ok(world.poll())) }
}

/// Saves the world, and sets `length`. The bytes last until the next `townsfolk_save` on this world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_save(world: *mut TownsfolkWorld, length: *mut usize) -> *const u8 {
    let save = |world: &mut TownsfolkWorld| {
        let (length, bytes) = (unsafe { length.as_mut() }.ok_or("`length` is NULL")?, world.save()?);
        *length = bytes.len();
        Ok(bytes.as_ptr())
    };
    unsafe { with(world, null(), save) }
}

/// Loads what `townsfolk_save` gave, into this world's scenario. Gives what the command `load` does, which lasts
/// as that of `townsfolk_call` does. If it is an `error`, the world is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn townsfolk_load(
    world: *mut TownsfolkWorld,
    bytes: *const u8,
    length: usize,
) -> *const c_char {
    let copy = || {
        (!bytes.is_null())
            .then(|| unsafe { std::slice::from_raw_parts(bytes, length) }.to_vec())
            .ok_or("`bytes` is NULL")
    };
    unsafe { with(world, null(), |world| world.load(copy()?)) }
}
