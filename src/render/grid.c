#include "render/grid.h"

#include <string.h>

#include "facts/sibling.h"
#include "render/words/pick.h"

static const struct {
    const char *name, *word, *meaning;
    enum tint tint;
} states[] = {
    [CELL_ABSENT] = {"absent", "-", "that driver does not run that GPU", DIM},
    [CELL_WORKS] = {"works", "ok", "it works", GREEN},
    [CELL_JIT] = {"jit", "jit", "it works, once the driver has compiled its PTX", GREEN},
    [CELL_WARNING] = {"warning", "warn", "it starts, but a part may fail", YELLOW},
    [CELL_UNKNOWN] = {"unknown", "?", "cuvet cannot tell", YELLOW},
    [CELL_DRIVER] = {"driver", "driver", "it needs a newer driver", RED},
    [CELL_NO_CODE] = {"no-code", "no code", "it has no code for that GPU", RED},
    [CELL_FAILS] = {"fails", "fails", "it fails for another reason", RED},
};

struct drawing {
    struct arena *arena;
    const struct world *world;
    const struct python_platform *platform;
    const struct grid *grid;
};

static const char *column_title(const struct drawing *drawing, const struct grid_column *column)
{
    const struct facts *facts = drawing->world->facts;
    if (column->first.jetpack)
        return arena_printf(drawing->arena, "L4T %s", column->first.l4t.text);
    int first = driver_branch(facts, &column->first), last = driver_branch(facts, &column->last);
    return first == last ? arena_printf(drawing->arena, "%d", first)
                         : arena_printf(drawing->arena, "%d-%d", first, last);
}

static const char *row_gpus(const struct grid_row *row)
{
    const char *name = row->own ? row->own->product.name : NULL;
    name = name || !row->arch ? name : row_text(row->arch->row, "examples");
    return name ? name : "";
}

static const char *row_family(const struct grid_row *row)
{
    return row->arch && row->arch->family ? row->arch->family : "";
}

/* As in jax[cuda12]==0.6.2. */
static const char *requirement_of(struct arena *arena, const struct listed_build *listed)
{
    bool extras = listed->extras.len;
    return arena_printf(arena, "%s%s%s%s==%s", listed->build->name, extras ? "[" : "",
                        join(arena, listed->extras, ","), extras ? "]" : "",
                        listed->build->version.text);
}

/* What tells it from the other builds of its release. */
static const char *variant_of(const struct drawing *drawing, const struct listed_build *listed)
{
    const struct build *build = listed->build;
    const char *local = strchr(build->version.text, '+');
    return local ? local + 1
           : !same(build->name, drawing->grid->package) ||
                   sibling_of(drawing->world->facts, build->name).major > 0
               ? build->name
           : listed->extras.len      ? join(drawing->arena, listed->extras, ",")
           : build_is_on_pypi(build) ? "PyPI"
                                     : "its makers' wheel";
}

static strings fitting_variants(const struct drawing *drawing, const struct listed_release *release)
{
    strings variants = {0};
    EACH (listed, release->builds)
        if (!listed->obstacle.kind)
            APPEND(drawing->arena, variants, variant_of(drawing, listed));
    return variants;
}

static enum cell_state release_state(const struct listed_release *release)
{
    const struct listed_build *best = release->builds.at;
    bool open = best->obstacle.kind == OBSTACLE_UNREAD ||
                best->obstacle.kind == OBSTACLE_UNRELEASED ||
                same(best->obstacle.code, "cannot-tell");
    return !best->obstacle.kind ? CELL_WORKS
           : open               ? CELL_UNKNOWN
           : best->in_part      ? CELL_WARNING
                                : CELL_FAILS;
}

static const char *release_remark(const struct drawing *drawing,
                                  const struct listed_release *release)
{
    const struct listed_build *best = release->builds.at;
    if (!best->obstacle.kind)
        return join(drawing->arena, fitting_variants(drawing, release), ", ");
    const char *why =
        word_obstacle(drawing->arena, drawing->world, drawing->platform, &best->obstacle, true);
    return release_state(release) == CELL_WARNING
               ? arena_printf(drawing->arena, "a part of it %s", why)
               : why;
}

static int widest(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void text_legend(struct page *page, const struct drawing *drawing)
{
    bool used[COUNT_OF(states)] = {0}, marked = false;
    EACH (row, drawing->grid->rows)
        for (size_t i = 0; i < row->cells.len; i++) {
            used[row->cells.at[i]] = true;
            marked |= row->own && drawing->grid->columns.at[i].own;
        }
    page_gap(page);
    if (marked)
        page_line(page, DIM, "  %-8s this machine", "[ ]");
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (used[i] && i != CELL_WORKS)
            page_line(page, DIM, "  %-8s %s", states[i].word, states[i].meaning);
}

static void text_row(struct page *page, const struct drawing *drawing, const struct grid_row *row,
                     const int *widths)
{
    for (size_t i = 0; i < row->cells.len; i++) {
        bool own = row->own && drawing->grid->columns.at[i].own;
        const char *word =
            arena_printf(drawing->arena, own ? "[%s]" : " %s", states[row->cells.at[i]].word);
        page_printf(page, states[row->cells.at[i]].tint, "%-*s",
                    i + 1 < row->cells.len ? widths[i] : 0, word);
    }
    page_newline(page);
}

static void text_cells(struct page *page, const struct drawing *drawing)
{
    const struct grid *grid = drawing->grid;
    int *widths = NEW_ARRAY(drawing->arena, int, grid->columns.len), names = 0;
    EACH (row, grid->rows)
        names = widest(names, row_gpus(row));
    page_gap(page);
    page_line(page, BOLD, "where %s works",
              grid->shown.build ? requirement_of(drawing->arena, &grid->shown) : "it");
    page_printf(page, DIM, "  %-*s", names + 8, "GPU \\ driver");
    for (size_t i = 0; i < grid->columns.len; i++) {
        const char *title = column_title(drawing, &grid->columns.at[i]);
        widths[i] = widest(0, title);
        EACH (row, grid->rows)
            widths[i] = widest(widths[i], states[row->cells.at[i]].word);
        widths[i] += 2;
        page_printf(page, DIM, " %-*s", i + 1 < grid->columns.len ? widths[i] - 1 : 0, title);
    }
    page_newline(page);
    EACH (row, grid->rows) {
        page_printf(page, row->own ? BOLD : PLAIN, "  %-6s %-*s ", sm_label(row->cc).text, names,
                    row_gpus(row));
        text_row(page, drawing, row, widths);
    }
    text_legend(page, drawing);
}

/* Releases in a row that fare alike share a line. One that was not read has none. */
static void text_releases(struct page *page, const struct drawing *drawing)
{
    struct run {
        const char *oldest, *newest, *remark;
        enum cell_state state;
    };
    LIST(struct run) runs = {0};
    EACH (release, drawing->grid->releases) {
        const char *remark = release_remark(drawing, release);
        if (release->builds.at->obstacle.kind == OBSTACLE_UNREAD)
            continue;
        if (!runs.len || !same(runs.at[runs.len - 1].remark, remark))
            APPEND(drawing->arena, runs,
                   ((struct run){NULL, release->version.text, remark, release_state(release)}));
        runs.at[runs.len - 1].oldest = release->version.text;
    }
    int width = 0;
    EACH (run, runs) {
        if (run->oldest != run->newest)
            run->newest = arena_printf(drawing->arena, "%s to %s", run->oldest, run->newest);
        width = widest(width, run->newest);
    }
    page_gap(page);
    page_line(page, BOLD, "the releases of %s that the catalogue has read, on this machine",
              drawing->grid->package);
    EACH (run, runs) {
        page_printf(page, states[run->state].tint, "  %-5s", states[run->state].word);
        page_line(page, PLAIN, "  %-*s  %s", width, run->newest, run->remark);
    }
}

void text_grids(struct page *page, const struct report *report, grid_list grids,
                const struct python_platform *platform)
{
    EACH (grid, grids) {
        struct drawing drawing = {report->arena, report->world, platform, *grid};
        if ((*grid)->rows.len)
            text_cells(page, &drawing);
        if ((*grid)->package)
            text_releases(page, &drawing);
    }
}

static void json_cells(json_object *object, const struct drawing *drawing)
{
    json_object *drivers = json_put_array(object, "drivers");
    EACH (column, drawing->grid->columns) {
        json_object *item = json_push_object(drivers);
        json_put_text(item, "branches", column_title(drawing, column));
        json_put_bool(item, "own", column->own);
    }
    json_object *gpus = json_put_array(object, "gpus");
    EACH (row, drawing->grid->rows) {
        json_object *item = json_push_object(gpus);
        strings cells = {0};
        EACH (cell, row->cells)
            APPEND(drawing->arena, cells, states[*cell].name);
        json_put_text(item, "target", sm_label(row->cc).text);
        json_put_text(item, "family", row_family(row));
        json_put_text(item, "examples", row_gpus(row));
        json_put_bool(item, "own", row->own);
        json_put_strings(item, "cells", cells);
    }
    json_object *legend = json_put_object(object, "states");
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        json_object *item = json_put_object(legend, states[i].name);
        json_put_text(item, "word", states[i].word);
        json_put_text(item, "meaning", states[i].meaning);
    }
}

static void json_releases(json_object *object, const struct drawing *drawing)
{
    json_object *all = json_put_array(object, "releases");
    EACH (release, drawing->grid->releases) {
        json_object *item = json_push_object(all);
        json_put_text(item, "version", release->version.text);
        json_put_text(item, "state", states[release_state(release)].name);
        json_put_text(item, "remark", release_remark(drawing, release));
        json_put_bool(item, "read", release->builds.at->obstacle.kind != OBSTACLE_UNREAD);
        strings fitting = {0};
        EACH (listed, release->builds)
            if (!listed->obstacle.kind)
                APPEND(drawing->arena, fitting, requirement_of(drawing->arena, listed));
        json_put_strings(item, "fitting", fitting);
    }
}

void json_grids(json_object *object, const struct report *report, grid_list grids,
                const struct python_platform *platform)
{
    json_object *all = json_put_array(object, "grids");
    EACH (grid, grids) {
        struct drawing drawing = {report->arena, report->world, platform, *grid};
        json_object *item = json_push_object(all);
        const struct listed_build *shown = &(*grid)->shown;
        json_put_text(item, "package", (*grid)->package);
        json_put_text(item, "build", shown->build ? requirement_of(report->arena, shown) : NULL);
        json_cells(item, &drawing);
        json_releases(item, &drawing);
    }
}
