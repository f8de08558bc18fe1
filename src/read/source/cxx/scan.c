/* The one pass that every byte of a tree goes through. */
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "facts/derived.h"
#include "read/source/cxx/file.h"

enum { PLAIN, LETTER, DIGIT, SPECIAL, LONGEST_RAW_MARK = 16, BLOCK = 64 };
/* A name of this length, with a capital or a bar in it, is unlikely to be a project's too. */
enum { DISTINCTIVE = 9 };
enum { SIEVE_BITS = 17, ANYWHERE = 1, QUALIFIED = 2 };

/* Turns away nearly every word that is not wanted. A member counts only after a dot, and a short
 * name of a namespace only after its colons. */
struct cxx_sieve {
    const struct api_table *apis;
    uint8_t places[1 << SIEVE_BITS];
};

#define SIXTEEN(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x
// clang-format off
static const uint8_t classes[256] = {
    3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, SIXTEEN(0),
    0, 0, 3, 3, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0,
    0, SIXTEEN(1), 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1,
    0, SIXTEEN(1), 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0,
};
// clang-format on

static inline bool in_word(char c)
{
    return (uint8_t)(classes[(uint8_t)c] - LETTER) <= DIGIT - LETTER;
}

static bool is_continued(const char *text, const char *newline)
{
    newline -= newline > text && newline[-1] == '\r';
    return newline > text && newline[-1] == '\\';
}

static const char *past_raw_string(const char *at)
{
    size_t length = strcspn(at + 1, "(\n \\\")");
    if (length > LONGEST_RAW_MARK || at[1 + length] != '(')
        return NULL;
    const char *end = strstr(at, label_printf(")%.*s\"", (int)length, at + 1).text);
    return end ? end + length + 2 : at + strlen(at);
}

const char *cxx_past_literal(const char *text, const char *at)
{
    const char *end;
    if (*at == '/' && at[1] == '*')
        return (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at);
    if (*at == '/' && at[1] == '/') {
        while (*(at = strchrnul(at, '\n')) && is_continued(text, at))
            at++;
        return at;
    }
    if (*at != '"' && *at != '\'')
        return at;
    /* 1'000 */
    if (*at == '\'' && at > text && classes[(uint8_t)at[-1]] == DIGIT && in_word(at[1]) &&
        at[2] != '\'')
        return at + 1;
    if (*at == '"' && at > text && at[-1] == 'R' && (end = past_raw_string(at)))
        return end;
    for (end = at + 1; *end && *end != *at && *end != '\n'; end++)
        end += *end != '\\' || !end[1] ? 0 : end[1] == '\r' && end[2] ? 2 : 1;
    return end + (*end == *at);
}

const char *cxx_directive_end(const char *text, const char *at)
{
    while (*(at += strcspn(at, "\n/\"'")) && (*at != '\n' || is_continued(text, at))) {
        const char *past = cxx_past_literal(text, at);
        at = past > at ? past : at + 1;
    }
    return at;
}

static enum directive_kind directive_named(const char *name, size_t length)
{
    static const char *const names[] = {"if",     "ifdef", "ifndef",  "elif",  "else",  "endif",
                                        "define", "undef", "include", "error", "pragma"};
    enum directive_kind kind = DIRECTIVE_IF;
    while (
        kind < DIRECTIVE_OTHER &&
        (*names[kind] != *name || strncmp(names[kind], name, length) != 0 || names[kind][length]))
        kind++;
    return kind;
}

/* Gives where to go on: in a macro's body, or after any other directive. */
static const char *scan_directive(struct arena *arena, struct cxx_file *file, const char *text,
                                  const char *hash)
{
    const char *at = hash;
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    if (at > text && (at[-1] != '\n' || is_continued(text, at - 1)))
        return hash + 1;
    const char *word = hash + 1 + strspn(hash + 1, " \t"), *end = cxx_directive_end(text, word);
    for (at = word; in_word(*at);)
        at++;
    struct cxx_directive directive = {directive_named(word, (size_t)(at - word)),
                                      (uint32_t)(hash - text)};
    enum directive_kind kind = directive.kind;
    const char *name = at += strspn(at, " \t");
    if (kind == DIRECTIVE_OTHER || (kind == DIRECTIVE_PRAGMA && !starts_with(name, "once")))
        return end;
    if (kind == DIRECTIVE_INCLUDE && (*at == '<' || *at == '"'))
        at += 1 + strcspn(at + 1, ">\"\n");
    else if (kind != DIRECTIVE_IF && kind != DIRECTIVE_ELIF && kind != DIRECTIVE_ERROR)
        while (in_word(*at))
            at++;
    directive.name = arena_strndup(arena, name, (size_t)(at - name));
    directive.rest =
        at < end && kind != DIRECTIVE_INCLUDE ? arena_strndup(arena, at, (size_t)(end - at)) : "";
    APPEND(arena, file->directives, directive);
    return kind == DIRECTIVE_DEFINE ? at : end;
}

static void add_use(struct arena *arena, struct cxx_file *file, const char *text, const char *word,
                    const struct api *api)
{
    const char *before = word;
    while (before > text && (unsigned char)before[-1] <= ' ')
        before--;
    char last = (char)(before > text ? before[-1] : 0),
         second = (char)(before > text + 1 ? before[-2] : 0);
    APPEND(arena, file->uses,
           ((struct cxx_use){api, (uint32_t)(word - text),
                             last == '.' || (last == '>' && second == '-'),
                             last == ':' && second == ':', in_word(last)}));
}

unsigned cxx_type_bit(const char *name)
{
    static const char *const types[] = {"double", "half", "nv_bfloat16", "float2", "float4"};
    name += name[0] == '_' && name[1] == '_' ? 2 : 0;
    for (unsigned i = 0; i < COUNT_OF(types); i++)
        if (*name == *types[i] && starts_with(name, types[i]))
            return 1U << i;
    return 0;
}

static const char assembly_words[] = "asm __asm __asm__",
                  type_words[] = "double half half2 __half __half2 nv_bfloat16 nv_bfloat162 "
                                 "__nv_bfloat16 __nv_bfloat162 float2 float4";

bool cxx_is_distinctive(const char *word)
{
    return strlen(word) >= DISTINCTIVE && strpbrk(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
}

/* By a word's first eight bytes, all of which can be read, and its length. */
static inline size_t sieve_place(const char *word, size_t length)
{
    static const char ones[2 * sizeof(uint64_t)] = {-1, -1, -1, -1, -1, -1, -1, -1};
    uint64_t head, mask;
    memcpy(&head, word, sizeof head);
    memcpy(&mask, ones + (length < sizeof mask ? sizeof mask - length : 0), sizeof mask);
    return (size_t)((((head & mask) + length) * 0x9e3779b97f4a7c15U) >> (64 - SIEVE_BITS));
}

static void add_to_sieve(struct cxx_sieve *sieve, const char *word, bool anywhere)
{
    char padded[sizeof(uint64_t)] = {0};
    size_t length = strcspn(word, "( ");
    memcpy(padded, word, length < sizeof padded ? length : sizeof padded);
    sieve->places[sieve_place(padded, length)] |= anywhere ? ANYWHERE | QUALIFIED : QUALIFIED;
}

static void *make_sieve(struct arena *arena, const struct facts *facts, const char *name)
{
    (void)name;
    const struct api_table *apis = apis_of(facts);
    struct cxx_sieve *sieve = NEW(arena, struct cxx_sieve);
    strings own =
        split(arena, arena_printf(arena, "__global__ %s %s", assembly_words, type_words), " ");
    sieve->apis = apis;
    EACH (word, own)
        add_to_sieve(sieve, *word, true);
    const struct api *api;
    for (size_t i = 0; (api = api_at(apis, i)); i++)
        if (api->kind < API_HEADER)
            add_to_sieve(sieve, api->word,
                         api->word == api->name || api->kind == API_NAMESPACE ||
                             (api->kind != API_MEMBER && cxx_is_distinctive(api->word)));
    return sieve;
}

const struct cxx_sieve *cxx_sieve_of(const struct facts *facts)
{
    static const struct derivation sieve = {make_sieve};
    return derived_get(facts->derived, &sieve, "");
}

static void note_word(struct arena *arena, const struct cxx_sieve *sieve, struct cxx_file *file,
                      const char *text, const char *word, size_t length)
{
    const struct api *api = api_with_word(sieve->apis, word, length);
    char spelt[sizeof "__nv_bfloat162"] = "";
    if (!api && length < sizeof spelt)
        memcpy(spelt, word, length);
    if (api || ((*word == 'a' || *word == '_') && has_word(assembly_words, spelt)))
        add_use(arena, file, text, word, api);
    else if (*spelt == '_' && strcmp(spelt, "__global__") == 0)
        file->has_kernel = true;
    else
        file->types |= cxx_type_bit(spelt);
}

/* A bit for each of BLOCK bytes: those of words, and those that may start something else. */
static inline void classify(const char *block, uint64_t *words, uint64_t *special)
{
    *words = *special = 0;
#ifdef __SSE2__
    for (int i = 0; i < BLOCK; i += (int)sizeof(__m128i)) {
        unsigned char c __attribute__((vector_size(sizeof(__m128i))));
        memcpy(&c, block + i, sizeof c);
        *words |= (uint64_t)_mm_movemask_epi8(
                      (__m128i)(((c | 32) - 'a' < 26) | (c - '0' < 10) | (c == '_')))
                  << i;
        *special |= (uint64_t)_mm_movemask_epi8((__m128i)(((c | 1) == '#') | ((c | 8) == '/')))
                    << i;
    }
#else
    for (int i = 0; i < BLOCK; i++) {
        *words |= (uint64_t)in_word(block[i]) << i;
        *special |= (uint64_t)(classes[(uint8_t)block[i]] == SPECIAL && block[i]) << i;
    }
#endif
}

/* Goes through the words before the first special byte. Gives how many bytes it is done with. */
static inline size_t scan_block(struct arena *arena, const struct cxx_sieve *sieve,
                                struct cxx_file *file, const char *text, const char *at,
                                const char *block)
{
    uint64_t words, special;
    classify(block, &words, &special);
    size_t done = special ? (size_t)__builtin_ctzll(special) : BLOCK;
    words &= special ? (special & -special) - 1 : UINT64_MAX;
    uint64_t starts = words & ~(words << 1);
    for (uint64_t ends = ~words & (words << 1); ends; starts &= starts - 1, ends &= ends - 1) {
        size_t start = (size_t)__builtin_ctzll(starts),
               length = (size_t)__builtin_ctzll(ends) - start;
        unsigned found = sieve->places[sieve_place(block + start, length)];
        if (found &&
            (found & ANYWHERE || (at + start > text && strchr(".>:", at[(ptrdiff_t)start - 1]))))
            note_word(arena, sieve, file, text, at + start, length);
    }
    /* A word that runs past the block starts the next. */
    return starts ? (size_t)__builtin_ctzll(starts) : done;
}

void cxx_scan(struct arena *arena, const struct cxx_sieve *sieve, struct cxx_file *file,
              const char *text)
{
    char tail[BLOCK + sizeof(uint64_t)];
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        const char *block = at, *word = at;
        if ((size_t)(end - at) < sizeof tail)
            block = memcpy(memset(tail, 0, sizeof tail), at, (size_t)(end - at));
        size_t done = scan_block(arena, sieve, file, text, at, block);
        at += done < (size_t)(end - at) ? done : (size_t)(end - at);
        if (*at && classes[(uint8_t)*at] == SPECIAL) {
            const char *past =
                *at == '#' ? scan_directive(arena, file, text, at) : cxx_past_literal(text, at);
            at = past > at ? past : at + 1;
        } else if (!done) {
            while (in_word(*at))
                at++;
            note_word(arena, sieve, file, text, word, (size_t)(at - word));
        }
    }
}
