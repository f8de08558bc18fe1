#include <string.h>
#include <strings.h>

#include "api/gather/environment.h"
#include "api/gather/installer.h"
#include "api/gather/manifests.h"
#include "api/request_machine.h"
#include "api/request_promise.h"
#include "os/linux/files.h"
#include "query/grid.h"
#include "query/survey.h"
#include "render/grid.h"
#include "render/pick.h"
#include "render/text.h"
#include "solve/pick/pick.h"

enum { MOST_REQUIREMENTS = 2000 };

static const struct pick_format {
    const char *name;
    void (*write)(struct page *page, const struct pick *pick, const char *title);
} formats[] = {{"text", text_pick},
               {"json", text_pick},
               {"requirements", requirements_of_pick},
               {"constraints", constraints_of_pick},
               {"pyproject", pyproject_of_pick},
               {"dockerfile", dockerfile_of_pick}};

struct pick_result {
    const struct pick_format *format;
    const struct pick *pick;
    const char *title;
    grid_list grids;
};

static bool is_file_format(const struct pick_result *result)
{
    return result->format->write != text_pick;
}

static bool read_format(cuvet_request *request, struct pick_result *result)
{
    const char *name = request_value(request, "format");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (name ? !strcasecmp(name, formats[i].name) : !i)
            result->format = &formats[i];
    if (!result->format)
        return !request_refuse(request,
                               "--format takes text, json, requirements, constraints, pyproject or "
                               "dockerfile, not \"%s\"",
                               name);
    if (is_file_format(result) && request->compared)
        return !request_refuse(request, "--format %s takes one --driver", name);
    if (same(result->format->name, "json"))
        request->format = OUTPUT_JSON;
    else if (name && request_has(request, "json"))
        return !request_refuse(request, "give either --json or --format %s", name);
    return true;
}

/* A checkout has no name that an installer could look up, and conda's names are not PyPI's. */
static bool read_file(cuvet_request *request, const char *path, struct pick_request *wanted)
{
    struct catalogue *catalogue = catalogue_new(request->arena, request->facts);
    struct step step = {0};
    const char *error =
        gather_requirements(request->arena, path, (struct manifest_choices){0}, &step);
    if (error)
        return !request_refuse(request, "%s", error);
    EACH (declared, step.requirements) {
        struct requirement requirement = declared->requirement;
        requirement.url = declared->checkout ? declared->checkout : requirement.url;
        if (requirement.name && (!requirement.url || strstr(requirement.url, "://")) &&
            (declared->notation != NOTATION_CONDA ||
             catalogue_builds(catalogue, requirement.name).len))
            APPEND(request->arena, wanted->requirements, requirement);
        else if (declared->word.text && !same(requirement.name, "python"))
            APPEND(request->arena, wanted->left_out, declared->word.text);
    }
    EACH (declared, step.constraints)
        APPEND(request->arena, wanted->constraints, declared->requirement);
    wanted->python = step.python.text ? step.python.text : wanted->python;
    wanted->requires_python =
        step.requires_python.len ? step.requires_python : wanted->requires_python;
    return true;
}

static bool read_requirements(cuvet_request *request, struct pick_request *wanted)
{
    strings files = request_values(request, "requirement");
    EACH (word, request->arguments) {
        if (pep440_parse(*word).text && word > request->arguments.at)
            return !request_refuse(request, "a version goes with its package, as in %.100s==%.100s",
                                   word[-1], *word);
        if (strchr(*word, '.') && is_file(*word))
            return !request_refuse(request, "%s is a file; give it as -r %s", *word,
                                   shell_word(request->arena, *word));
        const char *error =
            requirement_parse(PUSH(request->arena, wanted->requirements), request->arena, *word);
        if (error)
            return !request_refuse(request, "\"%.200s\" is no requirement: %s", *word, error);
    }
    EACH (path, files)
        if (!read_file(request, *path, wanted))
            return false;
    if (!wanted->requirements.len && files.len)
        return !request_refuse(request, "%s names no package", files.at[0]);
    if (!wanted->requirements.len)
        return !request_refuse(request, "pick needs a package, as in: cuvet pick torch");
    return wanted->requirements.len <= MOST_REQUIREMENTS ||
           !request_refuse(request, "pick takes at most %d requirements", MOST_REQUIREMENTS);
}

static bool read_installer(cuvet_request *request, const struct pick_result *result,
                           const char **installer)
{
    static const char *const names[] = {"pip", "uv", "uv-project", "poetry", "conda"};
    const char *name = request_value(request, "installer");
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        *installer = strcasecmp(name, names[i]) ? *installer : names[i];
    if (name && !*installer)
        return !request_refuse(
            request, "--installer takes pip, uv, uv-project, poetry or conda, not \"%s\"", name);
    if (is_file_format(result))
        *installer = "pip";
    else if (!name && !request_has(request, "python"))
        *installer = project_installer(request->arena);
    return true;
}

/* A file is to hold everything, so only the Python of an environment counts for it. */
static bool fill_software(cuvet_request *request, const struct pick_result *result)
{
    struct world *world = &request->world;
    const char *python = request_value(request, "python");
    bool other_python = request_has(request, "python-version");
    if (python && other_python)
        return !request_refuse(request, "give either --python or --python-version");
    struct world found = *world;
    struct file_options options = request_files(request);
    const char *why = other_python ? NULL
                                   : gather_environment(&found, &request->judged, request->arena,
                                                        python, &options);
    if (why)
        return !request_refuse(request, "%s: %s", python ? python : "the active Python", why);
    struct environment *empty = NEW(request->arena, struct environment);
    bool own = found.environment && (python || !same(found.environment->kind, "system"));
    if (own && !is_file_format(result) && !request_has(request, "fresh")) {
        *world = found;
        world->toolkits = (struct toolkits){0};
        return true;
    }
    if (found.environment)
        *empty = (struct environment){.kind = found.environment->kind,
                                      .version = found.environment->version};
    if (python && found.environment && !is_file_format(result))
        empty->prefix = found.environment->prefix;
    world->environment = empty;
    return true;
}

static world_list worlds_of(cuvet_request *request, const struct survey *survey, bool in_image)
{
    world_list worlds = {0};
    for (size_t i = 0; i < survey->machines.len; i++) {
        struct world *world = arena_copy(request->arena, &request->world, sizeof *world);
        struct machine *machine = machine_copy(request->arena, survey->machines.at[i]);
        /* A pick brings its libraries along, unless the system is known to have them. */
        if (!machine->system_cuda || in_image)
            machine->system_cuda = NO_SYSTEM_CUDA;
        if (in_image) {
            machine->host.glibc = version_parse("2.36"); /* Debian 12's */
            machine->host.os = OS_LINUX;
        }
        world->machine = machine;
        world->nodes = survey_nodes(survey, request->arena, i);
        APPEND(request->arena, worlds, world);
    }
    return worlds;
}

static cuvet_status ask(cuvet_request *request)
{
    struct pick_result *result = RESULT_NEW(request, struct pick_result);
    struct pick_request wanted = {0};
    struct survey survey = {0};
    const char *installer = NULL;
    if (!read_format(request, result) || !read_requirements(request, &wanted) ||
        !read_installer(request, result, &installer) || !request_plan_survey(request, &survey) ||
        !fill_software(request, result))
        return CUVET_BAD_INPUT;
    const struct machine *machine = &request->judged;
    if (!survey.fleet && !machine->gpus.len && !machine->driver.cuda)
        return request_refuse(request, "this machine has no NVIDIA GPU; describe the one that is "
                                       "meant, as in: --gpu \"RTX 4090\" --driver 550");
    bool grid = request_has(request, "grid");
    if (grid && (survey.fleet || is_file_format(result)))
        return request_refuse(request, "--grid prints text or JSON, and takes no fleet");
    survey_plan(&survey, request->arena, request->facts, machine);
    if (!survey.machines.len)
        return request_refuse(request, "--machine gives no node with a GPU");
    request->world.demands.machine = MACHINE_STARTS;
    wanted.like =
        new_package_in(request->arena, request->world.environment, installer, wanted.requirements);
    result->title = survey.fleet
                        ? arena_printf(request->arena, "%zu node%s", survey.fleet->node_count,
                                       plural(survey.fleet->node_count))
                        : machine_title(request->arena, machine);
    bool in_image = result->format->write == dockerfile_of_pick;
    result->pick = pick_builds(request->arena, worlds_of(request, &survey, in_image), &wanted);
    request->report = result->pick->report;
    if (grid)
        result->grids = grids_of_pick(request->arena, result->pick, wanted.requirements);
    if (survey.fleet)
        name_bad_lines(request->report, survey.fleet);
    EACH (picked, result->pick->picked)
        if (picked->asked && result->pick->works)
            APPEND(request->arena, request->chosen, picked->package);
    return request_status(request);
}

/* Only the file goes to stdout, and only if it works as it stands. */
static void text(cuvet_request *request, struct page *page)
{
    const struct pick_result *result = request->result;
    if (!is_file_format(result) || result->pick->works)
        result->format->write(page, result->pick, result->title);
    text_grids(page, request->report, result->grids, &result->pick->platform);
}

static void remarks(cuvet_request *request, struct page *page)
{
    const struct pick_result *result = request->result;
    if (!is_file_format(result))
        return;
    if (!result->pick->works) {
        text_findings(page, request->report);
        return;
    }
    EACH (finding, request->report->findings)
        text_finding(page, request->report, *finding);
}

static json_object *json(cuvet_request *request)
{
    const struct pick_result *result = request->result;
    json_object *object = json_pick(result->pick);
    if (request_has(request, "grid"))
        json_grids(object, request->report, result->grids, &result->pick->platform);
    return object;
}

const struct question_handler question_pick = {
    .about =
        {
            .name = "pick",
            .arguments = "REQUIREMENT...",
            .summary = "what do I install for this machine?",
            .description = "Gives the newest builds that work together on this machine, on "
                           "described ones, on a\n"
                           "fleet or under a promise, and says why later ones do not. A family "
                           "such as cupy or jax\n"
                           "gets the right member and extras. What the active environment has, and "
                           "works, is kept.",
            .examples = "cuvet pick torch torchvision vllm\n"
                        "cuvet pick jax --gpu V100 --driver 580 --python-version 3.12\n"
                        "cuvet pick -r requirements.in --format requirements > requirements.txt\n"
                        "cuvet pick 'torch<2.9' --machine nodes.jsonl --format dockerfile",
        },
    .options =
        (const struct cuvet_option[]){
            {"requirement", "FILE", "also what this file of a project asks for; -r for short"},
            {"python", "PATH", "an interpreter or environment, instead of the active one"},
            {"fresh", NULL, "choose as for an empty environment"},
            {"installer", "NAME", "pip, uv, uv-project, poetry or conda"},
            {"grid", NULL, "also show where each build works, and which releases fit"},
            {"promise", "FILE", "the GPUs and driver that must be supported"},
            {"format", "FORMAT", "text, json, requirements, constraints, pyproject or dockerfile"},
            {0}},
    .library_options = (const struct cuvet_option[]){FLEET_OPTION, {0}},
    .takes_machine = true,
    .compares_drivers = true,
    .shows_plans = true,
    .ask = ask,
    .text = text,
    .remarks = remarks,
    .json = json,
};
