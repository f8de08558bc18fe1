/* The filter in front of the patterns: it finds the literals without which they cannot match. */
#ifndef CUVET_READ_LOG_CUES_H
#define CUVET_READ_LOG_CUES_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "facts/facts.h"

/* Threads share it. */
struct pattern {
    const struct row *row; /* NULL for one that is never run, of which only the cues are of use */
    const char *source;
    bool flat;           /* a signature, which is matched against flat text */
    bool captures;       /* it names a value */
    bool uncued;         /* some alternative has no literal long enough to look for */
    pcre2_code *code[2]; /* interpreted, and as machine code; each is set once, atomically */
};

struct patterns {
    struct arena *arena;
    LIST(struct pattern) all;
    struct cue_index *index;
};

/* How a pattern has fared in one log. */
struct pattern_use {
    unsigned runs, matches;
    bool hot;       /* it was run on enough text to be worth machine code */
    bool unwatched; /* it is seldom run any more, so it counts as cued everywhere */
    bool cued;      /* in this block, between these offsets of the flat text: */
    uint32_t first, last;
};

/* The filter as one log uses it. */
struct cue_watch {
    struct arena *arena;
    const struct patterns *patterns;
    struct pattern_use *uses; /* one for each pattern */
    unsigned *misses;         /* for each cue, the times that a part of it was found alone */
    struct cue_index *tuned;  /* or NULL */
};

enum { SHORTEST_CUE = 8 };

struct cue_index *cue_index_new(struct arena *arena);
/* The more, the less often a healthy log has it; 0 if it is too short to look for. */
size_t cue_merit(struct arena *arena, const char *literal, size_t length);
/* For the pattern that was added last. */
void add_cue(struct patterns *patterns, const char *literal, size_t length);

struct cue_watch cue_watch_new(struct arena *arena, const struct patterns *patterns);
/* Sets `cued` on each pattern that could match in the flat text. */
void patterns_cue(struct cue_watch *watch, const char *flat, size_t length);
/* Looks for another part of each literal that this log is full of, and for no unwatched one. */
void patterns_tune(struct cue_watch *watch);

#endif
