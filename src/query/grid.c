#include "query/grid.h"

#include <stdlib.h>

#include "facts/sibling.h"
#include "rules/load/load.h"
#include "rules/rules.h"
#include "solve/pick/releases.h"

/* Its driver, 470, is the last for Kepler and the oldest that is still met. */
enum { FIRST_RELEASE = 11040 };

static const struct gpu *own_gpu(const struct machine *own, int cc)
{
    EACH (gpu, own->gpus)
        if (gpu->product.cc == cc)
            return gpu;
    return NULL;
}

static int compare_rows(const void *a, const void *b)
{
    return ((const struct grid_row *)a)->cc - ((const struct grid_row *)b)->cc;
}

static void add_rows(struct grid *grid, struct arena *arena, const struct facts *facts,
                     const struct machine *own)
{
    EACH (arch, facts->archs)
        if (row_text(arch->row, "examples") && !own_gpu(own, arch->target.cc))
            APPEND(arena, grid->rows, ((struct grid_row){arch->target.cc, arch}));
    EACH (gpu, own->gpus) {
        int cc = gpu->product.cc;
        if (cc && own_gpu(own, cc) == gpu)
            APPEND(arena, grid->rows, ((struct grid_row){cc, arch_of_cc(facts, cc), gpu}));
    }
    SORT(grid->rows, compare_rows);
}

/* The first driver of each branch, but the user's own for that one's. A JetPack comes last. */
static void add_columns(struct grid *grid, struct arena *arena, const struct facts *facts,
                        const struct driver *own)
{
    struct grid_column marked = {*own, *own, true};
    int branch = own->jetpack ? 0 : driver_branch(facts, own);
    bool due = own->cuda;
    EACH (driver, facts->drivers) {
        if (driver->cuda < FIRST_RELEASE)
            continue;
        if (due && branch && branch <= driver_branch(facts, driver)) {
            APPEND(arena, grid->columns, marked);
            due = false;
        }
        if (branch != driver_branch(facts, driver))
            APPEND(arena, grid->columns, ((struct grid_column){*driver, *driver}));
    }
    if (due)
        APPEND(arena, grid->columns, marked);
}

static struct grid *grid_new(struct arena *arena, const struct facts *facts,
                             const struct machine *own)
{
    struct grid *grid = NEW(arena, struct grid);
    add_rows(grid, arena, facts, own);
    add_columns(grid, arena, facts, &own->driver);
    return grid;
}

/* NULL where the driver does not run the GPU. */
static const struct machine *cell_machine(struct arena *arena, const struct facts *facts,
                                          const struct machine *own, const struct grid_row *row,
                                          const struct grid_column *column)
{
    bool jetson = column->first.jetpack, tegra = row->arch && row->arch->tegra;
    if (jetson ? !row->own : tegra && (!column->own || !row->own) && own->driver.jetpack)
        return NULL;
    struct machine *machine = NEW(arena, struct machine);
    *machine = (struct machine){.driver = column->first,
                                .env = own->env,
                                .host = {.cpu = own->host.cpu,
                                         .distro = own->host.distro,
                                         .glibc = own->host.glibc,
                                         .os = own->host.os,
                                         .container_mode = own->host.container_mode},
                                .system_cuda = own->system_cuda,
                                .python = own->python,
                                .platform_given = own->platform_given,
                                .os_given = own->os_given};
    if (jetson)
        machine->host.jetson = own->host.jetson;
    APPEND(
        arena, machine->gpus,
        ((struct gpu){.product = row->own ? row->own->product : (struct product){.cc = row->cc}}));
    struct setting setting = setting_of(facts, machine, machine->gpus.at);
    enum cause cause = judge_gpu(&setting).cause;
    return cause == CAUSE_DRIVER_PREDATES_GPU || cause == CAUSE_GPU_DROPPED ? NULL : machine;
}

machine_list grid_machines(struct arena *arena, const struct facts *facts,
                           const struct machine *own)
{
    const struct grid *grid = grid_new(arena, facts, own);
    machine_list machines = {0};
    EACH (row, grid->rows)
        EACH (column, grid->columns) {
            const struct machine *machine = cell_machine(arena, facts, own, row, column);
            if (machine)
                APPEND(arena, machines, machine);
        }
    return machines;
}

static bool are_alike(const struct grid *grid, size_t a, size_t b)
{
    EACH (row, grid->rows)
        if (row->cells.at[a] != row->cells.at[b])
            return false;
    return !grid->columns.at[b].first.jetpack;
}

static void merge_columns(struct grid *grid)
{
    size_t kept = 0;
    for (size_t i = 0; i < grid->columns.len; i++) {
        const struct grid_column *column = &grid->columns.at[i];
        if (kept && are_alike(grid, kept - 1, i)) {
            grid->columns.at[kept - 1].last = column->last;
            grid->columns.at[kept - 1].own |= column->own;
            continue;
        }
        EACH (row, grid->rows)
            row->cells.at[kept] = row->cells.at[i];
        grid->columns.at[kept++] = *column;
    }
    grid->columns.len = kept;
    EACH (row, grid->rows)
        row->cells.len = kept;
}

typedef enum cell_state cell_judge(struct arena *scratch, const struct world *world, void *context);

static void fill(struct grid *grid, struct arena *arena, const struct world *like,
                 cell_judge *judge, void *context)
{
    EACH (row, grid->rows)
        EACH (column, grid->columns) {
            struct arena scratch = {0};
            struct world world = *like;
            world.machine = cell_machine(&scratch, like->facts, like->machine, row, column);
            enum cell_state state = world.machine ? judge(&scratch, &world, context) : CELL_ABSENT;
            APPEND(arena, row->cells, state);
            arena_free(&scratch);
        }
    merge_columns(grid);
}

static enum cell_state state_of_code(const char *code)
{
    if (has_word("driver-too-old ptx-too-new feature-needs-driver", code))
        return CELL_DRIVER;
    if (has_word("no-kernel-image arch-unknown-to-toolkit arch-dropped-by-toolkit", code))
        return CELL_NO_CODE;
    return same(code, "cannot-tell") ? CELL_UNKNOWN : CELL_FAILS;
}

static enum cell_state state_of_world(struct arena *scratch, const struct world *world)
{
    const struct report *report = judge_world(scratch, world, NULL);
    enum cell_state worst = report_verdict(report) == VERDICT_UNKNOWN ? CELL_UNKNOWN : CELL_WORKS;
    EACH (item, report->findings) {
        const struct finding *finding = *item;
        enum cell_state state = finding_topic(finding) == TOPIC_INPUT ? CELL_UNKNOWN
                                : finding->severity == SEVERITY_ERROR ? state_of_code(finding->code)
                                : finding->severity == SEVERITY_WARNING ? CELL_WARNING
                                                                        : CELL_WORKS;
        worst = state > worst ? state : worst;
    }
    EACH (file, report->files)
        EACH (result, file->results)
            if (worst == CELL_WORKS && result->load.outcome == OUTCOME_JIT)
                worst = CELL_JIT;
    return worst;
}

/* To speak of the driver where none would help sends the user after one. */
static enum cell_state judge_software(struct arena *scratch, const struct world *world,
                                      void *context)
{
    (void)context;
    enum cell_state state = state_of_world(scratch, world);
    if (state != CELL_DRIVER)
        return state;
    struct machine any_driver = *world->machine;
    struct world other = *world;
    any_driver.driver = (struct driver){0};
    other.machine = &any_driver;
    return state_of_world(scratch, &other) == CELL_NO_CODE ? CELL_NO_CODE : state;
}

struct grid *grid_of_world(struct arena *arena, const struct world *world)
{
    struct grid *grid = grid_new(arena, world->facts, world->machine);
    struct world software = *world;
    /* What ld.so finds on this host says nothing of another. */
    if (!world->environment)
        software.links = (link_list){0};
    fill(grid, arena, &software, judge_software, NULL);
    return grid;
}

struct package_cells {
    struct release_setting setting;
    struct listed_build shown;
};

static enum cell_state judge_package(struct arena *scratch, const struct world *world,
                                     void *context)
{
    struct package_cells cells = *(const struct package_cells *)context;
    cells.setting.world = world;
    judge_listed(scratch, &cells.setting, &cells.shown);
    const struct obstacle *obstacle = &cells.shown.obstacle;
    if (obstacle->kind == OBSTACLE_FAILS && state_of_code(obstacle->code) == CELL_UNKNOWN)
        return CELL_UNKNOWN;
    if (cells.shown.in_part)
        return CELL_WARNING;
    switch (obstacle->kind) {
    case OBSTACLE_NONE:
        return CELL_WORKS;
    case OBSTACLE_DRIVER:
        return CELL_DRIVER;
    case OBSTACLE_NO_CODE:
        return CELL_NO_CODE;
    case OBSTACLE_FAILS:
        return state_of_code(obstacle->code);
    case OBSTACLE_UNREAD:
    case OBSTACLE_UNRELEASED:
        return CELL_UNKNOWN;
    default:
        return CELL_FAILS;
    }
}

static bool is_about_code(const struct listed_build *listed)
{
    enum obstacle_kind kind = listed->obstacle.kind;
    return kind <= OBSTACLE_FAILS || kind == OBSTACLE_OTHER_DRIVER;
}

static bool was_picked(const struct pick *pick, const struct listed_build *listed)
{
    EACH (picked, pick->picked) {
        struct requirement taken = {0};
        if (!same(picked->package->name, listed->build->name) ||
            !same(picked->package->version, listed->build->version.text))
            continue;
        if (picked->requirement)
            requirement_parse(&taken, pick->report->arena, picked->requirement);
        return !listed->extras.len || !taken.extras.len ||
               strings_have(taken.extras, listed->extras.at[0]);
    }
    return false;
}

static struct listed_build build_to_show(const struct pick *pick, release_list releases,
                                         const struct requirement *asked)
{
    struct listed_build newest = {0};
    bool any_member = sibling_of(pick->report->world->facts, asked->name).major <= 0;
    EACH (release, releases)
        EACH (listed, release->builds) {
            if (!is_about_code(listed))
                continue;
            if (was_picked(pick, listed))
                return *listed;
            if (!newest.build && specifiers_admit(asked->specifiers, &listed->build->version) &&
                (any_member || same(listed->build->name, asked->name)))
                newest = *listed;
        }
    return newest;
}

grid_list grids_of_pick(struct arena *arena, const struct pick *pick, requirements asked)
{
    const struct world *world = pick->report->world;
    struct package_cells cells = {{world, catalogue_new(arena, world->facts), pick->platform}};
    grid_list grids = {0};
    struct map seen = {0};
    EACH (requirement, asked) {
        release_list releases = map_add(&seen, arena, requirement->name)
                                    ? list_releases(arena, &cells.setting, requirement->name)
                                    : (release_list){0};
        if (!releases.len)
            continue;
        cells.shown = build_to_show(pick, releases, requirement);
        struct grid *grid = cells.shown.build ? grid_new(arena, world->facts, world->machine)
                                              : NEW(arena, struct grid);
        fill(grid, arena, world, judge_package, &cells);
        grid->package = requirement->name;
        grid->shown = cells.shown;
        grid->releases = releases;
        APPEND(arena, grids, grid);
    }
    return grids;
}
