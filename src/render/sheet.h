/* A matrix with the findings behind each cell. Gates, fleets and `diff` are each laid out once, as
 * a sheet, which every format then prints. */
#ifndef CUVET_RENDER_SHEET_H
#define CUVET_RENDER_SHEET_H

#include "model/diff.h"
#include "model/survey.h"
#include "render/json.h"
#include "render/text.h"
#include "render/words/wording.h"

struct heading {
    const char *name, *detail; /* `detail` may be empty */
};

struct sheet_cell {
    const char *word;
    enum tint tint;
    bool tested; /* it is a test case in JUnit, with this verdict: */
    enum verdict verdict;
    strings lines; /* about its files or nodes */
    finding_list findings;
};

struct sheet_row {
    struct heading heading;
    LIST(struct sheet_cell) cells; /* one for each column */
};

/* Something to paste, after the sentence that says what for. `text` may be NULL. */
struct snippet {
    const char *sentence, *language, *text;
};

struct sheet {
    struct report *report;
    const char *command; /* check, doctor or diff */
    const char *summary; /* the verdict, as one sentence */
    enum tint tint;
    const char *corner; /* what the rows are */
    LIST(struct heading) columns;
    LIST(struct sheet_row) rows;
    LIST(struct snippet) snippets;
};

/* With `every_file`, each file has a line of its
 * own; otherwise each package has, and a long run of those that work is folded into one. */
struct sheet sheet_of_survey(const struct survey *survey, bool every_file);
/* Turns a fleet's sheet that has few groups and many packages on its side. */
void sheet_fit_page(struct sheet *sheet);
/* Without `every_gpu`, only the GPUs for which something changed. */
struct sheet sheet_of_diff(const struct diff *diff, bool every_gpu);
/* RED, YELLOW or GREEN, for the report's exit code. */
enum tint report_tint(const struct report *report, bool strict);

void text_sheet(struct page *page, const struct sheet *sheet);
/* One line for each group of nodes, which a matrix would make too wide for a terminal. */
void text_fleet(struct page *page, const struct sheet *sheet, bool every_group);
void markdown_sheet(struct buf *out, const struct sheet *sheet);
void junit_sheet(struct buf *out, const struct sheet *sheet);
void html_sheet(struct buf *out, const struct sheet *sheet);

/* json_report() and the member "gate", "fleet" or "diff". The caller releases it. A fleet's
 * machines are as machine_anonymous() leaves them. */
json_object *json_survey(const struct survey *survey, const char *home, const char *user);
json_object *json_diff(const struct diff *diff);

/* Adds users' text to XML or HTML, as an element's content or in an attribute. */
void buf_put_markup(struct buf *out, const char *text);
/* A finding as the terminal shows it, without colour or the last newline. */
const char *finding_text(struct arena *arena, const struct wording *wording, bool with_fixes);

#endif
