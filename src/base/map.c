#include "base/map.h"

#include <stdint.h>
#include <string.h>

struct map_entry {
    const char *key;
    void *value;
};

size_t text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return (size_t)(hash ^ hash >> 32);
}

static struct map_entry *probe(const struct map *map, const char *key)
{
    for (size_t i = text_hash(key);; i++) {
        struct map_entry *entry = &map->entries[i & (map->cap - 1)];
        if (!entry->key || strcmp(entry->key, key) == 0)
            return entry;
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->len ? probe(map, key)->value : NULL;
}

void **map_slot(struct map *map, struct arena *arena, const char *key)
{
    if (2 * map->len >= map->cap) {
        struct map old = *map;
        map->cap = old.cap ? 2 * old.cap : 16;
        map->entries = NEW_ARRAY(arena, struct map_entry, map->cap);
        for (size_t i = 0; i < old.cap; i++)
            if (old.entries[i].key)
                *probe(map, old.entries[i].key) = old.entries[i];
    }
    struct map_entry *entry = probe(map, key);
    if (!entry->key) {
        entry->key = arena_strdup(arena, key);
        map->len++;
    }
    return &entry->value;
}

bool map_add(struct map *map, struct arena *arena, const char *key)
{
    void **slot = map_slot(map, arena, key);
    if (*slot)
        return false;
    *slot = map;
    return true;
}

void map_clear(struct map *map, const char *key)
{
    if (map->len)
        probe(map, key)->value = NULL;
}

struct map map_copy(struct arena *arena, const struct map *map)
{
    struct map copy = *map;
    if (map->cap)
        copy.entries = arena_copy(arena, map->entries, map->cap * sizeof *map->entries);
    return copy;
}
