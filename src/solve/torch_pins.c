#include "solve/torch_pins.h"

#include <string.h>

#include "solve/conditions.h"
#include "solve/packages/fitting.h"
#include "solve/values.h"

static const char reinstall[] = "pip install --force-reinstall torch",
                  index_option[] = "--index-url {torch-index}", check[] = "python -c 'import torch; ";

/* The last patch of the first series on an index, or NULL. */
static const char *first_release_on(const struct weighing *weighing, const char *variant)
{
    build_list builds = catalogue_builds(catalogue_new(weighing->arena, weighing->facts), "torch");
    struct version first = {0};
    EACH (build, builds) {
        struct version release = version_scan((*build)->version.text);
        if (same((*build)->version.local, variant) &&
            (release.field[0] != first.field[0] || release.field[1] != first.field[1]))
            first = release;
    }
    return first.count ? arena_strdup(weighing->arena, first.text) : NULL;
}

static void prefer_index_of_stated_release(const struct weighing *weighing, clues values)
{
    const char *release = weighed_value(weighing, "torch-version"),
               *variant = release ? fitting_torch_variant(weighing->arena, weighing->world, release)
                                  : NULL;
    EACH (clue, values)
        if (variant && same(clue->name, "fitting-variant"))
            clue->value = variant;
}

/* Python that fails if this torch is not at fault: the row's own, or that it has code for the GPU. */
static const char *test_for(const struct weighing *weighing, const char *code, const char *command)
{
    const struct gpu *gpu = hardest_gpu(weighing);
    if (starts_with(command, check)) {
        const char *test = command + strlen(check);
        return arena_printf(weighing->arena, "%.*s; ", (int)strcspn(test, "'"), test);
    }
    if (!same(code, "no-kernel-image") || !gpu || conditions_hold(weighing, "library-arch"))
        return "";
    int cc = gpu->product.cc;
    return arena_printf(weighing->arena, "assert 'sm_%d' not in str(torch.cuda.get_arch_list()); ",
                        cc % 10 ? cc / 10 : cc);
}

/* Left to itself, pip takes the newest torch and the newest NumPy. torchvision follows torch by its
 * own requirement, but torchaudio 2.11.0 has none. */
void hold_torch_release(const struct weighing *weighing, const char *code, struct remedy *remedy)
{
    struct arena *arena = weighing->arena;
    const char *command = remedy->command, *install = command ? strstr(command, reinstall) : NULL;
    if (!install || remedy->row->origin || ends_with(install, "=={torch-version}"))
        return;
    bool needs_newer = same(code, "arch-unknown-to-toolkit") ||
                       conditions_hold(weighing, "sm>=100") ||
                       (has_word("no-kernel-image library-mismatch", code) &&
                        conditions_hold(weighing, "sm>=75/no-image,gpu-unsupported,library-failed"));
    if (!needs_newer)
        prefer_index_of_stated_release(weighing, remedy->values);
    const char *index = strstr(install, index_option), *least = NULL;
    if (index && needs_newer)
        least = first_release_on(
            weighing, with_values(arena, index + strlen(index_option), remedy->values, NULL));

    const char *test = test_for(weighing, code, command);
    const char *release =
        least ? arena_printf(arena, "max(torch.__version__, '%s')", least) : "m.version('torch')";
    remedy->command = arena_printf(
        arena,
        "python -c \"import %simportlib.metadata as m; %sv = %s.split('+')[0]; print('torch<=' + v, "
        "'torchaudio<=' + v, 'numpy==' + m.version('numpy')[0] + '.*', sep='\\n')\" > "
        "torch-pins.txt && %s -c torch-pins.txt",
        least || *test ? "torch, " : "", test, release, install);
    remedy->note = least ? arena_printf(arena, "up to torch %s, or the release installed", least) : "up to the release installed";
}
