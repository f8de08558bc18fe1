/* Building code again, or getting another build of it. */
#include <string.h>

#include "base/path.h"
#include "model/metadata.h"
#include "render/words/words.h"

enum { NAMED = 3 };

static const char *targets_named(struct arena *arena, const struct change *change)
{
    strings sass = {0}, ptx = {0};
    EACH (image, change->images)
        APPEND(arena, *(image->kind == IMAGE_PTX ? &ptx : &sass),
               arena_strdup(arena, target_label("sm_", image->code).text));
    const char *code = arena_printf(arena, "machine code for %s", join_some(arena, sass, sass.len));
    return !ptx.len ? code
                    : arena_printf(arena, "%s%sPTX for %s", sass.len ? code : "",
                                   sass.len ? ", and " : "", join_some(arena, ptx, ptx.len));
}

static const char *owners_named(struct arena *arena, const struct change *change, size_t *count)
{
    struct arena scratch = {0};
    strings names = {0};
    struct map seen = {0};
    EACH (binary, change->binaries) {
        const char *name =
            (*binary)->package ? (*binary)->package->name : binary_short_path(*binary);
        if (map_add(&seen, &scratch, name))
            APPEND(&scratch, names, name);
    }
    *count = names.len;
    const char *named = arena_strdup(arena, join_some(&scratch, names, NAMED));
    arena_free(&scratch);
    return named;
}

/* CMake's plain numbers ask for PTX too, which does no harm beside the machine code. */
static const char *cmake_list(struct arena *arena, const struct change *change)
{
    strings numbers = {0};
    EACH (image, change->images)
        strings_add_once(arena, &numbers, arena_strdup(arena, target_label("", image->code).text));
    return shell_word(arena, join(arena, numbers, ";"));
}

/* A checkout may have torch among its build requirements alone. */
static bool may_build_with_torch(const struct binary *binary)
{
    const struct package *package = binary->package;
    if (needs_torch(binary) || !package || package->source || !package->metadata)
        return true;
    EACH (requirement, package->metadata->requirements)
        if (same(requirement->name, "torch"))
            return true;
    return false;
}

static const char *pip_rebuild(struct arena *arena, const struct change *change)
{
    const struct binary *binary = change->binaries.at[0];
    strings words = {0};
    if (change->value)
        APPEND(arena, words, arena_printf(arena, "NVCC_APPEND_FLAGS=%s", change->value));
    if (change->images.len && may_build_with_torch(binary))
        APPEND(
            arena, words,
            arena_printf(arena, "TORCH_CUDA_ARCH_LIST=%s",
                         shell_word(arena, spell_targets(arena, change->images, DIALECT_TORCH))));
    /* Linkers drop a torch that is not called, so a package may be built either way. */
    if (change->images.len && !needs_torch(binary))
        APPEND(arena, words, arena_printf(arena, "CUDAARCHS=%s", cmake_list(arena, change)));
    APPEND(arena, words, pip_from_source(arena, change->finding->world->facts, binary->package));
    return join(arena, words, " ");
}

/* The command that puts the change's toolkit to use: "" if builds use it already, and NULL if there
 * is no such command. */
static const char *toolkit_command(struct arena *arena, const struct change *change)
{
    const struct world *world = change->finding->world;
    const struct binary *binary = change->binaries.at[0];
    if (binary->windows || world->machine->host.os == OS_WINDOWS)
        return NULL;
    EACH (toolkit, world->toolkits.all)
        if (cuda_of((*toolkit)->version) == change->cuda)
            return *toolkit == world->toolkits.chosen ? "" : use_toolkit_command(arena, *toolkit);
    if (world->demands.pypi_only)
        return NULL;
    return conda_toolkit_command(arena, binary->cpu, change->cuda, needs_torch(binary));
}

static const char *after(struct arena *arena, const char *first, const char *command)
{
    return first && *first ? arena_printf(arena, "%s && %s", first, command) : command;
}

static struct action with_nvcc(struct arena *arena, const struct change *change,
                               const char *summary, const char *first)
{
    const struct binary *binary = change->binaries.at[0];
    const struct world *world = change->finding->world;
    /* A cubin or a PTX file has one target, so flags that are added to the old ones are refused. */
    bool single = false;
    EACH (old, change->binaries)
        single |= (*old)->format == FORMAT_CUBIN || (*old)->format == FORMAT_PTX;
    bool fatbin =
        binary->format == FORMAT_PTX || (binary->format == FORMAT_CUBIN && change->images.len > 1);
    const char *flags = arena_printf(arena, "%s%s%s%s", fatbin ? "-fatbin " : "",
                                     spell_targets(arena, change->images, DIALECT_NVCC),
                                     change->value ? " " : "", change->value ? change->value : "");
    const char *append =
        single || !first || binary->windows || world->machine->host.os == OS_WINDOWS
            ? NULL
            : append_flags_command(arena, world->facts, change->cuda, flags);
    /* Flags that were meant for the other toolkit do not carry over. */
    if (append && *first)
        append =
            after(arena, first,
                  arena_printf(arena, "export NVCC_APPEND_FLAGS=%s", shell_word(arena, flags)));
    /* FindCUDA names its objects TARGET_generated_SOURCE.cu.o. */
    bool find_cuda =
        strstr(path_name(binary->path), "_generated_") && strstr(path_name(binary->path), ".cu.");
    return (struct action){
        fatbin      ? arena_printf(arena, "%s, as a fatbin", summary)
        : find_cuda ? arena_printf(arena,
                                   "%s (FindCUDA ignores CMAKE_CUDA_ARCHITECTURES: add them to "
                                   "CUDA_NVCC_FLAGS, as `cuvet build` of the sources shows)",
                                   summary)
                    : arena_printf(arena, "%s (in CMake: -DCMAKE_CUDA_ARCHITECTURES=%s)", summary,
                                   cmake_list(arena, change)),
        append, after(arena, first, arena_printf(arena, "nvcc %s ...", flags))};
}

struct action word_rebuild(struct arena *arena, const struct change *change)
{
    const struct binary *binary = change->binaries.at[0];
    strings parts = {0};
    bool other = false, known = false;
    size_t count;
    EACH (old, change->binaries) {
        known |= (*old)->toolkit || (*old)->runtime;
        other |= (*old)->toolkit ? (*old)->toolkit != change->cuda
                                 : cuda_major((*old)->runtime) != cuda_major(change->cuda);
    }
    if (other && (known || change->finding->world->machine->driver.cuda || !change->images.len))
        APPEND(arena, parts, arena_printf(arena, "CUDA %s", cuda_label(change->cuda).text));
    if (change->images.len)
        APPEND(arena, parts, targets_named(arena, change));
    if (change->value)
        APPEND(arena, parts, "LZ4 compression");
    const char *summary =
        arena_printf(arena, "rebuild %s with %s", owners_named(arena, change, &count),
                     join(arena, parts, " and "));
    const char *first = other && known ? toolkit_command(arena, change) : "";
    if (!binary->package && !needs_torch(binary))
        return with_nvcc(arena, change, summary, first);
    const char *command = after(arena, first, pip_rebuild(arena, change));
    /* It runs as it stands only with the right toolkit, and where the installer finds the source.
     */
    bool found =
        can_fetch_source(catalogue_new(arena, change->finding->world->facts), binary->package);
    bool runs = first && found;
    return (struct action){
        arena_printf(arena, "%s%s", summary, found ? "" : ", in its source folder"),
        runs ? command : NULL, runs ? NULL : command};
}

struct action word_other_build(struct arena *arena, const struct change *change)
{
    size_t count;
    const char *owners = owners_named(arena, change, &count);
    const char *code =
        change->images.len ? arena_printf(arena, ", with %s", targets_named(arena, change)) : "";
    const char *cuda =
        change->finding->kind == FINDING_EXTENSION_MISMATCH
            ? arena_printf(arena, "%d", cuda_major(change->cuda))
            : arena_printf(arena, "%s%s", cuda_label(change->cuda).text,
                           change->finding->result.load.cause == CAUSE_NO_IMAGE ? ""
                                                                                : " or earlier");
    return (struct action){arena_printf(arena, "install %s of %s for CUDA %s%s",
                                        count > 1 ? "releases" : "a release", owners, cuda, code)};
}
