#include "api/questions.h"

extern const struct question_handler question_doctor, question_check, question_pick,
    question_inspect, question_run, question_build, question_flags, question_has, question_explain,
    question_lookup, question_diff, question_snapshot, question_audit, question_help;

const struct question_handler *const question_table[] = {
    &question_doctor, &question_explain, &question_run,     &question_pick, &question_check,
    &question_build,  &question_flags,   &question_inspect, &question_diff, &question_snapshot,
    &question_has,    &question_lookup,  &question_audit,   &question_help, NULL,
};

const struct task tasks[] = {
    {"It is broken", {{&question_doctor}, {&question_explain}, {&question_run}}, "cuvet train.log"},
    {"What do I install?",
     {{&question_pick},
      {&question_check, "will this requirements file, lock or Dockerfile give what works?"}},
     "cuvet pick torch vllm"},
    {"Will it build?", {{&question_build}, {&question_flags}}, "cuvet build ."},
    {"Will my release run?",
     {{&question_check}, {&question_inspect}, {&question_diff}, {&question_snapshot}},
     "cuvet dist/*.whl --gpu T4 --gpu \"RTX 5090\" --driver 525.60.13"},
    {"Looking things up",
     {{&question_has}, {&question_lookup}, {&question_audit}, {&question_help}}},
    {0},
};

const struct cuvet_option machine_options[] = {
    {"gpu", "NAME", "a GPU: \"RTX 4090\", H100, sm_89 or 8.9; may be repeated"},
    {"driver", "VERSION", "a driver (535.104.05, 535), its CUDA level (12.2), or \"JetPack 6.2\""},
    {"env", "NAME=VALUE", "a variable on the described machine; may be repeated"},
    {"machine", "FILE", "snapshots: a file, a folder or kubectl's JSON; - reads stdin"},
    {"cuda", "VERSION", "the toolkit outside the environment: 12.4, or none"},
    {"python-version", "VERSION", "the Python that packages are for: 3.12"},
    {"glibc", "VERSION", "the release of its C library: 2.35"},
    {"cpu", "NAME", "x86_64 or aarch64"},
    {"os", "NAME", "linux, wsl or windows"},
    {"container-mode", "NAME", "how NVIDIA's toolkit starts images: legacy or cdi"},
    {0},
};

bool has_own_option(const struct question_handler *handler, const char *name)
{
    for (const struct cuvet_option *option = handler->options; option && option->name; option++)
        if (same(option->name, name))
            return true;
    return false;
}

const struct cuvet_option plan_options[] = {
    {"pypi-only", NULL, "plans use no other index, as behind a company's mirror"},
    {0},
};

const struct cuvet_option common_options[] = {
    {"json", NULL, "print one JSON object"},
    {"strict", NULL, "exit 1 on warnings too"},
    {"help", NULL, "show this help"},
    {0},
};

const struct question_handler *question_named(const char *name)
{
    for (const struct question_handler *const *each = question_table; *each; each++)
        if (same((*each)->about.name, name))
            return *each;
    return NULL;
}

const struct cuvet_question *cuvet_question_at(size_t index)
{
    return index < COUNT_OF(question_table) - 1 ? &question_table[index]->about : NULL;
}

const struct cuvet_option *cuvet_question_option(const struct cuvet_question *question,
                                                 size_t index)
{
    const struct question_handler *handler = question ? question_named(question->name) : NULL;
    if (!handler)
        return NULL;
    const struct cuvet_option *groups[] = {
        handler->options, handler->takes_machine ? machine_options : NULL,
        handler->shows_plans ? plan_options : NULL, common_options};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const struct cuvet_option *option = groups[i]; option && option->name; option++)
            if ((groups[i] != machine_options || !has_own_option(handler, option->name)) &&
                !index--)
                return option;
    return NULL;
}

option_list options_of(struct arena *arena, const struct question_handler *handler)
{
    option_list options = {0};
    for (const struct cuvet_option *option;
         (option = cuvet_question_option(&handler->about, options.len));)
        APPEND(arena, options, option);
    return options;
}
