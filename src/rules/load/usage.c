#include "rules/load/usage.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "facts/loading.h"
#include "model/metadata.h"

const struct row *package_loading(const struct facts *facts, const struct package *package)
{
    return package ? loading_of(facts, package->name, package->version) : NULL;
}

bool is_library_package(const struct facts *facts, const struct package *package)
{
    return is_vendor_package(facts, package) ||
           row_is(package_loading(facts, package), "role", "library");
}

/* As in nvidia-cublas-cu12, cupy-cuda12x or jax-cuda13-plugin. */
static int major_in_name(const char *name)
{
    for (const char *at = name; (at = strstr(at, "-cu")); at++) {
        int number = version_scan(at + (starts_with(at, "-cuda") ? 5 : 3)).field[0];
        if (number >= 10)
            return number >= 100 ? number / 10 : number;
    }
    return 0;
}

int package_major(const struct world *world, const struct package *package)
{
    int major = package->cuda ? cuda_major(package->cuda) : major_in_name(package->name);
    if (major)
        return major;
    bool library = is_library_package(world->facts, package);
    EACH (item, world->binaries) {
        const struct binary *binary = *item;
        if (binary->package != package || !binary->runtime)
            continue;
        if (major && major != cuda_major(binary->runtime))
            return 0;
        major = cuda_major(binary->runtime);
    }
    /* Their wheels' names have no major from some release on, whatever built the code in them. */
    int plain_from = row_int(
        table_find(facts_table(world->facts, "libraries"), "pip", package->name), "pip_plain_from");
    if (plain_from > major && !is_conda(package))
        major = plain_from;
    /* NVIDIA's compilers and CUDA's bindings are numbered as the toolkit is. */
    int numbered = version_scan(package->version).field[0];
    bool as_toolkit = strstr(package->name, "cuda-") || strstr(package->name, "nvjitlink");
    return !major && library && as_toolkit && numbered >= 11 ? numbered : major;
}

static uint64_t major_bit(int major)
{
    return major > 0 && major < 64 ? (uint64_t)1 << major : 0;
}

static uint64_t majors_in_use(const struct world *world)
{
    uint64_t majors = 0;
    const struct package *last = NULL;
    bool library = false;
    EACH (item, world->binaries) {
        const struct binary *binary = *item;
        if (binary->package != last)
            library = is_library_package(world->facts, last = binary->package);
        if (!library && !spare_by_row(world, binary, 0))
            majors |= major_bit(cuda_major(binary->runtime));
    }
    EACH (package, world->environment->packages) {
        int major = cuda_major((*package)->cuda) ? cuda_major((*package)->cuda)
                                                 : major_in_name((*package)->name);
        if (major && !is_library_package(world->facts, *package))
            majors |= major_bit(major);
    }
    return majors;
}

/* What a package in use requires is in use, and so is what has overwritten its files. */
static bool claim_for(struct arena *arena, struct map *leftovers, const struct package *user)
{
    strings names = {0};
    for (size_t i = 0; user->metadata && i < user->metadata->requirements.len; i++) {
        const struct requirement *requirement = &user->metadata->requirements.at[i];
        if (map_get(leftovers, requirement->name) &&
            marker_evaluate(requirement->marker, &(struct marker_environment){0}) != MARKER_FALSE)
            APPEND(arena, names, requirement->name);
    }
    for (size_t i = 0; user->metadata && i < user->metadata->damaged.len; i++)
        if (user->metadata->damaged.at[i].by &&
            map_get(leftovers, user->metadata->damaged.at[i].by))
            APPEND(arena, names, user->metadata->damaged.at[i].by);
    EACH (name, names)
        map_clear(leftovers, *name);
    return names.len;
}

struct map leftover_packages(struct arena *arena, const struct world *world)
{
    struct map leftovers = {0};
    uint64_t majors = world->environment ? majors_in_use(world) : 0;
    if (!majors)
        return leftovers;
    package_list packages = world->environment->packages;
    EACH (package, packages) {
        int major = is_library_package(world->facts, *package) ? package_major(world, *package) : 0;
        if (major && !(majors & major_bit(major)))
            map_add(&leftovers, arena, (*package)->name);
    }
    for (bool changed = leftovers.len; changed;) {
        changed = false;
        EACH (package, packages)
            if (!map_get(&leftovers, (*package)->name))
                changed |= claim_for(arena, &leftovers, *package);
    }
    return leftovers;
}

bool is_leftover(const struct map *leftovers, const struct package *package)
{
    return package && map_get(leftovers, package->name);
}

const struct row *row_of_module(const struct world *world, const struct binary *binary)
{
    const struct package *package = binary->package;
    return package && !binary->named ? module_row(world->facts, package->name, package->version,
                                                  binary_short_path(binary))
                                     : NULL;
}

static bool goes_by_torch(const struct world *world, const struct row *row)
{
    return (row_is(row, "loaded", "torch-release") || row_is(row, "loaded", "torch-major")) &&
           environment_torch(world->environment) &&
           !(row_text(row, "unless") && machine_env(world->machine, row_text(row, "unless")));
}

const struct row *chosen_by_torch(const struct world *world, const struct binary *binary)
{
    const struct row *row = row_of_module(world, binary);
    return goes_by_torch(world, row) ? row : NULL;
}

/* 12040 for libbitsandbytes_cuda124.so. */
static int release_in_name(const struct binary *binary)
{
    const char *cuda = strstr(path_name(binary->path), "cuda");
    int digits = version_scan(cuda ? cuda + strlen("cuda") : NULL).field[0];
    return digits < 1000 ? digits / 10 * 1000 + digits % 10 * 10 : 0;
}

const struct binary *torchs_choice(const struct world *world, const struct binary *binary)
{
    const struct row *row = chosen_by_torch(world, binary);
    if (!row)
        return NULL;
    const struct binary *best = NULL;
    int wanted = environment_torch(world->environment)->cuda, least = 0;
    EACH (other, world->binaries) {
        int cuda = (*other)->package == binary->package ? release_in_name(*other) : 0;
        if (cuda != wanted &&
            (cuda_major(cuda) != cuda_major(wanted) || row_is(row, "loaded", "torch-release")))
            continue;
        /* The nearest below comes before any above, and a plain name before a longer one. */
        int distance = (abs(wanted - cuda) + (cuda > wanted ? 1000 : 0)) * 256 +
                       (int)strlen(path_name((*other)->path));
        if (!best || distance < least) {
            best = *other;
            least = distance;
        }
    }
    return best;
}

enum spare spare_by_row(const struct world *world, const struct binary *binary, int cc)
{
    const struct row *row = row_of_module(world, binary);
    if (goes_by_torch(world, row))
        return torchs_choice(world, binary) == binary ? SPARE_NO : SPARE_NOT_CHOSEN;
    if (row_is(row, "loaded", "asked"))
        return SPARE_UNASKED;
    if (!cc || !row_is(row, "loaded", "gpu"))
        return SPARE_NO;
    if (!row_covers_gpu(row, cc))
        return SPARE_OTHER_GPUS;
    return row_lists(row, "fallback_on", cc_label(cc).text) ? SPARE_FALLBACK : SPARE_NO;
}

bool uses_gpu_besides(const struct world *world, const struct package *package)
{
    const struct package *torch = environment_torch(world->environment);
    EACH (binary, world->binaries)
        if ((*binary)->fatbins.len && (*binary)->fatbins.at[0].role != ROLE_EMBEDDED &&
            !needs_torch(*binary) && (!package || (*binary)->package != package) &&
            !is_vendor_package(world->facts, (*binary)->package))
            return true;
    return torch && torch != package;
}

enum applies marker_applies(struct arena *arena, const struct world *world,
                            const struct requirement *requirement)
{
    const struct host *host = &world->machine->host;
    const struct version *python = &world->environment->version;
    struct marker_environment platform = {python->count ? python->text : NULL,
                                          host->os == OS_WINDOWS ? "windows" : "linux", host->cpu};
    if (marker_evaluate(requirement->marker, &platform) != MARKER_FALSE)
        return APPLIES_ALWAYS;
    platform.extras = marker_extras(arena, requirement->marker);
    return marker_evaluate(requirement->marker, &platform) != MARKER_FALSE ? APPLIES_FOR_EXTRA
                                                                           : APPLIES_NEVER;
}
