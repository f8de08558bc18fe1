/* What the readers find in a file. See docs/rules.md for the layouts. */
#ifndef CUVET_MODEL_BINARY_H
#define CUVET_MODEL_BINARY_H

#include "base/version.h"
#include "facts/target.h"

enum image_kind { IMAGE_SASS, IMAGE_PTX, IMAGE_LTO, IMAGE_OTHER };
enum compression { COMPRESSION_NONE, COMPRESSION_LZ4, COMPRESSION_ZSTD };

/* How much of an image has been read. Large files are read no deeper than the judge asks. */
enum depth { DEPTH_HEADER, DEPTH_START, DEPTH_WHOLE };

struct kernel {
    const char *name;
    bool external;
};

/* What an image says of itself, as opposed to its entry's header. */
struct payload {
    struct target target;
    int ptx;
    int toolkit;
    bool whole; /* the rest is known: */
    bool managed;
    LIST(struct kernel) kernels;
};

/* One entry of a fatbin, or the contents of a .cubin or .ptx file. */
struct image {
    uint64_t offset, stored, size; /* the payload's place, and its length as stored and unpacked */
    struct target target;
    uint16_t ptx;
    uint16_t raw_kind;
    uint8_t kind, compression;
    uint8_t depth, wanted;
    bool debug;
    bool opaque;       /* scrambled by its maker, so only the header can be read */
    const char *label; /* the source file, where the header names it */
    const struct payload *payload;
};

/* How a fatbin reaches the driver. */
enum role {
    ROLE_UNIT,        /* a translation unit, which the runtime registers */
    ROLE_LINKED,      /* the output of nvcc's device link */
    ROLE_RELOCATABLE, /* an input of that link, kept for the driver to link again */
    ROLE_EMBEDDED,    /* in a data section: the program loads it itself, if at all */
    ROLE_MODULE,      /* the whole file, as passed to cuModuleLoadData */
    ROLE_TRAILING,    /* follows a module in its file; the driver never reads it */
};

struct fatbin {
    enum role role;
    const char *section;
    const char *member; /* of a static archive */
    uint64_t offset;
    struct {
        struct image *at;
        size_t len;
    } images;
};

enum format {
    FORMAT_UNKNOWN,
    FORMAT_EXECUTABLE,
    FORMAT_LIBRARY,
    FORMAT_OBJECT,
    FORMAT_STATIC_ARCHIVE,
    FORMAT_FATBIN,
    FORMAT_CUBIN,
    FORMAT_PTX,
};

struct version_need {
    const char *library, *version;
    int index; /* what the symbol table calls it */
};

/* What ld.so reads. */
struct dynamic {
    int machine, word_size; /* EM_X86_64 and the like; 32 or 64 */
    const char *soname, *rpath, *runpath;
    bool no_default_paths, binds_now;
    strings needed;
    LIST(struct version_need) version_needs;
    strings versions;
    strings undefined, defined; /* without read_options.symbols, only the driver's; none is weak */
};

/* A symbol that a file needs from another. Weak references are left out. */
struct import {
    const char *name;
    const char *library; /* the need that its version ties it to, or NULL */
    bool lazy;           /* it is only called, so ld.so may look for it on the first call */
};
typedef LIST(struct import) import_list;

/* The dynamic symbols of a file of an image, which cannot be read again. */
struct kept_symbols {
    import_list imports;
    strings defined;
};

enum linkage { RUNTIME_NONE, RUNTIME_SHARED, RUNTIME_STATIC, RUNTIME_AT_LINK };

/* What installed a file. */
struct package {
    const char *name, *version;
    const char *root;      /* paths are shown relative to this */
    const char *installer; /* pip, uv, conda or pixi */
    const char *prefix;    /* of its environment, if known */
    const char *source;    /* the folder or repository that it was built from, if recorded */
    int cuda;              /* the release that it says it was built with, or 0 */
    bool cpu_only;         /* it says that it was built for no GPU */
    bool editable;
    bool prebuilt; /* it came as a portable wheel, and its source may not be on the index */
    const struct metadata *metadata; /* model/metadata.h; NULL if only its name is known */
};

/* What starts an image, by its format. */
enum container_runtime { RUN_BY_OCI, RUN_BY_ENROOT, RUN_BY_APPTAINER };

/* What a forward-compatibility libcuda says of itself, in .note.cuda.fwd_compatibility. */
struct compat_note {
    int cuda;
    integers branches; /* of the drivers that it runs over */
    integers brands;   /* of the GPUs, as NVML numbers them */
};

/* An image's libcuda as a Jetson would take it, which goes by its CUDA release alone. */
struct tegra_compat {
    const char *folder; /* NULL if there is none */
    int cuda;
};

/* What a container image brings besides its files. */
struct container {
    const char *path;
    const char *archive; /* `path` without its tag, which its other platforms share */
    const char *cpu;     /* or NULL */
    enum container_runtime runtime;
    strings env; /* NAME=VALUE */
    /* Its forward-compatibility libcuda, if programs can come to load one. */
    const char *compat_folder;
    struct version compat_version;
    const struct compat_note *compat_note; /* or NULL */
    bool compat_forced; /* by the image's LD_LIBRARY_PATH, whatever the host's driver is */
    bool compat_tried;  /* the image's own scripts try it, and use it only if it starts */
    /* On its LD_LIBRARY_PATH, and where the toolkit looks on an Orin and on later Jetsons. */
    struct tegra_compat tegra_forced, tegra_orin, tegra_later;
};

struct binary {
    const char *path;
    const char *error; /* why it cannot be judged, or NULL */
    enum format format;
    const char *cpu; /* x86_64, aarch64...; NULL for GPU code alone */
    int glibc;       /* the oldest C library that it runs on, as in glibc_number; or 0 */
    uint64_t size;
    uint64_t unscanned; /* bytes of data sections that were not searched for fatbins */
    bool named;         /* the user gave this very path */
    bool assumed;       /* it was not read: a log or a plan says that there is such a file */
    bool packed;        /* a member of an archive or image: `path` is not a file of this host */
    LIST(struct fatbin) fatbins;
    size_t image_count;
    int toolkit; /* the release that built the GPU code */
    enum linkage linkage;
    int runtime; /* for a shared runtime, the oldest release with that soname */
    struct dynamic dynamic;
    const struct kept_symbols *symbols;    /* or NULL */
    bool windows;                          /* a PE file, which has no `dynamic` but: */
    const char *dll_name;                  /* what it calls itself, if it exports anything */
    strings imports;                       /* the DLLs that it needs */
    const struct compat_note *compat_note; /* or NULL */
    bool unloaded; /* by its place, it is there for a test, or as a stub for a linker */
    const struct package *package;
    const char *torch_compared; /* the version of the torch whose symbols it was compared with */
    strings torch_lacks; /* those that it needs and torch lacks; one NULL if they are unnamed */
    const struct container *container; /* the image that it lies in, or NULL */
    const char *installed_in;          /* there, the prefix of its Python environment, or NULL */
};

/* The value of one of its variables, or NULL. */
const char *container_env(const struct container *container, const char *name);

const char *format_name(enum format format);
const char *image_kind_name(enum image_kind kind);
/* sm_90a for SASS, compute_90a for PTX, lto_90 for LTO-IR. */
struct label image_label(const struct image *image);
/* The version in the text if that was read, else the header's. */
int image_ptx(const struct image *image);
/* Whether the file holds GPU code or needs the CUDA runtime. */
bool binary_uses_cuda(const struct binary *binary);
/* Whether it registers MANY_UNITS fatbins or more. Such a library is judged by those alone: what
 * it embeds beside them, it loads by its own choice. */
enum { MANY_UNITS = 8 };
bool binary_is_large(const struct binary *binary);
/* The path below its package's root, or as it was given. */
const char *binary_short_path(const struct binary *binary);

/* The entries of one kind and target, over a whole file. */
struct tally {
    const struct image *first;
    size_t count;
    uint64_t stored, size;
    int oldest_ptx, newest_ptx;
    LIST(struct section_count {
        const char *section;
        size_t count;
    }) sections;
};
typedef LIST(struct tally) tallies;

/* By kind, then by target. */
tallies binary_tally(struct arena *arena, const struct binary *binary);

/* The program that a toolkit would build with one unit holding these images. */
struct binary *binary_imagined(struct arena *arena, int toolkit, const struct image *images,
                               size_t count);

#endif
