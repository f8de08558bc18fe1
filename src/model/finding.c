#include "model/finding.h"

#include <string.h>

#include "base/buf.h"
#include "model/snapshot.h"

#define KIND_ROW(kind, wording, code, topic, traits) {code, TOPIC_##topic, traits},
static const struct {
    const char *code;
    enum topic topic;
    int traits;
} kinds[] = {FINDING_KINDS(KIND_ROW)};

struct finding *finding_new(struct arena *arena, const struct world *world, enum finding_kind kind,
                            enum severity severity)
{
    struct finding *finding = NEW(arena, struct finding);
    *finding = (struct finding){kind, kinds[kind].code, severity, kinds[kind].traits & DOUBT,
                                .world = world};
    return finding;
}

enum topic finding_topic(const struct finding *finding)
{
    return kinds[finding->kind].topic;
}

bool finding_has(const struct finding *finding, int trait)
{
    return kinds[finding->kind].traits & trait;
}

static void add_text(struct buf *key, const char *text)
{
    buf_printf(key, "\n%s", text ? text : "");
}

bool finding_is_of_import(const struct finding *finding)
{
    return finding->kind == FINDING_IMPORT_LACKING || finding->kind == FINDING_IMPORT_OPEN ||
           finding->kind == FINDING_IMPORT_UNFORESEEN;
}

const struct log *finding_log(const struct finding *finding)
{
    const struct environment *environment = finding->world->environment;
    return finding->from_log ? finding->from_log->log : environment ? environment->log : NULL;
}

const char *finding_key(struct arena *arena, const struct finding *finding)
{
    const struct world *world = finding->world;
    const struct machine *machine = world->machine;
    const struct load *load = &finding->result.load;
    struct buf key = {0};
    buf_printf(&key, "%d %s %d %d %d %d %d %d %d %d.%d %d %zu %zu %s %p %p %p", finding->kind,
               finding->code, finding->severity, finding->error, finding->cc, load->cause,
               load->outcome, finding->cuda, finding->other_cuda, finding->target.cc,
               finding->target.suffix, finding->dialect, finding->count, finding->total,
               finding->version.text, (const void *)finding->row, (const void *)finding->package,
               (const void *)finding->container);
    buf_printf(&key, " %p %p", (const void *)finding->installation, (const void *)finding->compile);
    add_text(&key, finding->name);
    add_text(&key, finding->value);
    add_text(&key, finding->gpu ? finding->gpu->product.name : NULL);
    EACH (name, finding->names)
        add_text(&key, *name);
    EACH (binary, finding->binaries)
        add_text(&key, (*binary)->path);
    if (finding_has(finding, OF_HOST))
        add_text(&key, snapshot_key(arena, machine));
    /* Code that is absent or faulty is so on any driver. */
    if (finding_has(finding, OF_DRIVER) && !cause_is_platform(load->cause) &&
        (load->cause < CAUSE_NO_IMAGE || load->cause >= CAUSE_NEWER_SASS))
        buf_printf(&key, "\n%s %d", machine->driver.version.text, machine->driver.cuda);
    if (load->cause)
        add_text(&key, machine_forcing_jit(machine));
    if (world->toolchain)
        add_text(&key, world->toolchain->toolkit.version.text);
    if (world->toolchain && finding_topic(finding) == TOPIC_HOST)
        add_text(&key, compiler_label(&world->toolchain->host).text);
    return buf_finish(&key, arena);
}

void findings_sort(struct arena *arena, finding_list findings)
{
    struct finding **unsorted = arena_copy(arena, findings.at, findings.len * sizeof *findings.at);
    size_t placed = 0;
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        for (size_t i = 0; i < findings.len; i++)
            if (unsorted[i]->severity == severity)
                findings.at[placed++] = unsorted[i];
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}
