/* Tars, zips, debs, squashfs and SIF, as they come. fuzz_image.c reaches what is inside them. */
#include "packed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_archive(data, size, true, fuzz_one_in(64, data, size));
    return 0;
}
