#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "api/gather/environment.h"
#include "api/gather/log.h"
#include "api/request_machine.h"
#include "model/log_facts.h"
#include "render/explain.h"
#include "solve/user_rows.h"

struct explained {
    const struct log *log;
    clues corrections;
    const char *word; /* what may be a misspelt code or name, or NULL */
};

static void feed_file(cuvet_request *request, const char *path)
{
    bool is_stdin = same(path, "-");
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    const char *error = fd < 0 ? strerror(errno) : NULL;
    request_feed_log(request, "", 0);
    if (fd >= 0)
        error = feed_unpacked(request->log, request->arena, fd);
    if (error)
        report_bad_input(request->report, path, error);
    if (fd >= 0 && !is_stdin)
        close(fd);
    log_end_file(request->log);
}

/* A mistyped path should not be explained as if it were a message. */
static bool names_file(const char *word)
{
    static const char *const endings[] = {".log", ".txt", ".out", ".err", ".md", ".gz", ".ipynb"};
    bool path = strchr(word, '/') && !strpbrk(word, " :");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        path |= ends_with_any_case(word, endings[i]) && !strchr(word, ':');
    return path || same(word, "-") || access(word, F_OK) == 0;
}

/* Several files are one report, as are a log and the nvidia-smi that goes with it. */
static void explain_input(cuvet_request *request, struct explained *explained)
{
    strings words = request->arguments;
    const char *given = request_value(request, "text");
    if (given || (!request->log && !names_file(words.at[0]))) {
        explained->word = !given && words.len == 1 ? words.at[0] : NULL;
        request->report = explain_text(&request->world, &request->judged, request->arena,
                                       given ? given : join(request->arena, words, " "),
                                       explained->corrections, &explained->log);
        return;
    }
    if (request->log)
        log_end_file(request->log);
    EACH (path, words)
        feed_file(request, *path);
    finding_list unread = request->report->findings;
    explained->log = log_corrected(request->arena, request_take_log(request),
                                   explained->corrections, request->judged.python);
    request->report =
        explain_log(&request->world, &request->judged, request->arena, explained->log);
    EACH (finding, unread)
        report_bad_input(request->report, (*finding)->name, (*finding)->value);
}

static bool fill_machine(cuvet_request *request)
{
    if (!request_has(request, "here") && !request_has(request, "python"))
        return request_describes_machine(request) ? request_fill_machine(request, PROBE_QUICK)
                                                  : request_describe(request, &request->judged);
    if (request_has(request, "machine") || request->machine)
        return !request_refuse(request, "--here and --machine name two machines; give one");
    request_probe(request, PROBE_QUICK);
    if (!request_describe(request, &request->judged))
        return false;
    struct file_options options = request_files(request);
    const char *python = request_value(request, "python");
    const char *why =
        gather_environment(&request->world, &request->judged, request->arena, python, &options);
    return !why || !python || !request_refuse(request, "%s: %s", python, why);
}

static cuvet_status ask(cuvet_request *request)
{
    const char *format = request_has(request, "json") ? "json" : request_value(request, "format");
    bool has_log = request->arguments.len || request->log;
    if (format && !has_word("text markdown md json", format))
        return request_refuse(request, "--format takes text, markdown or json, not \"%s\"", format);
    if (has_log == request_has(request, "text"))
        return request_refuse(
            request,
            has_log ? "give either a text or logs, not both"
                    : "explain needs a log, an error or a finding code; see cuvet explain --help");
    if (same(request_value(request, "machine"), "-") && strings_have(request->arguments, "-"))
        return request_refuse(request,
                              "the log and --machine cannot both come from standard input");
    if (!fill_machine(request))
        return CUVET_BAD_INPUT;
    request->format = same(format, "json")       ? OUTPUT_JSON
                      : format && *format == 'm' ? OUTPUT_MARKDOWN
                                                 : OUTPUT_TEXT;
    struct explained *explained = RESULT_NEW(request, struct explained);
    strings facts = request_values(request, "fact");
    EACH (fact, facts) {
        const char *error = add_correction(request->arena, &explained->corrections, *fact);
        if (error)
            return request_refuse(request, "%s", error);
    }
    explain_input(request, explained);
    /* Bad input is an answer of its own, not one that could not be told. */
    request->report->undecided &= !report_find(request->report, "bad-input");
    /* The long form of the code bad-input is not itself bad input. */
    finding_list findings = request->report->findings;
    bool described = findings.len == 1 && findings.at[0]->kind == FINDING_CODE_DESCRIBED;
    warn_of_unknown_names(request->report);
    return described ? CUVET_OK : request_status(request);
}

static void suggest(cuvet_request *request, struct page *page, const char *word)
{
    strings names = {0};
    EACH_ROW (row, request->facts, "findings")
        APPEND(request->arena, names, row_text(row, "code"));
    EACH_ROW (row, request->facts, "errors")
        if (row_text(row, "name"))
            APPEND(request->arena, names, row_text(row, "name"));
    strings near = nearest(request->arena, word, names, 2);
    if (near.len)
        page_line(page, PLAIN, "Did you mean %s?", join(request->arena, near, " or "));
}

static void text(cuvet_request *request, struct page *page)
{
    const struct explained *explained = request->result;
    if (request->format == OUTPUT_MARKDOWN) {
        markdown_explain(page, request->report, explained->log);
        return;
    }
    text_explain(page, request->report, explained->log);
    if (explained->word && request->report->undecided)
        suggest(request, page, explained->word);
}

static json_object *json(cuvet_request *request)
{
    const struct explained *explained = request->result;
    return json_explain(request->report, explained->log);
}

const struct question_handler question_explain = {
    .about =
        {
            .name = "explain",
            .arguments = "[FILE...|-|ERROR]",
            .summary = "what does this log, error number or finding code mean?",
            .description = "Reads a log or a pasted report, finds the root cause, quotes the lines "
                           "that show it and\n"
                           "gives the fix for the versions in it. This host plays no part unless "
                           "you pass --here.",
            .examples = "cuvet explain build.log\n"
                        "make 2>&1 | cuvet explain - --here\n"
                        "cuvet explain 222 --gpu \"RTX 4090\" --driver 525\n"
                        "cuvet explain report.txt --format markdown\n"
                        "cuvet explain ptx-too-new",
            .argument_kind = CUVET_ARGUMENTS_LOGS,
        },
    .options =
        (const struct cuvet_option[]){
            {"format", "FORMAT", "text, markdown (a reply to post) or json"},
            {"fact", "NAME=VERSION", "correct what the text says of nvcc, torch, gcc and the like"},
            {"here", NULL, "the log is from this machine: add its facts"},
            {"python", "PATH", "as --here, with this interpreter or environment"},
            {0}},
    .takes_machine = true,
    .shows_plans = true,
    .library_options =
        (const struct cuvet_option[]){
            {"text", "TEXT", "a log, an error or a finding code; never a file's name"}, {0}},
    .ask = ask,
    .text = text,
    .json = json,
};
