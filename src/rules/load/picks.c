/* Tells a library that holds code for other GPUs by design from one that lacks code by mistake. */
#include "rules/load/units.h"

enum {
    DISTINCT_TARGETS = 4, /* of one-generation units, where nothing spans generations */
    STRAY_SHARE = 100,    /* less than one unit in so many is no support for a GPU */
};

/* A bit for each major compute capability that a fatbin has code for. */
static uint64_t generations(const struct fatbin *fatbin)
{
    uint64_t bits = 0;
    EACH (image, fatbin->images)
        if (image->kind <= IMAGE_PTX)
            bits |= (uint64_t)1 << image->target.cc / 10 % 64;
    return bits;
}

static int breadth(const struct fatbin *fatbin)
{
    return fatbin->images.len == 1 ? fatbin->images.at->kind <= IMAGE_PTX
                                   : __builtin_popcountll(generations(fatbin));
}

/* Its code is all for later generations, or for the special features of one GPU or family. One
 * plain target alone is what -arch=native leaves, by mistake as often as not. */
static bool is_specialised(const struct setting *setting, const struct fatbin *fatbin)
{
    EACH (image, fatbin->images)
        if (image->target.suffix == SUFFIX_NONE &&
            (image->target.cc <= setting->cc || breadth(fatbin) == 1))
            return false;
    return true;
}

static int widest_of(loads units)
{
    int widest = 0;
    EACH (unit, units)
        widest = breadth(unit->fatbin) > widest ? breadth(unit->fatbin) : widest;
    return widest;
}

bool picks_by_gpu(const struct setting *setting, loads units, bool vendor)
{
    if (units.len < MANY_UNITS)
        return false;
    bool seen[CC_LIMIT] = {0};
    size_t narrow_targets = 0;
    uint64_t narrow_generations = 0;
    int widest = widest_of(units);
    bool broad_works = false, all_specialised = true;
    EACH (unit, units) {
        const struct fatbin *fatbin = unit->fatbin;
        if (breadth(fatbin) == 1) {
            narrow_generations |= generations(fatbin);
            narrow_targets += !seen[fatbin->images.at[0].target.cc];
            seen[fatbin->images.at[0].target.cc] = true;
        } else if (breadth(fatbin) > 1) {

            broad_works |= outcome_works(unit->outcome);
        }
        if (unit->cause == CAUSE_NO_IMAGE)
            all_specialised &= is_specialised(setting, fatbin) || (breadth(fatbin) == 1 && vendor);
    }
    bool per_generation = __builtin_popcountll(narrow_generations) > 1 &&
                          (widest > 1 || narrow_targets >= DISTINCT_TARGETS);
    return per_generation || (broad_works && all_specialised);
}

const struct load *unsupported(loads units)
{
    int widest = widest_of(units);
    size_t native = 0, working = 0;
    EACH (unit, units) {
        native += unit->outcome == OUTCOME_NATIVE;
        working += outcome_works(unit->outcome);
    }
    /* The units that span the most generations are the code that every GPU needs. */
    const struct load *failure = NULL;
    EACH (unit, units) {
        if (breadth(unit->fatbin) < widest)
            continue;
        if (outcome_works(unit->outcome) && widest > 1)
            return NULL;
        if (!outcome_works(unit->outcome) && (!failure || (unit->image && !failure->image)))
            failure = unit;
    }
    return (widest > 1 ? native : working) * STRAY_SHARE >= units.len ? NULL : failure;
}
