// The C library of townsfolk. This file is generated from src/lib.rs; the manual's page on embedding says how.
//
// Strings are UTF-8 and end in NUL. A pointer that is handed in is NULL, or valid for the length of the call.
// A call that fails gives false or NULL, and townsfolk_error says why. No call unwinds into its caller.

#ifndef TOWNSFOLK_H
#define TOWNSFOLK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A world. One thread at a time may use it.
typedef struct TownsfolkWorld TownsfolkWorld;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the commands and messages.
uint32_t townsfolk_protocol(void);

// Why the last call on this thread failed, or an empty string. It lasts until the next call on this thread.
const char *townsfolk_error(void);

// Opens a world, or gives NULL. `options` is a JSON object: `scenario` (a file, or the name of a built-in) or
// `text`; `set` (keys with their values); `threads`; `folder`; and `background`, which puts the world on a
// thread of its own.
TownsfolkWorld *townsfolk_open(const char *options);

// Joins the world's threads and frees it. NULL is passed over.
void townsfolk_close(TownsfolkWorld *world);

// Lets so many real seconds pass, and runs the ticks that fall due. Call it once a frame. A world in the
// background returns at once.
bool townsfolk_advance(TownsfolkWorld *world,
                       double seconds);

// Runs so many ticks, and waits for them.
bool townsfolk_step(TownsfolkWorld *world, uint32_t ticks);

// Does a command, and waits for it. Gives its `result` or its `error` as JSON, which lasts until the next
// `townsfolk_call` or `townsfolk_load` on this world.
const char *townsfolk_call(TownsfolkWorld *world,
                           const char *command);

// Hands a command in. Its `result` or `error` comes from `townsfolk_poll`. A world in the background returns at once.
bool townsfolk_send(TownsfolkWorld *world,
                    const char *command);

// The next message as JSON, or NULL if none has come. It lasts until the next `townsfolk_poll` on this world.
// It never waits.
const char *townsfolk_poll(TownsfolkWorld *world);

// Saves the world, and sets `length`. The bytes last until the next `townsfolk_save` on this world.
const uint8_t *townsfolk_save(TownsfolkWorld *world, size_t *length);

// Loads what `townsfolk_save` gave, into this world's scenario. Gives what the command `load` does, which lasts
// as that of `townsfolk_call` does. If it is an `error`, the world is as it was.
const char *townsfolk_load(TownsfolkWorld *world,
                           const uint8_t *bytes,
                           size_t length);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TOWNSFOLK_H */
