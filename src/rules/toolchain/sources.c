/* The rules for a source tree: each of its commands, what its sources use, and what is not known.
 */
#include <string.h>

#include "base/path.h"
#include "rules/load/targets.h"
#include "rules/toolchain/stages.h"
#include "rules/toolchain/tree.h"

enum { MOST_FAULTS_SHOWN = 8, MOST_GAPS_SHOWN = 3, MOST_COMMANDS = 200 };

/* The last line that names the target, and only targets that are built. */
static struct source_line line_of_target(const struct judging *judging,
                                         const struct build_course *course, gencodes images,
                                         struct target target, struct source_line otherwise)
{
    EACH (line, course->lines) {
        target_mentions mentions = targets_in_text(judging->arena, judging->facts, line->text);
        bool names = false, all_built = true;
        EACH (mention, mentions) {
            names |= !target.cc || !target_compare(mention->target, target);
            all_built &= images_name(images, mention->target);
        }
        otherwise = names && all_built ? *line : otherwise;
    }
    return otherwise;
}

static struct source_line line_of_option(const struct build_course *course,
                                         const struct finding *finding,
                                         struct source_line otherwise)
{
    const char *value = finding->option && finding->option->value ? finding->option->value : NULL;
    EACH (line, course->lines)
        if (value && strlen(value) > 2 && strstr(line->text, value))
            otherwise = *line;
    return otherwise;
}

/* A file for one generation of GPUs, among others, is chosen at run time. */
static bool is_for_some_gpus(const struct compilation *compilation,
                             const struct compile_group *group)
{
    gencodes images = compilation_targets(compilation);
    bool specific = true, named = true;
    EACH (image, images)
        specific &= image->arch.suffix || image->code.suffix;
    EACH (path, group->with_kernels)
        named &=
            images.len && strstr(path_name(*path), label_printf("%d", images.at->code.cc).text);
    return specific || named;
}

static void judge_command(const struct judging *judging, const struct build_course *course,
                          const struct compile_group *group, bool built, bool alone)
{
    struct arena *arena = judging->arena;
    struct world *world = arena_copy(arena, judging->world, sizeof *world);
    world->toolchain = group_toolchain(arena, world->toolchain, group);
    struct judging aside = judging_of(arena, world, NULL);
    struct compilation compilation = compilation_of(&aside, world->toolchain);
    if (!built)
        judge_command_line(&compilation, group->as_cuda);
    else if (alone || !is_for_some_gpus(&compilation, group))
        judge_built(&compilation);
    if (!built && group->other_nvcc)
        add_finding(&aside, FINDING_OTHER_NVCC,
                    world->toolchain->choices.other_toolkit ? SEVERITY_ERROR : SEVERITY_WARNING)
            ->name = group->other_nvcc;
    gencodes images = compilation_targets(&compilation);
    EACH (each, aside.report->findings) {
        struct finding *finding = add_finding(judging, (*each)->kind, (*each)->severity);
        enum topic topic = finding_topic(*each);
        *finding = **each;
        finding->doubt |=
            finding->kind == FINDING_OTHER_NVCC && finding->severity == SEVERITY_WARNING;
        if (topic == TOPIC_TARGETS || topic == TOPIC_BUILT)
            finding->place = line_of_target(
                judging, course, images,
                topic == TOPIC_BUILT ? (struct target){0} : finding->target, group->place);
        else if (topic != TOPIC_HOST)
            finding->place = finding->kind == FINDING_OPTION_TOO_NEW
                                 ? line_of_option(course, finding, group->place)
                                 : group->place;
    }
}

static void judge_commands(const struct judging *judging, const struct build_course *course,
                           bool built)
{
    struct arena *arena = judging->arena;
    struct map seen = {0};
    LIST(const struct compile_group *) distinct = {0};
    EACH (each, course->groups) {
        const struct compile_group *group = *each;
        if (group->by_nvcc &&
            (!built || (group->with_kernels.len && !group->opaque && !group->wants_gpus)) &&
            map_add(&seen, arena,
                    arena_printf(arena, "%d%d%d %s %s %s", group->as_cuda, group->wants_gpus,
                                 group->binds_python, group->bad_list ? group->bad_list : "",
                                 group->other_nvcc ? group->other_nvcc : "",
                                 join(arena, group->flags, " "))))
            APPEND(arena, distinct, group);
    }
    for (size_t i = 0; i < distinct.len && i < MOST_COMMANDS; i++)
        judge_command(judging, course, distinct.at[i], built, distinct.len == 1);
    if (distinct.len > MOST_COMMANDS && !built) {
        static const struct build_gap gap = {BUILD_LIMIT,
                                             .why = "it has over 200 distinct sets of nvcc flags"};
        add_finding(judging, FINDING_TREE_GAP, SEVERITY_WARNING)->build_gap = &gap;
    }
}

static void add_doubt(const struct judging *judging, const struct finding *cause,
                      const struct source_line *guess)
{
    struct finding *finding = add_finding(judging, FINDING_TREE_OPEN, SEVERITY_WARNING);
    finding->name = cause->name ? cause->name : cause->code;
    finding->open.cause = cause;
    finding->open.guess = guess;
    finding->place = cause->place;
}

/* Names that came or went together are one cause, unless each has a replacement to be put in. */
static bool has_same_cause(const struct facts *facts, const struct source_fault *a,
                           const struct source_fault *b)
{
    if (a->header || b->header)
        return same(a->header, b->header);
    return a->api && b->api && a->kind == b->kind && (a->certain || !b->certain) &&
           a->api->library == b->api->library &&
           (a->needs ? same(a->needs, b->needs)
                     : a->span.first == b->span.first && a->span.removed == b->span.removed) &&
           !row_text(api_replacement(facts, a->api), "drop_in") &&
           !row_text(api_replacement(facts, b->api), "drop_in");
}

static void judge_faults(const struct judging *judging, const struct build_course *course)
{
    size_t shown[2] = {0};
    finding_list made = {0};
    EACH (each, course->faults) {
        const struct source_fault *fault = *each;
        struct finding *like = NULL;
        EACH (earlier, made)
            like = has_same_cause(judging->facts, (*earlier)->fault, fault) ? *earlier : like;
        if (like)
            APPEND(judging->arena, like->names,
                   arena_printf(judging->arena, "%s (%s)", fault->name,
                                tree_place(judging->arena, judging->world->toolchain->tree,
                                           fault->lines.at)));
        if (like || shown[fault->certain]++ >= MOST_FAULTS_SHOWN)
            continue;
        bool low = fault->kind == FAULT_TOO_LOW || (fault->kind == FAULT_DIRECTIVE && fault->needs);
        enum finding_kind kind = low ? FINDING_TARGET_TOO_LOW : FINDING_SOURCE_FAULT;
        struct finding *finding =
            fault->certain ? add_finding(judging, kind, SEVERITY_ERROR)
                           : finding_new(judging->arena, judging->world, kind, SEVERITY_ERROR);
        finding->code = fault->kind == FAULT_STANDARD    ? "flag-unsupported"
                        : fault->kind == FAULT_NOT_FOUND ? "library-missing"
                                                         : finding->code;
        finding->fault = fault;
        APPEND(judging->arena, made, finding);
        finding->name = fault->name;
        finding->target = low ? fault->target : finding->target;
        finding->place = *fault->lines.at;
        if (!fault->certain)
            add_doubt(judging, finding, NULL);
    }
}

static void judge_gaps(const struct judging *judging, const struct build_course *course, bool stops)
{
    size_t shown = 0;
    EACH (gap, course->gaps) {
        if ((gap->kind == BUILD_STOPS) != stops || shown++ >= MOST_GAPS_SHOWN)
            continue;
        struct finding *finding = stops ? add_finding(judging, FINDING_TREE_STOPS, SEVERITY_ERROR)
                                        : add_finding(judging, FINDING_TREE_GAP, SEVERITY_WARNING);
        finding->build_gap = gap;
        finding->place = (struct source_line){gap->place.file, gap->place.number};
        finding->name = tree_place(judging->arena, judging->world->toolchain->tree, &gap->place);
    }
}

static const struct compile_group *cuda_group(const struct build_course *course, bool opaque)
{
    EACH (group, course->groups)
        if ((*group)->as_cuda && (!opaque || (*group)->opaque))
            return *group;
    return NULL;
}

static bool runs_badly(const struct report *report)
{
    EACH (finding, report->findings)
        if (finding_topic(*finding) == TOPIC_BUILT && (*finding)->severity == SEVERITY_ERROR)
            return true;
    return false;
}

/* Whatever targets the build asks for, it does no better than with the best for these GPUs. */
static void judge_best_targets(const struct judging *judging)
{
    struct arena *arena = judging->arena;
    struct toolchain best = {judging->world->toolchain->toolkit};
    integers ccs = {0};
    EACH (gpu, judging->report->gpus)
        if ((*gpu)->product.cc)
            APPEND(arena, ccs, (*gpu)->product.cc);
    struct target_choice choice = choose_targets(judging->facts, arena, &best.toolkit, ccs, true);
    EACH (cc, choice.unreached)
        judge_target(judging, &best.toolkit, plain_target(*cc), SEVERITY_ERROR);
    if (choice.unreached.len)
        return;
    best.flags = split(arena, spell_targets(arena, choice.images, DIALECT_NVCC), " ");
    struct compilation compilation = compilation_of(judging, arena_copy(arena, &best, sizeof best));
    judge_built(&compilation);
}

static finding_list judge_course(const struct judging *judging, const struct build_course *course)
{
    struct judging aside = judging_of(judging->arena, judging->world, NULL);
    judge_gaps(&aside, course, true);
    judge_commands(&aside, course, false);
    judge_faults(&aside, course);
    judge_commands(&aside, course, true);
    if (cuda_group(course, true) && cuda_of(judging->world->toolchain->toolkit.version) &&
        !runs_badly(aside.report))
        judge_best_targets(&aside);
    judge_gaps(&aside, course, false);
    return aside.report->findings;
}

/* The guess that most likely decides the targets. */
static const struct source_line *chief_guess(const struct build_course *course)
{
    const struct source_line *chief = course->guesses.at;
    for (size_t i = course->guesses.len; i-- > 0;) {
        const char *text = course->guesses.at[i].text ? course->guesses.at[i].text : "";
        if (strcasestr(text, "arch") || strcasestr(text, "gpu") || strcasestr(text, "cuda") ||
            strcasestr(text, "comput"))
            chief = &course->guesses.at[i];
    }
    return chief;
}

static bool targets_differ(const struct judging *judging, const struct tree_outcome *outcome)
{
    gencodes a = course_targets(judging, outcome->courses[0]),
             b = course_targets(judging, outcome->courses[1]);
    bool differ = a.len && b.len && a.len != b.len;
    EACH (image, a)
        differ |= b.len && !images_name(b, image->code);
    return differ;
}

static void judge_coverage(const struct judging *judging, const struct tree_outcome *outcome)
{
    const struct build_course *first = outcome->courses[0], *second = outcome->courses[1];
    const struct compile_group *opaque = cuda_group(first, true);
    opaque = opaque || !second ? opaque : cuda_group(second, true);
    if (opaque)
        add_finding(judging, FINDING_TREE_TARGETS_OPEN, SEVERITY_WARNING)->place = opaque->place;
    else if (second && targets_differ(judging, outcome))
        add_finding(judging, FINDING_TREE_TARGETS_OPEN, SEVERITY_WARNING)->place =
            *chief_guess(first);
    if (!cuda_group(first, false) && !(second && cuda_group(second, false)))
        add_finding(judging, FINDING_TREE_WITHOUT_CUDA, SEVERITY_WARNING)->names =
            first->options_off;
}

static const char *sameness(struct arena *arena, const struct finding *finding)
{
    return arena_printf(arena, "%d %s %d %d %d %p %s", finding->kind, finding->code,
                        finding->severity, finding->cc,
                        finding->kind == FINDING_UNTARGETABLE ? finding->target.cc : 0,
                        (const void *)finding->row, finding->name ? finding->name : "");
}

void judge_tree(const struct judging *judging)
{
    struct arena *arena = judging->arena;
    const struct toolchain *toolchain = judging->world->toolchain;
    const struct tree_outcome *outcome = tree_outcome_of(arena, judging->world);
    const struct build_course *const *courses = outcome->courses;
    finding_list found[2] = {0};
    struct map in_course[2] = {0}, said = {0};
    if (courses[0]->for_torch)
        judge_torch_major(judging, cuda_of(toolchain->toolkit.version), toolchain->torch_cuda,
                          SEVERITY_ERROR);
    for (size_t i = 0; i < 2 && courses[i]; i++) {
        found[i] = judge_course(judging, courses[i]);
        EACH (finding, found[i])
            map_add(&in_course[i], arena, sameness(arena, *finding));
    }
    for (size_t i = 0; i < 2; i++) {
        EACH (each, found[i]) {
            const struct finding *finding = *each;
            const char *key = sameness(arena, finding);
            bool agreed = !courses[1] || map_get(&in_course[!i], key);
            /* A build that stops on one guess alone is only asking for what it needs. */
            bool asks =
                finding->kind == FINDING_TREE_STOPS ||
                (finding->kind == FINDING_TREE_GAP && (finding->build_gap->kind == BUILD_MAY_STOP ||
                                                       finding->build_gap->kind == BUILD_UNREAD));
            if (!map_add(&said, arena, key) || (!agreed && asks))
                continue;
            if (agreed || finding->severity != SEVERITY_ERROR ||
                finding_topic(finding) == TOPIC_HOST)
                *add_finding(judging, finding->kind, finding->severity) = *finding;
            else
                add_doubt(judging, finding, chief_guess(courses[0]));
        }
    }
    judge_coverage(judging, outcome);
}
