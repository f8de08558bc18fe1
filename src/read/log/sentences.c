#include "read/log/sentences.h"

#include <ctype.h>
#include <string.h>

#include "read/log/prefix.h"

enum {
    MOST_WORDS = 96,    /* after which a sentence is cut */
    NEGATION_REACH = 3, /* words, without those that only fill */
    NUMBER_REACH = 4,
    PAUSE_LENGTH = 2,
    FOLDED_FROM = 50, /* a line this long may go on in the next */
};

struct token {
    char text[LONGEST_WORD + 1];
    size_t start, end;
    bool after_pause; /* such as a comma */
};

struct splitter {
    struct arena *arena;
    const struct vocabulary *vocabulary;
    const char *text;
    struct token tokens[MOST_WORDS];
    size_t count;
    bool paused;
    sentences *all;
};

/* The longest phrase that starts at a token, and its length in `*length`. 1.0 is any version. */
static const struct word_meaning *phrase_at(const struct splitter *splitter, size_t at,
                                            size_t *length)
{
    const struct token *first = &splitter->tokens[at];
    bool is_version = isdigit((unsigned char)*first->text) && strchr(first->text, '.');
    const struct word_meaning *best =
        meaning_of(splitter->vocabulary, is_version ? "1.0" : first->text);
    char phrase[LONGEST_PHRASE * (LONGEST_WORD + 1)], *end = stpcpy(phrase, first->text);
    size_t most = starts_phrase(splitter->vocabulary, first->text) ? LONGEST_PHRASE : 1;
    *length = 1;
    for (size_t more = 1; more < most && at + more < splitter->count; more++) {
        end = stpcpy(stpcpy(end, " "), first[more].text);
        const struct word_meaning *meaning = meaning_of(splitter->vocabulary, phrase);
        best = meaning ? meaning : best;
        *length = meaning ? more + 1 : *length;
    }
    return best;
}

static const char *number_from(const struct splitter *splitter, size_t at)
{
    for (size_t most = at + NUMBER_REACH; at < most && at < splitter->count; at++)
        if (isdigit((unsigned char)*splitter->tokens[at].text))
            return arena_strdup(splitter->arena, splitter->tokens[at].text);
    return NULL;
}

static void negate(struct sense *sense)
{
    notions affirmed = sense->affirmed;
    sense->affirmed = sense->denied;
    sense->denied = affirmed;
}

static void end_sentence(struct splitter *splitter)
{
    struct arena *arena = splitter->arena;
    struct sentence sentence = {0};
    size_t negated = 0, place = 0, length, after_last = SIZE_MAX;
    unsigned last_roles = 0;
    bool supposed = false;
    for (size_t at = 0; at < splitter->count; at += length) {
        const struct token *token = &splitter->tokens[at];
        const struct word_meaning *found = phrase_at(splitter, at, &length);
        struct word_meaning meaning = found ? *found : (struct word_meaning){0};
        supposed = (supposed && !token->after_pause) || meaning.roles & ROLE_SUPPOSES;
        negated = token->after_pause || meaning.roles & ROLE_JOINS ? 0 : negated;
        place += token->after_pause || meaning.roles & ROLE_JOINS ? PAUSE_LENGTH : 0;
        if (supposed || meaning.roles & ROLE_FILLS) {
            /* "not supported on a CPU" denies the support alone. */
            negated = after_last == at && !(last_roles & ROLE_NEGATES_NEXT) ? 0 : negated;
            after_last += after_last == at ? length : 0;
            continue;
        }
        if (meaning.roles & ROLE_NEGATES_LAST && !negated && after_last == at &&
            sentence.senses.at[sentence.senses.len - 1].affirmed)
            negate(&sentence.senses.at[sentence.senses.len - 1]);
        if (meaning.affirmed || meaning.denied) {
            struct sense *sense = PUSH(arena, sentence.senses);
            *sense = (struct sense){
                meaning.affirmed, meaning.denied,       number_from(splitter, at + length), place,
                token->start,     token[length - 1].end};
            if (negated)
                negate(sense);
            sentence.named |= meaning.affirmed | meaning.denied;
            after_last = at + length;
        }
        place++;
        last_roles = meaning.roles;
        negated = meaning.roles & ROLE_NEGATES_NEXT ? NEGATION_REACH : negated - (negated > 0);
    }
    if (sentence.named)
        APPEND(arena, *splitter->all, sentence);
    splitter->count = 0;
}

/* "can't" is cant, and a word that a terminal cut is whole. */
static struct token token_of(const char *text, size_t start, size_t end)
{
    struct token token = {.start = start, .end = end};
    for (size_t at = start, length = 0; at < end && length < LONGEST_WORD; at++)
        if (text[at] > MARK_WRAP && text[at] != '\'')
            token.text[length++] = (char)tolower((unsigned char)text[at]);
    return token;
}

static void add_token(struct splitter *splitter, struct token token)
{
    if (splitter->count == MOST_WORDS)
        end_sentence(splitter);
    token.after_pause = splitter->paused;
    splitter->paused = false;
    splitter->tokens[splitter->count++] = token;
}

static size_t word_end(const char *text, size_t at)
{
    bool is_number = isdigit((unsigned char)text[at]);
    for (at++;; at++) {
        unsigned char c = (unsigned char)text[at], next = c ? (unsigned char)text[at + 1] : 0;
        bool goes_on = is_number ? isdigit(c) || (c == '.' && isdigit(next))
                                 : isalpha(c) || c == '+' || (strchr("_'", c) && isalpha(next));
        if (!goes_on && c != MARK_WRAP && c != MARK_PREFIX)
            return at;
    }
}

/* An exception that the vocabulary lacks says what its name says: GpuNotFoundError. */
static void add_word(struct splitter *splitter, size_t start, size_t end)
{
    const char *text = splitter->text;
    struct token whole = token_of(text, start, end);
    bool parted = (ends_with(whole.text, "error") || ends_with(whole.text, "exception")) &&
                  !meaning_of(splitter->vocabulary, whole.text);
    size_t first = start;
    for (size_t at = start + 1; parted && at < end; at++) {
        if (!isupper((unsigned char)text[at]) ||
            !(islower((unsigned char)text[at - 1]) || islower((unsigned char)text[at + 1])))
            continue;
        add_token(splitter, token_of(text, start, at));
        start = at;
    }
    bool raised = start > first && text[end] == ':';
    add_token(splitter,
              raised ? (struct token){"exception", start, end} : token_of(text, start, end));
}

/* Of what stands between blanks: nothing of an option or a setting, and of a path its last name. */
static size_t readable_start(const char *text, size_t start, size_t end)
{
    size_t first = start + strspn(text + start, "[(`'\""), name = start, slashes = 0;
    if (text[first] == '-' && (text[first + 1] == '-' || isalpha((unsigned char)text[first + 1])))
        return end;
    for (size_t at = start; at < end; at++) {
        if (text[at] == '=' && at > start && isalpha((unsigned char)text[at - 1]) &&
            text[at + 1] != '=' && !slashes)
            return end;
        slashes += text[at] == '/' || text[at] == '\\';
        name = text[at] == '/' || text[at] == '\\' ? at + 1 : name;
    }
    return slashes > 1 ? name : start; /* CUDA/GPU is no path */
}

static void read_chunk(struct splitter *splitter, size_t start, size_t end)
{
    const char *text = splitter->text;
    for (size_t at = readable_start(text, start, end); at < end;) {
        unsigned char c = (unsigned char)text[at];
        bool bound = (c == '>' || c == '<') && text[at + 1] == '=';
        size_t next = isalnum(c) ? word_end(text, at) : at + 1 + bound;
        if (isalnum(c) || bound)
            add_word(splitter, at, next);
        splitter->paused |= c == ',' || (c == ':' && next == end);
        if (strchr(";|", c) ||
            (strchr(".!?", c) && next == end && text[at - (at > start)] != '.') ||
            (c == '.' && next == end && at == start))
            end_sentence(splitter);
        at = next;
    }
}

static const char *line_text(const char *line)
{
    return line + strspn(line, " \1");
}

/* As in the help of a command. */
static bool describes_option(const char *line)
{
    line = line_text(line);
    return line[0] == '-' && isalpha((unsigned char)line[1 + (line[1] == '-')]);
}

/* The next line is indented, which a prefix alone is not. */
static bool is_folded(const char *line, const char *end)
{
    return *end && end - line_text(line) >= FOLDED_FROM && isalpha((unsigned char)end[-1]) &&
           islower((unsigned char)*line_text(end + 1)) && line_text(end + 1)[-1] == ' ';
}

size_t add_sentences(sentences *all, struct arena *arena, const struct vocabulary *vocabulary,
                     const char *text, size_t from, size_t to)
{
    struct splitter splitter = {arena, vocabulary, text, .all = all};
    size_t line = from;
    for (size_t end; line < to && text[line]; line = end + (text[end] != '\0')) {
        end = line + strcspn(text + line, "\n\r");
        for (size_t at = describes_option(text + line) ? end : line; at < end;) {
            at += strspn(text + at, " \1");
            size_t stop = at + strcspn(text + at, " \n\r");
            read_chunk(&splitter, at, stop);
            at = stop;
        }
        if (!is_folded(text + line, text + end))
            end_sentence(&splitter);
    }
    end_sentence(&splitter);
    return line;
}
