#include "model/log_facts.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/pep440.h"

const struct log_fact log_facts[] = {
    {"nvcc", "nvcc", "nvcc", true},
    {"toolkit", "toolkit", "CUDA", true},
    {"torch", "torch", "PyTorch"},
    {"built", "built_with", "built with CUDA", true},
    {"runtime", "runtime", "CUDA runtime", true},
    {"gcc", "gcc", "GCC"},
    {"clang", "clang", "Clang"},
    {"msvc", "msvc", "MSVC"},
    {"studio", "visual_studio", "Visual Studio"},
    {"glibc", "glibc", "glibc"},
    {0},
};

const char *add_correction(struct arena *arena, clues *corrections, const char *word)
{
    strings sides = split(arena, word, "= \t"), names = {0};
    for (const struct log_fact *fact = log_facts; fact->clue; fact++) {
        APPEND(arena, names, fact->member);
        if (sides.len != 2 || strcasecmp(sides.at[0], fact->member) != 0)
            continue;
        struct clue clue = {fact->clue, sides.at[1], INT_MAX};
        if (!pep440_parse(clue.value).text ||
            (fact->is_release && !cuda_of(version_parse(clue.value))))
            return arena_printf(arena, "--fact %s takes a version, not \"%.80s\"", fact->member,
                                clue.value);
        APPEND(arena, *corrections, clue);
        return NULL;
    }
    return arena_printf(arena, "--fact takes NAME=VERSION, not \"%.80s\"; the names are %s", word,
                        join(arena, names, ", "));
}

/* A message's own value counts only where the message has one. */
static clues replaced(struct arena *arena, clues own, clues corrections)
{
    clues all = {0};
    EACH (clue, own) {
        const char *value = clue_value(corrections, clue->name);
        APPEND(arena, all, ((struct clue){clue->name, value ? value : clue->value, clue->trust}));
    }
    return all;
}

/* Another release of torch has its own CUDA, which its variant or the catalogue gives. */
static void correct_torch(struct arena *arena, struct log *log, const char *version)
{
    struct listed_package torch = {"torch", version, .seen = SEEN_LISTED};
    __typeof__(log->packages) packages = {0};
    EACH (package, log->packages)
        if (!same(package->name, torch.name))
            APPEND(arena, packages, *package);
    APPEND(arena, packages, torch);
    log->packages = packages;
    clues kept = {0};
    EACH (clue, log->clues)
        if (!same(clue->name, "built"))
            APPEND(arena, kept, *clue);
    log->clues = kept;
}

const struct log *log_corrected(struct arena *arena, const struct log *log, clues corrections,
                                const char *python)
{
    struct log *copy = arena_copy(arena, log, sizeof *log);
    if (python)
        copy->python = version_scan(python);
    if (!corrections.len)
        return copy;
    copy->clues = replaced(arena, log->clues, corrections);
    if (clue_value(corrections, "torch"))
        correct_torch(arena, copy, clue_value(corrections, "torch"));
    EACH (clue, corrections)
        APPEND(arena, copy->clues, *clue);
    copy->symptoms = (__typeof__(copy->symptoms)){0};
    EACH (symptom, log->symptoms) {
        APPEND(arena, copy->symptoms, *symptom);
        copy->symptoms.at[copy->symptoms.len - 1].clues =
            replaced(arena, symptom->clues, corrections);
    }
    return copy;
}
