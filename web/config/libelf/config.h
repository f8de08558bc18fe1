/* What elfutils' configure would find under emscripten. */
#define HAVE_ERR_H 1
#define HAVE_DECL_MEMPCPY 1
#define HAVE_DECL_MEMRCHR 1
#define HAVE_DECL_POWEROF2 1
#define HAVE_DECL_REALLOCARRAY 1
#define CHECK_UNDEFINED 0
#define PACKAGE "elfutils"
#define PACKAGE_VERSION ""

#include <eu-config.h>
