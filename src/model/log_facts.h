/* The versions of a log that `explain` shows, and that --fact corrects. */
#ifndef CUVET_MODEL_LOG_FACTS_H
#define CUVET_MODEL_LOG_FACTS_H

#include "model/log.h"

struct log_fact {
    const char *clue;
    const char *member; /* its name in the JSON and for --fact */
    const char *title;
    bool is_release; /* of CUDA */
};

/* Up to one with no `clue`. */
extern const struct log_fact log_facts[];

/* Takes the word of a --fact. Gives NULL, or what is wrong with it. */
const char *add_correction(struct arena *arena, clues *corrections, const char *word);
/* A copy of the log that states these in place of its own, and `python` unless that is NULL. */
const struct log *log_corrected(struct arena *arena, const struct log *log, clues corrections,
                                const char *python);

#endif
