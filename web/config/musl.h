/* What cuvet uses of glibc, and emscripten's C library lacks. */
#include <errno.h>

#define TEMP_FAILURE_RETRY(call) (call) /* there are no signals */
