#include "read/log/gists.h"

#include <string.h>

#include "read/log/origin.h"
#include "read/log/quote.h"
#include "read/log/sentences.h"

enum {
    LONGEST_REPORT = 64 << 10, /* a longer text is a log, which went on past what it remarked */
    END_LENGTH = 4 << 10,      /* read at its start, and at its end */
    SHAPE_REACH = 8,           /* words, to either side of a shape's first term */
    ABSENCE_REACH = 3,
};

struct term {
    notions affirmed, denied;
    enum { TERM_NEAR, TERM_ABSENT, TERM_IN_TEXT } scope;
    const char *capture; /* the name for the number that must follow, or NULL */
};

struct shape {
    const struct row *row;
    LIST(struct term) terms;
};
typedef LIST(struct shape) shapes;

/* "-find,-load", "!feature", "^gpu" or "+cuda={needs}". */
static struct term term_of(struct arena *arena, const struct vocabulary *vocabulary,
                           const char *text)
{
    struct term term = {.scope = *text == '!'   ? TERM_ABSENT
                                 : *text == '^' ? TERM_IN_TEXT
                                                : TERM_NEAR};
    strings parts = split(arena, text + (term.scope != TERM_NEAR), "={}");
    strings names = split(arena, parts.len ? parts.at[0] : NULL, ",");
    term.capture = parts.len > 1 ? parts.at[1] : NULL;
    EACH (name, names) {
        notions notion = notion_named(vocabulary, *name + strspn(*name, "+-"));
        term.affirmed |= **name == '-' ? 0 : notion;
        term.denied |= **name == '+' ? 0 : notion;
    }
    return term;
}

static bool fits(const struct term *term, const struct sense *sense)
{
    return (term->affirmed & sense->affirmed || term->denied & sense->denied) &&
           (!term->capture || sense->number);
}

/* Those whose terms about the whole text hold. Such a term may name a clue in place of a notion. */
static shapes shapes_for(struct arena *arena, const struct vocabulary *vocabulary,
                         const struct facts *facts, const struct log *log, sentences all)
{
    struct sense whole = {0};
    EACH (sentence, all)
        EACH (sense, sentence->senses) {
            whole.affirmed |= sense->affirmed;
            whole.denied |= sense->denied;
        }
    shapes found = {0};
    EACH_ROW (row, facts, "shapes") {
        struct shape shape = {row};
        strings words = split(arena, row_text(row, "shape"), " ");
        bool holds = true;
        EACH (word, words) {
            struct term term = term_of(arena, vocabulary, *word);
            if (term.scope == TERM_IN_TEXT)
                holds &= term.affirmed || term.denied ? fits(&term, &whole)
                                                      : clue_value(log->clues, *word + 1) != NULL;
            else
                APPEND(arena, shape.terms, term);
        }
        if (holds && shape.terms.len)
            APPEND(arena, found, shape);
    }
    return found;
}

static const struct sense *sense_for(const struct term *term, const struct sentence *sentence,
                                     const struct sense *first)
{
    size_t reach = term->scope == TERM_ABSENT ? ABSENCE_REACH : SHAPE_REACH;
    EACH (sense, sentence->senses)
        if (fits(term, sense) && sense->place + reach >= first->place &&
            sense->place <= first->place + reach)
            return sense;
    return NULL;
}

/* The word that is the shape's first term, if the sentence has the shape; else NULL. */
static const struct sense *match(const struct shape *shape, const struct sentence *sentence)
{
    EACH (first, sentence->senses) {
        bool holds = fits(shape->terms.at, first);
        for (const struct term *term = shape->terms.at + 1;
             holds && term < shape->terms.at + shape->terms.len; term++)
            holds = !sense_for(term, sentence, first) == (term->scope == TERM_ABSENT);
        if (holds)
            return first;
    }
    return NULL;
}

static bool is_known(const struct log *log, const struct symptom *gist)
{
    EACH (known, log->gists)
        if (known->row == gist->row && known->asked <= gist->asked)
            return true;
    EACH (known, log->symptoms)
        if (known->line == gist->line && row_is(known->row, "symptom", "noise"))
            return true;
    return false;
}

/* A writer's own words come first, and what ended a program last. */
static sentences telling_sentences(struct arena *arena, const struct vocabulary *vocabulary,
                                   const struct block *block)
{
    bool is_log = block->length > LONGEST_REPORT || block->lines_before;
    size_t tail = block->length > END_LENGTH ? block->length - END_LENGTH : 0;
    sentences all = {0};
    size_t read = add_sentences(&all, arena, vocabulary, block->text, 0, is_log ? 0 : END_LENGTH);
    add_sentences(&all, arena, vocabulary, block->text, read > tail ? read : tail, block->length);
    return all;
}

void gists_read(struct log *log, struct arena *arena, const struct facts *facts,
                const struct block *block)
{
    const struct vocabulary *vocabulary = vocabulary_of(facts);
    sentences all = telling_sentences(arena, vocabulary, block);
    shapes known = shapes_for(arena, vocabulary, facts, log, all);
    EACH (sentence, all) {
        const struct shape *shape = known.at;
        const struct sense *first = NULL;
        for (size_t i = 0; i < known.len && !first; i++)
            first = match(shape = &known.at[i], sentence);
        if (!first)
            continue;
        struct symptom gist = {
            table_find(facts_table(facts, "symptoms"), "symptom", row_text(shape->row, "symptom")),
            .line = block_line(block, first->start), .asked = block_asks(block, first->end),
            .warned = block_warns(block, first->start), .is_gist = true};
        if (!gist.row || is_known(log, &gist))
            continue;
        gist.quote = block_quote(block, arena, first->start, first->end);
        EACH (term, shape->terms)
            if (term->capture && term->scope == TERM_NEAR)
                APPEND(arena, gist.clues,
                       ((struct clue){term->capture, sense_for(term, sentence, first)->number}));
        add_origins(&gist.clues, arena, block, first->start, first->end);
        APPEND(arena, log->gists, gist);
    }
}
