#include <string.h>

#include "base/path.h"
#include "render/sheet.h"

enum { MOST_PACKAGES = 40, MOST_ACROSS = 8, MOST_FILE_LINES = 12, LONGEST_HOSTS = 120 };

static const char packages_corner[] = "Package or file";

/* A package, or a file that is in none. */
struct sheet_subject {
    struct heading heading;
    const char *input;
    LIST(size_t) files;       /* by their place in every report */
    struct sheet_cell *cells; /* one for each of the survey's columns */
    bool troubled;
};
typedef LIST(struct sheet_subject *) subjects;

struct sheet_layout {
    const struct survey *survey;
    struct arena *arena;
    bool in_full;
    subjects subjects;
};

enum tint report_tint(const struct report *report, bool strict)
{
    enum exit_code code = report_exit_code(report, strict);
    return code == EXIT_WORKS ? GREEN : code == EXIT_CANNOT_TELL ? YELLOW : RED;
}

/* The given path that a file lies in, be that a folder or an archive. */
static const char *input_of(strings paths, const struct binary *binary)
{
    const char *best = "";
    for (size_t i = 0; !binary->named && i < paths.len; i++)
        if (starts_with(binary->path, paths.at[i]) && strlen(paths.at[i]) > strlen(best))
            best = paths.at[i];
    return *best ? best : binary->path;
}

static void find_subjects(struct sheet_layout *layout, strings paths)
{
    struct arena *arena = layout->arena;
    const struct report *report = layout->survey->report;
    struct map by_key = {0}, by_name = {0};
    for (size_t i = 0; i < report->files.len; i++) {
        const struct binary *binary = report->files.at[i].binary;
        if (binary->error)
            continue;
        const struct package *package = layout->in_full || binary->named ? NULL : binary->package;
        const char *input = input_of(paths, binary), *name = binary_short_path(binary);
        if (package)
            name = arena_printf(arena, "%s%s%s", package->name, package->version ? " " : "",
                                package->version ? package->version : "");
        void **slot = map_slot(&by_key, arena, arena_printf(arena, "%s\n%s", input, name));
        if (!*slot) {
            struct sheet_subject first = {{name, ""}, .input = input};
            struct sheet_subject *subject = *slot = arena_copy(arena, &first, sizeof first);
            APPEND(arena, layout->subjects, subject);
            /* A release has a wheel of one name for each Python and platform. */
            void **namesake = map_slot(&by_name, arena, name);
            struct sheet_subject *other = *namesake;
            if (other) {
                other->heading.detail = path_name(other->input);
                subject->heading.detail = path_name(input);
            }
            *namesake = subject;
        }
        struct sheet_subject *subject = *slot;
        APPEND(arena, subject->files, i);
    }
}

static void add_file_lines(struct arena *arena, struct sheet_cell *cell,
                           const struct column *column, const struct sheet_subject *subject)
{
    size_t count = 0;
    for (int outcome = OUTCOME_FAIL; outcome >= OUTCOME_NONE; outcome--) {
        EACH (index, subject->files) {
            const struct file_report *file = &column->report->files.at[*index];
            const struct result *result = column_result(column, file);
            if (!result ||
                (int)(result->optional ? OUTCOME_NONE : result->load.outcome) != outcome ||
                ++count > MOST_FILE_LINES)
                continue;
            APPEND(arena, cell->lines,
                   arena_printf(arena, "%-7s %s",
                                result->optional ? "spare" : outcome_name(result->load.outcome),
                                binary_short_path(file->binary)));
        }
    }
    if (count > MOST_FILE_LINES)
        APPEND(arena, cell->lines, arena_printf(arena, "and %zu more", count - MOST_FILE_LINES));
}

static const struct result *worst_result(const struct column *column,
                                         const struct sheet_subject *subject)
{
    const struct result *worst = NULL;
    size_t count = subject ? subject->files.len : column->report->files.len;
    for (size_t i = 0; i < count; i++) {
        size_t index = subject ? subject->files.at[i] : i;
        const struct result *result = column_result(column, &column->report->files.at[index]);
        worst = result && result_is_worse(result, worst) ? result : worst;
    }
    return worst;
}

/* Gives a cell, which has its findings, a word, a tint and a verdict. */
static void grade(const struct sheet_layout *layout, struct sheet_cell *cell,
                  const struct column *column, const struct sheet_subject *subject)
{
    const struct result *worst = worst_result(column, subject);
    enum severity severity = cell->findings.len ? cell->findings.at[0]->severity : SEVERITY_NOTE;
    enum outcome outcome = worst && !worst->optional ? worst->load.outcome : OUTCOME_NONE;
    bool doubt = column->verdict == VERDICT_UNKNOWN && (!subject || !worst);
    cell->word = worst && worst->optional ? "spare" : worst ? outcome_name(outcome) : "ok";
    cell->tint = worst ? outcome_tint(outcome) : GREEN;
    if (severity <= (layout->survey->strict ? SEVERITY_WARNING : SEVERITY_ERROR)) {
        bool refused = outcome == OUTCOME_PARTIAL ||
                       (outcome == OUTCOME_JIT && layout->survey->report->world->demands.native);
        cell->verdict = VERDICT_FAIL;
        cell->word = refused ? arena_printf(layout->arena, "%s: refused", cell->word) : "fail";
        cell->tint = RED;
    } else if (doubt || outcome == OUTCOME_UNKNOWN || outcome == OUTCOME_FAIL) {
        cell->verdict = VERDICT_UNKNOWN;
        cell->word = "unknown";
        cell->tint = YELLOW;
    } else if (severity == SEVERITY_WARNING) {
        cell->word = worst ? cell->word : "warning";
        cell->tint = YELLOW;
    }
}

static void add_once(struct arena *arena, struct sheet_cell *cell, struct finding *finding)
{
    if (!cell->findings.len || cell->findings.at[cell->findings.len - 1] != finding)
        APPEND(arena, cell->findings, finding);
}

/* Those of `count` columns from the survey's `first`. */
static void fill_cells(struct sheet_layout *layout, size_t first, size_t count)
{
    struct arena *arena = layout->arena;
    const struct survey *survey = layout->survey;
    struct map by_path = {0};
    EACH (subject, layout->subjects) {
        (*subject)->cells = NEW_ARRAY(arena, struct sheet_cell, count);
        EACH (index, (*subject)->files)
            *map_slot(&by_path, arena, survey->report->files.at[*index].binary->path) = *subject;
    }
    for (size_t at = 0; at < count; at++) {
        const struct column *column = &survey->columns.at[first + at];
        EACH (finding, column->findings) {
            bool placed = false;
            EACH (binary, (*finding)->binaries) {
                struct sheet_subject *subject = map_get(&by_path, (*binary)->path);
                if (subject)
                    add_once(arena, &subject->cells[at], *finding);
                placed |= subject != NULL;
            }
            for (size_t i = 0; !placed && i < layout->subjects.len; i++)
                add_once(arena, &layout->subjects.at[i]->cells[at], *finding);
        }
        EACH (subject, layout->subjects) {
            struct sheet_cell *cell = &(*subject)->cells[at];
            grade(layout, cell, column, *subject);
            add_file_lines(arena, cell, column, *subject);
            cell->tested = !survey->fleet;
            (*subject)->troubled |= cell->tint == RED || cell->tint == YELLOW;
        }
    }
}

/* A column at a time, since the cells of every file on every kind of node are many. */
static void find_troubled(const struct sheet_layout *layout)
{
    for (size_t at = 0; at < layout->survey->columns.len; at++) {
        struct arena scratch = {0};
        struct sheet_layout trial = *layout;
        trial.arena = &scratch;
        fill_cells(&trial, at, 1);
        arena_free(&scratch);
    }
}

/* Leaves `most` subjects, those in trouble first, of which the last stands for all the others. */
static void fold_subjects(struct sheet_layout *layout, size_t most)
{
    struct arena *arena = layout->arena;
    if (layout->subjects.len <= most)
        return;
    find_troubled(layout);
    subjects kept = {0};
    struct sheet_subject *rest = NEW(arena, struct sheet_subject);
    for (int troubled = 1; troubled >= 0; troubled--) {
        EACH (subject, layout->subjects) {
            if ((*subject)->troubled == troubled && kept.len + 1 < most)
                APPEND(arena, kept, *subject);
            else if ((*subject)->troubled == troubled)
                EACH (index, (*subject)->files)
                    APPEND(arena, rest->files, *index);
        }
    }
    rest->heading =
        (struct heading){arena_printf(arena, "%zu others", layout->subjects.len - kept.len), ""};
    APPEND(arena, kept, rest);
    layout->subjects = kept;
}

static struct sheet_cell whole_cell(const struct sheet_layout *layout, const struct column *column)
{
    struct sheet_cell cell = {.tested = true, .findings = column->findings};
    grade(layout, &cell, column, NULL);
    if (column->hosts)
        APPEND(layout->arena, cell.lines, column->hosts);
    return cell;
}

static struct heading gpu_heading(struct arena *arena, const struct column *column)
{
    const struct machine *machine = column->report->world->machine;
    const struct gpu *gpu = column->gpu;
    if (!gpu)
        return (struct heading){machine_title(arena, machine), ""};
    bool named = gpu->product.name && gpu->product.cc;
    return (struct heading){
        named ? gpu->product.name : gpu_title(arena, gpu),
        arena_printf(arena, "%s%s%s%s", named ? sm_label(gpu->product.cc).text : "",
                     named ? ", " : "",
                     machine->driver.cuda ? driver_label(&machine->driver).text : "any driver",
                     column->lifted ? "*" : "")};
}

static const char *gate_summary(const struct sheet_layout *layout)
{
    struct arena *arena = layout->arena;
    const struct survey *survey = layout->survey;
    strings gpus[VERDICT_UNKNOWN + 1] = {0};
    EACH (column, survey->columns)
        APPEND(arena, gpus[column->verdict],
               column->gpu ? gpu_title(arena, column->gpu) : "this machine");
    const char *driver = driver_title(arena, survey->report->world->machine);
    enum verdict worst = gpus[VERDICT_FAIL].len      ? VERDICT_FAIL
                         : gpus[VERDICT_UNKNOWN].len ? VERDICT_UNKNOWN
                                                     : VERDICT_OK;
    if (worst == VERDICT_OK && report_find(survey->report, "bad-input"))
        return "Some input could not be read";
    static const char *const verbs[] = {"Passes", "Fails", "Cannot tell"};
    return arena_printf(arena, "%s on %s, given %s%s", verbs[worst],
                        join_some(arena, gpus[worst], gpus[worst].len), driver,
                        survey->report->world->demands.native ? " and no JIT" : "");
}

static void lay_out_gate(struct sheet *sheet, const struct sheet_layout *layout)
{
    struct arena *arena = layout->arena;
    const struct survey *survey = layout->survey;
    sheet->summary = gate_summary(layout);
    sheet->corner = packages_corner;
    EACH (column, survey->columns)
        APPEND(arena, sheet->columns, gpu_heading(arena, column));
    EACH (subject, layout->subjects)
        APPEND(
            arena, sheet->rows,
            ((struct sheet_row){(*subject)->heading, {(*subject)->cells, survey->columns.len, 0}}));
    if (sheet->rows.len || report_find(survey->report, "bad-input"))
        return;
    struct sheet_row *row = PUSH(arena, sheet->rows);
    size_t seen = survey->report->world->files_seen;
    const char *lead = report_find(survey->report, "wrong-cpu") ? ""
                       : report_sets_aside(survey->report)      ? "no GPU code that counts in "
                                                                : "no GPU code in ";
    row->heading =
        (struct heading){arena_printf(arena, "%s%zu file%s", lead, seen, plural(seen)), ""};
    EACH (column, survey->columns)
        APPEND(arena, row->cells, whole_cell(layout, column));
}

static const char *affinity_yaml(struct arena *arena, const struct placement *placement)
{
    struct buf yaml = {0};
    buf_puts(&yaml, "affinity:\n"
                    "  nodeAffinity:\n"
                    "    requiredDuringSchedulingIgnoredDuringExecution:\n"
                    "      nodeSelectorTerms:");
    EACH (term, placement->affinity) {
        buf_puts(&yaml, "\n      - matchExpressions:");
        EACH (match, **term) {
            buf_printf(&yaml, "\n        - {key: %s, operator: %s", match->key,
                       match->values.len ? "In, values: [" : "DoesNotExist");
            EACH (value, match->values) {
                buf_puts(&yaml, value == match->values.at ? "" : ", ");
                json_print(&yaml, json_text(*value), true);
                yaml.text[--yaml.len] = '\0';
            }
            buf_puts(&yaml, match->values.len ? "]}" : "}");
        }
    }
    return buf_finish(&yaml, arena);
}

static void add_snippets(struct sheet *sheet, struct arena *arena,
                         const struct placement *placement)
{
    if (placement->exclude)
        APPEND(arena, sheet->snippets,
               ((struct snippet){"To keep a Slurm job on the nodes that fit, give srun or sbatch:",
                                 "sh", arena_printf(arena, "--exclude=%s", placement->exclude)}));
    if (placement->nameless)
        APPEND(arena, sheet->snippets,
               ((struct snippet){
                   arena_printf(arena,
                                "No exclude list can name %zu of the nodes that do not fit; give "
                                "each its name with cuvet snapshot --name.",
                                placement->nameless),
                   NULL, NULL}));
    if (placement->affinity.len)
        APPEND(arena, sheet->snippets,
               ((struct snippet){"To keep a pod on the nodes that fit, add to its spec:", "yaml",
                                 affinity_yaml(arena, placement)}));
}

static const char *fleet_summary(struct arena *arena, const struct survey *survey, bool doctor)
{
    const struct placement *placement = &survey->placement;
    size_t nodes = survey->fleet->node_count, bad = survey->fleet->bad.len;
    struct buf summary = {0};
    buf_printf(&summary, "%zu node%s in %zu group%s: %zu %s", nodes, plural(nodes),
               survey->columns.len, plural(survey->columns.len), placement->nodes[VERDICT_OK],
               doctor ? "sound" : "fit");
    if (placement->nodes[VERDICT_FAIL])
        buf_printf(&summary, ", %zu failing", placement->nodes[VERDICT_FAIL]);
    if (placement->nodes[VERDICT_UNKNOWN])
        buf_printf(&summary, ", %zu unknown", placement->nodes[VERDICT_UNKNOWN]);
    if (bad)
        buf_printf(&summary, "; %zu bad line%s", bad, plural(bad));
    return buf_finish(&summary, arena);
}

static void lay_out_fleet(struct sheet *sheet, const struct sheet_layout *layout, bool doctor)
{
    struct arena *arena = layout->arena;
    const struct survey *survey = layout->survey;
    sheet->summary = fleet_summary(arena, survey, doctor);
    sheet->corner = "Nodes";
    size_t across = layout->subjects.len > 1 ? layout->subjects.len : 0;
    APPEND(arena, sheet->columns,
           (layout->subjects.len == 1 ? layout->subjects.at[0]->heading
                                      : (struct heading){doctor ? "Health" : "All", ""}));
    for (size_t i = 0; i < across; i++)
        APPEND(arena, sheet->columns, layout->subjects.at[i]->heading);
    for (size_t at = 0; at < survey->columns.len; at++) {
        const struct column *column = &survey->columns.at[at];
        struct sheet_row *row = PUSH(arena, sheet->rows);
        size_t count = column->group->nodes.len;
        bool cut = !layout->in_full && strlen(column->hosts) > LONGEST_HOSTS;
        row->heading = (struct heading){
            cut ? arena_printf(arena, "%.*s...", LONGEST_HOSTS, column->hosts) : column->hosts,
            arena_printf(arena, "%zu node%s: %s", count, plural(count),
                         machine_title(arena, column->report->world->machine))};
        APPEND(arena, row->cells, whole_cell(layout, column));
        if (row->cells.at[0].tint == GREEN && report_find(column->report, "odd-node")) {
            row->cells.at[0].word = "odd";
            row->cells.at[0].tint = CYAN;
        }
        for (size_t i = 0; i < across; i++)
            APPEND(arena, row->cells, layout->subjects.at[i]->cells[at]);
    }
    /* With nothing to judge, every node would seem to fit. */
    if (doctor || layout->subjects.len || !report_find(survey->report, "bad-input"))
        add_snippets(sheet, arena, &survey->placement);
    else
        sheet->summary = "Some input could not be read";
}

struct sheet sheet_of_survey(const struct survey *survey, bool every_file)
{
    strings paths = survey->paths;
    struct sheet_layout layout = {survey, survey->report->arena, every_file, {0}};
    struct sheet sheet = {survey->report, paths.len ? "check" : "doctor",
                          .tint = report_tint(survey->report, survey->strict)};
    find_subjects(&layout, paths);
    if (!every_file)
        fold_subjects(&layout, survey->fleet && survey->columns.len > MOST_ACROSS ? MOST_ACROSS
                                                                                  : MOST_PACKAGES);
    fill_cells(&layout, 0, survey->columns.len);
    if (survey->fleet)
        lay_out_fleet(&sheet, &layout, !paths.len);
    else
        lay_out_gate(&sheet, &layout);
    return sheet;
}

void sheet_fit_page(struct sheet *sheet)
{
    if (sheet->rows.len > MOST_ACROSS || sheet->columns.len <= sheet->rows.len)
        return;
    struct arena *arena = sheet->report->arena;
    struct sheet wide = *sheet;
    memset(&sheet->rows, 0, sizeof sheet->rows);
    memset(&sheet->columns, 0, sizeof sheet->columns);
    sheet->corner = packages_corner;
    EACH (column, wide.columns)
        PUSH(arena, sheet->rows)->heading = *column;
    EACH (row, wide.rows) {
        APPEND(arena, sheet->columns, row->heading);
        for (size_t i = 0; i < row->cells.len; i++)
            APPEND(arena, sheet->rows.at[i].cells, row->cells.at[i]);
    }
}
