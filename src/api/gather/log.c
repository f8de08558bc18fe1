#include "api/gather/log.h"

#include <archive.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "model/log_facts.h"
#include "read/archive/stream.h"
#include "read/log/software.h"
#include "solve/diagnose.h"

enum { LONGEST_WORD = 80, READ_SIZE = 64 << 10 };

const char *feed_unpacked(struct log_reader *reader, struct arena *arena, int fd)
{
    struct archive *archive = decompressor_new();
    struct archive_entry *entry;
    archive_read_support_format_empty(archive);
    int status = archive_read_open_fd(archive, fd, READ_SIZE);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    const void *bytes;
    size_t length;
    la_int64_t offset;
    while (status == ARCHIVE_OK &&
           (status = archive_read_data_block(archive, &bytes, &length, &offset)) == ARCHIVE_OK)
        log_feed(reader, bytes, length);
    const char *error = status == ARCHIVE_EOF              ? NULL
                        : archive_errno(archive) == EISDIR ? strerror(EISDIR)
                                                           : stream_failure(arena, archive);
    archive_read_free(archive);
    return error;
}

static bool gpu_software_in(const struct world *world)
{
    return world->binaries.len || environment_package(world->environment, "torch") ||
           environment_package(world->environment, "jaxlib");
}

struct report *explain_log(struct world *world, struct machine *machine, struct arena *arena,
                           const struct log *log)
{
    log_describe(log, machine, arena, world->facts);
    /* A text may join a table from one day with a driver from another, so its word that the
     * driver lists a GPU does not outrank the tables. */
    EACH (gpu, machine->gpus)
        gpu->listed &= machine_was_examined(machine);
    /* What is installed here outranks what a text says of it. */
    if (!world->environment || !gpu_software_in(world))
        log_add_software(log, world, arena);
    world->demands.machine = MACHINE_STARTS;
    struct report *report = diagnose(arena, world, log);
    /* Its files are only what the text says of them. */
    report->files.len = 0;
    if (log->error)
        report_bad_input(report, log->error_at ? log->error_at : "signatures", log->error);
    return report;
}

static const struct row *error_named(const struct facts *facts, const char *word)
{
    static const char *const columns[] = {"code", "name", "driver_name", "text"};
    const struct row *error = NULL;
    for (size_t i = 0; i < COUNT_OF(columns) && !error; i++)
        error = table_find(facts_table(facts, "errors"), columns[i], word);
    return error;
}

/* "222", "error 222" and "CUDA error: 222" all give 222. */
static const char *bare_word(struct arena *arena, const char *text)
{
    strings words = split(arena, skip_bom(text), " \t\r\n:=#()[]`'\"");
    for (; words.len > 1; words.at++, words.len--)
        if (strcasecmp(words.at[0], "cuda") != 0 && strcasecmp(words.at[0], "error") != 0 &&
            strcasecmp(words.at[0], "code") != 0)
            break;
    return join(arena, words, " ");
}

struct report *explain_text(struct world *world, struct machine *machine, struct arena *arena,
                            const char *text, clues corrections, const struct log **log)
{
    const struct facts *facts = world->facts;
    size_t length = strlen(text);
    const char *word = length <= LONGEST_WORD ? bare_word(arena, text) : NULL;
    const struct row *code = table_find(facts_table(facts, "findings"), "code", word),
                     *error = error_named(facts, word);
    struct symptom symptom = {
        table_find(facts_table(facts, "symptoms"), "symptom", row_text(error, "symptom")), error};
    struct log *named = NEW(arena, struct log);
    *log = named;
    if (code)
        return describe_code(arena, world, code);
    if (symptom.row) {
        APPEND(arena, named->symptoms, symptom);
    } else if (error) {
        struct report *report = report_new(arena, world);
        struct finding *finding = report_add(report, FINDING_NOT_A_FAILURE, SEVERITY_NOTE);
        finding->row = error;
        finding->name = word;
        return report;
    } else {
        struct log_reader *reader = log_open(arena, facts);
        log_feed(reader, text, length);
        *log = log_close(reader);
    }
    *log = log_corrected(arena, *log, corrections, machine->python);
    return explain_log(world, machine, arena, *log);
}
