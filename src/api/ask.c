/* cuvet_ask: what all questions check first, and the writing of the answer. */
#include <stdlib.h>

#include "api/help.h"
#include "api/request_drivers.h"
#include "os/linux/abandon.h"
#include "render/fragment.h"
#include "render/snapshot.h"
#include "render/text.h"
#include "render/upgrade.h"

enum { KNOWN_FLAGS = CUVET_COLOUR_OUTPUT | CUVET_COLOUR_REMARKS | CUVET_OUTPUT_ONLY };

static json_object *json_plain(cuvet_request *request)
{
    return json_report(request->report);
}

static void text_refusal(cuvet_request *request, struct page *page)
{
    text_findings(page, request->report);
}

static void text_help(cuvet_request *request, struct page *page)
{
    help_question(page, request->arena, request->handler);
}

/* These write the answer in place of the question's own. */
static const struct question_handler refusal_writer = {.text = text_refusal, .json = json_plain},
                                     help_writer = {.text = text_help, .json = json_plain};

static cuvet_status run_question(cuvet_request *request)
{
    const struct cuvet_question *about = &request->handler->about;
    if (request->facts->error)
        return request_refuse(request, "%s%s",
                              request->context->from_variable ? "CUVET_DATA: " : "",
                              request->facts->error);
    if (request->arguments.len && !*about->arguments)
        return request_refuse(request, "%s takes no \"%s\"; see cuvet %s --help", about->name,
                              request->arguments.at[0], about->name);
    if (request->machine && !request->handler->takes_machine)
        return request_refuse(request, "%s takes no machine", about->name);
    if (request->machine && request_has(request, "machine"))
        return request_refuse(request, "give either a machine or snapshots, not both");
    request->world.demands.pypi_only = request_has(request, "pypi-only");
    return ask_with_each_driver(request);
}

/* Gives what is to write the answer. */
static const struct question_handler *decide(cuvet_request *request)
{
    request->format = request_has(request, "json") ? OUTPUT_JSON : OUTPUT_TEXT;
    bool help = request_has(request, "help");
    if (!request->refusal && !help)
        request->answer->status = run_question(request);
    request_release(request);
    if (request->refusal) {
        request->answer->status = CUVET_BAD_INPUT;
        request->answer->refusal = request->refusal;
        report_bad_input(request->report, NULL, request->refusal);
        return &refusal_writer;
    }
    if (help)
        request->format = OUTPUT_TEXT;
    return help ? &help_writer : request->handler;
}

typedef void page_writer(cuvet_request *request, struct page *page);

/* On a page that keeps marks, it is written as the answer's HTML too. */
static const char *written(cuvet_request *request, page_writer *write, struct page page)
{
    if (write)
        write(request, &page);
    if (request->upgrade && !request->refusal && write == request->handler->text)
        text_upgrade(&page, request->upgrade);
    if (page.marks_in)
        request->answer->html = html_fragment(&page, request->arena);
    return buf_finish(&page.buf, request->arena);
}

static const char *written_json(cuvet_request *request, const struct question_handler *writer,
                                bool one_line)
{
    struct buf printed = {0};
    json_object *object = writer->json(request);
    /* Reports are pasted in public, as snapshots are. */
    json_object_object_add(
        object, "machine",
        snapshot_of(machine_anonymous(request->arena, request->report->world->machine,
                                      getenv("HOME"), getenv("USER"))));
    if (request->upgrade && !request->refusal)
        json_upgrade(object, request->upgrade);
    json_print(&printed, object, one_line);
    return buf_finish(&printed, request->arena);
}

static void remark_refusal(cuvet_request *request, struct page *page)
{
    page_line(page, PLAIN, "cuvet: %s", request->refusal);
}

struct ask_call {
    cuvet_request *request;
    unsigned flags;
};

static void answer_request(void *argument)
{
    const struct ask_call *asking = argument;
    cuvet_request *request = asking->request;
    cuvet_report *answer = request->answer;
    unsigned flags = asking->flags;
    if (flags & ~(unsigned)KNOWN_FLAGS)
        request_refuse(request, "this release of libcuvet does not know those flags");
    const struct question_handler *writer = decide(request);
    bool json = request->format == OUTPUT_JSON, refused = request->refusal;
    api_report_fill(answer, request->report);
    answer->text = answer->json = answer->html = "";
    struct page output = {.colour = flags & CUVET_COLOUR_OUTPUT},
                text = {.marks_in = request->arena};
    bool same_text = request->format == OUTPUT_TEXT && !refused &&
                     !(flags & (CUVET_COLOUR_OUTPUT | CUVET_OUTPUT_ONLY));
    answer->output =
        json ? written_json(request, writer, writer->json_on_one_line)
             : written(request, refused ? NULL : writer->text, same_text ? text : output);
    answer->remarks = written(request,
                              refused ? remark_refusal
                              : json  ? NULL
                                      : writer->remarks,
                              (struct page){.colour = flags & CUVET_COLOUR_REMARKS});
    if (flags & CUVET_OUTPUT_ONLY)
        return;
    request->format = OUTPUT_TEXT;
    answer->text = same_text ? answer->output : written(request, writer->text, text);
    answer->json = written_json(request, writer, true);
}

cuvet_report *cuvet_ask(cuvet_request *request, unsigned flags)
{
    if (!request)
        return NULL;
    if (!request->abandoned && call_abandonable(answer_request, &(struct ask_call){request, flags}))
        return request->answer;
    request->abandoned = true;
    cuvet_request_free(request);
    return NULL;
}
