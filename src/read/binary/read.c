#include "read/binary/read.h"

#include <elf.h>
#include <stdlib.h>
#include <strings.h>

#include "base/path.h"
#include "facts/library.h"
#include "facts/release.h"
#include "read/binary/reader.h"
#include "read/binary/symbols.h"

enum {
    READ_WHOLE_UP_TO = 2 << 20, /* bytes of GPU code: every image of such a file is verified */
    LARGEST_SAMPLE = 8 << 20,
    FIRST_DLL_WITH_MINOR = 40,
};

bool is_source_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && has_word("py pyc pyi pyx pxd h hpp hh hxx cuh inl inc c cc cpp cxx cu", dot + 1);
}

bool is_library_name(const char *path)
{
    for (const char *so = path_name(path); (so = strstr(so, ".so")); so++)
        if (!so[3] || (so[3] == '.' && !so[3 + strspn(so + 3, ".0123456789")]))
            return true;
    return false;
}

static void read_bare(struct reader *reader, enum format format)
{
    struct binary *binary = reader->binary;
    struct image *image = NEW(reader->arena, struct image);
    *image = (struct image){.stored = reader->size,
                            .size = reader->size,
                            .kind = format == FORMAT_PTX ? IMAGE_PTX : IMAGE_SASS};
    binary->format = format;
    if (!payload_read(reader, image, DEPTH_WHOLE))
        return;
    image->target = image->payload->target;
    image->ptx = (uint16_t)image->payload->ptx;
    APPEND(reader->arena, binary->fatbins, ((struct fatbin){ROLE_MODULE, .images = {image, 1}}));
    binary->image_count = 1;
}

/* What else goes by a library's name: a linker script, or another system's library. */
static bool is_other_library(const char *start, size_t length)
{
    static const char *const openings[] = {
        "/*", "INPUT", "GROUP", "OUTPUT_FORMAT", "!<thin>", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (starts_with(start + strspn(start, " \n"), openings[i]))
            return true;
    /* WebAssembly, and the ._ files in which macOS keeps attributes. */
    return length >= 4 && (memcmp(start, "\0asm", 4) == 0 || memcmp(start, "\0\5\26\7", 4) == 0);
}

/* Section 8 of the manual has ld.so.8. */
static bool is_documentation(const char *path)
{
    return strstr(path, "share/man/") || strstr(path, "share/doc/");
}

static bool is_promised(const char *path, const char *start, size_t length)
{
    /* Bare LTO-IR is for a linker, not the driver. NVSHMEM's wheels name some as a fatbin. */
    if (starts_with(start, "\xed\x43\x4e\x7f"))
        return false;
    /* Other things are named .a too, such as linker scripts; but none is blank. */
    return (ends_with(path, ".a") && !*start) || ends_with_any_case(path, ".fatbin") ||
           ends_with_any_case(path, ".cubin") ||
           (is_library_name(path) && !is_other_library(start, length) && !is_documentation(path));
}

/* A Windows .lib is an archive too, but of COFF objects, which no program loads. */
static bool is_elf_or_archive(const char *path, const char *start)
{
    return starts_with(start, ELFMAG) ||
           (is_static_archive(start) && !ends_with_any_case(path, ".lib"));
}

bool binary_is_likely(const char *path, const char *start, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)start;
    return is_elf_or_archive(path, start) || is_pe(bytes, length) || is_fatbin(bytes, length) ||
           is_ptx(start) || ends_with_any_case(path, ".ptx") || is_promised(path, start, length);
}

/* A file in a folder is passed over unless its name promises something that it is not. */
static void refuse(struct reader *reader, const char *start, size_t length)
{
    bool promised = is_promised(reader->binary->path, start, length);
    if (!promised && !reader->binary->named)
        return;
    if (!length)
        reader_fail(reader, "it is empty");
    else if (starts_with(start, "version https://git-lfs"))
        reader_fail(reader, "it is a Git LFS pointer; fetch the file with git lfs pull");
    else if (starts_with(start, "!<thin>"))
        reader_fail(reader, "it is a thin archive; name the objects that it lists");
    else if (is_static_archive(start))
        reader_fail(reader,
                    "it is a Windows static library; name the DLL or program built from it");
    else if (starts_with(start, "#!"))
        reader_fail(reader, "it is a script; to judge what it loads, use cuvet run");
    else
        reader_fail(reader,
                    "it is not an ELF file, Windows binary, archive, fatbin, cubin or PTX%s",
                    promised ? ", or its magic number is damaged" : "");
}

static void read_headers(struct reader *reader)
{
    size_t length = size_at_most(reader->size, SNIFFED);
    char text[SNIFFED + 1] = "";
    if (!reader_read(reader, text, 0, length))
        return;
    const unsigned char *start = (const unsigned char *)text;
    bool named_ptx = ends_with_any_case(reader->binary->path, ".ptx");
    if (is_cubin(start, length)) {
        read_bare(reader, FORMAT_CUBIN);
    } else if (starts_with(text, ELFMAG)) {
        elf_read(reader, (struct extent){0, reader->size});
    } else if (is_elf_or_archive(reader->binary->path, text)) {
        static_archive_read(reader);
    } else if (is_pe(start, length)) {
        pe_read(reader);
    } else if (is_fatbin(start, length)) {
        reader->binary->format = FORMAT_FATBIN;
        fatbins_read(reader, (struct extent){0, reader->size}, NULL, ROLE_MODULE);
    } else if (named_ptx && (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))) {
        reader_fail(reader, "it is UTF-16, which the driver does not read; save it as UTF-8");
    } else if (is_ptx(text) || (named_ptx && length)) {
        read_bare(reader, FORMAT_PTX);
    } else {
        reader->binary->named |= named_ptx;
        refuse(reader, text, length);
    }
}

/* The release that built a file shows in its cubins. The smallest of each role is read: the
 * device link, made by the nvcc that also chose the runtime, may be newer than the units. */
static void want_samples(struct binary *binary)
{
    struct image *smallest[ROLE_TRAILING + 1] = {0};
    uint64_t total = 0;
    EACH (fatbin, binary->fatbins) {
        EACH (image, fatbin->images) {
            struct image **sample = &smallest[fatbin->role];
            total += image->size < READ_WHOLE_UP_TO ? image->size : READ_WHOLE_UP_TO + 1;
            if (image->kind == IMAGE_SASS && !image->opaque &&
                (!*sample || image->size < (*sample)->size))
                *sample = image;
        }
    }
    for (size_t i = 0; i < COUNT_OF(smallest); i++)
        if (smallest[i])
            smallest[i]->wanted = smallest[i]->size <= LARGEST_SAMPLE ? DEPTH_WHOLE : DEPTH_START;
    EACH (fatbin, binary->fatbins)
        EACH (image, fatbin->images)
            if (total <= READ_WHOLE_UP_TO)
                image->wanted = DEPTH_WHOLE;
}

/* Gives whether anything was read. */
static bool read_wanted(struct reader *reader)
{
    bool any = false;
    EACH (fatbin, reader->binary->fatbins) {
        reader->member = fatbin->member;
        EACH (image, fatbin->images) {
            if (image->wanted <= image->depth)
                continue;
            if (!payload_read(reader, image, image->wanted))
                return false;
            any = true;
        }
    }
    return any;
}

bool binary_wants_more(struct binary *binary, const struct read_options *options)
{
    if (binary->error || !binary->fatbins.len || !options->want)
        return false;
    options->want(binary, options->context);
    EACH (fatbin, binary->fatbins)
        EACH (image, fatbin->images)
            if (image->wanted > image->depth)
                return true;
    return false;
}

static int newest_toolkit(struct binary *binary, const struct facts *facts, bool embedded)
{
    int toolkit = 0, ptx = 0;
    EACH (fatbin, binary->fatbins) {
        EACH (image, fatbin->images) {
            if ((fatbin->role == ROLE_EMBEDDED) != embedded)
                break;
            if (image->payload && image->payload->toolkit > toolkit)
                toolkit = image->payload->toolkit;
            ptx = image->ptx > ptx ? image->ptx : ptx;
        }
    }
    return toolkit || !ptx ? toolkit : cuda_for_ptx(facts, ptx).value;
}

/* From libcudart.so.12, libcudart.so.10.2 or auditwheel's libcudart-0123abcd.so.12.4.127. */
static int runtime_in_name(const char *name)
{
    const char *suffix = name && starts_with(name, "libcudart") ? strstr(name, ".so.") : NULL;
    return suffix ? cuda_of(version_scan(suffix + strlen(".so."))) : 0;
}

/* From cudart64_12.dll or, up to CUDA 11 and with the minor release, cudart64_102.dll. */
static int runtime_in_dll_name(const char *name)
{
    static const char stem[] = "cudart64_";
    if (!name || strncasecmp(name, stem, strlen(stem)) != 0)
        return 0;
    int number = version_scan(name + strlen(stem)).field[0];
    if (number >= 1000)
        return 0;
    return number < FIRST_DLL_WITH_MINOR ? number * 1000 : number / 10 * 1000 + number % 10 * 10;
}

static void find_runtime(struct binary *binary, const struct facts *facts)
{
    int registered = newest_toolkit(binary, facts, false);
    binary->toolkit = registered ? registered : newest_toolkit(binary, facts, true);
    binary->runtime = runtime_in_name(binary->dynamic.soname);
    EACH (name, binary->dynamic.needed)
        if (runtime_in_name(*name) > binary->runtime)
            binary->runtime = runtime_in_name(*name);
    if (binary->windows)
        binary->runtime = runtime_in_dll_name(binary->dll_name);
    EACH (name, binary->imports)
        if (runtime_in_dll_name(*name) > binary->runtime)
            binary->runtime = runtime_in_dll_name(*name);
    if (binary->runtime) {
        binary->linkage = RUNTIME_SHARED;
    } else if (binary->cpu && binary->fatbins.len && binary->fatbins.at[0].role != ROLE_EMBEDDED) {
        /* Registering a fatbin takes a runtime, and nvcc links its own. */
        bool linked = binary->format != FORMAT_OBJECT && binary->format != FORMAT_STATIC_ARCHIVE;
        binary->linkage = linked ? RUNTIME_STATIC : RUNTIME_AT_LINK;
        binary->runtime = registered;
    } else {
        /* NVIDIA's libraries have the runtime of their own major inside. */
        EACH (name, binary->dynamic.needed)
            if (library_cuda_major(facts, *name) * 1000 > binary->runtime)
                binary->runtime = library_cuda_major(facts, *name) * 1000;
        binary->linkage = binary->runtime ? RUNTIME_SHARED : RUNTIME_NONE;
    }
}

void binary_read(struct binary *binary, const struct byte_source *bytes, struct arena *arena,
                 const struct read_options *options)
{
    uint64_t size = bytes->size;
    unsigned char window[WINDOW_SIZE];
    struct reader reader = {bytes,
                            size,
                            arena,
                            binary,
                            options->search_all,
                            options->links_only,
                            options->helpers,
                            .window = window};
    binary->size = size;
    read_headers(&reader);
    if (options->symbols && !binary->error && binary->dynamic.machine &&
        binary->format <= FORMAT_LIBRARY)
        symbols_list(arena, bytes, &binary->dynamic);
    else if (!options->links_only && !binary->error &&
             (strings_have(binary->dynamic.needed, "libcuda.so.1") ||
              strings_have(binary->dynamic.needed, "libnvidia-ml.so.1")))
        binary->dynamic.undefined = symbols_undefined(arena, bytes, is_driver_symbol);
    if (!binary->error) {
        want_samples(binary);
        read_wanted(&reader);
        if (options->facts)
            find_runtime(binary, options->facts);
    }
    while (!binary->error && binary->fatbins.len && options->want) {
        options->want(binary, options->context);
        if (!read_wanted(&reader))
            break;
    }
    payload_finish(&reader);
}
