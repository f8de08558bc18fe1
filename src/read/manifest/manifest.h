/* Reads requirements files, pyproject.toml, locks, environment.yml and Dockerfiles. Nothing in them
 * is run. See docs/pick.md. */
#ifndef CUVET_READ_MANIFEST_MANIFEST_H
#define CUVET_READ_MANIFEST_MANIFEST_H

#include "read/manifest/reader.h"

/* By the name alone, as for the files at the top of a project. */
enum manifest_kind manifest_kind_by_name(const char *path);
/* By the name, or else by the start of the text. */
enum manifest_kind manifest_kind_of(const char *path, const char *text);

/* Never NULL; see its `error`. Other files that it refers to come through `open`. */
const struct manifest *manifest_read(struct arena *arena, const struct text_file *file,
                                     enum manifest_kind kind, struct manifest_choices choices,
                                     text_opener *open);

#endif
