/* The names and headers that are not alike in every release of CUDA, cuDNN, TensorRT or PyTorch:
 * data/apis/names.tsv, which scripts/apis reads off real headers. See docs/data.md. */
#ifndef CUVET_FACTS_API_H
#define CUVET_FACTS_API_H

#include "facts/facts.h"

enum api_library { API_CUDA, API_CUDNN, API_TENSORRT, API_TORCH, API_LIBRARIES };

enum api_kind {
    API_FUNCTION,
    API_TYPE,
    API_CONSTANT,
    API_MACRO,
    API_MEMBER,
    API_NAMESPACE,
    API_OVERLOAD, /* atomicAdd(double), by its first parameter */
    API_HEADER,
    API_FOLDER, /* thrust/, for what all of its headers need */
    API_KINDS,
};

struct api {
    const char *name;   /* cudaDeviceProp::clockRate, thrust::identity, nvToolsExt.h */
    const char *word;   /* its part after the last "::"; for an overload, with the brackets */
    const char *header; /* that declares it, or NULL */
    const char *history;
    enum api_kind kind;
    enum api_library library;
    const struct api *next; /* another with the same word, brackets apart; or NULL */
};

/* Every library's release is held as CUDA's is: 9100 for 9.10. */
struct api_state {
    bool absent;
    int least_cc, most_cc; /* the targets for which it is declared; 0 is no bound */
    const char *calls;     /* its overloads, up to a ')'; NULL unless they change */
    int64_t value;         /* of a version macro, or -1 */
    int standard;          /* the oldest C++ that a folder's headers take, or 0 */
    bool in_cccl;          /* the folder is in include/cccl, where only nvcc looks unasked */
};

/* Each is a release that was measured, or 0: `first` if it was always there, `removed` if it still
 * is. The release before `first` or `removed` may not have been measured. */
struct api_span {
    int first, removed;
    int last;    /* the last that was seen to have it, if it was removed */
    int changed; /* the last in which its parameters changed */
};

/* The first call unpacks it, which takes about two milliseconds. */
const struct api_table *apis_of(const struct facts *facts);

/* In the order of the file; NULL past the last. */
const struct api *api_at(const struct api_table *table, size_t index);
/* By its whole name, or NULL. A header is named as it is included. */
const struct api *api_named(const struct api_table *table, const char *name);
/* The first whose last word is this, such as "clockRate"; or NULL. */
const struct api *api_with_word(const struct api_table *table, const char *word, size_t length);

struct api_span api_span(const struct api_table *table, const struct api *api);
/* Its states in the measured releases on either side of `release`. They are the same if that one
 * was measured, or lies beyond them all. */
void api_states(const struct api_table *table, const struct api *api, int release,
                struct api_state states[2]);

/* Its row of data/api-replacements.tsv, or NULL. `replacement` says what to use, and `drop_in`, if
 * it is there, is a name that does as it stands. */
const struct row *api_replacement(const struct facts *facts, const struct api *api);
/* CUDA, cuDNN, TensorRT or PyTorch. */
const char *api_library_name(enum api_library library);

#endif
