/* Turns whatever was pasted into plain ASCII lines, a block at a time. */
#ifndef CUVET_READ_LOG_CLEAN_H
#define CUVET_READ_LOG_CLEAN_H

#include <stdint.h>

#include "base/arena.h"
#include "read/log/prefix.h"

/* Each block repeats the last OVERLAP bytes of the one before, so that no message is cut. */
#ifdef CUVET_FUZZ /* whose short inputs must cross from block to block too */
enum { BLOCK_SIZE = 1280, OVERLAP = 640 };
#else
enum { BLOCK_SIZE = 128 << 10, OVERLAP = 4 << 10 };
#endif

/* A character outside ASCII, for which `text` has a blank. */
struct wide_character {
    uint32_t offset;
    char bytes[4];
};

/* A zeroed block is empty. */
struct block {
    char text[BLOCK_SIZE + 1];
    size_t length;
    uint64_t lines_before;
    int state;
    bool has_tabs;
    size_t wide_count;
    struct wide_character wide[BLOCK_SIZE];
};

/* Adds bytes until the block is full, and gives how many it took. */
size_t block_fill(struct block *block, const char *bytes, size_t length);
void block_mark(struct block *block);
/* Keeps only the overlap. */
void block_advance(struct block *block);

/* Copies `length` bytes of marked text without the marks, and gives the new length. */
size_t unmark(char *to, const char *from, size_t length);
/* The number of the line that holds `offset`, from 1. */
uint64_t block_line(const struct block *block, size_t offset);

#endif
