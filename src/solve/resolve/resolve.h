/* Finds sets of the catalogue's builds that agree with each other and with what is installed. Only
 * packages that bear on the GPU are resolved; the rest is the installer's. See docs/findings.md. */
#ifndef CUVET_SOLVE_RESOLVE_RESOLVE_H
#define CUVET_SOLVE_RESOLVE_RESOLVE_H

#include "base/map.h"
#include "facts/catalogue.h"
#include "model/package.h"

enum { BUILD_REFUSED = -1 };

/* A package that is taken from this index and no other. */
struct own_index {
    const char *package, *url;
};

/* The indexes that an installer has been told of. Zeroed, it is PyPI alone. */
struct indexes {
    bool without_pypi;
    strings urls;
    LIST(struct own_index) own;
};

struct resolver_setup {
    const struct facts *facts;
    struct catalogue *catalogue;
    struct python_platform platform;
    int l4t; /* the major release of a Jetson's L4T, or 0 */
    bool pypi_only;
    package_list installed;
    binary_list binaries; /* of the installed packages */
    /* 0 if the build's code runs, a cost if it is second best, or BUILD_REFUSED. Asked once. */
    int (*penalty)(void *context, const struct build *build);
    void *context;
    struct map *memory; /* what resolvers in one arena and for one platform share, or NULL */

    bool conda; /* what is not installed yet comes from conda */
    /* With these it chooses as an installer would: by version and requirements alone, and source
     * archives and builds for the CPU too. */
    const struct indexes *as_installer;
    requirements constraints; /* they bound a package, and do not ask for it */
    strings failing;          /* installed packages that cannot stay if they are asked for */
    bool newest;              /* the newest build is the best, whatever is installed */
};

/* What is asked for. Every name is normalised. */
struct wish {
    const char *lead;       /* each resolution has another build of it; its requirements all hold */
    strings extras;         /* of the lead, besides those that it is seen to have */
    const char *soname;     /* a library that the lead must hold, or NULL */
    const char *unwanted;   /* an installed package that must be replaced or go, or NULL */
    const char *instead_of; /* an installed sibling that goes, or NULL */
    requirements requirements;
    bool only_installed; /* the lead stays as it is */
    bool with_cuda;      /* something that it installs must be built with CUDA */
};

struct choice {
    const char *name;
    const struct package *before; /* or NULL */
    const struct build *build;    /* NULL if `before` stays, and is named for what it requires */
    /* Gives its code and requirements: `build`, or a measured one of the same series; or NULL. */
    const struct build *contents;
    requirements requirements;
    strings extras;
    bool implied; /* the installer takes this one by itself, for another choice */
    bool loose;   /* nothing holds it to its series, so the installer may come to take another */
};

struct resolution {
    LIST(struct choice) choices; /* the lead first */
    package_list removes;
    package_list rebuilds; /* extensions that stay, and have to be built for the new torch */
    strings ranges;        /* of other packages that have to move: numpy>=1.22,<2 */
    bool assumed;          /* it has a build of which nothing is known */
    int cost;              /* how far it is from what is installed, or else from the newest */
};
typedef LIST(struct resolution) resolutions;

/* The catalogue's entry for an installed package; NULL if it may have been built here. */
const struct build *build_installed(struct catalogue *catalogue,
                                    const struct python_platform *platform,
                                    const struct package *package);

/* The first of `bounds` that rules out every release of something that the build needs, or NULL. */
const struct requirement *bound_against(struct arena *arena, const struct facts *facts,
                                        const struct build *build, requirements bounds);

struct resolver;

/* It and its answers live in `arena`. */
struct resolver *resolver_new(struct arena *arena, const struct resolver_setup *setup);
/* Up to `most`, with the lead's nearest builds. None of them leaves everything as it is. */
resolutions resolve(struct resolver *resolver, const struct wish *wish, size_t most);
/* The newest builds that meet all of `wanted`, where what is installed does not; false if there are
 * none. The packages that others of them require are chosen last. */
bool resolve_all(struct resolver *resolver, requirements wanted, struct resolution *found);
/* The newest build that meets this one requirement, whatever it needs in turn; false if none. */
bool resolve_alone(struct resolver *resolver, const struct requirement *requirement,
                   struct choice *found);
/* The installed packages that need this one, directly or not, and are no mere libraries. */
package_list resolver_dependents(struct resolver *resolver, const char *name);

#endif
