#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer only the bytes that were asked for may be touched, and a gap follows them,
 * so that overruns show. */
#ifdef CUVET_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GAP = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(at, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(at, size) ((void)0)
enum { GAP = 0 };
#endif

enum { BLOCK_SIZE = 16 * 1024 };
/* Most scratch arenas need no more, and zeroing a whole block would be most of their cost. */
enum { FIRST_BLOCK_SIZE = 992 };

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) char bytes[];
};

__attribute__((weak)) _Noreturn void out_of_memory(void)
{
    abort();
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > BLOCK_SIZE / 4)
        return add_block(arena, size);
    size_t room = (size + GAP + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || room > arena->left) {
        arena->left = arena->next || room > FIRST_BLOCK_SIZE ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
        arena->next = add_block(arena, arena->left);
        ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
    }
    void *memory = arena->next;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    arena->next += room;
    arena->left -= room;
    return memory;
}

void *arena_copy(struct arena *arena, const void *from, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, from, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char start[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(start, sizeof start, format, args);
    if (length < 0)
        out_of_memory();
    char *text = arena_alloc(arena, (size_t)length + 1);
    if ((size_t)length < sizeof start)
        memcpy(text, start, (size_t)length);
    else
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_adopt(struct arena *into, struct arena *from)
{
    while (from->blocks) {
        struct arena_block *block = from->blocks;
        from->blocks = block->next;
        block->next = into->blocks;
        into->blocks = block;
    }
    *from = (struct arena){0};
}

void arena_free(struct arena *arena)
{
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void *list_grow(struct arena *arena, void *items, size_t len, size_t *cap, size_t item_size)
{
    if (len < *cap) {
        memset((char *)items + len * item_size, 0, item_size);
        return items;
    }
    *cap = len ? 2 * len : 4;
    void *grown = arena_alloc(arena, *cap * item_size);
    return len ? memcpy(grown, items, len * item_size) : grown;
}
