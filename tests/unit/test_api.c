#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "facts/api.h"
#include "facts/load.h"

static void names_have_their_releases(void **state)
{
    (void)state;
    struct facts *facts = facts_new(NULL);
    const struct api_table *table = apis_of(facts);
    assert_ptr_equal(apis_of(facts), table);
    const struct api *clock = api_named(table, "cudaDeviceProp::clockRate");
    assert_ptr_equal(api_with_word(table, "clockRate;", strlen("clockRate")), clock);
    assert_int_equal(api_span(table, clock).removed, 13000);
    assert_non_null(
        strstr(row_text(api_replacement(facts, clock), "replacement"), "AttrClockRate"));
    assert_int_equal(api_span(table, api_named(table, "texture")).removed, 12000);
    assert_int_equal(api_span(table, api_named(table, "cuCtxCreate")).changed, 13000);
    assert_null(api_named(table, "cudaMalloc"));
    struct api_state states[2];
    api_states(table, api_named(table, "atomicAdd(double)"), 12040, states);
    assert_int_equal(states[0].least_cc, 60);
    api_states(table, api_named(table, "thrust/"), 13000, states);
    assert_true(states[0].in_cccl && states[1].standard == 17);
    facts_free(facts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_have_their_releases)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
