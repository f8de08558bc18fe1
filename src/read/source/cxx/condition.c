/* The expressions of #if. A value that is not known stays so, unless && or || settles it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "read/source/cxx/unit.h"

enum { MOST_WORDS = 4000, MOST_COPIED = 8 * MOST_WORDS, DEEPEST_MACRO = 20 };

struct cxx_number {
    bool known;
    int64_t value;
};

struct cxx_expression {
    struct cxx_unit *unit;
    const struct cxx_file *file;
    strings words;
    size_t at;
    size_t copied; /* the words of all its macros, with their arguments put in */
    int depth;
};

static const char *usual_spelling(const char *word)
{
    static const char *const pairs[][2] = {{"and", "&&"},    {"or", "||"},    {"not", "!"},
                                           {"not_eq", "!="}, {"bitand", "&"}, {"bitor", "|"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (same(word, pairs[i][0]))
            return pairs[i][1];
    return word;
}

static strings words_of(struct arena *arena, const char *text)
{
    strings words = {0};
    const char *at = text;
    for (struct cxx_token token;
         words.len < MOST_WORDS && (token = cxx_next_token(text, &at)).kind;) {
        const char *start = text + token.offset;
        at += starts_with(start, "<<") || starts_with(start, ">>");
        APPEND(arena, words, usual_spelling(arena_strndup(arena, start, (size_t)(at - start))));
    }
    return words;
}

static const char *word_at(strings words, size_t at)
{
    return at < words.len ? words.at[at] : "";
}

typedef LIST(strings) word_lists;

/* `*at` is on the opening bracket, and ends on the closing one. */
static word_lists arguments_at(struct arena *arena, strings words, size_t *at)
{
    word_lists all = {0};
    for (int depth = 0; *at < words.len; ++*at) {
        const char *word = words.at[*at];
        if (!(depth += same(word, "(") - same(word, ")")))
            break;
        if (!all.len || (depth == 1 && same(word, ",")))
            APPEND(arena, all, (strings){0});
        else
            APPEND(arena, all.at[all.len - 1], word);
    }
    return all;
}

static strings with_arguments(struct arena *arena, strings macro, word_lists arguments)
{
    size_t at = 0;
    word_lists parameters = arguments_at(arena, macro, &at);
    strings body = {0};
    while (++at < macro.len && body.len < MOST_WORDS) {
        strings added = {&macro.at[at], 1};
        for (size_t i = 0; i < parameters.len && i < arguments.len; i++)
            added = same(word_at(parameters.at[i], 0), macro.at[at]) ? arguments.at[i] : added;
        add_all_words(arena, &body, added);
    }
    return body;
}

static const char *spelt(enum tri value)
{
    return value == MAYBE ? UNKNOWN_TEXT : value == YES ? "1" : "0";
}

static const char *has_include(struct cxx_expression *expression, strings argument)
{
    struct cxx_unit *unit = expression->unit;
    char *name = join(unit->arena, argument, "");
    name[*name ? strlen(name) - 1 : 0] = 0;
    return spelt(cxx_find_header(unit, expression->file, name) ? YES
                 : *name                                       ? cxx_has_foreign(unit, name + 1)
                                                               : MAYBE);
}

static bool is_too_long(const struct cxx_expression *expression)
{
    return expression->words.len >= MOST_WORDS || expression->copied >= MOST_COPIED;
}

static void expand(struct cxx_expression *expression, strings words, int depth)
{
    struct cxx_unit *unit = expression->unit;
    for (size_t at = 0; at < words.len && !is_too_long(expression) && cxx_spend(unit, 8); at++) {
        const char *word = words.at[at];
        bool called = same(word_at(words, at + 1), "(");
        if (same(word, "defined")) {
            word = spelt(cxx_macro(unit, word_at(words, at + 1 + called)).defined);
            at += called ? 3 : 1;
        } else if (isalpha((unsigned char)*word) || *word == '_') {
            struct cxx_macro macro = cxx_macro(unit, word);
            bool takes = called && (macro.defined != YES || *macro.text == '(' ||
                                    same(word, "__has_include"));
            at += takes;
            word_lists arguments = takes ? arguments_at(unit->arena, words, &at) : (word_lists){0};
            if (arguments.len && same(word, "__has_include")) {
                word = has_include(expression, *arguments.at);
            } else if (macro.defined == YES && depth < DEEPEST_MACRO) {
                strings body = words_of(unit->arena, macro.text);
                strings filled = takes ? with_arguments(unit->arena, body, arguments) : body;
                cxx_spend(unit, body.len + (takes ? filled.len : 0));
                expression->copied += filled.len;
                expand(expression, filled, depth + 1);
                continue;
            } else {
                word = macro.defined != NO || called ? UNKNOWN_TEXT
                       : same(word, "true")          ? "1"
                                                     : "0";
            }
        }
        APPEND(unit->arena, expression->words, word);
    }
}

static bool take(struct cxx_expression *expression, const char *signs)
{
    bool found = has_word(signs, word_at(expression->words, expression->at));
    expression->at += found;
    return found;
}

static struct cxx_number choice(struct cxx_expression *expression);

static struct cxx_number operand(struct cxx_expression *expression)
{
    const char *word = word_at(expression->words, expression->at++);
    struct cxx_number number = {isdigit((unsigned char)*word), strtoll(word, NULL, 0)};
    if (!has_word("( ! - +", word) || ++expression->depth > DEEPEST_NESTING)
        return number;
    number = *word == '(' ? choice(expression) : operand(expression);
    number.known &= *word != '(' || take(expression, ")");
    number.value = *word == '!'   ? !number.value
                   : *word == '-' ? (int64_t)(0 - (uint64_t)number.value)
                                  : number.value;
    expression->depth--;
    return number;
}

static struct cxx_number combine(const char *sign, struct cxx_number a, struct cxx_number b)
{
    uint64_t x = (uint64_t)a.value, y = (uint64_t)b.value;
    if (has_word("&& ||", sign)) {
        bool settles = *sign == '|',
             settled = (a.known && !a.value != settles) || (b.known && !b.value != settles);
        return (struct cxx_number){settled || (a.known && b.known), settled == settles};
    }
    if (has_word("== != < > <= >=", sign)) {
        bool equal = a.value == b.value;
        return (struct cxx_number){a.known && b.known,
                                   *sign == '!' ? !equal
                                   : equal      ? sign[1] == '='
                                                : *sign == (a.value < b.value ? '<' : '>')};
    }
    if (has_word("<< >>", sign))
        return (struct cxx_number){a.known && b.known && y < 64,
                                   (int64_t)(*sign == '<' ? x << y % 64 : x >> y % 64)};
    if (strchr("/%", *sign))
        return b.value > 0
                   ? (struct cxx_number){a.known && b.known,
                                         *sign == '/' ? a.value / b.value : a.value % b.value}
                   : (struct cxx_number){0};
    return (struct cxx_number){a.known && b.known, (int64_t)(*sign == '+'   ? x + y
                                                             : *sign == '-' ? x - y
                                                             : *sign == '*' ? x * y
                                                             : *sign == '&' ? x & y
                                                                            : x | y)};
}

static struct cxx_number binary(struct cxx_expression *expression, size_t level)
{
    static const char *const levels[] = {
        "||", "&&", "|", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (level == COUNT_OF(levels))
        return operand(expression);
    struct cxx_number number = binary(expression, level + 1);
    while (take(expression, levels[level])) {
        const char *sign = expression->words.at[expression->at - 1];
        number = combine(sign, number, binary(expression, level + 1));
    }
    return number;
}

static struct cxx_number choice(struct cxx_expression *expression)
{
    struct cxx_number number = binary(expression, 0);
    if (!take(expression, "?"))
        return number;
    struct cxx_number first = binary(expression, 0);
    number.known &= take(expression, ":");
    struct cxx_number second = binary(expression, 0);
    return !number.known ? number : number.value ? first : second;
}

enum tri cxx_condition(struct cxx_unit *unit, const struct cxx_file *file, const char *text)
{
    struct cxx_expression expression = {unit, file};
    expand(&expression, words_of(unit->arena, text), 0);
    if (is_too_long(&expression))
        return MAYBE;
    struct cxx_number number = choice(&expression);
    return number.known && expression.at == expression.words.len ? tri_of(number.value) : MAYBE;
}
