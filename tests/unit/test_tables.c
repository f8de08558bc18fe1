/* A table's shape is checked as it is loaded, and a misspelt name stops the program. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/map.h"
#include "facts/load.h"

static void a_malformed_table_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"# only a comment\n", "it has no header"},
        {"a\tb\tA\n", "it has two columns called \"A\""},
        {"# key: a c\na\tb\n", "its key \"c\" is not a column"},
        {"a\tb\n1\t2\n\n3\n", "line 4 has 1 fields, not 2"},
        {"a\tb\n1\t2\t3\n", "line 2 has 3 fields, not 2"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table table = {0};
        const char *error = table_parse(&table, &arena, arena_strdup(&arena, cases[i][0]));
        assert_non_null(error);
        assert_string_equal(error, cases[i][1]);
    }
    arena_free(&arena);
}

/* A user's row replaces the one with its key, which must therefore be the only one. */
static void no_two_built_in_rows_share_a_key(void **state)
{
    (void)state;
    struct facts *facts = facts_new(NULL);
    struct map seen = {0};
    EACH (lazy, facts->tables) {
        const struct table *table = facts_table(facts, lazy->name);
        EACH (row, table->rows) {
            const char *key = table->name;
            EACH (column, table->key) {
                const char *text = row_text(row, *column);
                key = arena_printf(&facts->arena, "%s\t%s", key, text ? text : "");
            }
            if (!map_add(&seen, &facts->arena, key))
                fail_msg("twice: %s", key);
        }
    }
    facts_free(facts);
}

static void a_users_row_may_lack_columns(void **state)
{
    (void)state;
    struct facts *facts = facts_new_with("gpus", "compute_capability\tname\n9.0\tNew\n");
    assert_null(facts->error);
    const struct row *row = table_find(facts_table(facts, "gpus"), "name", "New");
    assert_string_equal(row_text(row, "compute_capability"), "9.0");
    assert_null(row_text(row, "segment"));
    facts_free(facts);
}

static void expect_abort(const char *table, const char *key, const char *column, const char *said)
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(ends[1], STDERR_FILENO);
        row_text(table_find(facts_table(facts_new(NULL), table), key, "date"), column);
        _exit(0);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    char text[256] = "";
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_non_null(strstr(text, said));
}

static void a_misspelt_name_aborts_and_is_named(void **state)
{
    (void)state;
    expect_abort("abut", "fact", "value", "there is no table \"abut\"");
    expect_abort("about", "fakt", "value", "the table about has no column \"fakt\"");
    expect_abort("about", "fact", "valeu", "the table about has no column \"valeu\"");
}

/* By the table of costs itself. */
static size_t edits_within(const char *text, const char *choice)
{
    size_t costs[16] = {0}, length = strlen(choice), least = strlen(text);
    for (; *text; text++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t cost = diagonal + ((*text | ' ') != (choice[j - 1] | ' '));
            size_t gap = 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]);
            diagonal = costs[j];
            costs[j] = cost < gap ? cost : gap;
        }
    }
    for (size_t j = 1; j <= length; j++)
        least = costs[j] < least ? costs[j] : least;
    return least;
}

static void the_nearest_name_takes_the_fewest_edits(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct arena arena = {0};
        char words[3][16] = {""};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            for (int at = rand_r(&seed) % 15; at-- > 0;)
                words[i][at] = "abcAB"[rand_r(&seed) % 5];
        size_t a = edits_within(words[0], words[1]), b = edits_within(words[0], words[2]);
        strings near =
            nearest(&arena, words[0], (strings){(const char *[]){words[1], words[2]}, 2, 2}, 2);
        bool any = (a < b ? a : b) <= (strlen(words[0]) + 2) / 3;
        assert_int_equal(near.len, any ? 1 + (a == b) : 0);
        if (near.len == 1)
            assert_ptr_equal(near.at[0], words[a < b ? 1 : 2]);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_name_takes_the_fewest_edits),
        cmocka_unit_test(a_malformed_table_is_refused),
        cmocka_unit_test(no_two_built_in_rows_share_a_key),
        cmocka_unit_test(a_users_row_may_lack_columns),
        cmocka_unit_test(a_misspelt_name_aborts_and_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
