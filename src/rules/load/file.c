#include "rules/load/file.h"

#include <string.h>

#include "base/demangle.h"
#include "base/map.h"
#include "base/path.h"
#include "facts/library.h"
#include "rules/load/platform.h"
#include "rules/load/units.h"

enum {
    LARGEST_EMPTY_IMAGE = 16 * 1024, /* a larger one is taken to have kernels, unread */
    FIRST_LAZY_RUNTIME = 11070,
    FIRST_ISOLATING_RUNTIME = 12000,
    FIRST_PRIVATE_TEMPLATES = 13000, /* nvcc 13 gives each unit its own template stubs */

};

struct unit_walk {
    const struct setting *setting;
    struct binary *binary;
    struct arena *scratch;
    loads units;
};

/* The image that is cheapest to read: all of a fatbin's have the same kernels. */
static struct image *sample(const struct fatbin *fatbin)
{
    struct image *smallest = NULL;
    EACH (image, fatbin->images)
        if (image->kind <= IMAGE_PTX && !image->opaque &&
            (!smallest || image->size < smallest->size))
            smallest = image;
    return smallest;
}

static const struct payload *whole(const struct setting *setting, struct image *image)
{
    if (image)
        want(setting, image, DEPTH_WHOLE);
    return image && image->payload && image->payload->whole ? image->payload : NULL;
}

/* Rule 12: with no SASS in the linked image, the driver links the relocatable units anew. */
static struct load relink(const struct setting *setting, struct binary *binary)
{
    struct load worst = {0}, missing = {0};
    EACH (fatbin, binary->fatbins) {
        if (fatbin->role != ROLE_RELOCATABLE)
            continue;
        struct load load = judge_fatbin(setting, binary, fatbin);
        if (load.cause == CAUSE_NO_IMAGE)
            missing = missing.fatbin ? missing : load;
        else if (load.outcome > worst.outcome)
            worst = load;
    }
    if (!missing.fatbin || worst.outcome == OUTCOME_FAIL)
        return worst;
    return load_because(worst.fatbin ? CAUSE_HALF_TO_LINK : CAUSE_NOTHING_TO_LINK, missing.fatbin,
                        NULL);
}

static bool is_lto_only(const struct fatbin *fatbin)
{
    EACH (image, fatbin->images)
        if (image->kind != IMAGE_LTO)
            return false;
    return true;
}

static void load_units(struct unit_walk *walk)
{
    struct binary *binary = walk->binary;
    size_t counts[ROLE_TRAILING + 1] = {0};
    EACH (fatbin, binary->fatbins)
        counts[fatbin->role]++;
    bool large = binary_is_large(binary);
    /* A few relocatable objects are one program; many are a library to link parts of. */
    bool one_link = counts[ROLE_LINKED] || counts[ROLE_RELOCATABLE] < MANY_UNITS;
    struct load linked = one_link ? relink(walk->setting, binary) : (struct load){0};
    RESERVE(walk->scratch, walk->units, large ? counts[ROLE_UNIT] + 1 : binary->fatbins.len);
    /* ask_for_embedded follows. */
    struct setting unasking = *walk->setting;
    unasking.asking = false;
    if (linked.fatbin && !counts[ROLE_LINKED])
        APPEND(walk->scratch, walk->units, linked);
    EACH (fatbin, binary->fatbins) {
        if (fatbin->role == ROLE_TRAILING || (fatbin->role == ROLE_RELOCATABLE && one_link) ||
            (fatbin->role == ROLE_EMBEDDED && (large || is_lto_only(fatbin))))
            continue;
        struct load load =
            judge_fatbin(fatbin->role == ROLE_EMBEDDED ? &unasking : walk->setting, binary, fatbin);
        if (fatbin->role == ROLE_LINKED && load.cause == CAUSE_NO_IMAGE && linked.fatbin) {
            load = linked;
            load.outcome = linked.outcome == OUTCOME_NATIVE ? OUTCOME_JIT : linked.outcome;
        }
        APPEND(walk->scratch, walk->units, load);
    }
}

static bool may_be_empty(const struct fatbin *fatbin)
{
    const struct image *image = sample(fatbin);
    if (fatbin->role != ROLE_UNIT && fatbin->role != ROLE_LINKED)
        return false;
    return image ? image->size <= LARGEST_EMPTY_IMAGE || (image->payload && image->payload->whole)
                 : !fatbin->images.len;
}

/* Rule 10: a unit with no kernel, such as the one that nvcc's link step adds, is never launched. */
static loads with_kernels(const struct unit_walk *walk)
{
    bool native_kernels = false;
    EACH (unit, walk->units)
        native_kernels |= unit->outcome == OUTCOME_NATIVE && !may_be_empty(unit->fatbin);
    loads kept = {0};
    RESERVE(walk->scratch, kept, walk->units.len);
    EACH (unit, walk->units) {
        bool matters = unit->outcome != OUTCOME_NATIVE || !native_kernels;
        const struct payload *payload = matters && may_be_empty(unit->fatbin)
                                            ? whole(walk->setting, sample(unit->fatbin))
                                            : NULL;
        /* In a build of PTX alone, the link step's fatbin has no entry at all. */
        bool empty = payload ? !payload->kernels.len
                             : !unit->fatbin->images.len && may_be_empty(unit->fatbin);
        if (!empty)
            APPEND(walk->scratch, kept, *unit);
    }
    return kept;
}

/* Rule 11: PTX that fails while the runtime starts, rather than at its own launch. */
static const struct load *stops_runtime(const struct unit_walk *walk)
{
    int runtime = walk->binary->runtime;
    int release = cuda_major(walk->binary->toolkit) == cuda_major(runtime) ? walk->binary->toolkit
                                                                           : runtime + 999;
    bool at_start =
        runtime && runtime < FIRST_ISOLATING_RUNTIME &&
        (walk->setting->eager || cuda_major(runtime) < 11 || release < FIRST_LAZY_RUNTIME);
    EACH (unit, walk->units) {
        if (unit->outcome != OUTCOME_FAIL || !unit->image || unit->image->kind != IMAGE_PTX ||
            unit->fatbin->role == ROLE_EMBEDDED || unit->fatbin->role == ROLE_MODULE)
            continue;
        const struct payload *payload =
            at_start ? NULL : whole(walk->setting, sample(unit->fatbin));
        if (at_start || (payload && payload->managed))
            return unit;
    }
    return NULL;
}

static bool has_only_templates(const struct payload *payload)
{
    if (!payload)
        return false;
    /* A template's mangled name has its return type, void, after its arguments. */
    EACH (kernel, payload->kernels)
        if (!kernel->external || !starts_with(kernel->name, "_Z") || !strstr(kernel->name, "Ev"))
            return false;
    return payload->kernels.len;
}

/* Rule 13: a template kernel runs if any unit that instantiates it does. */
static loads without_shared_templates(const struct unit_walk *walk, loads units)
{
    const struct setting *setting = walk->setting;
    bool any = false;
    EACH (unit, units)
        if (unit->outcome == OUTCOME_FAIL)
            any |= has_only_templates(whole(setting, sample(unit->fatbin)));
    if (!any || walk->binary->toolkit >= FIRST_PRIVATE_TEMPLATES)
        return units;
    struct map usable = {0};
    EACH (unit, units) {
        const struct payload *payload =
            outcome_works(unit->outcome) ? whole(setting, sample(unit->fatbin)) : NULL;
        for (size_t i = 0; payload && i < payload->kernels.len; i++)
            map_add(&usable, walk->scratch, payload->kernels.at[i].name);
    }
    loads kept = {0};
    EACH (unit, units) {
        const struct payload *payload =
            unit->outcome == OUTCOME_FAIL ? whole(setting, sample(unit->fatbin)) : NULL;
        bool covered = has_only_templates(payload) && unit->fatbin->role == ROLE_UNIT;
        for (size_t i = 0; covered && i < payload->kernels.len; i++)
            covered = map_get(&usable, payload->kernels.at[i].name);
        if (!covered)
            APPEND(walk->scratch, kept, *unit);
    }
    return kept;
}

static size_t count_failing(loads units)
{
    size_t failing = 0;
    EACH (unit, units)
        failing += unit->outcome == OUTCOME_FAIL;
    return failing;
}

static bool is_vendors(const struct unit_walk *walk)
{
    const struct binary *binary = walk->binary;
    const char *name = binary->windows ? binary->dll_name : binary->dynamic.soname;
    return name && library_of(walk->setting->facts, name);
}

/* Leaves the units that a library which picks would load on this GPU. */
static loads picked(const struct unit_walk *walk, loads units)
{
    /* NVIDIA promises that its own libraries run on older drivers of their major, so beside
     * machine code they cannot depend on their PTX. Nobody promises that of other libraries. */
    bool promised = is_vendors(walk), native = false;
    EACH (unit, units)
        native |= unit->outcome == OUTCOME_NATIVE;
    loads kept = {0};
    EACH (unit, units) {
        bool embedded = unit->fatbin->role == ROLE_EMBEDDED;
        bool spare =
            native && (embedded || promised) && unit->image && unit->image->kind == IMAGE_PTX;
        if (!spare && unit->cause != CAUSE_NO_IMAGE && !(embedded && unit->outcome > OUTCOME_JIT))
            APPEND(walk->scratch, kept, *unit);
    }
    return kept;
}

/* Leaves in walk->units those that decide the outcome. */
static struct result fold(struct unit_walk *walk)
{
    loads units = with_kernels(walk);
    struct result result = {walk->setting->cc, .units = units.len, .failing = count_failing(units)};
    bool mixed = result.failing && result.failing < units.len;
    const struct load *failure = NULL;
    if (mixed && picks_by_gpu(walk->setting, units, is_vendors(walk)) &&
        !(failure = unsupported(units))) {
        result.picks = true;
        walk->units = units = picked(walk, units);
    }
    if (!failure && (failure = stops_runtime(walk)))
        result.spreads = result.failing < result.units;
    if (failure) {
        result.load = *failure;
        return result;
    }
    walk->units = units = mixed ? without_shared_templates(walk, units) : units;
    EACH (unit, units)
        if (unit->outcome > result.load.outcome ||
            (unit->outcome == OUTCOME_FAIL && unit->image && !result.load.image))
            result.load = *unit;
    if (result.load.outcome == OUTCOME_FAIL && count_failing(units) < units.len) {
        result.load.outcome = OUTCOME_PARTIAL;
        result.failing = count_failing(units);
    }
    return result;
}

/* Of the thousands of fatbins that a library may embed, only those that decide are worth reading.
 */
static void ask_for_embedded(const struct unit_walk *walk)
{
    EACH (unit, walk->units)
        if (unit->fatbin->role == ROLE_EMBEDDED)
            judge_fatbin(walk->setting, walk->binary, unit->fatbin);
}

static struct result judge_with(struct unit_walk *walk)
{
    const struct setting *setting = walk->setting;
    struct binary *binary = walk->binary;
    struct result result = {.cc = setting->cc};
    enum cause misfit = platform_misfit(setting, binary);
    if (cause_is_platform(misfit))
        result.load = load_because(misfit, NULL, NULL);
    if (result.load.cause || !binary_uses_cuda(binary))
        return result;
    result.load = judge_gpu(setting);
    int runtime = binary->runtime;
    /* A soname gives only the major; the code's toolkit gives the runtime that it was built for. */
    if (runtime >= 11000 && cuda_major(binary->toolkit) == cuda_major(runtime))
        runtime = binary->toolkit;
    if (!result.load.cause)
        result.load = judge_runtime(setting, runtime);
    if (!result.load.cause && !setting->cc && binary->fatbins.len)
        result.load = load_because(CAUSE_UNKNOWN_GPU, NULL, NULL);
    if (result.load.cause)
        return result;
    load_units(walk);
    result = fold(walk);
    if (setting->asking)
        ask_for_embedded(walk);
    if (misfit && result.load.outcome == OUTCOME_JIT)
        result.load = load_because(misfit, NULL, NULL);
    if (setting->unconfirmed && result.load.outcome != OUTCOME_NONE)
        result.load = load_because(CAUSE_UNCONFIRMED, NULL, NULL);
    return result;
}

struct result judge_binary(const struct setting *setting, struct binary *binary)
{
    struct arena scratch = {0};
    struct result result = judge_with(&(struct unit_walk){setting, binary, &scratch, {0}});
    arena_free(&scratch);
    return result;
}

static void name_unit(struct arena *arena, const struct setting *setting,
                      const struct fatbin *fatbin, strings *names)
{
    struct image *image = sample(fatbin);
    const struct payload *payload = whole(setting, image);
    const char *source = image && image->label && *image->label ? image->label : fatbin->member;
    source = source ? path_name(source) : NULL;
    for (size_t i = 0; payload && i < payload->kernels.len && names->len < MOST_KERNELS_NAMED;
         i++) {
        const char *name = kernel_name(arena, payload->kernels.at[i].name);
        if (!ends_with(name, "::EmptyKernel")) /* CUB adds it to every unit */
            strings_add_once(arena, names,
                             source ? arena_printf(arena, "%s (%s)", name, source) : name);
    }
    /* One of the catalogue has no place in a file. */
    if ((!payload || !payload->kernels.len) && (source || fatbin->offset))
        strings_add_once(arena, names,
                         source ? source
                                : arena_printf(arena, "the fatbin at byte %llu",
                                               (unsigned long long)fatbin->offset));
}

strings failing_kernels(struct arena *arena, const struct setting *setting, struct binary *binary)
{
    struct unit_walk walk = {setting, binary, arena, {0}};
    judge_with(&walk);
    strings names = {0};
    EACH (unit, walk.units)
        if (unit->outcome == OUTCOME_FAIL && names.len < MOST_KERNELS_NAMED)
            name_unit(arena, setting, unit->fatbin, &names);
    return names;
}

const struct driver *oldest_driver(const struct setting *setting, struct binary *const *binaries,
                                   size_t count, int after)
{
    struct setting trial = *setting;
    trial.listed = false;
    trial.machine_error = 0;
    trial.jit_missing = false;
    EACH (driver, setting->facts->drivers) {
        trial.driver = *driver;
        bool works = driver->cuda > after && !judge_gpu(&trial).cause;
        for (size_t i = 0; works && i < count; i++) {
            struct load load = judge_binary(&trial, binaries[i]).load;
            works = outcome_works(load.outcome) || load.cause == CAUSE_UNKNOWN_GPU;
        }
        if (works)
            return driver;
    }
    return NULL;
}
