#include "read/source/open.h"

#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "read/source/cmake/cmake.h"
#include "read/source/configured.h"
#include "read/source/cxx/survey.h"
#include "read/source/make/make.h"
#include "read/source/python/python.h"

enum { FOLDERS_NAMED = 4 };

static const struct build_course *follow_course(struct tree_reader *reader,
                                                const struct tree_inputs *inputs, bool guess)
{
    const struct source_tree *tree = reader->tree;
    const struct tree_choices *choices = &inputs->choices;
    struct arena scratch = {0};
    struct build_run run = {
        reader,        reader->facts, &scratch, inputs, NEW(reader->arena, struct build_course),
        {tree->entry}, guess,         PASS_WORK};
    if (tree->system == BUILD_CMAKE)
        cmake_follow(&run);
    else if (tree->system == BUILD_MAKE)
        make_follow(&run, tree->root, tree->entry, choices->settings, choices->goals);
    else
        setup_py_follow(&run);
    /* The commands that CMake wrote outrank those worked out here, until something is changed. */
    if (tree->from_commands && !choices->settings.len && !choices->edits.len &&
        !choices->other_toolkit)
        take_configured_commands(&run);
    survey_sources(&run);
    arena_free(&scratch);
    return run.course;
}

static char *key_of(const struct tree_inputs *inputs)
{
    const struct tree_choices *choices = &inputs->choices;
    const strings lists[] = {inputs->flags, choices->settings, choices->variables};
    struct buf key = {0};
    buf_printf(&key, "%s %s %d %s %d", inputs->cuda.text, inputs->toolkit_root, inputs->host.kind,
               inputs->host.version.text, choices->other_toolkit);
    for (size_t i = 0; i < API_LIBRARIES; i++)
        buf_printf(&key, " %d", inputs->releases[i]);
    buf_printf(&key, " %d,", inputs->torch_cuda);
    EACH (cc, inputs->ccs)
        buf_printf(&key, " %d", *cc);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH (word, lists[i])
            buf_printf(&key, "\n%zu%s", i, *word);
    EACH (edit, choices->edits)
        buf_printf(&key, "\n%s:%d:%s", edit->line.file, edit->line.number, edit->after);
    return key.text;
}

static const struct tree_outcome *follow(const struct source_tree *tree,
                                         const struct tree_inputs *inputs)
{
    struct tree_reader *reader = tree->reader;
    struct buf key = {key_of(inputs)};
    void **slot = map_slot(&reader->outcomes, reader->arena, key.text);
    buf_free(&key);
    if (*slot)
        return *slot;
    struct tree_outcome *outcome = *slot = NEW(reader->arena, struct tree_outcome);
    outcome->courses[0] = follow_course(reader, inputs, true);
    if (outcome->courses[0]->guesses.len)
        outcome->courses[1] = follow_course(reader, inputs, false);
    return outcome;
}

static const char *file_in(struct tree_reader *reader, const char *folder, const char *name)
{
    const char *path = path_join(reader->arena, folder, name);
    return reader->access.kind(path) == ENTRY_FILE ? path : NULL;
}

/* A setup.py with no extension may name sources only to ship them. */
static bool speaks_of_cuda(struct tree_reader *reader, const char *path, const char *signs)
{
    size_t length;
    const char *why, *text = reader->access.text(reader->arena, path, &length, &why);
    return mentions(text, signs) && (!ends_with(path, ".py") || mentions(text, "Extension"));
}

/* Of several builds, the first that speaks of CUDA. Many a setup.py or Makefile only runs CMake. */
static void choose_entry(struct source_tree *tree, struct tree_reader *reader)
{
    static const struct {
        const char *name, *sign;
        enum build_system system;
    } entries[] = {{"setup.py", "CUDAExtension .cu' .cu\"", BUILD_SETUP_PY},
                   {"CMakeLists.txt", "cuda add_subdirectory", BUILD_CMAKE},
                   {"GNUmakefile", "nvcc cuda", BUILD_MAKE},
                   {"makefile", "nvcc cuda", BUILD_MAKE},
                   {"Makefile", "nvcc cuda", BUILD_MAKE}};
    for (size_t i = 0; i < 2 * COUNT_OF(entries) && !tree->entry; i++) {
        /* With no sign of it anywhere, setup.py comes last. */
        size_t at = i < COUNT_OF(entries) ? i : (i + 1) % COUNT_OF(entries);
        const char *path = file_in(reader, tree->root, entries[at].name);
        if (path && (i >= COUNT_OF(entries) || speaks_of_cuda(reader, path, entries[at].sign))) {
            tree->entry = path;
            tree->system = entries[at].system;
        }
    }
}

static const char *why_no_entry(struct tree_reader *reader, const struct source_tree *tree)
{
    struct arena *arena = reader->arena;
    strings names = reader->access.list(arena, tree->root), below = {0};
    SORT(names, compare_strings);
    EACH (name, names) {
        if (!ends_with(*name, "/") || **name == '.')
            continue;
        struct source_tree inner = {.root = path_resolve(arena, tree->root, *name)};
        choose_entry(&inner, reader);
        if (inner.entry)
            APPEND(arena, below, tree_path(arena, tree, inner.root));
    }
    return arena_printf(arena, "it has no CMakeLists.txt, Makefile, setup.py or CMakeCache.txt%s%s",
                        below.len ? "; there is one in " : "",
                        below.len ? join_some(arena, below, FOLDERS_NAMED) : "");
}

const char *tree_open(struct source_tree *tree, struct tree_reader *reader, const char *folder,
                      const char *file, bool use_built)
{
    struct arena *arena = reader->arena;
    const char *given = tree->given, *built = path_join(arena, folder, "build");
    *tree =
        (struct source_tree){.root = folder, .given = given, .follow = follow, .reader = reader};
    reader->tree = tree;
    reader->work_left = SURVEY_WORK;
    const char *home =
        file && !same(file, "CMakeCache.txt") ? NULL : read_configured(reader, folder);
    if (file && !home) {
        tree->entry = path_join(arena, folder, file);
        tree->system = same(file, "CMakeLists.txt") ? BUILD_CMAKE
                       : ends_with(file, ".py")     ? BUILD_SETUP_PY
                                                    : BUILD_MAKE;
    } else if (home) {
        tree->build_folder = given;
        tree->given = same(home, folder) ? given : home;
        tree->root = home;
    } else {
        choose_entry(tree, reader);
        if (use_built && tree->entry && tree->system == BUILD_CMAKE &&
            same(read_configured(reader, built), folder))
            tree->build_folder = tree_path(arena, tree, built);
    }
    if (!tree->build_folder) {
        reader->cache = (strings){0};
        reader->commands = tree->entry ? NULL : file_in(reader, folder, "compile_commands.json");
    }
    tree->from_commands = reader->commands;
    if (home && !(tree->entry = file_in(reader, home, "CMakeLists.txt")) && !reader->commands)
        return arena_printf(arena, "it was configured from %s, which is not here", home);
    tree->entry = tree->entry ? tree->entry : reader->commands;
    return tree->entry ? NULL : why_no_entry(reader, tree);
}
