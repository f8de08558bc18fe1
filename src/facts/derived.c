#include "facts/derived.h"

#include "base/map.h"
#include "base/text.h"

enum { CHAINS = 128 };

struct derived_item {
    struct arena arena; /* in which this struct lives too */
    const struct derivation *kind;
    const char *name;
    void *made;
    struct derived_item *next;
};

struct derived_set {
    const struct facts *facts;
    struct derived_item *chains[CHAINS]; /* each grows at its head, atomically */
};

struct derived_set *derived_new(struct arena *arena, const struct facts *facts)
{
    struct derived_set *set = NEW(arena, struct derived_set);
    set->facts = facts;
    return set;
}

static void close_one(struct derived_item *item, struct arena *arena)
{
    if (item->kind->release)
        item->kind->release(item->made);
    arena_adopt(arena, &item->arena);
}

void derived_close(struct derived_set *set, struct arena *arena)
{
    for (size_t i = 0; i < CHAINS; i++)
        for (; set->chains[i]; set->chains[i] = set->chains[i]->next)
            close_one(set->chains[i], arena);
}

static struct derived_item *find(struct derived_item *item, const struct derivation *kind,
                                 const char *name)
{
    while (item && (item->kind != kind || !same(item->name, name)))
        item = item->next;
    return item;
}

void *derived_get(struct derived_set *set, const struct derivation *kind, const char *name)
{
    struct derived_item **chain = &set->chains[text_hash(name) % CHAINS];
    struct derived_item *head = __atomic_load_n(chain, __ATOMIC_ACQUIRE);
    struct derived_item *known = find(head, kind, name);
    if (known)
        return known->made;
    struct arena arena = {0};
    struct derived_item *own = NEW(&arena, struct derived_item);
    *own = (struct derived_item){arena, kind, .next = head};
    own->name = arena_strdup(&own->arena, name);
    own->made = kind->make(&own->arena, set->facts, own->name);
    while (!known && !__atomic_compare_exchange_n(chain, &own->next, own, false, __ATOMIC_ACQ_REL,
                                                  __ATOMIC_ACQUIRE))
        known = find(own->next, kind, name);
    if (!known)
        return own->made;
    arena = (struct arena){0};
    close_one(own, &arena);
    arena_free(&arena);
    return known->made;
}
