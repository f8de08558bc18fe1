/* libcuvet: will this CUDA software run on that machine, and may it use this feature there?
 *
 * Nothing here prints, exits, calls cuInit or creates a context. Only cuvet_ask and
 * CUVET_PROBE_IN_CHILD start child processes. For running out of memory, see the end.
 *
 * A context, a machine and a report never change once made, so any number of threads may share
 * them. A function that makes one never gives NULL: what went wrong is in the object, and passes on
 * to whatever is made from it. A string lives as long as the object that gave it. Free a context
 * after its machines and reports; those two may be freed in any order. */
#ifndef CUVET_H
#define CUVET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUVET_API __attribute__((visibility("default")))

typedef struct cuvet_context cuvet_context;
typedef struct cuvet_machine cuvet_machine;
typedef struct cuvet_request cuvet_request;
typedef struct cuvet_report cuvet_report;
typedef struct cuvet_finding cuvet_finding;
typedef struct cuvet_plan cuvet_plan;

/* The command's exit codes. */
typedef enum cuvet_status {
    CUVET_OK = 0,   /* it works; yes */
    CUVET_FAIL = 1, /* it will fail; no */
    CUVET_BAD_INPUT = 2,
    CUVET_UNKNOWN = 3,
} cuvet_status;

typedef enum cuvet_severity { CUVET_ERROR, CUVET_WARNING, CUVET_NOTE } cuvet_severity;

/* "0.1.0" */
CUVET_API const char *cuvet_version(void);

/* --- The tables ------------------------------------------------------------------------------ */

/* `data_folder` holds extra rows. NULL stands for the variable CUVET_DATA, and "" for none. */
CUVET_API cuvet_context *cuvet_context_new(const char *data_folder);
CUVET_API void cuvet_context_free(cuvet_context *context);
/* What is wrong with the extra rows, or NULL. */
CUVET_API const char *cuvet_context_error(const cuvet_context *context);
/* The day on which the tables were last checked, as 2026-12-25. */
CUVET_API const char *cuvet_data_date(const cuvet_context *context);
/* NULL past the last. */
CUVET_API const char *cuvet_feature_name(const cuvet_context *context, size_t index);

/* The first CUDA release whose driver reads `ptx`, as cuDriverGetVersion counts: 13040 for "9.4".
 * `ptx` is a version or the text of a PTX module; anything else gives 0. Beyond the tables the
 * answer is a guess, and `*estimated` (if not NULL) says so. */
CUVET_API int cuvet_min_cuda_for_ptx(const cuvet_context *context, const char *ptx,
                                     bool *estimated);
/* `kind` is ptx, cuda, driver, gpu or arch. The answer is the member "result" of the JSON. */
CUVET_API cuvet_report *cuvet_lookup(const cuvet_context *context, const char *kind,
                                     const char *value);

/* --- Machines -------------------------------------------------------------------------------- */

enum {
    /* Ask the driver in a forked child, with a deadline. That costs a cuInit there, and gives the
     * device attributes and CUDA's order of the GPUs. */
    CUVET_PROBE_IN_CHILD = 1,
};

/* This machine. With no flags, it leaves the process free to fork. */
CUVET_API cuvet_machine *cuvet_machine_probe(const cuvet_context *context, unsigned flags);

/* Set `size` to the struct's size, and leave zero what is not known. */
struct cuvet_description {
    size_t size;
    const char *const *gpus; /* up to a NULL: "RTX 4090", "H100", "sm_89" */
    const char *driver;      /* "535.104.05", "535" or "12.2" */
    const char *const *env;  /* up to a NULL: "NAME=VALUE" */
};

CUVET_API cuvet_machine *cuvet_machine_describe(const cuvet_context *context,
                                                const struct cuvet_description *description);
/* From the JSON of `cuvet snapshot`. */
CUVET_API cuvet_machine *cuvet_machine_load(const cuvet_context *context, const char *snapshot);
CUVET_API void cuvet_machine_free(cuvet_machine *machine);

/* What is wrong with its description, or NULL. Having no driver is not an error. */
CUVET_API const char *cuvet_machine_error(const cuvet_machine *machine);
/* "H100 (sm_90), driver 580.95.05 (CUDA 13.0)" */
CUVET_API const char *cuvet_machine_title(const cuvet_machine *machine);
/* As `cuvet snapshot` prints it, but with this user's paths left in. */
CUVET_API const char *cuvet_machine_json(const cuvet_machine *machine);
/* "580.95.05", or NULL. */
CUVET_API const char *cuvet_machine_driver(const cuvet_machine *machine);
/* The release that the driver supports, as 13000; 0 if there is none or it is not known. */
CUVET_API int cuvet_machine_cuda(const cuvet_machine *machine);
/* The GPUs that programs can see. */
CUVET_API size_t cuvet_machine_gpu_count(const cuvet_machine *machine);
/* NULL if it is not known. */
CUVET_API const char *cuvet_machine_gpu_name(const cuvet_machine *machine, size_t gpu);
/* 89 for compute capability 8.9; 0 if it is not known. */
CUVET_API int cuvet_machine_gpu_capability(const cuvet_machine *machine, size_t gpu);

/* --- Common questions ------------------------------------------------------------------------ */

enum { CUVET_EVERY_DEVICE = -1 };

/* `feature` is a name, such as "module-load-during-capture", or a floor: "driver>=12.4". */
CUVET_API cuvet_report *cuvet_has(const cuvet_machine *machine, const char *feature, int device);
/* Will these files, folders and archives run? It reads them on threads that end before it does. */
CUVET_API cuvet_report *cuvet_check(const cuvet_machine *machine, const char *const *paths,
                                    size_t count);
/* What does this log, error number or finding code mean? What is known of `machine` outranks what
 * the log says of it; for a log from elsewhere, describe a machine of which nothing is known. */
CUVET_API cuvet_report *cuvet_explain(const cuvet_machine *machine, const char *log);

/* --- Any question ---------------------------------------------------------------------------- */

/* A request asks what a command line does. These two are the same:
 *
 *     cuvet check app --gpu T4 --strict
 *
 *     cuvet_request *request = cuvet_request_new(context, "check");
 *     cuvet_request_argument(request, "app");
 *     cuvet_request_option(request, "gpu", "T4");
 *     cuvet_request_option(request, "strict", NULL);
 *     cuvet_report *report = cuvet_ask(request, 0);
 *
 * A request copies what it is given, and one thread uses it at a time. The first mistake in it
 * becomes the reason of a report that is CUVET_BAD_INPUT. */
CUVET_API cuvet_request *cuvet_request_new(const cuvet_context *context, const char *question);
/* Only for a request that will not be asked. */
CUVET_API void cuvet_request_free(cuvet_request *request);
/* `name` is a flag without its dashes, and `value` is NULL for a switch. It may be repeated. */
CUVET_API void cuvet_request_option(cuvet_request *request, const char *name, const char *value);
CUVET_API void cuvet_request_argument(cuvet_request *request, const char *argument);
/* Bytes in place of a file, in pieces cut anywhere. `input` is "log" for explain and run, where
 * they are read at once and not kept; or the option "machine" or "promise". */
CUVET_API void cuvet_request_feed(cuvet_request *request, const char *input, const void *bytes,
                                  size_t length);
/* Asks about this machine, as the option "machine" would about a snapshot. Nothing is probed. */
CUVET_API void cuvet_request_machine(cuvet_request *request, const cuvet_machine *machine);
/* While files are read, `show` is told of bytes done and in all, by one thread at a time. */
typedef void cuvet_progress(void *data, uint64_t done, uint64_t total, const char *path);
CUVET_API void cuvet_request_progress(cuvet_request *request, cuvet_progress *show, void *data);
/* For a mistake that the caller finds: the report gives it in the format that was asked for. */
CUVET_API void cuvet_request_refuse(cuvet_request *request, const char *why);

enum {
    /* Colour for a terminal, in cuvet_report_output or in cuvet_report_remarks. */
    CUVET_COLOUR_OUTPUT = 1,
    CUVET_COLOUR_REMARKS = 2,
    /* Spend no time on cuvet_report_text, _json and _html, which are then "". */
    CUVET_OUTPUT_ONLY = 4,
};

/* Answers the request and frees it. Like the command, it probes this host in a child process unless
 * a machine is given, may run installed compilers, and reads standard input for a file "-". */
CUVET_API cuvet_report *cuvet_ask(cuvet_request *request, unsigned flags);

/* What a file is, and so which question takes it. `cuvet FILE` goes by this. */
typedef enum cuvet_file_kind {
    CUVET_FILE_MISSING,   /* also if the call was abandoned */
    CUVET_FILE_SOFTWARE,  /* for check: a binary, archive, image or folder; or it is unreadable */
    CUVET_FILE_MANIFEST,  /* for check: requirements, a lock or a Dockerfile */
    CUVET_FILE_LOG,       /* for explain: any other text; also "-" and pipes, which are not read */
    CUVET_FILE_SNAPSHOTS, /* for the option "machine" */
    CUVET_FILE_BUILD,     /* for build: a CMakeLists.txt, Makefile or setup.py */
    CUVET_FILE_SOURCE,    /* source code or a script, which no question takes */
} cuvet_file_kind;

CUVET_API cuvet_file_kind cuvet_file_kind_of(const cuvet_context *context, const char *path);

/* The table of questions. It is the library's, and its structs may grow at their ends. */
struct cuvet_question {
    const char *name;
    const char *arguments; /* "PATH...", or "" if it takes none */
    const char *summary;
    const char *description; /* lines of at most 96 columns */
    const char *examples;    /* one command a line */
    enum cuvet_argument_kind {
        CUVET_ARGUMENTS_WORDS,
        CUVET_ARGUMENTS_LOGS,    /* files whose bytes may be fed as "log" instead */
        CUVET_ARGUMENTS_COMMAND, /* one that the caller runs, and whose output it feeds as "log" */
    } argument_kind;
};

struct cuvet_option {
    const char *name;
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
};

/* Each gives NULL past the last. */
CUVET_API const struct cuvet_question *cuvet_question_at(size_t index);
CUVET_API const struct cuvet_option *cuvet_question_option(const struct cuvet_question *question,
                                                           size_t index);

/* --- Reports --------------------------------------------------------------------------------- */

CUVET_API void cuvet_report_free(cuvet_report *report);
CUVET_API cuvet_status cuvet_report_status(const cuvet_report *report);
/* One line: the reason for an answer, the root cause of a failure, or "". */
CUVET_API const char *cuvet_report_reason(const cuvet_report *report);
/* What is wrong with the request, so that nothing was judged; or NULL. */
CUVET_API const char *cuvet_report_refusal(const cuvet_report *report);
/* What a program can do without the feature that it asked for, or NULL. */
CUVET_API const char *cuvet_report_instead(const cuvet_report *report);
/* What the command prints, without colour and with --json. */
CUVET_API const char *cuvet_report_text(const cuvet_report *report);
CUVET_API const char *cuvet_report_json(const cuvet_report *report);
/* The text as one HTML element, for a notebook or a page of yours: no script, and inline styles. */
CUVET_API const char *cuvet_report_html(const cuvet_report *report);
/* What the command writes to stdout, in the format that was asked for; and to stderr. */
CUVET_API const char *cuvet_report_output(const cuvet_report *report);
CUVET_API const char *cuvet_report_remarks(const cuvet_report *report);

/* The root cause is first. Like all that take an index, it gives NULL past the last. */
CUVET_API const cuvet_finding *cuvet_report_finding(const cuvet_report *report, size_t index);
/* "ptx-too-new" */
CUVET_API const char *cuvet_finding_code(const cuvet_finding *finding);
CUVET_API cuvet_severity cuvet_finding_severity(const cuvet_finding *finding);
CUVET_API const char *cuvet_finding_message(const cuvet_finding *finding);
CUVET_API const char *cuvet_finding_evidence(const cuvet_finding *finding, size_t index);
/* The cheapest is first. */
CUVET_API const char *cuvet_finding_fix(const cuvet_finding *finding, size_t index);
/* A line for a shell, or NULL if that fix has none. */
CUVET_API const char *cuvet_finding_fix_command(const cuvet_finding *finding, size_t index);
CUVET_API bool cuvet_finding_fix_needs_root(const cuvet_finding *finding, size_t index);

/* What to do about all the findings together, the cheapest first; at most three. The JSON also has
 * the packages and the driver of each. */
CUVET_API const cuvet_plan *cuvet_report_plan(const cuvet_report *report, size_t index);
CUVET_API const char *cuvet_plan_summary(const cuvet_plan *plan);
/* Whether cuvet applied it to its model, judged everything again and found no error. */
CUVET_API bool cuvet_plan_checked(const cuvet_plan *plan);
CUVET_API bool cuvet_plan_needs_root(const cuvet_plan *plan);
CUVET_API const char *cuvet_plan_step(const cuvet_plan *plan, size_t index);
/* A line for a shell that runs as it stands, or NULL if that step has none. */
CUVET_API const char *cuvet_plan_step_command(const cuvet_plan *plan, size_t index);

/* --- Running out of memory ------------------------------------------------------------------- */

/* The library prints a line on stderr and calls `handler`, on whichever thread ran out. If it is
 * NULL, as at first, or returns, the process aborts. There is one for the whole process. */
CUVET_API void cuvet_on_out_of_memory(void (*handler)(void));
/* May be the handler, or its last call. The library's call in progress then ends its threads and
 * gives NULL; if it was building a request, cuvet_ask does. Other objects are unharmed, but some
 * memory and open files of that call are lost. Anywhere else it does nothing. */
CUVET_API void cuvet_abandon_call(void);

#ifdef __cplusplus
}
#endif

#endif
