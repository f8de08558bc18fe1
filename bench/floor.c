/* The speed limit for listing a library's GPU images: one small read for each header in
 * .nv_fatbin, and nothing else. Prints the number of entries.
 * Usage: floor LIBRARY [OFFSETS]. The fatbins of data sections have to be searched for, so OFFSETS
 * gives their places, as 64-bit numbers; each is read once, on two threads. */
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct container {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint32_t kind, header_size;
    uint64_t size;
};

static void fetch(int fd, void *to, size_t size, uint64_t at)
{
    if (pread(fd, to, size, (off_t)at) != (ssize_t)size)
        exit(2);
}

static long count_entries(int fd, uint64_t at, uint64_t end)
{
    long count = 0;
    while (at + sizeof(struct container) <= end) {
        struct container container;
        fetch(fd, &container, sizeof container, at);
        if (container.magic != 0xBA55ED50) {
            at += 8;
            continue;
        }
        at += container.header_size;
        for (uint64_t last = at + container.size; at < last; count++) {
            struct entry entry;
            fetch(fd, &entry, sizeof entry, at);
            at += entry.header_size + entry.size;
        }
    }
    return count;
}

struct share {
    const char *path;
    const uint64_t *offsets;
    size_t count;
};

static void *read_share(void *argument)
{
    const struct share *share = argument;
    int fd = open(share->path, O_RDONLY);
    char headers[sizeof(struct container) + 64];
    for (size_t i = 0; i < share->count; i++)
        fetch(fd, headers, sizeof headers, share->offsets[i]);
    close(fd);
    return NULL;
}

static long read_embedded(const char *path, const char *list)
{
    static uint64_t offsets[1 << 20];
    ssize_t size = read(open(list, O_RDONLY), offsets, sizeof offsets);
    size_t count = (size_t)size / sizeof *offsets, half = count / 2;
    struct share first = {path, offsets, half}, second = {path, offsets + half, count - half};
    pthread_t thread;
    if (size < 0 || pthread_create(&thread, NULL, read_share, &second) != 0)
        exit(2);
    read_share(&first);
    pthread_join(thread, NULL);
    return (long)count;
}

int main(int argc, char **argv)
{
    int fd = argc > 1 ? open(argv[1], O_RDONLY) : -1;
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    fetch(fd, &header, sizeof header, 0);
    fetch(fd, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names);
    long count = argc > 2 ? read_embedded(argv[1], argv[2]) : 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof ".nv_fatbin"];
        fetch(fd, &section, sizeof section, header.e_shoff + i * sizeof section);
        fetch(fd, name, sizeof name, names.sh_offset + section.sh_name);
        if (memcmp(name, ".nv_fatbin", sizeof name) == 0)
            count += count_entries(fd, section.sh_offset, section.sh_offset + section.sh_size);
    }
    printf("%ld\n", count);
    return 0;
}
