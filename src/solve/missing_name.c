#include "solve/missing_name.h"

#include <ctype.h>
#include <string.h>

#include "solve/blame.h"

/* A signature sees no quotes or line ends, so its capture may run on past the name. */
static const char *name_in(struct arena *arena, const char *capture)
{
    size_t length = 0;
    capture += strspn(capture, " \"'`");
    while (isalnum((unsigned char)capture[length]) ||
           (capture[length] && strchr("_./", capture[length])))
        length++;
    return arena_strndup(arena, capture, length);
}

/* Whether the message names the class or namespace that the member is of. */
static bool names_scope(struct arena *arena, const char *message, const struct api *api)
{
    strings parts = split(arena, api->name, ":");
    return parts.len > 1 && message && strstr(message, parts.at[parts.len - 2]);
}

static const struct api *api_of(struct arena *arena, const struct api_table *table,
                                const struct symptom *symptom, const char *name)
{
    for (const struct api *api = api_with_word(table, name, strlen(name)); api; api = api->next)
        if (names_scope(arena, symptom->quote, api))
            return api;
    return api_named(table, name);
}

static int stated_release(const struct weighing *weighing, enum api_library library)
{
    static const char *const names[API_LIBRARIES] = {
        [API_CUDNN] = "cudnn", [API_TENSORRT] = "tensorrt", [API_TORCH] = "torch"};
    if (library == API_CUDA)
        return weighing->stated.toolkit;
    const char *version = installed_version(weighing, names[library]);
    return cuda_of(version_scan(version ? version : weighed_clue(weighing, names[library])));
}

static struct missing_name explained(const struct weighing *weighing, const struct api_table *table,
                                     const struct api *api)
{
    struct missing_name name = {api, api_span(table, api), stated_release(weighing, api->library)};
    struct api_state states[2] = {{.absent = true}, {.absent = true}};
    if (name.release)
        api_states(table, api, name.release, states);
    if (name.span.removed && (!name.release || name.release > name.span.last))
        name.span.first = 0;
    else
        name.span.removed = name.span.last = 0;
    bool absent = states[0].absent || states[1].absent;
    return absent && (name.span.first || name.span.removed) ? name : (struct missing_name){0};
}

struct missing_name missing_name_in(const struct weighing *weighing)
{
    EACH (symptom, weighing->log->symptoms) {
        if (!row_is(symptom->row, "symptom", "name-missing"))
            continue;
        const struct api_table *table = apis_of(weighing->facts);
        const char *capture = stated_value(weighing->log, symptom, "undeclared");
        const struct api *api =
            capture ? api_of(weighing->arena, table, symptom, name_in(weighing->arena, capture))
                    : NULL;
        if (api)
            return explained(weighing, table, api);
    }
    return (struct missing_name){0};
}

static const char *release_words(const struct weighing *weighing, int release)
{
    return release ? arena_strdup(weighing->arena, cuda_label(release).text) : NULL;
}

const char *missing_api(const struct weighing *weighing)
{
    return weighing->missing.api ? weighing->missing.api->name : NULL;
}

const char *missing_api_library(const struct weighing *weighing)
{
    return weighing->missing.api ? api_library_name(weighing->missing.api->library) : NULL;
}

const char *missing_api_release(const struct weighing *weighing)
{
    return release_words(weighing, weighing->missing.release);
}

const char *missing_api_first(const struct weighing *weighing)
{
    return release_words(weighing, weighing->missing.span.first);
}

const char *missing_api_last(const struct weighing *weighing)
{
    return release_words(weighing, weighing->missing.span.last);
}

const char *missing_api_removed(const struct weighing *weighing)
{
    return release_words(weighing, weighing->missing.span.removed);
}

const char *missing_api_replacement(const struct weighing *weighing)
{
    const struct api *api = weighing->missing.api;
    return api ? row_text(api_replacement(weighing->facts, api), "replacement") : NULL;
}
