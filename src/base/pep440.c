#include "base/pep440.h"

#include <string.h>
#include <strings.h>

#include "base/buf.h"

static const char spaces[] = " \t\n\r\f\v";
static const char digits[] = "0123456789";
static const char alphanumerics[] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_separator(char c)
{
    return c == '-' || c == '_' || c == '.';
}

/* Stops short of a number that is too large, so that the version is refused. */
static uint64_t scan_number(const char **at)
{
    uint64_t number = 0;
    while (is_digit(**at) && number <= (INT64_MAX - (uint64_t)(**at - '0')) / 10)
        number = number * 10 + (uint64_t)(*(*at)++ - '0');
    return number;
}

/* Reads "-rc.1" and the like. Gives one more than the index of its word, or 0. */
static size_t scan_marked(const char **at, const char *const *words, uint64_t *number)
{
    const char *start = *at + is_separator(**at);
    for (size_t i = 0; words[i]; i++) {
        if (strncasecmp(start, words[i], strlen(words[i])) != 0)
            continue;
        *at = start + strlen(words[i]);
        *at += is_separator(**at);
        *number = scan_number(at);
        return i + 1;
    }
    return 0;
}

static void scan_suffixes(struct pep440 *version, const char **at)
{
    static const char *const pres[] = {"alpha", "a", "beta", "b", "preview", "pre", "rc", "c", 0};
    static const char *const posts[] = {"post", "rev", "r", NULL}, *const devs[] = {"dev", NULL};
    size_t word = scan_marked(at, pres, &version->pre_number);
    if (word)
        version->pre = word <= 2   ? PRERELEASE_ALPHA
                       : word <= 4 ? PRERELEASE_BETA
                                   : PRERELEASE_CANDIDATE;
    if (**at == '-' && is_digit((*at)[1])) {
        ++*at;
        version->post_number = scan_number(at);
        version->post = true;
    } else {
        version->post = scan_marked(at, posts, &version->post_number);
    }
    version->dev = scan_marked(at, devs, &version->dev_number);
    if (**at != '+')
        return;
    version->local = *at + 1;
    for (size_t length; (length = strspn(*at + 1, alphanumerics));) {
        *at += 1 + length;
        if (!is_separator(**at))
            break;
    }
}

struct pep440 pep440_parse(const char *text)
{
    struct pep440 version = {text}, none = {0};
    const char *at = text ? text + strspn(text, spaces) : "";
    at += *at == 'v' || *at == 'V';
    if (is_digit(*at) && at[strspn(at, digits)] == '!') {
        version.epoch = scan_number(&at);
        if (*at++ != '!')
            return none;
    }
    if (!is_digit(*at))
        return none;
    version.release[version.count++] = scan_number(&at);
    while (*at == '.' && is_digit(at[1]) && version.count < PEP440_FIELDS) {
        at++;
        version.release[version.count++] = scan_number(&at);
    }
    scan_suffixes(&version, &at);
    return at[strspn(at, spaces)] ? none : version;
}

/* Over the epoch and the first `count` fields. */
static int compare_release(const struct pep440 *a, const struct pep440 *b, int count)
{
    int order = ORDER(a->epoch, b->epoch);
    for (int i = 0; !order && i < count; i++)
        order = ORDER(a->release[i], b->release[i]);
    return order;
}

/* 1.0.dev1 comes before 1.0a1, and that before 1.0. */
static int phase(const struct pep440 *version)
{
    if (version->pre)
        return (int)version->pre;
    return version->dev && !version->post ? 0 : PRERELEASE_CANDIDATE + 1;
}

int pep440_compare_public(const struct pep440 *a, const struct pep440 *b)
{
    int order = ORDER(a->count > 0, b->count > 0);
    if (order || (order = compare_release(a, b, PEP440_FIELDS)))
        return order;
    const int orders[] = {
        ORDER(phase(a), phase(b)), ORDER(a->pre_number, b->pre_number),
        ORDER(a->post, b->post),   ORDER(a->post_number, b->post_number),
        ORDER(b->dev, a->dev),     ORDER(a->dev_number, b->dev_number),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

struct segment {
    const char *text;
    size_t length; /* 0 after the last */
    bool numeric;
};

static struct segment next_segment(const char **local)
{
    struct segment segment = {*local, strspn(*local, alphanumerics)};
    *local += segment.length;
    *local += is_separator(**local);
    segment.numeric = segment.length && strspn(segment.text, digits) == segment.length;
    for (; segment.numeric && segment.length > 1 && *segment.text == '0'; segment.length--)
        segment.text++;
    return segment;
}

static int compare_local(const char *a, const char *b)
{
    for (;;) {
        struct segment x = next_segment(&a), y = next_segment(&b);
        int by_length = ORDER(x.length, y.length);
        if (!x.length || !y.length)
            return by_length;
        if (x.numeric != y.numeric)
            return ORDER(x.numeric, y.numeric);
        int by_text = strncasecmp(x.text, y.text, by_length < 0 ? x.length : y.length);
        int order = (x.numeric && by_length) || !by_text ? by_length : ORDER(by_text, 0);
        if (order)
            return order;
    }
}

int pep440_compare(const struct pep440 *a, const struct pep440 *b)
{
    int order = pep440_compare_public(a, b);
    return order ? order : compare_local(a->local ? a->local : "", b->local ? b->local : "");
}

bool pep440_is_prerelease(const struct pep440 *version)
{
    return version->pre || version->dev;
}

static void put_number(struct buf *text, const char *before, uint64_t number)
{
    buf_printf(text, "%s%llu", before, (unsigned long long)number);
}

const char *pep440_normal(struct arena *arena, const struct pep440 *version)
{
    static const char *const pres[] = {NULL, "a", "b", "rc"};
    struct buf text = {0};
    if (version->epoch)
        put_number(&text, "", version->epoch);
    for (int i = 0; i < version->count; i++)
        put_number(&text, i ? "." : version->epoch ? "!" : "", version->release[i]);
    if (version->pre)
        put_number(&text, pres[version->pre], version->pre_number);
    if (version->post)
        put_number(&text, ".post", version->post_number);
    if (version->dev)
        put_number(&text, ".dev", version->dev_number);
    const char *local = version->local ? version->local : "", *before = "+";
    for (struct segment segment; (segment = next_segment(&local)).length; before = ".") {
        buf_puts(&text, before);
        for (size_t i = 0; i < segment.length; i++)
            buf_printf(&text, "%c", segment.text[i] | ' '); /* lower case; digits have the bit */
    }
    return buf_finish(&text, arena);
}

bool pep440_same_series(const struct pep440 *a, const struct pep440 *b)
{
    return a->epoch == b->epoch && a->release[0] == b->release[0] &&
           a->release[1] == b->release[1] &&
           (a->release[0] || a->release[1] || a->release[2] == b->release[2]);
}
