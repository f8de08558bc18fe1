/* The tables of `explain` agree with one another, and the reader with itself. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "api/gather/log.h"
#include "base/buf.h"
#include "facts/load.h"
#include "read/log/clean.h"
#include "read/log/pattern.h"
#include "read/log/scan.h"
#include "solve/conditions.h"

static int load_facts(void **state)
{
    *state = facts_new(NULL);
    return 0;
}

static int free_facts(void **state)
{
    facts_free(*state);
    return 0;
}

static void expect_row(const struct facts *facts, const char *table, const char *column,
                       const char *text)
{
    if (text && !table_find(facts_table(facts, table), column, text))
        fail_msg("%s is not in %s.tsv", text, table);
}

static void expect_conditions(const struct facts *facts, struct arena *arena, const char *text)
{
    strings terms = split(arena, text, "/!?~");
    EACH (term, terms) {
        strings names = split(arena, arena_strndup(arena, *term, strcspn(*term, "<>=")), ",");
        EACH (name, names)
            if (!is_condition(facts, *name))
                fail_msg("%s is no condition", *name);
    }
}

static void expect_values(const struct facts *facts, struct arena *arena, const char *text)
{
    for (const char *name; (name = next_placeholder(arena, &text, NULL));)
        if (!is_condition(facts, name))
            fail_msg("{%s} is no value", name);
}

static void every_pattern_compiles_and_names_a_symptom(void **state)
{
    struct arena arena = {0};
    EACH (pattern, patterns_of(*state)->all) {
        const char *error = NULL;
        pattern_code(pattern, false, &arena, &error);
        if (error)
            fail_msg("%s", error);
        if (pattern->flat)
            expect_row(*state, "symptoms", "symptom", row_text(pattern->row, "symptom"));
    }
    arena_free(&arena);
}

static void every_cause_and_condition_is_known(void **state)
{
    struct arena arena = {0};
    EACH_ROW (row, *state, "symptoms") {
        strings terms = split(&arena, row_text(row, "causes"), " ");
        assert_true(terms.len);
        EACH (term, terms) {
            expect_row(*state, "findings", "code", split(&arena, *term, "=").at[0]);
            expect_conditions(*state, &arena, strchr(*term, '/'));
        }
    }
    EACH_ROW (row, *state, "remedies") {
        expect_row(*state, "findings", "code", row_text(row, "cause"));
        expect_conditions(*state, &arena, row_text(row, "when"));
        expect_values(*state, &arena, row_text(row, "summary"));
        expect_values(*state, &arena, row_text(row, "command"));
    }
    arena_free(&arena);
}

/* Wherever a block or a piece ends: inside a number, an escape sequence or a CRLF. */
static void a_message_is_read_across_every_cut(void **state)
{
    static const char message[] = "\r\n\033[31mnvcc fatal : Unsupported gpu architecture "
                                  "'compute_120'\033[0m\r\n";
    for (size_t before = BLOCK_SIZE - 640; before < BLOCK_SIZE + 8; before += 9) {
        struct buf log = {0};
        while (log.len < before)
            buf_puts(&log, ".");
        buf_printf(&log, "%s%2000s", message, "");
        struct arena arena = {0};
        struct machine machine = {0};
        struct log_reader *reader = log_open(&arena, *state);
        for (size_t at = 0, piece = before % 7 + 1; at < log.len; at += piece)
            log_feed(reader, log.text + at, piece < log.len - at ? piece : log.len - at);
        const struct log *paste = log_close(reader);
        const struct report *report =
            explain_log(&(struct world){*state, &machine}, &machine, &arena, paste);
        assert_string_equal(report->findings.at[0]->code, "arch-unknown-to-toolkit");
        assert_string_equal(clue_value(paste->clues, "target"), "120");
        assert_int_equal(paste->symptoms.at[0].line, 2);
        arena_free(&arena);
        buf_free(&log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_compiles_and_names_a_symptom),
        cmocka_unit_test(every_cause_and_condition_is_known),
        cmocka_unit_test(a_message_is_read_across_every_cut),
    };
    return cmocka_run_group_tests(tests, load_facts, free_facts);
}
