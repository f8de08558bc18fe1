#include "render/words/words.h"

#include <string.h>

#include "facts/facts.h"

enum { SOURCES_NAMED = 3, LONGEST_HOST_LIST = 200 };

#define FORMATTED(text, arena, format)                                                             \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    const char *text = arena_vprintf(arena, format, args);                                         \
    va_end(args)

void claim(const struct words *words, const char *format, ...)
{
    FORMATTED(text, words->arena, format);
    words->wording->message = text;
}

void detail(const struct words *words, const char *format, ...)
{
    FORMATTED(text, words->arena, format);
    APPEND(words->arena, words->wording->evidence, text);
}

void foresee(const struct words *words, const char *format, ...)
{
    FORMATTED(text, words->arena, format);
    const struct log_evidence *log = words->finding->from_log;
    if (!log || !log->symptom)
        detail(words, "you will see: %s", text);
}

static void add_advice(const struct words *words, const char *command, const char *summary,
                       bool root)
{
    /* A Dockerfile's line is no command for this shell. */
    bool example = command && (has_word(command, "...") || starts_with(command, "RUN ") ||
                               starts_with(command, "ENV "));
    APPEND(words->arena, words->wording->fixes,
           in_shell_of(
               words->arena, words->machine,
               (struct action){summary, example ? NULL : command, example ? command : NULL, root}));
}

void advise(const struct words *words, const char *command, const char *format, ...)
{
    FORMATTED(text, words->arena, format);
    add_advice(words, command, text, false);
}

void advise_root(const struct words *words, const char *command, const char *format, ...)
{
    FORMATTED(text, words->arena, format);
    add_advice(words, command, text, true);
}

const char *the_gpu(const struct words *words)
{
    return words->finding->gpu ? gpu_title(words->arena, words->finding->gpu) : "an unnamed GPU";
}

const char *the_driver(const struct words *words)
{
    return driver_title(words->arena, words->machine);
}

const char *some_files(struct arena *arena, binary_list binaries, size_t most)
{
    strings names = {0};
    EACH (binary, binaries)
        APPEND(arena, names, binary_short_path(*binary));
    return join_some(arena, names, most);
}

const char *some_hosts(struct arena *arena, const char *hosts)
{
    return strnlen(hosts, LONGEST_HOST_LIST + 1) > LONGEST_HOST_LIST
               ? arena_printf(arena, "%.*s...", LONGEST_HOST_LIST, hosts)
               : hosts;
}

static const char *then(struct arena *arena, const char *first, const char *between,
                        const char *second)
{
    return first && second ? arena_printf(arena, "%s%s%s", first, between, second)
           : first         ? first
                           : second;
}

/* Several steps as one fix. */
static struct action word_fix(struct arena *arena, change_list steps)
{
    struct action fix = {0};
    const char *line = NULL;
    bool example = false;
    EACH (step, steps) {
        action_list actions = word_change(arena, *step);
        EACH (action, actions) {
            fix.summary = then(arena, fix.summary, "; then ", action->summary);
            fix.needs_root |= action->needs_root;
            line = then(arena, line, " && ", action_line(action));
            example |= action->example != NULL;
        }
    }
    *(example ? &fix.example : &fix.command) = line;
    return fix;
}

static void foresee_error(const struct words *words, int error)
{
    const char *text = error ? cuda_error_text(words->facts, error) : NULL;
    if (text)
        foresee(words, "\"%.*s\" (error %d)", (int)strlen(text) - ends_with(text, "."), text,
                error);
    else if (error)
        foresee(words, "CUDA error %d", error);
}

#define KIND_WORDING(kind, name, ...) word_##name,
static void (*const wordings[])(const struct words *) = {FINDING_KINDS(KIND_WORDING)};

struct wording word_finding(struct arena *arena, const struct finding *finding)
{
    const struct world *world = finding->world;
    struct wording wording = {finding, .planned = finding->fixes.len, .files = finding->sources};
    struct words words = {arena,          world->facts,          finding,
                          world->machine, &world->machine->host, world->toolchain,
                          &wording};
    if (finding->hosts)
        detail(&words, "on %zu node%s: %s", finding->host_count, plural(finding->host_count),
               some_hosts(arena, finding->hosts));
    EACH (fix, finding->fixes)
        APPEND(arena, wording.fixes, word_fix(arena, fix->steps));
    if (finding->binaries.len && !finding->sources.len)
        RESERVE(arena, wording.files, finding->binaries.len);
    EACH (binary, finding->binaries)
        if (!finding->sources.len && (*binary)->size)
            APPEND(arena, wording.files, (*binary)->path);
    if (finding->container)
        APPEND(arena, wording.files, finding->container->path);
    if (finding->installation)
        wording.files = (strings){0};
    add_places(&words);
    add_source_line(&words);
    wordings[finding->kind](&words);
    foresee_error(&words, finding->error);
    if (finding->nvcc_said)
        detail(&words, "nvcc said: %.300s", *finding->nvcc_said ? finding->nvcc_said : "nothing");
    if (finding->sources.len)
        detail(&words, "for %s", join_some(arena, finding->sources, SOURCES_NAMED));
    if (finding->from_log)
        add_log_words(&words);
    return wording;
}

strings all_evidence(struct arena *arena, const struct wording *wording)
{
    strings all = {0};
    EACH (line, wording->quotes)
        APPEND(arena, all, *line);
    EACH (line, wording->evidence)
        APPEND(arena, all, *line);
    return all;
}
