#include "facts/product.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "facts/arch.h"
#include "facts/derived.h"

enum { LONGEST_NAME = 128, SUGGESTIONS = 4 };

/* A name in lower case with only its letters and digits, and where its words began. */
struct spelling {
    char text[LONGEST_NAME + 1];
    bool starts_word[LONGEST_NAME + 1];
    size_t length;
};

static struct spelling spell(const char *name)
{
    struct spelling spelling = {0};
    for (bool gap = true; *name && spelling.length < LONGEST_NAME; name++) {
        if (isalnum((unsigned char)*name)) {
            spelling.starts_word[spelling.length] = gap;
            spelling.text[spelling.length++] = (char)tolower((unsigned char)*name);
        }
        gap = !isalnum((unsigned char)*name);
    }
    spelling.starts_word[spelling.length] = true;
    return spelling;
}

/* For each row of the table of GPUs, in its order. */
struct gpu_names {
    strings spelt;
    struct spelling *spellings;
    uint64_t *initials; /* a bit for each byte that starts one of its words */
};

static uint64_t initial_bit(char letter)
{
    return (uint64_t)1 << (unsigned char)(letter >= 'a' ? letter - 'a' + 10 : letter - '0') % 64;
}

static void *spell_names(struct arena *arena, const struct facts *facts, const char *unused)
{
    (void)unused;
    const struct table *gpus = facts_table(facts, "gpus");
    struct gpu_names *names = NEW(arena, struct gpu_names);
    names->spellings = NEW_ARRAY(arena, struct spelling, gpus->rows.len);
    names->initials = NEW_ARRAY(arena, uint64_t, gpus->rows.len);
    for (size_t i = 0; i < gpus->rows.len; i++) {
        struct spelling *name = &names->spellings[i];
        *name = spell(row_text(&gpus->rows.at[i], "name"));
        APPEND(arena, names->spelt, name->text);
        for (size_t at = 0; at < name->length; at++)
            names->initials[i] |= name->starts_word[at] ? initial_bit(name->text[at]) : 0;
    }
    return names;
}

static const struct gpu_names *gpu_names_of(const struct facts *facts)
{
    static const struct derivation names = {spell_names};
    return derived_get(facts->derived, &names, "");
}

enum fit {
    FIT_NONE,
    FIT_INNER,  /* 4090 in "GeForce RTX 4090 D" */
    FIT_LONGER, /* "H100 SXM5" for "H100": the name with a form factor or memory size added */
    FIT_TAIL,   /* "RTX 4090" for "GeForce RTX 4090" */
    FIT_WHOLE
};

/* Words that follow a product's name without making it another product. */
static bool is_variant(const char *words)
{
    static const char *const variants[] = {"sxm",      "pcie",  "nvl",    "hbm",        "laptop",
                                           "mobile",   "maxq",  "with",   "mig",        "gpu",
                                           "shared",   "oem",   "tensor", "lhr",        "notebook",
                                           "founders", "nvgpu", "dev",    "engineering"};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (starts_with(words, variants[i]))
            return true;
    const char *unit = words + strspn(words, "0123456789");
    /* Memory sizes, and vGPU profiles such as A10-4Q, T4-2B4 and A100-1-5CME. */
    return unit > words &&
           (*unit == 'g' || (*unit && strchr("abcq", *unit) &&
                             (!unit[1] || same(unit + 1, "4") || same(unit + 1, "me"))));
}

/* Sets `*covered` to how much of what was asked a FIT_LONGER name is. */
static enum fit fit_of(const struct spelling *name, const struct spelling *asked, size_t skip,
                       size_t *covered)
{
    const char *text = asked->text + skip;
    size_t length = asked->length - skip;
    enum fit best = FIT_NONE;
    for (size_t at = 0; at < name->length; at++) {
        size_t left = name->length - at;
        if (!name->starts_word[at] || name->text[at] != *text ||
            memcmp(name->text + at, text, left < length ? left : length) != 0)
            continue;
        enum fit fit = FIT_NONE;
        if (left == length)
            fit = at ? FIT_TAIL : FIT_WHOLE;
        else if (left > length && name->starts_word[at + length])
            fit = FIT_INNER;
        else if (left < length && asked->starts_word[skip + left] && is_variant(text + left))
            fit = FIT_LONGER;
        if (fit == FIT_LONGER && left > *covered)
            *covered = left;
        best = fit > best ? fit : best;
    }
    return best;
}

static struct product product_of_row(const struct row *row, const char *cc)
{
    return (struct product){row_text(row, "name"), row_text(row, "segment"), target_parse(cc).cc,
                            row_unconfirmed(row, "compute_capability"), row_text(row, "cpu")};
}

typedef LIST(struct product) products;

static products best_fits(const struct facts *facts, struct arena *arena,
                          const struct spelling *asked, size_t skip, enum fit *best)
{
    products found = {0};
    *best = FIT_INNER;
    size_t most_covered = 0;
    const struct gpu_names *names = gpu_names_of(facts);
    const struct row *rows = facts_table(facts, "gpus")->rows.at;
    uint64_t initial = initial_bit(asked->text[skip]);
    for (size_t i = 0; i < names->spelt.len; i++) {
        const struct row *row = &rows[i];
        size_t covered = 0;
        enum fit fit = names->initials[i] & initial
                           ? fit_of(&names->spellings[i], asked, skip, &covered)
                           : FIT_NONE;
        covered = fit == FIT_LONGER ? covered : 0;
        /* "RTX 3060 12GB" is no TITAN RTX with 306012 GB. */
        if (fit < *best || (fit == *best && covered < most_covered))
            continue;
        if (fit > *best || covered > most_covered)
            found.len = 0;
        *best = fit;
        most_covered = covered;
        strings ccs = split(arena, row_text(row, "compute_capability"), " ");
        EACH (cc, ccs)
            APPEND(arena, found, product_of_row(row, *cc));
    }
    return found;
}

static const char *ambiguity(struct arena *arena, const char *text, products found)
{
    strings ccs = {0}, examples = {0};
    EACH (product, found) {
        if (!strings_have(ccs, sm_label(product->cc).text))
            APPEND(arena, examples,
                   arena_printf(arena, "%s (%s)", product->name, sm_label(product->cc).text));
        strings_add_once(arena, &ccs, sm_label(product->cc).text);
    }
    if (ccs.len < 2)
        return NULL;
    return arena_printf(arena,
                        "the GPU name \"%s\" is ambiguous: it covers %s; give the compute "
                        "capability, such as %s",
                        text, join_some(arena, examples, SUGGESTIONS), ccs.at[0]);
}

static const char *unknown(const struct facts *facts, struct arena *arena, const char *text,
                           const char *spelt)
{
    strings spellings = gpu_names_of(facts)->spelt;
    const struct row *rows = facts_table(facts, "gpus")->rows.at;
    struct buf message = {0};
    buf_printf(&message, "unknown GPU \"%s\"; ", text);
    strings near = *spelt ? nearest(arena, spelt, spellings, SUGGESTIONS) : (strings){0};
    for (size_t n = 0; n < near.len; n++)
        for (size_t i = 0; i < spellings.len; i++)
            if (spellings.at[i] == near.at[n])
                buf_printf(&message, "%s\"%s\"", n ? " or " : "did you mean ",
                           row_text(&rows[i], "name"));
    buf_puts(&message, near.len ? "? A" : "a");
    buf_puts(&message, " compute capability, such as sm_89 or 8.9, also works");
    return buf_finish(&message, arena);
}

/* "8 x H100" and "2x A100" give the name alone. */
static const char *without_count(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *times = text + digits + strspn(text + digits, " ");
    size_t sign =
        starts_with(times, "\u00d7") ? strlen("\u00d7") : tolower((unsigned char)*times) == 'x';
    return digits && digits < 3 && sign && times[sign] ? times + sign + strspn(times + sign, " ")
                                                       : text;
}

const char *product_find(const struct facts *facts, struct arena *arena, const char *text,
                         struct product *product)
{
    text = without_count(trim(arena_strdup(arena, text)));
    /* A bare number is a capability only if the tables know it: 980 is a GTX 980. */
    struct target target = target_parse(text);
    if (target.cc && (text[strspn(text, "0123456789")] || arch_of(facts, target))) {
        *product = (struct product){.cc = target.cc};
        return NULL;
    }
    static const char *const brands[] = {"nvidia", "geforce", "tesla", "grid", "quadro", "rtx"};
    struct spelling asked = spell(text);
    size_t skip = starts_with(asked.text, brands[0]) ? strlen(brands[0]) : 0;
    products found = {0};
    enum fit fit = FIT_NONE;
    for (size_t brand = 0; !found.len && brand < COUNT_OF(brands); brand++) {
        /* People add a brand that the driver's name lacks: "Tesla A100". */
        if (brand && !starts_with(asked.text + skip, brands[brand]))
            continue;
        size_t from = skip + (brand ? strlen(brands[brand]) : 0);
        if (from < asked.length)
            found = best_fits(facts, arena, &asked, from, &fit);
    }
    if (!found.len)
        return unknown(facts, arena, text, asked.text + skip);
    *product = found.at[0];
    if (found.len > 1 || fit == FIT_LONGER)
        product->name = text;
    EACH (other, found)
        product->cpu = same(other->cpu, product->cpu) ? product->cpu : NULL;
    return ambiguity(arena, text, found);
}

const char *products_check(struct facts *facts)
{
    EACH_ROW (row, facts, "gpus") {
        const char *text = row->origin ? row_text(row, "compute_capability") : NULL;
        strings ccs = split(&facts->arena, text, " ");
        EACH (cc, ccs)
            if (!target_parse(*cc).cc)
                return arena_printf(&facts->arena,
                                    "%s: \"%s\" is not a compute capability such as 8.9",
                                    row->origin, text);
    }
    return NULL;
}

const struct row *chip_of_pci(const struct facts *facts, int device_id)
{
    EACH_ROW (row, facts, "pci-ids") {
        const char *last = row_text(row, "last_id");
        if (last && device_id >= strtol(row_text(row, "first_id"), NULL, 16) &&
            device_id <= strtol(last, NULL, 16))
            return row;
    }
    return NULL;
}

struct product product_of_pci(const struct facts *facts, int device_id)
{
    const struct row *chip = chip_of_pci(facts, device_id);
    struct product product = {
        .name = row_text(chip, "chip"),
        .cc = target_parse(row_text(chip, "compute_capability")).cc,
        .unconfirmed = row_unconfirmed(chip, "compute_capability"),
    };
    EACH_ROW (row, facts, "gpus") {
        const char *ids = row_text(row, "pci_device_ids");
        if (ids && strstr(ids, label_printf("%04x", (unsigned)device_id).text)) {
            struct product named = product_of_row(row, row_text(row, "compute_capability"));
            named.cc = named.cc ? named.cc : product.cc;
            return named;
        }
    }
    return product;
}
