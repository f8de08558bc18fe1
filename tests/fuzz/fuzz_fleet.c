/* Snapshots and fleet files: read, judged as by doctor, and printed in every format. */
#include "fuzz.h"

#include "query/survey.h"
#include "read/snapshot/fleet.h"
#include "render/sheet.h"

static void print_survey(const struct survey *survey)
{
    struct page page = {0};
    struct sheet sheet = sheet_of_survey(survey, false);
    text_fleet(&page, &sheet, false);
    markdown_sheet(&page.buf, &sheet);
    junit_sheet(&page.buf, &sheet);
    html_sheet(&page.buf, &sheet);
    json_print(&page.buf, json_survey(survey, "/home/a", "a"), true);
    buf_free(&page.buf);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), NULL, NULL);
    it.world.demands.machine = MACHINE_SOUND;
    struct fleet fleet = {&it.arena, .facts = it.world.facts};
    struct fleet_reader *reader = fleet_reader_new(&fleet, "input");
    fleet_reader_feed(reader, (const char *)data, size / 2);
    fleet_reader_feed(reader, (const char *)data + size / 2, size - size / 2);
    fleet_reader_finish(reader, "node", NULL);
    if (fleet.node_count && fuzz_one_in(8, data, size)) {
        struct survey survey = {&fleet};
        survey_plan(&survey, &it.arena, it.world.facts, NULL);
        survey_judge(&survey, &it.arena, &it.world);
        print_survey(&survey);
    }
    arena_free(&it.arena);
    return 0;
}
