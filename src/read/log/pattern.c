#include "read/log/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/buf.h"
#include "facts/derived.h"
#include "read/log/flat.h"

/* What makes a block in the middle of a long log worth reading line by line. */
static const char *const list_cues[] = {
    "Persistence-M|TCC/WDDM|Driver-Model|UUID: GPU-|query-gpu|Attached GPUs|GPU models and|"
    "CUDA Capable device|ggml_cuda_init",
    "Successfully installed|Successfully uninstalled|Package Version|pip freeze|pip list|pip show|"
    "conda list|packages in environment|relevant libraries|packages in |PyTorch version",
    "_VISIBLE_DEVICES|LD_LIBRARY_PATH|LD_PRELOAD|_ARCH_LIST|CUDA_HOME|SLURM_JOB_ID|_PTX_JIT",
};

/* The end of the escape, class, braces, group or character at `at`. */
static const char *atom_end(const char *at)
{
    if (*at == '\\')
        return at + 1 + (at[1] != '\0');
    if (*at == '{')
        return strchrnul(at, '}') + (strchr(at, '}') != NULL);
    if (*at != '[' && *at != '(')
        return at + 1;
    int depth = *at == '(';
    bool in_class = *at == '[';
    for (at++; *at && (depth || in_class); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (in_class)
            in_class = *at != ']';
        else if (*at == '[')
            in_class = true;
        else
            depth += (*at == '(') - (*at == ')');
    }
    return at;
}

/* Adds the rarest literal of each alternative, outside all groups. */
static void add_cues(struct patterns *patterns, const char *source)
{
    char *literals = arena_alloc(patterns->arena, strlen(source) + 1);
    size_t length = 0, start = 0, best = 0, best_length = 0, best_merit = 0;
    for (const char *at = source, *end;; at = end) {
        end = *at ? atom_end(at) : at;
        bool escaped = *at == '\\' && ispunct((unsigned char)at[1]);
        bool optional = *end == '?' || *end == '*' || (*end == '{' && end[1] == '0');
        if (*at && !optional && (escaped || !strchr("\\[({|.^$?*+~", *at))) {
            literals[length] = flat_byte(at[escaped]);
            length += literals[length] != 0;
            continue;
        }
        size_t merit = cue_merit(patterns->arena, literals + start, length - start);
        if (merit > best_merit) {
            best_merit = merit;
            best = start;
            best_length = length - start;
        }
        start = length;
        if (*at && *at != '|')
            continue;
        add_cue(patterns, literals + best, best_length);
        best_length = best_merit = 0;
        if (!*at)
            return;
    }
}

/* "{driver}" or "(?<driver>", and not "{1,2}" or "(?<!". */
static bool names_value(const char *source)
{
    for (const char *at = source; (at = strpbrk(at, "{<")); at++)
        if (isalpha((unsigned char)at[1]) || at[1] == '_')
            return true;
    return false;
}

/* Each alternative of a signature stands alone, so that a cue runs only its own short pattern. */
static void add_pattern(struct patterns *patterns, const struct row *row, const char *source,
                        bool flat)
{
    for (const char *end = source; source && *source; source = end + (*end != '\0')) {
        for (end = source; *end && !(flat && *end == '|');)
            end = atom_end(end);
        const char *part = arena_strndup(patterns->arena, source, (size_t)(end - source));
        APPEND(patterns->arena, patterns->all,
               ((struct pattern){row, part, flat, names_value(part)}));
        add_cues(patterns, part);
    }
}

static void put_literal(struct buf *out, const char *text)
{
    for (; *text; text++)
        if (flat_byte(*text) && (*text != '.' || text[1]))
            buf_printf(out, "%s%c", isalnum((unsigned char)*text) ? "" : "\\", *text);
}

/* "operation not permitted" is also how a longer message of another error begins. */
static void put_not_longer(struct buf *out, const struct row *error, const char *text)
{
    EACH (other, error->table->rows) {
        const char *longer = row_text(other, "text");
        if (!longer || !starts_with(longer, text) || same(longer, text))
            continue;
        buf_puts(out, "(?!");
        put_literal(out, longer + strlen(text));
        buf_puts(out, ")");
    }
}

/* An error by its names and its message. A message that any program might print, such as "out of
 * memory", counts only after the word CUDA. */
static const char *error_pattern(struct arena *arena, const struct row *error)
{
    static const char *const columns[] = {"name", "driver_name", "text"};
    static const char *const own_words[] = {"CUDA",    "PTX",     "kernel",  "driver",
                                            "texture", "illegal", "device-", "compatibility"};
    static const char after_cuda[] =
        "(cuda.{0,40}?(err|fail|returned|exception).{0,60}?|error:\\[cuda\\]|gpuassert:|"
        "error\\[cuda\\]:|cuda(runtime|driver)\\(|parallel_forfailed:|"
        "cu(mem|ctx|module|launch|stream|device)\\w{2,24}(\\(\\))?(failed|error)?:|"
        "\\.cuh?[:(]\\d+\\)?:|cuinit\\(0?\\):|gpu#?\\d:)\\K";
    struct buf source = {0};
    for (size_t i = 0; i < COUNT_OF(columns) && row_text(error, "symptom"); i++) {
        const char *text = row_text(error, columns[i]);
        bool own = !same(columns[i], "text");
        for (size_t word = 0; text && word < COUNT_OF(own_words); word++)
            own |= strstr(text, own_words[word]) != NULL;
        if (!text)
            continue;
        buf_join(&source, "|", own ? "" : after_cuda);
        put_literal(&source, text);
        if (!own)
            put_not_longer(&source, error, text);
    }
    return source.len ? buf_finish(&source, arena) : NULL;
}

static void *load_table(struct arena *arena, const struct facts *facts, const char *name)
{
    struct patterns *patterns = NEW(arena, struct patterns);
    *patterns = (struct patterns){.arena = arena, .index = cue_index_new(arena)};
    EACH_ROW (row, facts, name)
        add_pattern(patterns, row, row_text(row, "pattern"), true);
    return patterns;
}

static void *load_patterns(struct arena *arena, const struct facts *facts, const char *name)
{
    struct patterns *patterns = load_table(arena, facts, name);
    EACH_ROW (row, facts, "errors")
        add_pattern(patterns, row, error_pattern(arena, row), true);
    EACH_ROW (row, facts, "clues")
        add_pattern(patterns, row, row_text(row, "pattern"), false);
    for (size_t i = 0; i < COUNT_OF(list_cues); i++)
        add_pattern(patterns, NULL, list_cues[i], false);
    return patterns;
}

static void release_patterns(void *made)
{
    const struct patterns *patterns = made;
    EACH (pattern, patterns->all)
        for (size_t i = 0; i < COUNT_OF(pattern->code); i++)
            pcre2_code_free(pattern->code[i]);
}

const struct patterns *patterns_of(const struct facts *facts)
{
    static const struct derivation patterns = {load_patterns, release_patterns};
    return derived_get(facts->derived, &patterns, "signatures");
}

const struct patterns *wordings_of(const struct facts *facts)
{
    static const struct derivation wordings = {load_table, release_patterns};
    return derived_get(facts->derived, &wordings, "wordings");
}

/* What {name} stands for. */
static const char *shape_of(const char *name)
{
    if (has_word("driver module userlib", name))
        return "[2-9]\\d\\d(\\.\\d{1,3}){1,2}";
    if (has_word("level toolkit nvcc built runtime needs", name))
        return "([5-9]|[12]\\d)\\.\\d{1,2}(\\.\\d{1,3})?|([12]\\d|[7-9])0\\d0";
    if (same(name, "target"))
        return "\\d{2,3}+([af](?!or|nd|rch|il|atal|ail))?|\\d{1,2}\\.\\d";
    if (same(name, "library"))
        return "lib[a-z][\\w+-]{1,40}?\\.(so|dylib)(\\.\\d+){0,3}|"
               "(cu|nv|npp|zlib)[\\w-]{1,30}?\\.dll";
    if (same(name, "error"))
        return "\\d{1,3}+";
    return "\\d{1,5}+(\\.\\d{1,5}){0,3}";
}

static const char *expand(const struct pattern *pattern, struct arena *arena)
{
    struct buf regex = {0};
    for (const char *at = pattern->source; *at; at++) {
        if (*at == '\\' && at[1]) {
            buf_add(&regex, at++, 2);
        } else if (*at == '{' && islower((unsigned char)at[1]) && strchr(at, '}')) {
            struct label name = label_printf("%.*s", (int)strcspn(at + 1, "}"), at + 1);
            buf_printf(&regex, "(?<%s>%s)", name.text, shape_of(name.text));
            at = strchr(at, '}');
        } else if (*at == '[') {
            buf_add(&regex, at, (size_t)(atom_end(at) - at));
            at = atom_end(at) - 1;
        } else if (*at == '~') {
            buf_puts(&regex, ".{0,160}?");
        } else if (*at == ' ') {
            buf_puts(&regex, pattern->flat ? "" : "\\s{0,40}");
            at += at[1] == '?';
        } else if (!pattern->flat || !strchr("'\"`", *at)) {
            char c = (char)(pattern->flat ? tolower((unsigned char)*at) : *at);
            buf_add(&regex, &c, 1);
        } else {
            at += at[1] == '?';
        }
    }
    return buf_finish(&regex, arena);
}

const pcre2_code *share_code(pcre2_code **place, pcre2_code *own, bool hot)
{
    if (hot)
        pcre2_jit_compile(own, PCRE2_JIT_COMPLETE);
    pcre2_code *known = NULL;
    if (__atomic_compare_exchange_n(place, &known, own, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return own;
    pcre2_code_free(own);
    return known;
}

const pcre2_code *pattern_code(struct pattern *pattern, bool hot, struct arena *arena,
                               const char **error)
{
    pcre2_code *code = __atomic_load_n(&pattern->code[hot], __ATOMIC_ACQUIRE);
    if (code)
        return code;
    int fault;
    size_t offset;
    code = pcre2_compile((PCRE2_SPTR)expand(pattern, arena), PCRE2_ZERO_TERMINATED,
                         (pattern->flat ? 0 : PCRE2_CASELESS) | PCRE2_MULTILINE | PCRE2_DUPNAMES |
                             PCRE2_NO_AUTO_CAPTURE | PCRE2_NEVER_UTF,
                         &fault, &offset, NULL);
    if (code)
        return share_code(&pattern->code[hot], code, hot);
    PCRE2_UCHAR message[200];
    pcre2_get_error_message(fault, message, sizeof message);
    *error = arena_printf(arena, "%s, in the pattern %s", (char *)message, pattern->source);
    return NULL;
}
