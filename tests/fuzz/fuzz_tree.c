/* The first byte chooses the build's file. Form feeds divide the rest into that file, a.cu, and
 * the text of the files that those may include. */
#include <string.h>

#include "base/path.h"
#include "fuzz.h"
#include "read/source/open.h"
#include "rules/load/targets.h"
#include "rules/toolchain/tree.h"

static const char *entry, *texts[3];

static const char *text_at(const char *path)
{
    const char *name = path_name(path);
    bool included = has_word("a.h a.cmake a.mk a.py a.txt compile_commands.json", name);
    return same(path, entry)                                 ? texts[0]
           : same(name, "a.cu")                              ? texts[1]
           : included || same(path, "/p/sub/CMakeLists.txt") ? texts[2]
                                                             : NULL;
}

static char *text_of(struct arena *arena, const char *path, size_t *length, const char **why)
{
    const char *text = text_at(path);
    *why = "there is no such file";
    *length = text ? strlen(text) : 0;
    return arena_strdup(arena, text);
}

static enum entry_kind kind_of(const char *path)
{
    return text_at(path) ? ENTRY_FILE : has_word("/p /p/sub", path) ? ENTRY_FOLDER : ENTRY_NONE;
}

static strings names_in(struct arena *arena, const char *folder)
{
    return split(arena, same(folder, "/p") ? "a.cu" : NULL, " ");
}

static void each_job(struct arena *arena, size_t count, source_job *job, void *context)
{
    for (size_t i = 0; i < count; i++)
        job(context, i, arena);
}

static const char *no_variable(const void *context, const char *name)
{
    (void)context;
    (void)name;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const entries[] = {"/p/CMakeLists.txt", "/p/Makefile", "/p/setup.py",
                                          "/p/CMakeCache.txt"};
    if (!size)
        return 0;
    struct fuzzed fuzzed;
    fuzz_world(&fuzzed, fuzz_facts(), "sm_80", NULL);
    char *rest = arena_strndup(&fuzzed.arena, (const char *)data + 1, size - 1);
    entry = entries[*data % COUNT_OF(entries)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        texts[i] = strsep(&rest, "\f");
    struct tree_reader reader = {&fuzzed.arena,
                                 fuzz_facts(),
                                 {text_of, kind_of, names_in, arena_strdup, each_job, no_variable},
                                 .described = true};
    struct source_tree tree = {.given = "p"};
    const char *why = tree_open(&tree, &reader, "/p", path_name(entry), false);
    struct toolchain toolchain = {toolkit_of_release(13000), .tree = &tree};
    fuzzed.world.toolchain = &toolchain;
    if (!why)
        tree_outcome_of(&fuzzed.arena, &fuzzed.world);
    bool judged = !why && fuzz_one_in(8, data, size);
    fuzz_finish(&fuzzed, judged ? fuzz_judge(&fuzzed, fuzz_one_in(512, data, size)) : NULL);
    return 0;
}
