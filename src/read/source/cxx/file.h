/* A source file. Every one is scanned for its directives and the words of the table of APIs; only
 * one in which such a word may be at fault is cut into tokens. Internal to read/source/cxx. */
#ifndef CUVET_READ_SOURCE_CXX_FILE_H
#define CUVET_READ_SOURCE_CXX_FILE_H

#include "read/source/run.h"

enum directive_kind {
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_ERROR,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_OTHER,
};

struct cxx_directive {
    enum directive_kind kind;
    uint32_t offset;
    const char *name; /* of a macro, or a header with its opening bracket or quote; or NULL */
    const char *rest; /* what follows */
};

/* A word of the table, or with no `api` the keyword asm. */
struct cxx_use {
    const struct api *api;
    uint32_t offset;
    bool follows_dot, follows_scope, follows_word;
};

struct cxx_token {
    uint32_t offset, length;
    uint32_t owner; /* the function or macro that it is in, counted from 1; or 0 */
    enum { CXX_END, CXX_WORD, CXX_NUMBER, CXX_STRING, CXX_SIGN } kind : 8;
    bool in_record, in_enum;
};

/* A function with a body, or a macro. Its tokens go from `start`, and its body's from `body`. */
struct cxx_owner {
    const char *name;
    size_t start, named, body, end;
    bool macro, is_template, in_record, in_namespace;
};

struct cxx_file {
    const char *path;
    const char *why; /* it could not be read; or NULL */
    LIST(struct cxx_directive) directives;
    LIST(struct cxx_use) uses;
    bool has_kernel;
    unsigned types; /* the cxx_type_bit of each type that it names */

    const char *text;              /* NULL until it is needed again */
    uint32_t counted, line;        /* the line of the last offset that was asked about */
    LIST(struct cxx_token) tokens; /* with a CXX_END at either end */
    LIST(struct cxx_owner) owners;
    struct cxx_pass *passes; /* that have been kept, of a source */
    struct map places;       /* for each word that was looked for, its tokens */
};

/* scan.c */
const struct cxx_sieve *cxx_sieve_of(const struct facts *facts);
bool cxx_is_distinctive(const char *word);
void cxx_scan(struct arena *arena, const struct cxx_sieve *sieve, struct cxx_file *file,
              const char *text);
/* For the types that overloads are listed by. `name` may go on past the type. */
unsigned cxx_type_bit(const char *name);
/* For a comment, a string or a character that starts at `at`, its end; otherwise `at`. */
const char *cxx_past_literal(const char *text, const char *at);
/* Where the directive that `at` is in ends. */
const char *cxx_directive_end(const char *text, const char *at);

/* tokens.c */
struct cxx_token cxx_next_token(const char *text, const char **at);
void cxx_tokenize(struct arena *arena, struct cxx_file *file);
/* Whether the token is one of the space-separated `words`. Past the ends, none is. */
bool cxx_is(const struct cxx_file *file, size_t at, const char *words);
bool cxx_is_word(const struct cxx_file *file, size_t at);
bool cxx_has(const struct cxx_file *file, size_t from, size_t to, const char *words);
const char *cxx_text(struct arena *arena, const struct cxx_file *file, size_t at);
/* The token that starts at an offset, or 0. */
size_t cxx_token_at(const struct cxx_file *file, uint32_t offset);
/* The bracket that pairs with the one at `at`, forwards or backwards; or 0. */
size_t cxx_partner(const struct cxx_file *file, size_t at);

#endif
