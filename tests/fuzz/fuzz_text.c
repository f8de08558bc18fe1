/* The small readers: of encodings, ld.so.cache, symbols, host names and Python's requirements. */
#include "base/demangle.h"
#include "base/hostlist.h"
#include "base/pep508.h"
#include "fuzz.h"
#include "os/linux/ldcache.h"
#include "os/linux/text_file.h"

static void read_requirement(struct arena *arena, const char *text)
{
    struct requirement requirement, again;
    if (requirement_parse(&requirement, arena, text))
        return;
    struct pep440 version = pep440_parse("2.5.1+cu124");
    specifiers_admit(requirement.specifiers, &version);
    marker_evaluate(requirement.marker, &(struct marker_environment){"3.12", "linux", "x86_64"});
    marker_extras(arena, requirement.marker);
    /* What is printed for a user to paste must be a requirement too. */
    if (requirement_parse(&again, arena, requirement_without_marker(arena, &requirement)))
        abort();
}

static void read_version(struct arena *arena, const char *text)
{
    struct pep440 version = pep440_parse(text);
    struct pep440 again = pep440_parse(version.text ? pep440_normal(arena, &version) : NULL);
    if (pep440_compare(&version, &again) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct arena arena = {0};
    char *text = memcpy(arena_alloc(&arena, size + 1), data, size);
    text_file_decode(&arena, &(struct text_file){0}, text, size);
    ldcache_read(&(struct map){0}, &arena, fuzz_file(&arena, data, size));
    strings lines = split(&arena, text, "\n"), hosts = {0};
    EACH (line, lines) {
        kernel_name(&arena, *line);
        shell_word(&arena, *line);
        read_requirement(&arena, *line);
        read_version(&arena, *line);
        if (is_host_name(*line))
            APPEND(&arena, hosts, *line);
    }
    hostlist(&arena, hosts);
    arena_free(&arena);
    return 0;
}
