/* Edits that give a step that compiles the machine's GPUs for its targets, or switch CUDA on. */
#include <string.h>

#include "rules/load/targets.h"
#include "solve/manifest/revise.h"

/* Those that it has and can keep, and the GPUs' own. `added` gets only the new ones. */
static gencodes targets_for(const struct revising *revising, gencodes present, gencodes *added)
{
    const struct proposals *proposals = revising->proposals;
    const struct toolkit *toolkit = &revising->finding->compile->toolchain.toolkit;
    gencodes all = {0};
    EACH (image, present)
        if (toolkit_can_target(proposals->facts, toolkit, image->code) != NO)
            add_gencode_once(revising->arena, &all, *image);
    size_t kept = all.len;
    for (size_t i = 0; i < proposals->solver->node_count; i++)
        EACH (gpu, proposals->state->nodes[i]->gpus)
            add_plain_once(revising->arena, &all, (*gpu)->product.cc, IMAGE_SASS);
    *added = (gencodes){all.at + kept, all.len - kept};
    return all;
}

static void set_before_run(struct editor *editor, const struct compile_step *compile,
                           const char *name, const char *value)
{
    editor->failed |= !compile->step->run_line;
    edit_insert(editor, compile->step->at.file, compile->step->run_line,
                arena_printf(editor->arena, "ENV %s=\"%s\"", name, value));
}

static void retarget_nvcc(const struct revising *revising, struct editor *editor)
{
    struct arena *arena = revising->arena;
    const struct compile_step *compile = revising->finding->compile;
    gencodes added;
    targets_for(revising, (gencodes){0}, &added);
    const char *flags = spell_targets(arena, added, DIALECT_NVCC);
    editor->failed |= !added.len;
    if (compile->targets.text && added.len == 1)
        edit_replace(editor, compile->targets.written, "native",
                     arena_strdup(arena, sm_label(added.at->code.cc).text));
    else if (compile->targets.text)
        edit_replace(editor, compile->targets.written, "-arch=native", flags);
    else if (compile->at.text)
        edit_replace(editor, compile->at, arena_printf(arena, "%s ", compile->at.text),
                     arena_printf(arena, "%s %s ", compile->at.text, flags));
}

static void retarget_list(const struct revising *revising, struct editor *editor)
{
    struct arena *arena = revising->arena;
    const struct compile_step *compile = revising->finding->compile;
    const struct typed_word *word = &compile->targets;
    bool torch = starts_with(compile->variable, "TORCH");
    const char *before = word->text ? strchr(word->text, '=') + 1 : NULL;
    gencodes added,
        all = targets_for(revising, (torch ? torch_request : cmake_request)(arena, before).images,
                          &added);
    strings numbers = {0};
    EACH (image, all)
        strings_add_once(arena, &numbers, arena_strdup(arena, target_label("", image->code).text));
    const char *list = torch ? spell_targets(arena, all, DIALECT_TORCH) : join(arena, numbers, ";");
    editor->failed |= !all.len;
    if (!before) {
        set_before_run(editor, compile, compile->variable, list);
        return;
    }
    struct excerpt at = word->values.len ? word->values.at[0] : word->written;
    const char *line = excerpt_line(arena, at), *found = *before ? strstr(line, before) : NULL;
    bool quoted = found && found > line &&
                  (strchr("\"'", found[-1]) || memchr(line, '"', (size_t)(found - line)));
    edit_replace(editor, at, before,
                 quoted || !strchr(list, ';') ? list : arena_printf(arena, "\"%s\"", list));
}

/* What a project's build files name is not edited; this variable reaches nvcc past them. */
static void offer_appending(struct revising *revising)
{
    const struct compile_step *compile = revising->finding->compile;
    struct editor editor = editor_of(revising);
    int first = nvcc_first_with(revising->proposals->facts, "NVCC_APPEND_FLAGS");
    gencodes added;
    targets_for(revising, (gencodes){0}, &added);
    if (!compile->step->build_file || !added.len ||
        cuda_of(compile->toolchain.toolkit.version) < first ||
        typed_variable(compile->step->env, "NVCC_APPEND_FLAGS"))
        return;
    set_before_run(&editor, compile, "NVCC_APPEND_FLAGS",
                   spell_targets(editor.arena, added, DIALECT_NVCC));
    offer_edits(revising, &editor, 1);
}

void offer_targets(struct revising *revising)
{
    const struct finding *finding = revising->finding;
    const struct compile_step *compile = finding->compile;
    struct editor editor = editor_of(revising);
    if (finding->kind == FINDING_STEP_FOR_CPU && !compile->toolchain.for_torch)
        set_before_run(&editor, compile, "CMAKE_ARGS",
                       arena_printf(editor.arena, "-D%s=on", finding->value));
    else if (finding->kind == FINDING_STEP_FOR_CPU && starts_with(finding->value, "FORCE"))
        set_before_run(&editor, compile, finding->value, "1");
    else if (finding_topic(finding) != TOPIC_TARGETS && finding_topic(finding) != TOPIC_BUILT)
        return;
    else if (compile->step->kind == STEP_NVCC)
        retarget_nvcc(revising, &editor);
    else if (compile->variable)
        retarget_list(revising, &editor);
    offer_edits(revising, &editor, 0);
    if (finding_topic(finding) == TOPIC_BUILT)
        offer_appending(revising);
}
