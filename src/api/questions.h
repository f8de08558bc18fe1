/* The table of questions. Requests, flags, help, completions and the manual all come from it.
 * A new question is a file in questions/ and two lines in questions.c. */
#ifndef CUVET_API_QUESTIONS_H
#define CUVET_API_QUESTIONS_H

#include "api/api.h"

struct question_handler {
    struct cuvet_question about;
    /* Each list ends with a NULL name, or is NULL. */
    const struct cuvet_option *options;
    const struct cuvet_option *library_options; /* which the command has no flags for */
    bool takes_machine;                         /* and so has machine_options too */
    bool shows_plans;                           /* and so has plan_options too */
    bool compares_drivers;                      /* --driver may be given twice */
    bool json_on_one_line;
    /* Calls a job, and keeps in request->result what the others need. They are not called after
     * request_refuse. */
    cuvet_status (*ask)(cuvet_request *request);
    /* What goes to stdout in request->format, which is not JSON; and to stderr. May be NULL. */
    void (*text)(cuvet_request *request, struct page *page);
    void (*remarks)(cuvet_request *request, struct page *page);
    json_object *(*json)(cuvet_request *request);
};

/* In the order of the help, up to a NULL. */
extern const struct question_handler *const question_table[];

/* What people come for, and the commands for it. Help lists them so. */
struct task {
    const char *title;
    struct task_command {
        const struct question_handler *handler; /* NULL past the last */
        /* Only where the command is another task's, and serves this one too. */
        const char *summary;
    } commands[5];
    const char *example; /* NULL for the last */
};
extern const struct task tasks[]; /* up to a NULL title */

extern const struct cuvet_option machine_options[], plan_options[], common_options[];

/* NULL if there is none. */
const struct question_handler *question_named(const char *name);

typedef LIST(const struct cuvet_option *) option_list;
/* All that the command has flags for. */
option_list options_of(struct arena *arena, const struct question_handler *handler);

/* Such an option takes the place of the machine's of that name, as --cuda does for `build`. */
bool has_own_option(const struct question_handler *handler, const char *name);

#endif
