/* One entry of the catalogue: a package's release for one platform. See docs/data.md. */
#ifndef CUVET_FACTS_BUILD_H
#define CUVET_FACTS_BUILD_H

#include "base/pep508.h"
#include "base/version.h"
#include "facts/target.h"

/* From the best known to the least. */
enum evidence {
    EVIDENCE_MEASURED,   /* its wheel was read */
    EVIDENCE_DOCUMENTED, /* by its makers' build scripts or docs */
    EVIDENCE_LISTED,     /* the index has it, and nothing is known of its code or requirements */
};

/* One entry of a fatbin. */
struct unit_image {
    const char *kind; /* sm, compute, lto or other */
    struct target target;
    struct target actual; /* the payload's own, if that differs from the header's */
    int ptx;
    int toolkit; /* if it differs from the module's */
    bool zstd;
};

/* Fatbins that no rule tells apart. */
struct unit_group {
    size_t count;
    const char *role; /* one of unit_roles */
    LIST(struct unit_image) images;
    bool empty, managed;
    integers shared; /* indices of the groups whose targets also have all of its kernels */
};

/* Words of the catalogue, each list ending in NULL. model/build.c gives them their meaning. */
extern const char *const unit_roles[], *const unit_image_kinds[], *const module_formats[],
                                                                      *const module_linkages[];

/* A binary that bears on the GPU. Any field but `path` may be empty. */
struct module {
    const char *path;   /* below site-packages, in the wheel that was read */
    const char *error;  /* why it could not be read */
    const char *format; /* one of module_formats */
    const char *soname, *rpath, *runpath;
    strings needed; /* less the C and C++ libraries that every system has */
    bool binds_now;
    int toolkit, runtime;
    const char *linkage; /* one of module_linkages */
    uint64_t code_size;  /* bytes of GPU code, roughly */
    strings driver_imports;
    /* cxx11 or pre-cxx11; "either" if it passes no std::string; "stable" for the C interface. */
    const char *torch_abi;
    strings torch_fits; /* with a `torch_abi`: those of `torch_tried` that define all it imports */
    int jitlink; /* the release of nvJitLink that it needs or, for that library, that it is */
    LIST(struct unit_group) units;
};

struct build {
    const char *name;      /* normalised */
    struct pep440 version; /* `text` is what to pin; `local` is the variant, as in +cu126 */
    enum evidence evidence;
    const char *source; /* a documented one's keys in docs/sources.md, or its user's row */
    bool yanked;

    const char *os, *cpu; /* linux or windows; x86_64 or aarch64; both NULL for any */
    struct version glibc; /* the oldest that it runs on, or unknown */
    strings python_tags;  /* cp312-cp312, cp38-abi3, py3-none; none for any Python */
    specifiers requires_python;
    bool is_source;  /* a source archive, not a wheel */
    bool has_source; /* PyPI has a source archive of this release */

    /* Where it comes from. With none of these, that is PyPI. */
    const char *index;   /* for --index-url */
    const char *url;     /* of the wheel itself, with {python} for cp312 and the like */
    const char *channel; /* conda's */
    int l4t;             /* it is only for Jetsons with this release of L4T */

    requirements requirements; /* those that bear on the GPU */
    strings extras;
    strings imports; /* its top-level import names */
    LIST(struct module) modules;
    strings torch_tried; /* the torch releases that its modules were compared with */
    int cuda;            /* the toolkit of its largest GPU module, else a runtime it links, or 0 */
    const char *torch_abi; /* cxx11 or pre-cxx11, if any module shows it */
};
typedef LIST(const struct build *) build_list;

/* Where a build is to be installed. What is unknown rules nothing out. */
struct python_platform {
    const char *python;   /* 3.12, 3.12.4, or 3.13t for a free-threaded one */
    const char *os, *cpu; /* as in a build */
    struct version glibc;
    bool musl; /* in place of glibc, so that no manylinux wheel fits */
};

enum misfit { MISFIT_NONE, MISFIT_GLIBC, MISFIT_PYTHON, MISFIT_PLATFORM };

/* Why an installer would pass it over. `yanked` and where it comes from play no part. */
enum misfit build_misfit(const struct build *build, const struct python_platform *platform);
/* Fills a zeroed build with the platform and Pythons in a wheel's file name. False for a wheel of
 * another system or processor than the catalogue's. */
bool build_of_wheel_name(struct build *build, struct arena *arena, const char *name);
bool build_is_on_pypi(const struct build *build);
/* Whether it was built without the GPU code that other builds of its release have. */
bool build_is_for_cpu(build_list builds, const struct build *build);
bool build_binds_torch(const struct build *build);
/* Whether it has neither code nor modules, and only gathers others, as cuda-toolkit does. */
bool build_only_gathers(const struct build *build);
/* The module that answers to this soname or file name, or NULL. */
const struct module *build_library(const struct build *build, const char *soname);

#endif
