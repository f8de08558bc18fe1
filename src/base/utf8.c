#include "base/utf8.h"

#include <stdbool.h>
#include <stdint.h>

static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return *code != 0;
    if (*code < 0xc0 || *code > 0xf4)
        return 0;
    size_t length = 2U + (*code >= 0xe0) + (*code >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

size_t utf8_length(const char *text)
{
    uint32_t code;
    return decode(text, &code);
}

size_t visible_span(const char *text)
{
    for (size_t span = 0;;) {
        while (text[span] >= ' ' && text[span] <= '~')
            span++;
        uint32_t code;
        size_t length = decode(text + span, &code);
        bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (!length || control || reorders || code == 0xfffe || code == 0xffff)
            return span;
        span += length;
    }
}
