// The loop of `frames` in embedding.rs, through the C library. Its arguments are the options, a command and the frames.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "townsfolk.h"

int main(int count, char **words) {
    TownsfolkWorld *world = count == 4 ? townsfolk_open(words[1]) : NULL;
    if (!world || !townsfolk_step(world, 600) || !townsfolk_call(world, words[2])) return 1;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int frame = atoi(words[3]); frame > 0; frame--) {
        if (!townsfolk_advance(world, 1.0 / 60)) return 1;
        while (townsfolk_poll(world)) {}
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    printf("{\"seconds\": %f, \"end\": %s}", seconds, townsfolk_call(world, "{\"type\": \"digest\"}"));
    townsfolk_close(world);
}
