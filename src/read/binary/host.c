/* Reads the fatbins out of the sections of a host file, and tells their roles apart. */
#include "read/binary/reader.h"

enum {
    WRAPPER_SIZE = 24,
    WRAPPER_MAGIC = 0x466243b1,
    WRAPPER_LINKED = 2, /* its version, where nvcc's device link wrote it */
    MOST_LINKS = 256,
    ALWAYS_SEARCHED = 4 << 20,
};

/* The file offset of the fatbin at an address, or 0. */
static uint64_t offset_of(host_sections sections, uint64_t address)
{
    EACH (section, sections)
        if (section->holds == HOLDS_UNITS && address && address >= section->address &&
            address - section->address < section->span.size)
            return section->span.at + (address - section->address);
    return 0;
}

static bool has_ptx(const struct fatbin *fatbin)
{
    EACH (image, fatbin->images)
        if (image->kind == IMAGE_PTX)
            return true;
    return false;
}

/* Where the wrapper's pointer is left to a relocation, a device link is known by holding no PTX. */
static void mark_linked(struct binary *binary, size_t first, uint64_t offset)
{
    for (size_t i = first; i < binary->fatbins.len; i++) {
        struct fatbin *fatbin = &binary->fatbins.at[i];
        if (fatbin->role == ROLE_UNIT && (offset ? fatbin->offset == offset : !has_ptx(fatbin))) {
            fatbin->role = ROLE_LINKED;
            return;
        }
    }
}

static bool read_wrappers(struct reader *reader, host_sections sections, struct extent span,
                          size_t first)
{
    size_t links = 0;
    for (uint64_t at = 0; fits(at, WRAPPER_SIZE, span.size) && links < MOST_LINKS;) {
        const unsigned char *wrapper = reader_peek(reader, span.at + at, WRAPPER_SIZE);
        if (!wrapper)
            return false;
        bool valid = little_endian(wrapper, 4) == WRAPPER_MAGIC;
        if (valid && little_endian(wrapper + 4, 4) == WRAPPER_LINKED) {
            mark_linked(reader->binary, first, offset_of(sections, little_endian(wrapper + 8, 8)));
            links++;
        }
        at += valid ? WRAPPER_SIZE : 8;
    }
    return true;
}

bool host_sections_read(struct reader *reader, host_sections sections)
{
    struct binary *binary = reader->binary;
    size_t first = binary->fatbins.len;
    uint64_t data = 0, total = 0;
    EACH (section, sections) {
        total += section->span.size;
        if (!fits(section->span.at, section->span.size, reader->size))
            return reader_fail(reader, "it is cut off: its section %s runs past the end",
                               section->name);
        if (total > 2 * reader->size)
            return reader_fail(reader, "it is damaged: its sections overlap");
        if (section->holds == HOLDS_DATA)
            data += section->span.size;
        else if (section->holds != HOLDS_WRAPPERS &&
                 !fatbins_read(reader, section->span, section->name,
                               section->holds == HOLDS_UNITS ? ROLE_UNIT : ROLE_RELOCATABLE))
            return false;
    }
    bool search = reader->search_all || data <= ALWAYS_SEARCHED || !binary_is_large(binary);
    if (!search)
        binary->unscanned += data;
    EACH (section, sections) {
        if (section->holds == HOLDS_WRAPPERS &&
            !read_wrappers(reader, sections, section->span, first))
            return false;
        if (section->holds == HOLDS_DATA && search &&
            !embedded_read(reader, section->span, section->name))
            return false;
    }
    return true;
}
