/* A hash table from strings to pointers, held in an arena. */
#ifndef CUVET_BASE_MAP_H
#define CUVET_BASE_MAP_H

#include "base/arena.h"

/* A zeroed map is empty. */
struct map {
    struct map_entry *entries;
    size_t len, cap;
};

size_t text_hash(const char *text);
/* NULL if `key` is absent. */
void *map_get(const struct map *map, const char *key);
/* The place of `key`'s value, NULL at first; valid until the next map_slot. Copies the key. */
void **map_slot(struct map *map, struct arena *arena, const char *key);
/* Using the map as a set: adds `key`, and says whether it was new. */
bool map_add(struct map *map, struct arena *arena, const char *key);
/* One that can be changed without changing `map`, whose keys it shares. */
struct map map_copy(struct arena *arena, const struct map *map);
/* Sets `key`'s value to NULL, if it has one. */
void map_clear(struct map *map, const char *key);

#endif
