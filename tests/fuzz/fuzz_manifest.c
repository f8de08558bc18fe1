/* The first byte chooses the kind. What follows a NUL is the text of every other file. */
#include "fuzz.h"

#include <string.h>

#include "read/manifest/manifest.h"
#include "render/installations.h"
#include "solve/manifest/install.h"

static const char *others;

static void open_other(struct arena *arena, struct text_file *file)
{
    (void)arena;
    file->text = others;
    file->error = others ? NULL : "it is absent";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct fuzzed fuzzed;
    fuzz_world(&fuzzed, fuzz_facts(), "RTX 4090", "550");
    struct arena *arena = &fuzzed.arena;
    char *text = memcpy(arena_alloc(arena, size), data + 1, size - 1);
    others = strlen(text) + 1 < size ? text + strlen(text) + 1 : NULL;
    enum manifest_kind kind = (enum manifest_kind)(data[0] % '0' % (MANIFEST_DOCKERFILE + 1));
    struct text_file file = {kind == MANIFEST_PYPROJECT ? "pyproject.toml" : "file", .text = text};
    kind = kind ? kind : manifest_kind_of(file.path, text);
    const struct manifest *manifest =
        manifest_read(arena, &file, kind, (struct manifest_choices){0}, open_other);
    if (!kind || manifest->error || !fuzz_one_in(32, data, size)) {
        fuzz_finish(&fuzzed, NULL);
        return 0;
    }
    APPEND(arena, fuzzed.world.installations,
           installation_new(arena, fuzz_facts(), catalogue_new(arena, fuzz_facts()),
                            &(struct installation){manifest, &fuzzed.machine}));
    struct report *report = fuzz_judge(&fuzzed, fuzz_one_in(1024, data, size));
    struct page page = {0};
    text_installations(&page, report, false);
    buf_free(&page.buf);
    fuzz_finish(&fuzzed, report);
    return 0;
}
