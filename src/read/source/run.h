/* One pass through a build's files, and what the readers of each language share. */
#ifndef CUVET_READ_SOURCE_RUN_H
#define CUVET_READ_SOURCE_RUN_H

#include "base/path.h"
#include "read/source/reader.h"

enum { DEEPEST_NESTING = 100 };
#ifdef CUVET_FUZZ /* where the inputs that meet the limits would take most of the time */
enum { LONGEST_VALUE = 16 << 10, PASS_WORK = 30000, SURVEY_WORK = 500000 };
#else
enum { LONGEST_VALUE = 4 << 20, PASS_WORK = 12000000, SURVEY_WORK = 200000000 };
#endif

struct build_run {
    struct tree_reader *reader;
    const struct facts *facts;
    struct arena *arena; /* freed when the pass ends; the course is in the reader's */
    const struct tree_inputs *inputs;
    struct build_course *course;
    struct source_line place; /* that is being acted on */
    bool guess;               /* what a condition that cannot be worked out is taken to be */
    int64_t work_left;
    int depth;
    struct map groups, said;
    struct map generated; /* the texts of the headers that the build would write */
    strings generated_paths;
};

static inline bool is_unknown(const char *text)
{
    return text && __builtin_strchr(text, *UNKNOWN_TEXT);
}

/* Takes `work` off what a pass may do: one for a step, and one for every 16 bytes made. False, with
 * a gap noted, once that is spent. */
bool run_spend(struct build_run *run, size_t work);
/* Goes one level deeper, unless that is too deep or the work is spent. Undo with run->depth--. */
bool run_enter(struct build_run *run);
/* `text`, or an unknown one if it is too long to go on with. */
const char *run_bounded(struct build_run *run, const char *text);

bool run_guess(struct build_run *run, const char *condition);
void run_gap(struct build_run *run, enum build_gap_kind kind, const char *name, const char *why);
/* The build gives up with `message`, because of `condition`. */
void run_stop(struct build_run *run, const char *condition, const char *message);
void run_knob(struct build_run *run, struct build_knob knob);
/* The statement from `start` to `end`, which begins on run->place, is acted on. */
void run_note_lines(struct build_run *run, const char *text, const char *start, const char *end);
/* Whether the text has any of the space-separated `parts` in it, in any case. */
bool mentions(const char *text, const char *parts);

const char *run_variable(const struct build_run *run, const char *name);
const char *run_nvcc(struct build_run *run);
/* What `nvcc --version` prints. */
const char *run_nvcc_banner(struct build_run *run);

/* files.c */

/* With no "." or "..", and relative to `folder` unless it is absolute. */
char *path_resolve(struct arena *arena, const char *folder, const char *path);
enum entry_kind run_kind(struct build_run *run, const char *path);
/* Whether it belongs to the system or the toolkit, and so is never read. */
bool run_is_outside(const struct build_run *run, const char *path);
/* With the plan's edits made and no BOM; or NULL. `needed` notes a gap for a failure. */
const char *run_text(struct build_run *run, const char *path, bool needed);
const char *source_edited(struct arena *arena, const char *text, const char *path,
                          source_edits edits);
/* The absolute paths that match, sorted. A component of "**" matches any depth. */
strings run_glob(struct build_run *run, const char *folder, const char *pattern);

/* compile.c */

bool is_compiled_name(const char *path);
bool is_nvcc_name(const char *program);
/* Notes what a command compiles, if its first word is a compiler's. `extra` may be NULL, or hold
 * what the build tool knows beyond the words. */
bool run_compile(struct build_run *run, const char *folder, strings words,
                 const struct compile_group *extra);
/* Adds nvcc's flags for a list of targets in `dialect`, or says in `extra` why there are none. */
void add_listed_targets(struct build_run *run, strings *words, enum dialect dialect,
                        const char *list, struct compile_group *extra);
void add_all_words(struct arena *arena, strings *words, strings more);

/* match.c: in the syntax of PCRE2. A pattern that is wrong or too slow gives MAYBE. */

enum { MATCH_GROUPS = 10 };
struct text_match {
    size_t start, end;
    const char *groups[MATCH_GROUPS]; /* NULL where one took no part */
    size_t count;
};
enum tri run_match(struct build_run *run, const char *pattern, const char *text, size_t from,
                   struct text_match *match);
/* `with` may hold \1, and if `ampersand` & too. Gives an unknown text on MAYBE. */
const char *run_substitute(struct build_run *run, const char *pattern, const char *with,
                           const char *text, bool all, bool ampersand);
const char *replace_text(struct build_run *run, const char *text, const char *from, const char *to);

#endif
