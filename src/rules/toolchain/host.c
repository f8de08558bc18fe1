/* The host compiler against the toolkit's bounds, and against data/host-hazards.tsv. */
#include <string.h>

#include "rules/toolchain/stages.h"

/* -DNAME or -UNAME, whichever came last. -DNAME=0 counts as neither. */
static void set_macro(struct arena *arena, strings *traits, char how, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *name = arena_strndup(arena, text, length);
    /* The table asks only about the libraries' own macros, and a project may define thousands. */
    if (*name != '_')
        return;
    EACH (trait, *traits)
        if (strlen(*trait) > 2 && strchr("DU", (*trait)[1]) && same(*trait + 2, name))
            *trait = "";
    if (!same(text + length, "=0"))
        APPEND(arena, *traits, arena_printf(arena, "-%c%s", how, name));
}

static void add_host_option(struct arena *arena, strings *traits, const char *word, bool *optimised)
{
    if (starts_with(word, "-D") || starts_with(word, "-U"))
        set_macro(arena, traits, word[1], word + 2);
    else if (starts_with(word, "-O"))
        *optimised = !same(word, "-O0");
    else
        APPEND(arena, *traits, word);
}

/* The words that the `flags` column of a hazard may ask for. */
static strings traits_of(const struct compilation *compilation)
{
    struct arena *arena = compilation->arena;
    strings traits = {0}, passed = nvcc_values(arena, &compilation->line, "--compiler-options");
    bool optimised = false;
    EACH (word, passed)
        add_host_option(arena, &traits, *word, &optimised);
    EACH (option, compilation->line.options) {
        const char *brief = row_text(option->row, "short");
        bool joined = brief && has_word("-D -U -O", brief);
        strings values =
            split(arena, joined || same(brief, "-include") ? option->value : NULL, ",");
        EACH (value, values)
            add_host_option(arena, &traits,
                            arena_printf(arena, joined ? "%s%s" : "%s=%s", brief, *value),
                            &optimised);
        if (brief && !joined)
            strings_add_once(arena, &traits, brief);
    }
    if (optimised)
        APPEND(arena, traits, "-O");
    if (nvcc_value(&compilation->line, "--std"))
        APPEND(arena, traits,
               arena_printf(arena, "-std=%s", nvcc_value(&compilation->line, "--std")));
    EACH (function, compilation->toolchain->toolkit.mended)
        APPEND(arena, traits, arena_printf(arena, "noexcept=%s", *function));
    return traits;
}

/* Every condition must hold: "A|B" is either, "!A" is not A. */
static bool traits_hold(struct arena *arena, strings traits, const char *text)
{
    strings conditions = split(arena, text, " ");
    EACH (condition, conditions) {
        bool negated = **condition == '!', found = false;
        strings choices = split(arena, *condition + negated, "|");
        EACH (choice, choices)
            found |= strings_have(traits, *choice);
        if (found == negated)
            return false;
    }
    return true;
}

static bool column_holds(const struct row *row, const char *column, struct version version)
{
    return range_holds(range_parse(row_text(row, column)), version);
}

/* MAYBE if it hangs only on a glibc, or a libstdc++ under Clang, that is not known. */
static enum tri applies(const struct compilation *compilation, strings traits,
                        struct version edition, const struct row *row)
{
    const struct compiler *host = &compilation->toolchain->host;
    struct version libstdcxx =
        host->kind == COMPILER_GCC && !host->libstdcxx.count ? host->version : host->libstdcxx;
    const char *compiler = row_text(row, "compiler"), *cpu = row_text(row, "cpu");
    if (!column_holds(row, "cuda", edition) ||
        (compiler && !same(compiler, compiler_key(host->kind))) ||
        !column_holds(row, "version", host->version) ||

        (cpu && !same(cpu, host->cpu ? host->cpu : "x86_64")) ||
        !traits_hold(compilation->arena, traits, row_text(row, "flags")))
        return NO;
    bool c = column_holds(row, "glibc", host->glibc),
         cxx = column_holds(row, "libstdcxx", libstdcxx);
    if (c && cxx)
        return YES;
    bool ruled_out = (!c && host->glibc.count) || (!cxx && (libstdcxx.count || !host->kind));
    return ruled_out || host->kind == COMPILER_MSVC ? NO : MAYBE;
}

/* The first row of each effect that applies. */
struct hazards {
    const struct row *fails, *may_fail, *ignored, *works, *by_headers;
};

static struct hazards find_hazards(const struct compilation *compilation)
{
    struct hazards found = {0};
    strings traits = traits_of(compilation);
    const struct facts *facts = compilation->facts;
    struct version edition = toolkit_edition(facts, compilation->toolchain->toolkit.version);
    EACH_ROW (row, facts, "host-hazards") {
        enum tri holds = applies(compilation, traits, edition, row);
        if (holds == NO)
            continue;
        const struct row **slot = row_is(row, "effect", "works")     ? &found.works
                                  : row_is(row, "effect", "fails")   ? &found.fails
                                  : row_is(row, "effect", "ignored") ? &found.ignored
                                                                     : &found.may_fail;
        if (holds == MAYBE && slot == &found.fails)
            slot = &found.by_headers;
        else if (holds != YES)
            continue;
        if (!*slot)
            *slot = row;
    }
    return found;
}

static void add_hazard(const struct compilation *compilation, const struct row *row,
                       enum severity severity)
{
    if (!row)
        return;
    struct finding *finding = add_finding(compilation->judging, FINDING_HOST_HAZARD, severity);
    finding->row = row;
    if (row_is(row, "effect", "ignored"))
        finding->code = "host-compiler-too-old";
}

struct version_range host_bounds(const struct facts *facts, const struct toolchain *toolchain)
{
    struct version_range own = toolchain->toolkit.bounds.of[toolchain->host.kind];
    struct version_range listed =
        host_row_bounds(host_row(facts, toolchain->toolkit.version)).of[toolchain->host.kind];
    return (struct version_range){own.least.count ? own.least : listed.least,
                                  own.most.count ? own.most : listed.most};
}

/* Gives whether the build stops at the toolkit's check. */
static bool judge_bounds(const struct compilation *compilation, const struct hazards *hazards)
{
    const struct judging *judging = compilation->judging;
    const struct compiler *host = &compilation->toolchain->host;
    struct version_range bounds = host_bounds(compilation->facts, compilation->toolchain);
    bool too_new = bounds.most.count && version_compare_common(host->version, bounds.most) > 0;
    bool too_old = bounds.least.count && version_compare_common(host->version, bounds.least) < 0;
    bool forced = nvcc_has(&compilation->line, "--allow-unsupported-compiler") ||
                  strings_have(traits_of(compilation), "-D__NV_NO_HOST_COMPILER_CHECK");
    /* The header has no lower bound for GCC; only the manual has. */
    bool stops = !forced && (too_new || (too_old && host->kind != COMPILER_GCC));
    if (stops || (too_old && !hazards->fails))
        add_finding(judging, too_new ? FINDING_HOST_TOO_NEW : FINDING_HOST_TOO_OLD,
                    stops ? SEVERITY_ERROR : SEVERITY_WARNING)
            ->version = too_new ? bounds.most : bounds.least;
    else if (too_new && !hazards->fails && !hazards->works)
        add_finding(judging, FINDING_HOST_UNMEASURED, SEVERITY_WARNING);
    else if (!bounds.most.count)
        add_finding(judging, FINDING_HOST_BOUNDS_UNKNOWN, SEVERITY_WARNING);
    return stops;
}

static bool is_for_extension(const struct compilation *compilation, const struct row *row)
{
    return row_text(row, "torch") &&
           (compilation->toolchain->for_torch || compilation->toolchain->tree);
}

/* A trial includes none of PyTorch's headers, so it does not settle this. */
void judge_extension_host(const struct compilation *compilation)
{
    if (!compilation->cuda || !compilation->toolchain->for_torch)
        return;
    const struct row *row = find_hazards(compilation).may_fail;
    int torch = compilation->toolchain->releases[API_TORCH];
    if (!is_for_extension(compilation, row) ||
        (torch && !column_holds(row, "torch", version_parse(cuda_label(torch).text))))
        return;
    struct finding *finding = add_finding(compilation->judging, FINDING_HOST_HAZARD,
                                          torch ? SEVERITY_ERROR : SEVERITY_WARNING);
    finding->row = row;
    finding->doubt = !torch;
}

void judge_host(const struct compilation *compilation)
{
    const struct compiler *host = &compilation->toolchain->host;
    if (host->error)
        add_finding(compilation->judging, FINDING_HOST_MISSING, SEVERITY_ERROR);
    if (host->error || !compilation->cuda)
        return;
    struct hazards hazards = find_hazards(compilation);
    if (host->kind && host->version.count && judge_bounds(compilation, &hazards))
        return;
    if (host->path && !host->kind)
        add_finding(compilation->judging, FINDING_HOST_KIND_UNKNOWN, SEVERITY_WARNING);
    add_hazard(compilation, hazards.fails, SEVERITY_ERROR);
    if (hazards.fails)
        return;
    add_hazard(compilation, hazards.ignored, SEVERITY_WARNING);
    if (!is_for_extension(compilation, hazards.may_fail))
        add_hazard(compilation, hazards.may_fail, SEVERITY_NOTE);
    add_hazard(compilation, hazards.by_headers, SEVERITY_NOTE);
}
