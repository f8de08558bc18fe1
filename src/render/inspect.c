#include "render/inspect.h"
#include "facts/exports.h"
#include "render/words/wording.h"

static const char *const compressions[] = {"none", "lz4", "zstd"};
static const char *const roles[] = {"unit",     "linked", "relocatable",
                                    "embedded", "module", "trailing"};

static const char *runtime_words(struct arena *arena, const struct binary *binary)
{
    struct label cuda =
        binary->runtime ? cuda_label(binary->runtime) : label_printf("of unknown release");
    switch (binary->linkage) {
    case RUNTIME_SHARED:
        return binary->runtime >= 11000
                   ? arena_printf(arena, "CUDA %d, shared", cuda_major(binary->runtime))
                   : arena_printf(arena, "CUDA %s, shared", cuda.text);
    case RUNTIME_STATIC:
        return arena_printf(arena, "CUDA %s, linked statically", cuda.text);
    case RUNTIME_AT_LINK:
        return arena_printf(arena, "CUDA %s, once linked", cuda.text);
    default:
        return "none";
    }
}

static void text_targets(struct page *page, struct arena *arena, const struct binary *binary)
{
    tallies all = binary_tally(arena, binary);
    page_gap(page);
    page_line(page, DIM, "  kind     target        count      size  unpacked");
    EACH (tally, all) {
        page_printf(page, PLAIN, "  %-8s %-12s %6zu  %8s  %8s", image_kind_name(tally->first->kind),
                    image_label(tally->first).text, tally->count, size_label(tally->stored).text,
                    size_label(tally->size).text);
        if (tally->oldest_ptx)
            page_printf(page, PLAIN, "  ISA %s", ptx_label(tally->oldest_ptx).text);
        if (tally->newest_ptx > tally->oldest_ptx)
            page_printf(page, PLAIN, " to %s", ptx_label(tally->newest_ptx).text);
        EACH (section, tally->sections)
            if (!same(section->section, ".nv_fatbin"))
                page_printf(page, DIM, "  %zu in %s", section->count, section->section);
        page_newline(page);
    }
}

static const char *reach_word(const struct reach *reach)
{
    return reach->outcome == OUTCOME_FAIL  ? "no"
           : reach->outcome == OUTCOME_JIT ? "JIT"
                                           : outcome_name(reach->outcome);
}

/* Neighbours of one generation with one answer share a line; so do all that cannot run it. */
static bool same_line(const struct reach *a, const struct reach *b)
{
    return a->outcome == b->outcome && a->driver == b->driver &&
           same(a->gpu->family, b->gpu->family);
}

static void text_matrix(struct page *page, reaches all)
{
    page_gap(page);
    page_line(page, DIM, "  generation  GPUs                     runs     oldest driver");
    for (size_t i = 0; i < all.len;) {
        const struct reach *first = &all.at[i];
        struct buf gpus = {0};
        buf_puts(&gpus, sm_label(first->gpu->target.cc).text);
        while (++i < all.len && same_line(first, &all.at[i]))
            buf_join(&gpus, " ", sm_label(all.at[i].gpu->target.cc).text);
        page_printf(page, PLAIN, "  %-11s %-24s ", first->gpu->family, gpus.text);
        page_printf(page, first->outcome == OUTCOME_FAIL ? DIM : outcome_tint(first->outcome),
                    "%-*s", first->driver ? 9 : 0, reach_word(first));
        if (first->driver && first->gpu->tegra && !first->gpu->first_branch)
            page_printf(page, PLAIN, "CUDA %s", cuda_label(first->driver->cuda).text);
        else if (first->driver)
            page_printf(page, PLAIN, "%s (CUDA %s)", driver_label(first->driver).text,
                        cuda_label(first->driver->cuda).text);
        page_newline(page);
        buf_free(&gpus);
    }
}

static void text_images(struct page *page, const struct binary *binary)
{
    page_gap(page);
    page_line(page, DIM, "  fatbin  kind     target        offset        size  packing  role");
    EACH (fatbin, binary->fatbins) {
        EACH (image, fatbin->images) {
            page_printf(page, PLAIN, "  %6td  %-8s %-12s  0x%08llx %9s  %-7s  %s",
                        fatbin - binary->fatbins.at + 1, image_kind_name(image->kind),
                        image_label(image).text, (unsigned long long)image->offset,
                        size_label(image->stored).text, compressions[image->compression],
                        roles[fatbin->role]);
            const char *const details[] = {fatbin->section, fatbin->member, image->label,
                                           image->debug ? "debug" : NULL};
            for (size_t i = 0; i < COUNT_OF(details); i++)
                if (details[i])
                    page_printf(page, PLAIN, "  %s", details[i]);
            if (image_ptx(image))
                page_printf(page, PLAIN, "  ISA %s", ptx_label(image_ptx(image)).text);
            if (image->kind == IMAGE_OTHER)
                page_printf(page, PLAIN, "  kind %d", image->raw_kind);
            page_newline(page);
        }
    }
}

static void text_file(struct page *page, const struct report *report,
                      const struct file_report *file, bool images)
{
    const struct binary *binary = file->binary;
    page_gap(page);
    page_printf(page, BOLD, "%s", binary->path);
    page_line(page, PLAIN, ": %s%s%s, %s", binary->cpu ? binary->cpu : "", binary->cpu ? " " : "",
              format_name(binary->format), size_label(binary->size).text);
    if (binary->fatbins.len)
        page_line(page, PLAIN, "  GPU code  %zu entr%s in %zu fatbin%s%s%s", binary->image_count,
                  binary->image_count == 1 ? "y" : "ies", binary->fatbins.len,
                  plural(binary->fatbins.len), binary->toolkit ? ", built by CUDA " : "",
                  binary->toolkit ? cuda_label(binary->toolkit).text : "");
    else
        page_line(page, PLAIN, "  no GPU code");
    if (binary->linkage != RUNTIME_NONE)
        page_line(page, PLAIN, "  runtime   %s", runtime_words(report->arena, binary));
    const char *newest = NULL;
    int cuda = exports_date(report->world->facts, binary->dynamic.undefined, &newest).first_with;
    if (cuda)
        page_line(page, PLAIN, "  imports   %s, which needs %s", newest,
                  driver_with(report->arena, report->world->facts, cuda));
    if (binary->glibc)
        page_line(page, PLAIN, "  glibc     2.%d or later", binary->glibc % 100);
    if (!binary->image_count)
        return;
    text_targets(page, report->arena, binary);
    text_matrix(page, file->reach);
    if (images)
        text_images(page, binary);
}

void text_inspect(struct page *page, const struct report *report, bool images)
{
    EACH (file, report->files)
        if (!file->binary->error)
            text_file(page, report, file, images);
    if (!report->files.len)
        page_line(page, PLAIN, "no GPU code in %zu file%s", report->world->files_seen,
                  plural(report->world->files_seen));
    text_findings(page, report);
}

static void put_images(json_object *array, const struct binary *binary)
{
    EACH (fatbin, binary->fatbins) {
        EACH (image, fatbin->images) {
            json_object *object = json_push_object(array);
            json_put_int(object, "fatbin", fatbin - binary->fatbins.at + 1);
            json_put_text(object, "kind", image_kind_name(image->kind));
            json_put_text(object, "target", image_label(image).text);
            json_put_int(object, "offset", (int64_t)image->offset);
            json_put_int(object, "bytes", (int64_t)image->stored);
            json_put_text(object, "compression", compressions[image->compression]);
            json_put_text(object, "role", roles[fatbin->role]);
            json_put_text(object, "section", fatbin->section);
            json_put_text(object, "member", fatbin->member);
            json_put_text(object, "ptx_version",
                          image_ptx(image) ? ptx_label(image_ptx(image)).text : NULL);
        }
    }
}

static void put_imports(json_object *array, const struct facts *facts, const struct binary *binary)
{
    EACH (name, binary->dynamic.undefined) {
        int cuda = export_date(facts, *name).first_with;
        const struct driver *driver = cuda ? first_driver_for(facts, cuda) : NULL;
        json_object *import = json_push_object(array);
        json_put_text(import, "symbol", *name);
        json_put_text(import, "oldest_driver", driver ? driver->version.text : NULL);
        json_put_text(import, "oldest_driver_cuda", cuda ? cuda_label(cuda).text : NULL);
    }
}

json_object *json_inspect(const struct report *report, bool images)
{
    json_object *object = json_report(report);
    json_object *files = json_member(object, "files", json_type_array);
    for (size_t i = 0; i < report->files.len; i++) {
        struct binary *binary = report->files.at[i].binary;
        json_object *file = json_object_array_get_idx(files, i);
        if (binary->error)
            continue;
        json_object *matrix = json_put_array(file, "matrix");
        reaches all = report->files.at[i].reach;
        EACH (reach, all) {
            json_object *row = json_push_object(matrix);
            json_put_text(row, "gpu", sm_label(reach->gpu->target.cc).text);
            json_put_text(row, "generation", reach->gpu->family);
            json_put_text(row, "outcome", outcome_name(reach->outcome));
            json_put_text(row, "oldest_driver", reach->driver ? reach->driver->version.text : NULL);
            json_put_text(row, "oldest_driver_cuda",
                          reach->driver ? cuda_label(reach->driver->cuda).text : NULL);
        }
        put_imports(json_put_array(file, "driver_imports"), report->world->facts, binary);
        json_put_text(file, "glibc",
                      binary->glibc ? label_printf("2.%d", binary->glibc % 100).text : NULL);
        if (images)
            put_images(json_put_array(file, "images"), binary);
    }
    return object;
}
