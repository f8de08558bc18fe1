#include <stdlib.h>

#include "api/formats.h"
#include "api/gather/environment.h"
#include "api/gather/software.h"
#include "api/request_machine.h"
#include "query/overview.h"
#include "query/survey.h"
#include "render/doctor.h"
#include "solve/solve.h"

struct examined {
    struct overview *overview; /* of one machine; NULL for a fleet */
    struct survey survey;
};

static cuvet_status ask_fleet(cuvet_request *request, struct survey *survey)
{
    *survey = (struct survey){request_fleet(request), .strict = request_has(request, "strict")};
    if (!survey->fleet)
        return CUVET_BAD_INPUT;
    survey_plan(survey, request->arena, request->facts, NULL);
    survey_judge(survey, request->arena, &request->world);
    request->report = survey->report;
    return request_status(request);
}

static cuvet_status ask(cuvet_request *request)
{
    struct examined *examined = RESULT_NEW(request, struct examined);
    if (!request_read_format(request))
        return CUVET_BAD_INPUT;
    request->world.demands.machine = MACHINE_SOUND;
    request->world.demands.ignored = request_values(request, "ignore");
    if (request_names_fleet(request))
        return ask_fleet(request, &examined->survey);
    if (request->format > OUTPUT_JSON)
        return request_refuse(request,
                              "markdown, junit and html are for a fleet; see cuvet doctor --help");
    /* The driver is asked while the environment is read. */
    if (!request_fill_machine(request, PROBE_FILES))
        return CUVET_BAD_INPUT;
    const char *python = request_value(request, "python");
    struct file_options options = request_files(request);
    const char *why =
        gather_environment(&request->world, &request->judged, request->arena, python, &options);
    if (!python && request->judged.packages.len)
        gather_recorded_packages(&request->world, request->arena);
    struct report *report = request->report = judge_and_solve(request->arena, &request->world);
    if (why)
        report_bad_input(report, request->world.environment ? NULL : python, why);
    report->undecided |= !report->gpus.len;
    examined->overview = overview_of(report);
    find_loaded_runtime(&request->world, request->arena, examined->overview);
    return request_status(request);
}

static void text(cuvet_request *request, struct page *page)
{
    const struct examined *examined = request->result;
    if (examined->overview)
        text_doctor(page, request->report, examined->overview, request_has(request, "all"));
    else
        print_survey(request, page, &examined->survey);
}

static json_object *json(cuvet_request *request)
{
    const struct examined *examined = request->result;
    return examined->overview ? json_doctor(request->report, examined->overview)
                              : json_survey(&examined->survey, getenv("HOME"), getenv("USER"));
}

const struct question_handler question_doctor = {
    .about =
        {
            .name = "doctor",
            .arguments = "",
            .summary = "is this machine, with its active Python environment, sound?",
            .description =
                "Examines the GPUs, the driver, the toolkits and every CUDA library of the active "
                "Python\n"
                "environment, and names the root cause of what is wrong. Nothing is imported or "
                "changed.\n"
                "Given many snapshots with --machine, it finds the nodes that are broken or odd.",
            .examples = "cuvet\n"
                        "cuvet doctor --python ~/venv/bin/python\n"
                        "cuvet doctor --machine nodes.jsonl",
        },
    .options =
        (const struct cuvet_option[]){
            {"python", "PATH", "an interpreter or environment, instead of the active one"},
            {"all", NULL, "list every package, toolkit and note"},
            IGNORE_OPTION,
            FORMAT_OPTION,
            {0}},
    .library_options = (const struct cuvet_option[]){FLEET_OPTION, {0}},
    .takes_machine = true,
    .compares_drivers = true,
    .shows_plans = true,
    .ask = ask,
    .text = text,
    .json = json,
};
