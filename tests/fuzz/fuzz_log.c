/* A pasted log, through the judge and every renderer. */
#include "api/gather/log.h"
#include "fuzz.h"
#include "read/log/scan.h"
#include "render/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzzed it;
    fuzz_world(&it, fuzz_facts(), NULL, NULL);
    struct log_reader *reader = log_open(&it.arena, it.world.facts);
    log_feed(reader, (const char *)data, size / 2);
    log_feed(reader, (const char *)data + size / 2, size - size / 2);
    /* So that it crosses from one block to the next. */
    for (int i = 0; i < 2 && fuzz_one_in(32, data, size); i++)
        log_feed(reader, (const char *)data, size);
    const struct log *log = log_close(reader);
    if (fuzz_one_in(512, data, size)) {
        const struct report *report = explain_log(&it.world, &it.machine, &it.arena, log);
        struct page page = {0};
        text_explain(&page, report, log);
        markdown_explain(&page, report, log);
        json_print(&page.buf, json_explain(report, log), true);
        buf_free(&page.buf);
    } else {
        log_describe(log, &it.machine, &it.arena, it.world.facts);
    }
    arena_free(&it.arena);
    return 0;
}
