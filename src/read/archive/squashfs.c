#include "read/archive/squashfs.h"

#include <sqfs/block.h>
#include <sqfs/dir.h>
#include <sqfs/error.h>
#include <sqfs/frag_table.h>
#include <sqfs/inode.h>
#include <sqfs/io.h>
#include <sqfs/meta_reader.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "read/archive/squash_codec.h"
#include "read/extent.h"

enum {
    LARGEST_INODE = 64 << 20,
    LONGEST_LINK = 64 << 10,
    LEAST_META_BLOCK = 3, /* as stored: its length, and a byte */
    FRAGMENT_COST = 32,
};

static const char damaged[] = "it is a damaged squashfs image";

struct squash_folder {
    const char *path;
    uint32_t block, offset, size; /* of its entries, in the table of names */
};

struct squash_lister {
    sqfs_file_t file; /* for libsquashfs to call */
    struct squashfs *image;
    struct arena *arena, scratch;
    struct quota *quota;
    struct contents *contents;
    struct squash_codec codec;
    sqfs_meta_reader_t *inodes, *names;
    sqfs_frag_table_t *fragments;
    LIST(struct squash_folder) folders;
    struct map seen; /* from an inode's number to the first path that has it */
    const char *error;
};

const char *squashfs_read(const struct squashfs *image, void *to, uint64_t at, size_t length)
{
    return fits(at, length, image->size)
               ? image->bytes->read_at(image->bytes, to, image->at + at, length)
               : damaged;
}

static int on_read(sqfs_file_t *file, sqfs_u64 at, void *to, size_t length)
{
    struct squash_lister *lister = (struct squash_lister *)file;
    const char *why = squashfs_read(lister->image, to, at, length);
    lister->error = lister->error ? lister->error : why;
    return why ? SQFS_ERROR_IO : 0;
}

static sqfs_u64 on_size(const sqfs_file_t *file)
{
    return ((const struct squash_lister *)file)->image->size;
}

static bool went_well(struct squash_lister *lister, int status)
{
    if (status && !lister->error)
        lister->error = damaged;
    return !lister->error && !lister->quota->refusal;
}

/* Gives the path that had the inode before, or NULL. */
static const char *earlier_path(struct squash_lister *lister, const sqfs_inode_generic_t *inode,
                                const char *path)
{
    void **slot = map_slot(&lister->seen, &lister->scratch,
                           label_printf("%x", inode->base.inode_number).text);
    const char *earlier = *slot;
    *slot = (void *)(earlier ? earlier : path);
    return earlier;
}

static bool is_folder_inode(const sqfs_inode_generic_t *inode)
{
    return inode->base.type == SQFS_INODE_DIR || inode->base.type == SQFS_INODE_EXT_DIR;
}

static void add_folder(struct squash_lister *lister, const sqfs_inode_generic_t *inode,
                       const char *path)
{
    const sqfs_inode_dir_t *plain = &inode->data.dir;
    const sqfs_inode_dir_ext_t *wide = &inode->data.dir_ext;
    struct squash_folder folder =
        inode->base.type == SQFS_INODE_DIR
            ? (struct squash_folder){path, plain->start_block, plain->offset, plain->size}
            : (struct squash_folder){path, wide->start_block, wide->offset, wide->size};
    if (went_well(lister, !is_folder_inode(inode) || earlier_path(lister, inode, path)))
        APPEND(&lister->scratch, lister->folders, folder);
}

static void add_file(struct squash_lister *lister, const sqfs_inode_generic_t *inode,
                     struct member *member)
{
    struct squash_file file = {member, .block_count = sqfs_inode_get_file_block_count(inode)};
    sqfs_u32 index;
    sqfs_fragment_t fragment = {0};
    sqfs_inode_get_file_size(inode, &member->size);
    sqfs_inode_get_file_block_start(inode, &file.start);
    sqfs_inode_get_frag_location(inode, &index, &file.tail_at);
    size_t list = file.block_count * sizeof *file.blocks;
    if (index != UINT32_MAX)
        went_well(lister, sqfs_frag_table_lookup(lister->fragments, index, &fragment));
    if (!quota_covers(lister->quota, lister->arena, COST_BYTES, member->size) ||
        !quota_spend(lister->quota, lister->arena, COST_MEMORY, sizeof file + list))
        return;
    file.blocks = list ? arena_copy(lister->arena, inode->extra, list) : NULL;
    file.fragment_start = fragment.start_offset;
    file.fragment_size = fragment.size;
    APPEND(lister->arena, lister->image->files, file);
}

static void add_member(struct squash_lister *lister, const sqfs_inode_generic_t *inode,
                       const char *path)
{
    int type = inode->base.type;
    const char *link = NULL;
    if (type == SQFS_INODE_SLINK || type == SQFS_INODE_EXT_SLINK)
        link = arena_strndup(&lister->scratch, (const char *)inode->extra,
                             size_at_most(inode->payload_bytes_used, LONGEST_PATH - 1));
    struct member *member = member_new(lister->arena, lister->quota, path, link);
    if (!member)
        return;
    APPEND(lister->arena, lister->contents->members, member);
    if (link) {
        member->kind = MEMBER_SYMLINK;
    } else if (is_folder_inode(inode)) {
        member->kind = MEMBER_FOLDER;
        add_folder(lister, inode, member->name);
    } else if (type == SQFS_INODE_EXT_FILE && inode->data.file_ext.nlink > 1 &&
               (member->link = earlier_path(lister, inode, member->name))) {
        member->kind = MEMBER_HARD_LINK;
    } else if (type == SQFS_INODE_FILE || type == SQFS_INODE_EXT_FILE) {
        add_file(lister, inode, member);
    }
}

/* Of the part that every inode of this type has after its base; 0 if no more follows that. */
static size_t fixed_size(int type)
{
    switch (type) {
    case SQFS_INODE_FILE:
        return sizeof(sqfs_inode_file_t);
    case SQFS_INODE_EXT_FILE:
        return sizeof(sqfs_inode_file_ext_t);
    case SQFS_INODE_SLINK:
    case SQFS_INODE_EXT_SLINK:
        return sizeof(sqfs_inode_slink_t);
    case SQFS_INODE_EXT_DIR:
        return sizeof(sqfs_inode_dir_ext_t);
    default:
        return 0;
    }
}

/* Whether the image could hold the link or the list of blocks that is said to follow. */
static bool claim_fits(const struct squashfs *image, const sqfs_inode_generic_t *head)
{
    if (head->base.type == SQFS_INODE_SLINK || head->base.type == SQFS_INODE_EXT_SLINK)
        return head->data.slink.target_size <= LONGEST_LINK;
    sqfs_u64 size = 0;
    sqfs_inode_get_file_size(head, &size);
    uint64_t list = size / image->super.block_size * sizeof(sqfs_u32);
    return list <= LARGEST_INODE && list / SQFS_META_BLOCK_SIZE <= image->size / LEAST_META_BLOCK;
}

/* libsquashfs allocates whatever an inode claims, so the claim is read first; and a folder's index,
 * which is not needed, is never read. The caller frees it. NULL on a failure. */
static sqfs_inode_generic_t *read_inode(struct squash_lister *lister, uint64_t block, size_t offset)
{
    const sqfs_super_t *super = &lister->image->super;
    sqfs_meta_reader_t *table = lister->inodes;
    sqfs_inode_generic_t head = {0}, *inode = NULL;
    lister->codec.allowance = LARGEST_INODE;
    if (!went_well(lister,
                   sqfs_meta_reader_seek(table, super->inode_table_start + block, offset) ||
                       sqfs_meta_reader_read(table, &head.base, sizeof head.base) ||
                       sqfs_meta_reader_read(table, &head.data, fixed_size(head.base.type)) ||
                       !claim_fits(lister->image, &head)))
        return NULL;
    if (head.base.type != SQFS_INODE_EXT_DIR) {
        int status = sqfs_meta_reader_read_inode(table, super, block, offset, &inode);
        went_well(lister, status);
        return status ? NULL : inode;
    }
    if (!(inode = malloc(sizeof head)))
        out_of_memory();
    *inode = head;
    return inode;
}

static void list_entry(struct squash_lister *lister, const char *folder, uint32_t inode_block,
                       const sqfs_dir_entry_t *entry)
{
    char path[LONGEST_PATH];
    size_t length = (size_t)entry->size + 1;
    if (strlen(folder) + length + 1 >= sizeof path)
        quota_refuse(lister->quota, "a member's name is longer than any path can be");
    if (!quota_spend(lister->quota, lister->arena, COST_MEMBERS, 1))
        return;
    char *end = stpcpy(stpcpy(path, folder), *folder ? "/" : "");
    memcpy(end, entry->name, length);
    end[length] = '\0';
    if (entry->type == SQFS_INODE_FILE && !member_matters(path, true))
        return;
    sqfs_inode_generic_t *inode = read_inode(lister, inode_block, entry->offset);
    if (inode)
        add_member(lister, inode, path);
    free(inode);
}

/* Entries come in runs, whose header gives the block of their inodes. A folder's size counts a few
 * bytes more than they take. */
static void list_folder(struct squash_lister *lister, struct squash_folder folder)
{
    sqfs_meta_reader_t *table = lister->names;
    sqfs_dir_header_t run;
    int64_t left = folder.size;
    uint64_t start = lister->image->super.directory_table_start + folder.block;
    lister->codec.allowance = LARGEST_INODE;
    if (left > (int64_t)sizeof run)
        went_well(lister, sqfs_meta_reader_seek(table, start, folder.offset));
    while (left > (int64_t)sizeof run && went_well(lister, 0) &&
           went_well(lister, sqfs_meta_reader_read_dir_header(table, &run))) {
        left -= (int64_t)sizeof run;
        for (size_t i = 0; i <= run.count && left > 0 && went_well(lister, 0); i++) {
            sqfs_dir_entry_t *entry = NULL;
            if (went_well(lister, sqfs_meta_reader_read_dir_ent(table, &entry))) {
                left -= (int64_t)sizeof *entry + entry->size + 1;
                list_entry(lister, folder.path, run.start_block, entry);
            }
            free(entry);
            lister->codec.allowance = LARGEST_INODE;
        }
    }
}

static void list_folders(struct squash_lister *lister)
{
    uint64_t place = lister->image->super.root_inode_ref;
    sqfs_inode_generic_t *root = read_inode(lister, place >> 16, place & UINT16_MAX);
    if (root)
        add_folder(lister, root, "");
    free(root);
    for (size_t i = 0; i < lister->folders.len && went_well(lister, 0); i++)
        list_folder(lister, lister->folders.at[i]);
}

static void list_image(struct squash_lister *lister)
{
    const sqfs_super_t *super = &lister->image->super;
    lister->inodes = sqfs_meta_reader_create(
        &lister->file, &lister->codec.base, super->inode_table_start, super->directory_table_start);
    lister->names = sqfs_meta_reader_create(&lister->file, &lister->codec.base,
                                            super->directory_table_start, super->id_table_start);
    lister->fragments = sqfs_frag_table_create(0);
    if (!lister->inodes || !lister->names || !lister->fragments)
        out_of_memory();
    if (quota_spend(lister->quota, lister->arena, COST_MEMORY,
                    (uint64_t)super->fragment_entry_count * FRAGMENT_COST) &&
        went_well(lister, sqfs_frag_table_read(lister->fragments, &lister->file, super,
                                               &lister->codec.base)))
        list_folders(lister);
    sqfs_destroy(lister->inodes);
    sqfs_destroy(lister->names);
    sqfs_destroy(lister->fragments);
}

const char *squashfs_list(struct squashfs *image, struct arena *arena, struct quota *quota,
                          struct contents *contents)
{
    struct squash_lister lister = {{.read_at = on_read, .get_size = on_size},
                                   image,
                                   arena,
                                   .quota = quota,
                                   .contents = contents};
    if (image->size < sizeof image->super)
        return "it is cut off";
    if (!went_well(&lister, sqfs_super_read(&image->super, &lister.file)))
        return "it is a damaged squashfs image, or one from before version 4";
    if (image->super.bytes_used > image->size)
        return "it is cut off";
    if (!(lister.error = squash_codec_open(&lister.codec, &image->super, arena, quota)))
        list_image(&lister);
    squash_codec_close(&lister.codec);
    arena_free(&lister.scratch);
    return lister.error;
}
