/* What lies behind the opaque types of cuvet.h. */
#ifndef CUVET_API_API_H
#define CUVET_API_API_H

#include "cuvet.h"
#include "render/json.h"
#include "render/page.h"
#include "render/words/wording.h"

struct cuvet_context {
    struct facts *facts;
    const char *data_folder;
    bool from_variable; /* CUVET_DATA named the folder */
};

struct cuvet_machine {
    struct arena arena;
    const cuvet_context *context;
    struct machine machine;
    const char *error, *title, *json;
    size_t owners; /* the caller and each report on it; changed atomically */
};

struct cuvet_finding {
    struct wording wording;
    strings evidence;
};

struct cuvet_plan {
    struct plan_wording wording;
};

struct cuvet_report {
    struct arena arena; /* in which this struct lives too */
    LIST(cuvet_finding) findings;
    LIST(cuvet_plan) plans;
    cuvet_machine *machine; /* that it was made for, or NULL */
    cuvet_status status;
    const char *reason, *refusal, *instead, *text, *json, *html, *output, *remarks;
};

/* Takes one more share of it, which cuvet_machine_free gives back. */
cuvet_machine *api_machine_share(const cuvet_machine *machine);

cuvet_report *api_report_new(void);
/* Gives it the findings and plans of `report` in words, and a reason if it has none. */
void api_report_fill(cuvet_report *answer, const struct report *report);

#endif
