#include "cli/by_file.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

static const char *unknown_word(struct arena *arena, const char *word)
{
    strings names = {0};
    while (cuvet_question_at(names.len))
        APPEND(arena, names, cuvet_question_at(names.len)->name);
    if (strings_have(names, word))
        return arena_printf(arena, "the command comes before its options: cuvet %s ...", word);
    strings near = nearest(arena, word, names, 1);
    bool message = *word && (strchr(word, ' ') || !word[strspn(word, "0123456789")]);
    const char *hint =
        message    ? arena_printf(arena, "did you mean: cuvet explain %s", shell_word(arena, word))
        : near.len ? arena_printf(arena, "did you mean %s?", near.at[0])
                   : "see cuvet --help";
    return arena_printf(arena, "\"%s\" is not a command or a file; %s", word, hint);
}

static const char *source_hint(struct arena *arena, const char *path)
{
    return arena_printf(arena,
                        "%s is source code; to judge what it loads, use cuvet run -- COMMAND, and "
                        "to see whether it compiles, cuvet build %s",
                        path, shell_word(arena, path_folder(arena, path)));
}

struct by_file command_by_file(struct arena *arena, const cuvet_context *context, strings paths)
{
    struct by_file chosen = {0};
    const char *first_of[CUVET_FILE_SOURCE + 1] = {0};
    EACH (path, paths) {
        cuvet_file_kind kind = cuvet_file_kind_of(context, *path);
        if (kind == CUVET_FILE_MISSING && path == paths.at)
            return (struct by_file){"check", .error = unknown_word(arena, *path)};
        first_of[kind] = first_of[kind] ? first_of[kind] : *path;
        if (kind == CUVET_FILE_SNAPSHOTS)
            APPEND(arena, chosen.snapshots, *path);
    }
    size_t others = paths.len - chosen.snapshots.len;
    /* The command reports each file that it cannot read, and judges the rest. `explain` reads a
     * list of packages as part of a report, but `check` makes nothing of a log. */
    chosen.command = first_of[CUVET_FILE_SOFTWARE]   ? "check"
                     : first_of[CUVET_FILE_LOG]      ? "explain"
                     : first_of[CUVET_FILE_MANIFEST] ? "check"
                     : first_of[CUVET_FILE_BUILD]    ? "build"
                     : others                        ? "check"
                                                     : "doctor";
    if (first_of[CUVET_FILE_SOURCE] && others == 1)
        chosen.error = source_hint(arena, first_of[CUVET_FILE_SOURCE]);
    return chosen;
}
