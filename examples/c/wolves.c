// Plants a rumor, runs three minutes of frames, and prints each NPC who hears it.
//
//   cargo build --release
//   cc examples/c/wolves.c -Ibindings/c/include -Ltarget/release -ltownsfolk_c -Wl,-rpath,target/release -o wolves
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "townsfolk.h"

static void check(bool has_worked) {
    if (!has_worked) {
        fprintf(stderr, "%s\n", townsfolk_error());
        exit(1);
    }
}

int main(void) {
    TownsfolkWorld *world = townsfolk_open("{\"scenario\": \"town\", \"set\": {\"npcs\": 200}}");
    check(world);
    check(townsfolk_send(world, "{\"type\": \"subscribe\", \"everyone\": true, \"feeds\": [\"learn\"]}"));
    check(townsfolk_send(world, "{\"type\": \"raise\", \"text\": \"Wolves!\", \"witnesses\": [\"guard 1\"],"
                                " \"tags\": {\"everyone\": 300}}"));

    for (int frame = 0; frame < 180 * 50; frame++) {
        check(townsfolk_advance(world, 0.02));
        // Each message is JSON, which a game hands to the parser that it has.
        for (const char *message; (message = townsfolk_poll(world));) {
            if (strstr(message, "Wolves!")) puts(message);
        }
    }

    size_t length;
    const uint8_t *save = townsfolk_save(world, &length);
    check(save && townsfolk_step(world, 100) && townsfolk_load(world, save, length));
    const char *digest = townsfolk_call(world, "{\"type\": \"digest\"}");
    check(digest);
    puts(digest);
    townsfolk_close(world);
}
