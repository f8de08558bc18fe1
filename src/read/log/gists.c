#include "read/log/gists.h"

#include <string.h>

#include "facts/derived.h"
#include "read/log/origin.h"
#include "read/log/quote.h"
#include "read/log/sentences.h"

enum {
    LONGEST_REPORT = 64 << 10, /* a longer text is a log, which went on past what it remarked */
    END_LENGTH = 4 << 10,      /* read at its start, and at its end */
    SHAPE_REACH = 8,           /* words, to either side of a shape's first term */
    ABSENCE_REACH = 3,
    TROUBLE_REACH = 120, /* bytes, to either side of a name */
};

struct term {
    notions affirmed, denied;
    enum { TERM_NEAR, TERM_ABSENT, TERM_IN_TEXT } scope;
    const char *capture; /* the name for the number that must follow, or NULL */
    const char *text;    /* without its scope's mark */
};

struct shape {
    const struct row *row;
    LIST(struct term) terms, of_text;
};
typedef LIST(struct shape) shapes;

/* "-find,-load", "!feature", "^gpu" or "+cuda={needs}". */
static struct term term_of(struct arena *arena, const struct vocabulary *vocabulary,
                           const char *text)
{
    struct term term = {.scope = *text == '!'   ? TERM_ABSENT
                                 : *text == '^' ? TERM_IN_TEXT
                                                : TERM_NEAR};
    term.text = text + (term.scope != TERM_NEAR);
    strings parts = split(arena, term.text, "={}");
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

static void *load_shapes(struct arena *arena, const struct facts *facts, const char *name)
{
    shapes *all = NEW(arena, shapes);
    EACH_ROW (row, facts, name) {
        struct shape shape = {row};
        strings words = split(arena, row_text(row, "shape"), " ");
        EACH (word, words) {
            struct term term = term_of(arena, vocabulary_of(facts), *word);
            if (term.scope == TERM_IN_TEXT)
                APPEND(arena, shape.of_text, term);
            else
                APPEND(arena, shape.terms, term);
        }
        if (shape.terms.len)
            APPEND(arena, *all, shape);
    }
    return all;
}

/* Those whose terms about the whole text hold. Such a term may name a clue in place of a notion. */
static shapes shapes_for(struct arena *arena, const struct facts *facts, const struct log *log,
                         sentences all)
{
    static const struct derivation parsed = {load_shapes};
    const shapes *known = derived_get(facts->derived, &parsed, "shapes");
    struct sense whole = {0};
    EACH (sentence, all)
        EACH (sense, sentence->senses) {
            whole.affirmed |= sense->affirmed;
            whole.denied |= sense->denied;
        }
    shapes found = {0};
    EACH (shape, *known) {
        bool holds = true;
        EACH (term, shape->of_text)
            holds = holds &&
                    (term->affirmed || term->denied ? fits(term, &whole)
                                                    : clue_value(log->clues, term->text) != NULL);
        if (holds)
            APPEND(arena, found, *shape);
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

static bool is_log(const struct block *block)
{
    return block->length > LONGEST_REPORT || block->lines_before;
}

/* Its line denies something or speaks of an error, and is no aside. */
static bool is_in_trouble(const struct vocabulary *vocabulary, sentences all, const char *text,
                          size_t at)
{
    static const char *const troubles[] = {"error", "crash", "deprecated", "says"};
    notions bad = 0, aside = notion_named(vocabulary, "aside");
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        bad |= notion_named(vocabulary, troubles[i]);
    size_t from = at, to = at + strcspn(text + at, "\n\r");
    while (from && at - from < TROUBLE_REACH && !strchr("\n\r", text[from - 1]))
        from--;
    to = to < at + TROUBLE_REACH ? to : at + TROUBLE_REACH;
    bool trouble = false;
    EACH (sentence, all)
        EACH (sense, sentence->senses) {
            if (sense->start < from || sense->start > to)
                continue;
            if (sense->affirmed & aside)
                return false;
            trouble |= sense->affirmed & bad || sense->denied & ~bad;
        }
    return trouble;
}

static void add_wordings(struct log *log, struct arena *arena, const struct facts *facts,
                         const struct block *block, sentences all, wordings_seen wordings)
{
    EACH (seen, wordings) {
        if ((is_log(block) && seen->start + END_LENGTH < block->length) ||
            is_known(log, &seen->symptom) ||
            (seen->is_name &&
             !(clue_value(log->clues, "gpu-named") &&
               is_in_trouble(vocabulary_of(facts), all, block->text, seen->start))))
            continue;
        APPEND(arena, log->gists, seen->symptom);
    }
}

/* A writer's own words come first, and what ended a program last. */
static sentences telling_sentences(struct arena *arena, const struct vocabulary *vocabulary,
                                   const struct block *block)
{
    size_t tail = block->length > END_LENGTH ? block->length - END_LENGTH : 0;
    sentences all = {0};
    size_t read =
        add_sentences(&all, arena, vocabulary, block->text, 0, is_log(block) ? 0 : END_LENGTH);
    add_sentences(&all, arena, vocabulary, block->text, read > tail ? read : tail, block->length);
    return all;
}

void gists_read(struct log *log, struct arena *arena, const struct facts *facts,
                const struct block *block, wordings_seen wordings)
{
    sentences all = telling_sentences(arena, vocabulary_of(facts), block);
    shapes known = shapes_for(arena, facts, log, all);
    add_wordings(log, arena, facts, block, all, wordings);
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
