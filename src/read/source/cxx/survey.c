#include "read/source/cxx/survey.h"

#include <string.h>

#include "base/buf.h"
#include "facts/arch.h"
#include "model/toolchain.h"
#include "read/source/cxx/unit.h"

enum { MOST_FAULTS = 200, MOST_LINES = 200, WORTH_THREADS = 32, NEWEST = INT32_MAX };
enum { FIRST_TO_CHECK_PTX = 12090, WORTH_KEEPING = 1000 };

static void read_and_scan(const struct tree_reader *reader, struct arena *arena,
                          struct cxx_file *file)
{
    struct arena scratch = {0};
    size_t length;
    const char *text = reader->access.text(&scratch, file->path, &length, &file->why);
    if (text)
        file->why = memchr(text, 0, length < 4 ? length : 4) ? "it is not UTF-8 text" : NULL;
    if (text && !file->why)
        cxx_scan(arena, reader->sieve, file, skip_bom(text));
    arena_free(&scratch);
}

/* Gives whether it is new, and so is yet to be scanned. */
static bool enter_file(struct tree_reader *reader, const char *path, struct cxx_file **file)
{
    void **slot = map_slot(&reader->sources, reader->arena, path);
    bool fresh = !*slot;
    if (fresh)
        *slot = arena_copy(reader->arena, &(struct cxx_file){arena_strdup(reader->arena, path)},
                           sizeof **file);
    *file = *slot;
    return fresh;
}

/* One that the build writes, or a plan edits, holds for this course alone. */
struct cxx_file *cxx_file_at(struct cxx_survey *survey, const char *path)
{
    struct build_run *run = survey->run;
    struct tree_reader *reader = survey->reader;
    struct cxx_file *file = map_get(&survey->files, path);
    const char *text = file ? NULL : map_get(&run->generated, path);
    EACH (edit, run->inputs->choices.edits)
        if (!file && !text && same(edit->line.file, path))
            text = run_text(run, path, false);
    if (text) {
        file = *map_slot(&survey->files, run->arena, path) = NEW(reader->arena, struct cxx_file);
        *file = (struct cxx_file){arena_strdup(reader->arena, path), .text = text};
        cxx_scan(reader->arena, reader->sieve, file, text);
    } else if (!file && enter_file(reader, path, &file)) {
        read_and_scan(reader, reader->arena, file);
    }
    return file;
}

const char *cxx_file_text(struct cxx_survey *survey, struct cxx_file *file)
{
    struct tree_reader *reader = survey->reader;
    size_t length;
    if (!file->text) {
        const char *text =
            reader->access.text(reader->arena, file->path, &length, &(const char *){0});
        file->text = text ? skip_bom(text) : "";
    }
    return file->text;
}

bool cxx_spend(struct cxx_unit *unit, size_t work)
{
    struct cxx_survey *survey = unit->survey;
    if ((survey->reader->work_left -= (int64_t)work) <= 0) {
        run_gap(survey->run, BUILD_LIMIT, NULL, "its sources take too many steps to go through");
        unit->abandoned = true;
    }
    return !unit->abandoned;
}

const struct api_state *cxx_states(struct cxx_survey *survey, const struct api *api)
{
    const struct tree_inputs *inputs = survey->run->inputs;
    __typeof__(&survey->kept[0]) kept = &survey->kept[(uintptr_t)api / sizeof *api % STATES_KEPT];
    int release = inputs->releases[api->library];
    struct api_state newest[2];
    if (kept->api == api)
        return kept->states;
    kept->api = api;
    api_states(survey->reader->apis, api, release ? release : inputs->oldest[api->library],
               kept->states);
    if (!release) {
        api_states(survey->reader->apis, api, NEWEST, newest);
        kept->states[1] = newest[0];
    }
    return kept->states;
}

struct source_line cxx_line_at(struct cxx_survey *survey, struct cxx_spot spot)
{
    struct cxx_file *file = spot.file;
    uint32_t offset = spot.offset;
    const char *text = cxx_file_text(survey, file), *start = text + strnlen(text, offset);
    if (offset < file->counted)
        file->counted = file->line = 0;
    for (; text + file->counted < start; file->counted++)
        file->line += text[file->counted] == '\n';
    while (start > text && start[-1] != '\n')
        start--;
    return (struct source_line){
        file->path, (int)file->line + 1,
        arena_strndup(survey->reader->arena, start, strcspn(start, "\n") % 4096)};
}

static bool is_new(struct cxx_survey *survey, const struct source_fault *kept, struct cxx_spot spot)
{
    return map_add(&survey->faults, survey->run->arena,
                   arena_printf(survey->run->arena, "%p %p %u %d", (const void *)kept,
                                (void *)spot.file, spot.offset, kept->certain));
}

static void record(struct cxx_survey *survey, const struct compile_group *group,
                   const struct cxx_sighting *sighting)
{
    struct build_run *run = survey->run;
    struct arena *arena = survey->reader->arena;
    struct source_fault fault = sighting->fault;
    void **slot = map_slot(&survey->faults, run->arena,
                           arena_printf(run->arena, "%d %s", fault.kind, fault.name));
    struct source_fault *kept = *slot;
    if (!kept && run->course->faults.len >= MOST_FAULTS)
        return;
    if (!kept || (fault.certain && !kept->certain)) {
        if (!kept)
            APPEND(arena, run->course->faults, kept = *slot = NEW(arena, struct source_fault));
        fault.name = arena_strdup(arena, fault.name);
        fault.needs = arena_strdup(arena, fault.needs);
        fault.span = fault.api ? api_span(survey->reader->apis, fault.api) : fault.span;
        *kept = fault;
    }
    if (kept->lines.len >= MOST_LINES || fault.certain != kept->certain)
        return;
    if (is_new(survey, kept, sighting->use))
        APPEND(arena, kept->lines,
               sighting->use.file ? cxx_line_at(survey, sighting->use) : group->place);
    if (sighting->include.file && is_new(survey, kept, sighting->include))
        APPEND(arena, kept->includes, cxx_line_at(survey, sighting->include));
}

void cxx_add_sighting(struct cxx_unit *unit, struct cxx_sighting sighting)
{
    sighting.fault.target = unit->target;
    APPEND(unit->arena, unit->sightings, sighting);
    record(unit->survey, unit->group, &sighting);
}

void cxx_add_fault(struct cxx_unit *unit, struct source_fault fault, const bool fails[2],
                   struct cxx_file *file, uint32_t offset)
{
    bool known = !fault.api || unit->survey->run->inputs->releases[fault.api->library];
    /* A library whose release is not known is taken to be new enough. */
    if (!fails[1] && (!fails[0] || !known))
        return;
    fault.kind = fails[0] || known ? fault.kind : FAULT_UNMEASURED;
    fault.certain &= fails[0] && fails[1];
    cxx_add_sighting(unit, (struct cxx_sighting){fault, {file, offset}});
}

void cxx_add_gap(struct cxx_unit *unit, enum build_gap_kind kind, const char *name, const char *why)
{
    unit->has_gap = true;
    run_gap(unit->survey->run, kind, name, why);
}

static void judge_spans(struct cxx_unit *unit)
{
    memset(unit->calm, 0, sizeof unit->calm);
    EACH (span, unit->spans) {
        size_t low = 0;
        for (size_t high = span->file->uses.len; low < high;) {
            size_t middle = (low + high) / 2;
            *(span->file->uses.at[middle].offset < span->from ? &low : &high) =
                middle + (span->file->uses.at[middle].offset < span->from);
        }
        for (size_t i = low; i < span->file->uses.len && span->file->uses.at[i].offset < span->to &&
                             cxx_spend(unit, 1);
             i++)
            (span->file->uses.at[i].api ? cxx_judge_use
                                        : cxx_judge_assembly)(unit, span, &span->file->uses.at[i]);
    }
    cxx_judge_device_calls(unit);
}

/* nvcc 12.9 began to check the PTX that it does not assemble, such as the compute_90 of
 * -arch=sm_90a. Gives IMAGE_PTX for such a target, if its GPU has machine code from another. */
static enum image_kind kind_of_pass(gencodes images, struct target arch, int cuda)
{
    bool served = false;
    EACH (image, images) {
        if (image->kind == IMAGE_SASS && !target_compare(image->arch, arch))
            return IMAGE_SASS;
        served |= image->kind == IMAGE_SASS && image->code.cc == arch.cc;
    }
    return served && cuda < FIRST_TO_CHECK_PTX ? IMAGE_PTX : IMAGE_SASS;
}

/* The targets that nvcc makes a pass for, the lowest first, and then the host. */
static gencodes passes_of(struct build_run *run, const struct compile_group *group)
{
    int cuda = cuda_of(run->inputs->cuda);
    struct request asked = nvcc_parse(run->facts, run->arena, group->flags).targets;
    gencodes passes = {0};
    if (asked.keyword && !same(asked.keyword, "native"))
        asked.images = every_target(run->facts, run->arena, cuda, same(asked.keyword, "all-major"));
    else if (asked.keyword)
        EACH (cc, run->inputs->ccs)
            add_plain_once(run->arena, &asked.images, *cc, IMAGE_SASS);
    if (!asked.images.len && !asked.keyword && !asked.error && !group->opaque &&
        !group->wants_gpus && !group->bad_list)
        add_plain_once(run->arena, &asked.images, default_target(run->facts, cuda), IMAGE_SASS);
    EACH (arch, run->facts->archs)
        EACH (image, asked.images)
            if (group->as_cuda && !target_compare(image->arch, arch->target) &&
                toolkit_targets(run->facts, cuda, arch->target))
                add_gencode_once(run->arena, &passes,
                                 (struct gencode){image->arch, image->arch,
                                                  kind_of_pass(asked.images, image->arch, cuda)});
    APPEND(run->arena, passes, (struct gencode){0});
    return passes;
}

/* The preprocessor's work on the pass before stands, unless it depends on the target. */
static void make_pass(struct cxx_unit *unit, struct cxx_file *file, struct gencode pass)
{
    const struct tree_reader *reader = unit->survey->reader;
    int64_t work = reader->work_left;
    unit->target = pass.arch;
    if (unit->asks_target) {
        *unit = (struct cxx_unit){unit->survey, unit->arena, unit->group, pass.arch,
                                  ends_with(file->path, ".c") && !unit->group->as_cuda};
        cxx_preprocess(unit, file);
        cxx_judge_thrust(unit);
        cxx_judge_dispatch(unit);
        unit->by_preprocessor = unit->sightings.len;
    }
    unit->sightings.len = unit->by_preprocessor;
    unit->unassembled = pass.kind == IMAGE_PTX;
    judge_spans(unit);
    if (work - reader->work_left > WORTH_KEEPING && !unit->abandoned && !unit->has_gap)
        cxx_keep_pass(unit, file, pass);
}

static void survey_source(struct cxx_survey *survey, struct compile_group *group, gencodes passes,
                          const char *path)
{
    struct cxx_file *file = cxx_file_at(survey, path);
    struct arena scratch = {0};
    struct cxx_unit unit = {survey, &scratch, group, .asks_target = true};
    bool has_kernels = false, asks_target = true;
    /* A host source that is not there is one that the build writes. */
    if (file->why && (group->as_cuda || run_kind(survey->run, path)))
        run_gap(survey->run, BUILD_UNREAD, path, file->why);
    EACH (pass, passes) {
        if (!asks_target && !pass->arch.cc)
            break;
        const struct cxx_pass *before = cxx_recall_pass(survey, group, file, *pass);
        if (before) {
            EACH (sighting, before->sightings)
                record(survey, group, sighting);
        } else {
            make_pass(&unit, file, *pass);
        }
        asks_target = before ? before->asks_target : unit.asks_target;
        has_kernels |= before ? before->has_kernels : unit.has_kernels;
        group->binds_python |= before ? before->binds_python : unit.binds_python;
        if (unit.abandoned)
            break;
    }
    if (group->as_cuda && (has_kernels || file->why))
        APPEND(survey->reader->arena, group->with_kernels, path);
    arena_free(&scratch);
}

/* A library that has the name of a header goes when that does, as nvToolsExt did. */
static void judge_libraries(struct cxx_survey *survey, const struct compile_group *group)
{
    struct cxx_unit unit = {survey, survey->run->arena, group};
    EACH (name, group->libraries) {
        const struct api *api =
            api_named(survey->reader->apis, arena_printf(unit.arena, "%s.h", *name));
        const struct api_state *states =
            api && api->library == API_CUDA ? cxx_states(survey, api) : NULL;
        if (states)
            cxx_add_fault(&unit,
                          (struct source_fault){FAULT_ABSENT,
                                                arena_printf(unit.arena, "lib%s", *name), api,
                                                .certain = true},
                          (bool[]){states[0].absent, states[1].absent}, NULL, 0);
    }
}

struct scan_jobs {
    const struct tree_reader *reader;
    LIST(struct cxx_file *) files;
};

static void scan_job(void *context, size_t index, struct arena *arena)
{
    const struct scan_jobs *jobs = context;
    read_and_scan(jobs->reader, arena, jobs->files.at[index]);
}

static void scan_sources(struct build_run *run)
{
    struct tree_reader *reader = run->reader;
    struct scan_jobs jobs = {reader};
    struct cxx_file *file;
    EACH (group, run->course->groups)
        EACH (path, (*group)->sources)
            if (!run_is_outside(run, *path) && enter_file(reader, *path, &file))
                APPEND(run->arena, jobs.files, file);
    if (jobs.files.len >= WORTH_THREADS)
        reader->access.each(reader->arena, jobs.files.len, scan_job, &jobs);
    else
        for (size_t i = 0; i < jobs.files.len; i++)
            scan_job(&jobs, i, reader->arena);
}

void survey_sources(struct build_run *run)
{
    struct tree_reader *reader = run->reader;
    struct cxx_survey *survey = NEW(run->arena, struct cxx_survey);
    survey->run = run;
    survey->reader = reader;
    reader->apis = apis_of(reader->facts);
    reader->sieve = cxx_sieve_of(reader->facts);
    survey->absent_submodules = cxx_absent_submodules(run);
    scan_sources(run);
    EACH (each, run->course->groups) {
        struct compile_group *group = *each;
        gencodes passes = passes_of(run, group);
        survey->headers = (struct map){0};
        survey->context = NULL;
        survey->relocatable =
            mentions(join(run->arena, group->flags, " "), "rdc=true -dc device-c");
        EACH (path, group->sources) {
            run->place = group->place;
            if (!run_is_outside(run, *path) && reader->work_left > 0)
                survey_source(survey, group, passes, *path);
        }
    }
    EACH (group, run->course->groups)
        judge_libraries(survey, *group);
    if (reader->work_left <= 0)
        run_gap(run, BUILD_LIMIT, NULL, "its sources take too many steps to go through");
}
