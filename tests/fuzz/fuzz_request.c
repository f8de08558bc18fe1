/* A request's options and fed bytes. The first line is the question, and each other is "OPTION
 * VALUE", "OPTION" or "<INPUT BYTES". */
#include "cuvet.h"
#include "fuzz.h"

#include <string.h>

#include "base/text.h"

static void add_line(cuvet_request *request, char *line)
{
    char *value = strchr(line, ' ');
    if (value)
        *value++ = '\0';
    if (*line == '<' && value)
        cuvet_request_feed(request, line + 1, value, strlen(value));
    /* These would read this host's files, or probe it. */
    else if (!has_word("machine python here", line))
        cuvet_request_option(request, line, value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static cuvet_context *context;
    if (!context)
        context = cuvet_context_new("");
    struct arena arena = {0};
    char *rest = arena_strndup(&arena, (const char *)data, size);
    const char *name = next_line(&rest);
    /* The other questions look at this host. */
    cuvet_request *request = cuvet_request_new(
        context, name && has_word("has explain snapshot", name) ? name : "doctor");
    cuvet_request_option(request, "env", "A=1");
    for (char *line; (line = next_line(&rest));)
        add_line(request, line);
    arena_free(&arena);
    if (fuzz_one_in(32, data, size))
        cuvet_report_free(cuvet_ask(request, 0));
    else
        cuvet_request_free(request);
    return 0;
}
