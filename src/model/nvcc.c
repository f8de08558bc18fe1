#include "model/nvcc.h"

#include <string.h>

#include "base/buf.h"
#include "base/map.h"
#include "facts/derived.h"

/* Of data/nvcc-options.tsv. A project has millions of words, too many to find a column by name. */
enum { LONG_COLUMN, SHORT_COLUMN };

static const char keywords[] = "native all all-major";

static void *index_features(struct arena *arena, const struct facts *facts, const char *name)
{
    (void)name;
    struct map *rows = NEW(arena, struct map);
    EACH_ROW (row, facts, "nvcc-flags") {
        const char *feature = row_text(row, "feature");
        if (feature && row_is(row, "tool", "nvcc") && !map_get(rows, feature))
            *map_slot(rows, arena, feature) = (void *)row;
    }
    return rows;
}

const struct row *nvcc_feature(const struct facts *facts, const char *feature)
{
    static const struct derivation by_feature = {index_features};
    return feature ? map_get(derived_get(facts->derived, &by_feature, ""), feature) : NULL;
}

int nvcc_first_with(const struct facts *facts, const char *feature)
{
    return cuda_of(row_version(nvcc_feature(facts, feature), "first"));
}

static bool names(const char *name, const char *word, size_t length)
{
    return name && name[1] == word[1] && strncmp(name, word, length) == 0 && !name[length];
}

/* An option of one letter may have its value joined to it, as in -O3; any may have "=VALUE". */
static struct nvcc_option recognise(const struct table *table, const char *word)
{
    bool preprocessor = word[1] && strchr("DIUL", word[1]);
    size_t length = preprocessor ? 2 : strcspn(word, "=");
    for (int joined = 0; joined < 2; joined++, length = 2) {
        EACH (row, table->rows) {
            if (!names(row->cells[word[1] == '-' ? LONG_COLUMN : SHORT_COLUMN].text, word, length))
                continue;
            const char *value = word[length] ? word + length + (word[length] == '=') : NULL;
            if (!value || row_is(row, "takes_value", "yes"))
                return (struct nvcc_option){row, row_text(row, "option"), value, {0}};
        }
        if (!word[1] || !strchr("lOotm", word[1]) ||
            (strchr("tm", word[1]) && !version_parse(word + 2).count))
            break;
    }
    return (struct nvcc_option){.name = word};
}

static void complain(struct request *request, const char *error)
{
    if (!request->error)
        request->error = error;
}

/* nvcc takes only the exact spelling. */
static struct target spelt_target(const char *prefix, const char *text)
{
    struct target target = target_parse(text);
    return same(target_label(prefix, target).text, text) ? target : (struct target){0};
}

static bool read_code(const char *text, struct gencode *image)
{
    static const char *const prefixes[] = {
        [IMAGE_SASS] = "sm_", [IMAGE_PTX] = "compute_", [IMAGE_LTO] = "lto_"};
    for (image->kind = IMAGE_SASS; image->kind <= IMAGE_LTO; image->kind++) {
        image->code = spelt_target(prefixes[image->kind], text);
        if (image->code.cc)
            return true;
    }
    return false;
}

static const char *not_a_target(struct arena *arena, const char *text)
{
    struct target meant = target_parse(text);
    return arena_printf(arena, "\"%s\" is not a target; write it as %s", text,
                        meant.cc ? target_label("sm_", meant).text : "sm_80 or compute_80");
}

static void add_pairs(struct request *request, struct arena *arena, const char *arch, strings codes)
{
    struct gencode image = {.arch = spelt_target("compute_", arch)};
    if (!image.arch.cc)
        complain(request,
                 arena_printf(arena, "arch=%s must be a virtual target, such as compute_80", arch));
    EACH (code, codes) {
        if (!read_code(*code, &image))
            complain(request, not_a_target(arena, *code));
        else if (image.arch.cc)
            APPEND(arena, request->images, image);
    }
}

/* arch=compute_80,code=sm_80 in either order; several codes go in brackets or quotes. */
static void add_gencode(struct request *request, struct arena *arena, const char *text)
{
    const char *arch = NULL;
    strings codes = {0};
    for (const char *at = text; *at; at += strspn(at, ", ")) {
        size_t key = strcspn(at, "=,");
        const char *value = at + key + (at[key] == '=');
        bool listed = *value && strchr("[\"\\", *value);
        value += strspn(value, "[\"\\");
        size_t length = strcspn(value, listed ? "]\"\\" : ",");
        if (starts_with(at, "arch="))
            arch = arena_strndup(arena, value, length);
        else if (starts_with(at, "code="))
            codes = split(arena, arena_strndup(arena, value, length), ", ");
        else
            complain(request, arena_printf(arena,
                                           "-gencode takes arch= and code=, not \"%.*s\"; several "
                                           "codes go in brackets",
                                           (int)key, at));
        at = value + length + strspn(value + length, "]\"\\");
    }
    if (arch && codes.len)
        add_pairs(request, arena, arch, codes);
    else
        complain(request, arena_printf(arena, "-gencode %s needs both arch= and code=", text));
}

static void add_image(struct request *request, struct arena *arena, struct target target,
                      enum image_kind kind)
{
    APPEND(arena, request->images, ((struct gencode){target, target, kind}));
}

static void add_arch(struct request *request, struct arena *arena, const char *arch, strings codes)
{
    struct gencode image;
    if (codes.len) {
        add_pairs(request, arena, arch, codes);
    } else if (has_word(keywords, arch)) {
        request->keyword = arch;
    } else if (!read_code(arch, &image)) {
        complain(request, not_a_target(arena, arch));
    } else {
        add_image(request, arena, image.code, image.kind);
        if (image.kind != IMAGE_SASS)
            return;
        /* -arch=sm_90a also gives the PTX of compute_90a and of plain compute_90. */
        add_image(request, arena, image.code, IMAGE_PTX);
        if (image.code.suffix)
            add_image(request, arena, (struct target){image.code.cc, SUFFIX_NONE}, IMAGE_PTX);
    }
}

struct nvcc_line nvcc_parse(const struct facts *facts, struct arena *arena, strings words)
{
    const struct table *table = facts_table(facts, "nvcc-options");
    struct nvcc_line line = {0};
    for (size_t i = 0; i < words.len; i++) {
        if (words.at[i][0] != '-' || !words.at[i][1])
            continue;
        struct nvcc_option option = recognise(table, words.at[i]);
        APPEND(arena, option.words, words.at[i]);
        if (!option.value && row_is(option.row, "takes_value", "yes") && i + 1 < words.len) {
            option.value = words.at[++i];
            APPEND(arena, option.words, option.value);
        }
        APPEND(arena, line.options, option);
        if (option.value && same(option.name, "--generate-code"))
            add_gencode(&line.targets, arena, option.value);
    }
    const char *arch = nvcc_value(&line, "--gpu-architecture");
    strings codes = nvcc_values(arena, &line, "--gpu-code");
    if (arch)
        add_arch(&line.targets, arena, arch, codes);
    else if (codes.len)
        complain(&line.targets, "-code needs -arch with it");
    return line;
}

bool nvcc_has(const struct nvcc_line *line, const char *name)
{
    EACH (option, line->options)
        if (same(option->name, name))
            return true;
    return false;
}

const char *nvcc_value(const struct nvcc_line *line, const char *name)
{
    const char *value = NULL;
    EACH (option, line->options)
        if (same(option->name, name))
            value = option->value;
    return value;
}

strings nvcc_values(struct arena *arena, const struct nvcc_line *line, const char *name)
{
    strings values = {0};
    EACH (option, line->options) {
        strings pieces = split(arena, same(option->name, name) ? option->value : NULL, ", \"[]");
        EACH (piece, pieces)
            APPEND(arena, values, *piece);
    }
    return values;
}

strings nvcc_without(struct arena *arena, const struct nvcc_line *line, const char *names)
{
    strings words = {0};
    EACH (option, line->options)
        if (!has_word(names, option->name))
            EACH (word, option->words)
                APPEND(arena, words, *word);
    return words;
}

struct request cmake_request(struct arena *arena, const char *text)
{
    struct request request = {.dialect = DIALECT_CMAKE};
    strings items = split(arena, text, ";\r\n");
    if (items.len == 1 && has_word(keywords, items.at[0]))
        return (struct request){.dialect = DIALECT_CMAKE, .keyword = items.at[0]};
    if (items.len == 1 && has_word("OFF off Off FALSE false NO 0", items.at[0]))
        return request;
    EACH (item, items) {
        const char *ending = *item + strcspn(*item, "-");
        struct target target =
            spelt_target("", arena_strndup(arena, *item, (size_t)(ending - *item)));
        if (!target.cc || (*ending && !has_word("-real -virtual", ending))) {
            complain(&request, arena_printf(arena,
                                            "CMake does not take \"%s\"; write 86, 86-real or "
                                            "86-virtual, with semicolons between",
                                            *item));
            continue;
        }
        if (!same(ending, "-virtual"))
            add_image(&request, arena, target, IMAGE_SASS);
        if (!same(ending, "-real"))
            add_image(&request, arena, target, IMAGE_PTX);
    }
    return request;
}

/* What torch.utils.cpp_extension puts in the place of a family's name. */
static const char *torch_family(const char *name)
{
    static const char *const families[][2] = {
        {"Kepler+Tesla", "3.7"},     {"Kepler", "3.5+PTX"},
        {"Maxwell+Tegra", "5.3"},    {"Maxwell", "5.0;5.2+PTX"},
        {"Pascal", "6.0;6.1+PTX"},   {"Volta+Tegra", "7.2"},
        {"Volta", "7.0+PTX"},        {"Turing", "7.5+PTX"},
        {"Ampere+Tegra", "8.7"},     {"Ampere", "8.0;8.6+PTX"},
        {"Ada", "8.9+PTX"},          {"Hopper", "9.0+PTX"},
        {"Blackwell+Tegra", "11.0"}, {"Blackwell", "10.0;12.0+PTX"},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (same(name, families[i][0]))
            return families[i][1];
    return name;
}

static void add_torch_item(struct request *request, struct arena *arena, const char *item)
{
    bool ptx = ends_with(item, "+PTX");
    const char *number = arena_strndup(arena, item, strlen(item) - (ptx ? strlen("+PTX") : 0));
    struct target target = target_parse(number);
    if (!target.cc || version_scan(number).count != 2) {
        complain(request, arena_printf(arena,
                                       "PyTorch does not take \"%s\"; write 8.6 or 8.6+PTX, with "
                                       "semicolons or spaces between",
                                       item));
        return;
    }
    add_image(request, arena, target, IMAGE_SASS);
    if (ptx)
        add_image(request, arena, target, IMAGE_PTX);
}

struct request torch_request(struct arena *arena, const char *text)
{
    struct request request = {.dialect = DIALECT_TORCH};
    strings items = split(arena, text, "; \r\n");
    if (items.len == 1 && same(items.at[0], "native"))
        return (struct request){.dialect = DIALECT_TORCH, .keyword = "native"};
    /* PyTorch's own CMake build takes these, and works them out from the toolkit. */
    if (items.len == 1 && has_word("All Common Auto", items.at[0]))
        return request;
    EACH (item, items) {
        strings numbers = split(arena, torch_family(*item), ";");
        EACH (number, numbers)
            add_torch_item(&request, arena, *number);
    }
    return request;
}

strings command_words(struct arena *arena, const char *text)
{
    static const char blanks[] = " \t\r\n";
    strings words = {0};
    for (const char *at = text; at && *(at += strspn(at, blanks));) {
        struct buf word = {0};
        for (char quote = 0; *at && (quote || !strchr(blanks, *at)); at++) {
            if (*at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`", at[1])))
                buf_add(&word, ++at, 1);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                buf_add(&word, at, 1);
        }
        APPEND(arena, words, buf_finish(&word, arena));
    }
    return words;
}
