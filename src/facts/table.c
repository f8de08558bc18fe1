#include "facts/table.h"

#include <string.h>
#include <strings.h>

#include "base/buf.h"
#include "base/fatal.h"
#include "base/map.h"

static const char key_comment[] = "# key:";

/* The first letters nearly always differ, and rules compare cells by the million. */
static bool same_any_case(const char *a, const char *b)
{
    return (*a | ' ') == (*b | ' ') && strcasecmp(a, b) == 0;
}

static size_t column_index(const struct table *table, const char *column)
{
    size_t index = 0;
    while (index < table->columns.len && !same_any_case(table->columns.at[index], column))
        index++;
    return index;
}

enum { COLUMN_SLOTS = 256 };

/* By a name's first two letters, the first column that it can be. */
struct table_index {
    uint16_t first[COLUMN_SLOTS];
};

static size_t column_slot(const char *name)
{
    return *name ? (unsigned)((unsigned char)name[0] * 29 + (unsigned char)name[1]) % COLUMN_SLOTS
                 : 0;
}

static void index_columns(struct table *table, struct arena *arena)
{
    table->index = NEW(arena, struct table_index);
    for (size_t i = table->columns.len; i-- > 0;)
        table->index->first[column_slot(table->columns.at[i])] = (uint16_t)i;
}

static size_t known_column(const struct table *table, const char *column)
{
    for (size_t i = table->index->first[column_slot(column)]; i < table->columns.len; i++)
        if (*table->columns.at[i] == *column && strcmp(table->columns.at[i], column) == 0)
            return i;
    internal_error("the table %s has no column \"%s\"", table->name, column);
}

static struct cell cell_of(const struct row *row, const char *column)
{
    return row && *column ? row->cells[known_column(row->table, column)] : (struct cell){0};
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* It ends the text, at `end` or before. */
static struct cell parse_cell(char *text, char *end)
{
    while (text < end && is_blank(*text))
        text++;
    while (end > text && is_blank(end[-1]))
        end--;
    bool unconfirmed = end > text && end[-1] == '?';
    end -= unconfirmed;
    *end = '\0';
    bool empty =
        end == text || (end == text + 1 && *text == '-') || (*text == 'u' && same(text, "unknown"));
    return (struct cell){empty ? NULL : text, unconfirmed};
}

/* Gives how many of `order`'s fields there were, and leaves the others in `*line`, or NULL. */
static size_t parse_cells(struct row *row, struct arena *arena, char **line, integers order)
{
    row->cells = NEW_ARRAY(arena, struct cell, row->table->columns.len);
    size_t count = 0;
    for (; *line && count < order.len; count++) {
        char *text = *line, *end = strchrnul(text, '\t');
        *line = *end ? end + 1 : NULL;
        row->cells[order.at[count]] = parse_cell(text, end);
    }
    return count;
}

/* `order` maps the line's fields to columns. False if there are more fields than that. */
static bool parse_row(struct row *row, struct arena *arena, char *line, integers order)
{
    parse_cells(row, arena, &line, order);
    return !line || !*trim(line);
}

/* Spreadsheets put quotes round a cell, and double those inside it. Removes them, in place. */
static void unquote(char *line)
{
    char *to = line;
    while (*line) {
        size_t length = strcspn(line, "\t");
        bool quoted = length >= 2 && line[0] == '"' && line[length - 1] == '"';
        for (size_t i = quoted; i < length - quoted; i++) {
            i += quoted && line[i] == '"' && line[i + 1] == '"' && i + 2 < length;
            *to++ = line[i];
        }
        line += length;
        if (*line)
            *to++ = *line++;
    }
    *to = '\0';
}

static bool is_content(const char *line)
{
    line += strspn(line, " \t");
    return *line && *line != '#';
}

static integers natural_order(const struct table *table, struct arena *arena)
{
    integers order = {0};
    for (size_t i = 0; i < table->columns.len; i++)
        APPEND(arena, order, (int)i);
    return order;
}

static const char *check_header(const struct table *table, struct arena *arena)
{
    if (!table->columns.len)
        return "it has no header";
    for (size_t i = 0; i < table->columns.len; i++)
        if (column_index(table, table->columns.at[i]) != i)
            return arena_printf(arena, "it has two columns called \"%s\"", table->columns.at[i]);
    EACH (column, table->key)
        if (column_index(table, *column) == table->columns.len)
            return arena_printf(arena, "its key \"%s\" is not a column", *column);
    return NULL;
}

static size_t count_fields(const char *line)
{
    size_t count = 1;
    for (; (line = strchr(line, '\t')); line++)
        count++;
    return count;
}

const char *table_parse(struct table *table, struct arena *arena, char *text)
{
    integers order = {0};
    size_t number = 1;
    for (char *line; (line = next_line(&text)); number++) {
        if (starts_with(line, key_comment))
            table->key = split(arena, line + strlen(key_comment), " ");
        if (!is_content(line))
            continue;
        if (!table->columns.len) {
            table->columns = split(arena, line, "\t");
            order = natural_order(table, arena);
            continue;
        }
        struct row *row = PUSH(arena, table->rows);
        row->table = table;
        size_t count = parse_cells(row, arena, &line, order);
        if (line || count != order.len)
            return arena_printf(arena, "line %zu has %zu fields, not %zu", number,
                                count + (line ? count_fields(line) : 0), order.len);
    }
    index_columns(table, arena);
    if (!table->key.len && table->columns.len)
        APPEND(arena, table->key, table->columns.at[0]);
    return check_header(table, arena);
}

/* A header names the table's first column. Gives the columns in its order, or the name that is
 * not a column in `*stray`; nothing if the line is no header. */
static integers header_order(const struct table *table, struct arena *arena, const char *line,
                             const char **stray)
{
    integers order = {0};
    bool is_header = false;
    strings names = split(arena, line, "\t");
    EACH (name, names) {
        size_t index = column_index(table, trim((char *)*name));
        if (index == table->columns.len && **name != ' ' && !*stray)
            *stray = *name;
        is_header |= index == 0;
        if (index < table->columns.len)
            APPEND(arena, order, (int)index);
    }
    if (is_header)
        return order;
    *stray = NULL;
    return (integers){0};
}

static const char *key_of(const struct row *row, struct arena *arena)
{
    struct buf key = {0};
    EACH (column, row->table->key) {
        const char *text = row_text(row, *column);
        buf_puts(&key, text ? text : "");
        buf_puts(&key, "\t");
    }
    return buf_finish(&key, arena);
}

/* Each of a user's rows takes the place of the last with its key, or else comes after all. Few of
 * the table's own rows share even the first cell of a key with one, so only those are spelt out. */
static void place_rows(struct table *table, struct arena *arena, const struct table *added)
{
    struct map places = {0}, starts = {0}; /* `places` holds the index of each key's row */
    size_t first = known_column(table, table->key.at[0]);
    EACH (row, added->rows)
        map_add(&starts, arena, row->cells[first].text ? row->cells[first].text : "");
    for (size_t i = 0; starts.len && i < table->rows.len; i++) {
        const struct row *row = &table->rows.at[i];
        if (map_get(&starts, row->cells[first].text ? row->cells[first].text : ""))
            *map_slot(&places, arena, key_of(row, arena)) = arena_copy(arena, &i, sizeof i);
    }
    EACH (row, added->rows) {
        void **slot = map_slot(&places, arena, key_of(row, arena));
        if (!*slot) {
            *slot = arena_copy(arena, &table->rows.len, sizeof table->rows.len);
            (void)PUSH(arena, table->rows);
        }
        table->rows.at[*(const size_t *)*slot] = *row;
    }
}

static const char *read_user_rows(const struct table *table, struct arena *arena, const char *path,
                                  char *text, struct table *added)
{
    integers order = natural_order(table, arena);
    const char *untabbed = NULL; /* may be a title, if a header follows */
    size_t number = 1;
    text = (char *)skip_bom(text);
    for (char *line; (line = next_line(&text)); number++) {
        unquote(line);
        if (!is_content(line) || starts_with(line, "```"))
            continue;
        struct row row = {table, NULL, arena_printf(arena, "%s:%zu", path, number)};
        if (split(arena, line, "\t").len < 2) {
            untabbed = untabbed ? untabbed : row.origin;
            continue;
        }
        const char *stray = NULL;
        integers header = header_order(table, arena, line, &stray);
        if (stray)
            return arena_printf(arena, "%s: \"%s\" is not a column; they are %s", row.origin, stray,
                                join(arena, table->columns, ", "));
        if (header.len) {
            order = header;
            untabbed = NULL;
            continue;
        }
        if (untabbed)
            break;
        if (!parse_row(&row, arena, line, order))
            return arena_printf(arena, "%s: more than %zu fields", row.origin, order.len);
        if (!row.cells[0].text)
            return arena_printf(arena, "%s: no %s", row.origin, table->columns.at[0]);
        APPEND(arena, added->rows, row);
    }
    return untabbed ? arena_printf(arena, "%s: the fields must be separated by tabs", untabbed)
                    : NULL;
}

const char *table_extend(struct table *table, struct arena *arena, const char *path, char *text)
{
    struct table added = {0};
    const char *error = read_user_rows(table, arena, path, text, &added);
    place_rows(table, arena, &added);
    return error;
}

const struct row *table_find(const struct table *table, const char *column, const char *text)
{
    size_t index = known_column(table, column);
    if (!text)
        return NULL;
    EACH (row, table->rows)
        if (row->cells[index].text && same_any_case(row->cells[index].text, text))
            return row;
    return NULL;
}

const char *row_text(const struct row *row, const char *column)
{
    return cell_of(row, column).text;
}

bool row_is(const struct row *row, const char *column, const char *text)
{
    const char *cell = row_text(row, column);
    return cell && same_any_case(cell, text);
}

bool row_unconfirmed(const struct row *row, const char *column)
{
    return cell_of(row, column).unconfirmed;
}

struct version row_version(const struct row *row, const char *column)
{
    return version_scan(row_text(row, column));
}

int row_int(const struct row *row, const char *column)
{
    return row_version(row, column).field[0];
}
