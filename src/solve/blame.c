#include "solve/blame.h"

#include <string.h>

#include "facts/sibling.h"

static bool is_present(const struct weighing *weighing, const char *name)
{
    const struct listed_package *listed = log_package(weighing->log, name);
    return (listed && listed->seen > SEEN_IN_PATH) ||
           environment_package(weighing->world->environment, name);
}

/* Of cupy, that is whichever of cupy-cuda12x and its siblings the text shows. */
static const char *package_of_module(const struct weighing *weighing, const char *module)
{
    const struct row *row = table_find(facts_table(weighing->facts, "owners"), "module", module);
    const char *name =
        row ? row_text(row, "package") : package_name_normal(weighing->arena, module);
    siblings others = name ? siblings_of(weighing->arena, weighing->facts, name) : (siblings){0};
    EACH (other, others)
        if (other->major != SIBLING_CPU && !is_present(weighing, name) &&
            is_present(weighing, other->name))
            return other->name;
    return name;
}

/* The message's own word for it, then the paths from the innermost, then what was being built. */
static strings suspects(const struct weighing *weighing)
{
    static const char *const names[] = {"culprit", "owner", "caller"};
    strings found = {0};
    for (size_t i = 0; weighing->symptom && i < COUNT_OF(names); i++)
        EACH (clue, weighing->symptom->clues)
            if (same(clue->name, names[i]) && package_of_module(weighing, clue->value))
                APPEND(weighing->arena, found, package_of_module(weighing, clue->value));
    const char *building = clue_value(weighing->log->clues, "building");
    if (building && package_of_module(weighing, building))
        APPEND(weighing->arena, found, package_of_module(weighing, building));
    return found;
}

const char *package_role(const struct weighing *weighing, const char *package)
{
    return row_text(table_find(facts_table(weighing->facts, "owners"), "package", package), "role");
}

const char *owning_package(const struct weighing *weighing)
{
    strings all = suspects(weighing);
    return all.len ? all.at[0] : NULL;
}

const char *blamed_package(const struct weighing *weighing)
{
    strings all = suspects(weighing);
    /* What calls a framework is to blame only if it has native code of its own. */
    if (all.len && !same(package_role(weighing, all.at[0]), "framework"))
        return all.at[0];
    EACH (name, all)
        if (same(package_role(weighing, *name), "native") ||
            same(package_role(weighing, *name), "extension"))
            return *name;
    /* A report with no traceback names it in prose, unless the file is of no package at all. */
    const char *quote = weighing->symptom ? weighing->symptom->quote : NULL;
    if (!all.len && quote && strstr(quote, "Error: /") && !strstr(quote, "-packages/"))
        return NULL;
    const char *named = NULL;
    EACH (clue, weighing->log->clues) {
        const char *name = same(clue->name, "framework") && !all.len
                               ? package_of_module(weighing, clue->value)
                               : NULL;
        const char *role = name ? package_role(weighing, name) : NULL;
        if (!named && (same(role, "native") || same(role, "extension")))
            named = name;
    }
    return named ? named : all.len ? all.at[0] : NULL;
}

const char *installed_version(const struct weighing *weighing, const char *name)
{
    const struct package *package = environment_package(weighing->world->environment, name);
    const struct listed_package *listed = log_package(weighing->log, name);
    return package && package->version ? package->version : listed ? listed->version : NULL;
}
