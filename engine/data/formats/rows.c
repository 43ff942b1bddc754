#include "data/formats/rows.h"

#include "base/csv.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

enum { BLOCK = 1 << 16, LONGEST_ROW = 64 << 20 };

typedef struct {
    Source *source;
    bool wide; /* in UTF-16, by its byte-order mark */
    iconv_t converter;
    size_t carried; /* bytes of a character that the last block cut */
    char raw[BLOCK], converted[2 * BLOCK];

    RowFunction take;
    void *context;
    Error *error;
    bool failed;
    long line;
    bool after_return; /* the last row ended in CR, so a lone LF belongs to it */
    Cell *cells;
    size_t count, filled, capacity; /* the row's cells so far, and up to the last that is not empty */
    size_t room;
    char *text, *text_end; /* their text */
} Splitter;

/* Short decimals are a quotient of two exact doubles. strtod alone would read hexadecimal, and no comma. */
static bool parse_number(const char *text, size_t length, double *number) {
    static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13};
    size_t whole = 0, i = 0, point = length - 1;
    for (; i < length && i < COUNT_OF(tens); i++)
        if (text[i] >= '0' && text[i] <= '9')
            whole = 10 * whole + (size_t)(text[i] - '0');
        else if ((text[i] == '.' || text[i] == ',') && i > 0 && point == length - 1)
            point = i;
        else
            break;
    char copy[64], *end;
    if (i == length || length >= sizeof copy) {
        *number =
            i == length && point + 1 < length ? (double)whole / tens[length - 1 - point] : (double)whole;
        return i == length && length > 0;
    }
    for (i = 0; i <= length; i++)
        copy[i] = text[i] == ',' ? '.' : (text[i] | 32) == 'x' ? '?' : text[i];
    *number = strtod(copy, &end);
    return end == copy + length;
}

static void on_cell(const char *text, size_t size, void *context) {
    Splitter *splitter = context;
    for (; size > 0 && (unsigned char)*text <= ' '; size--)
        text++;
    while (size > 0 && (unsigned char)text[size - 1] <= ' ')
        size--;
    if (!splitter->failed && (splitter->count == MOST_COLUMNS || size > LONGEST_CELL ||
                              splitter->text_end - splitter->text + size >= splitter->room))
        splitter->failed = !bad_input(
            splitter->error, "line %ld is past the limit of %d cells, %d bytes in a cell, or %d in a row",
            splitter->line, MOST_COLUMNS, LONGEST_CELL, LONGEST_ROW);
    if (splitter->failed)
        return;
    if (splitter->count == splitter->capacity)
        splitter->cells =
            reallocate(splitter->cells, splitter->capacity += splitter->count + 64, sizeof(Cell));
    char *copy = splitter->text_end;
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i] ? text[i] : '?';
    copy[size] = '\0';
    splitter->text_end += size + 1;
    Cell *cell = &splitter->cells[splitter->count++];
    cell->text = copy;
    cell->is_number = parse_number(copy, size, &cell->number);
    splitter->filled = size > 0 ? splitter->count : splitter->filled;
}

static void on_row(char ending, void *context) {
    Splitter *splitter = context;
    if (!splitter->failed && splitter->filled > 0)
        splitter->failed = !placed(
            splitter->take(splitter->context, &(Row){splitter->filled, splitter->cells}, splitter->error),
            splitter->error, "line %ld", splitter->line);
    splitter->line += !(ending == '\n' && splitter->after_return && splitter->count == 0);
    splitter->after_return = ending == '\r';
    splitter->count = splitter->filled = 0;
    splitter->text_end = splitter->text;
}

/* The commonest, weighted so that decimal commas and padding lose to what separates them. */
static char choose_separator(const char *text, size_t size) {
    static const uint8_t symbols[] = ",;\t| ", weights[] = {4, 8, 8, 8, 1};
    size_t counts[256] = {0}, best = 0;
    for (size_t i = 1; i < size; i++)
        counts[(unsigned char)text[i]] += text[i - 1] != ' ' || text[i] != ' ';
    for (size_t i = 1; i < COUNT_OF(weights); i++)
        best = counts[symbols[i]] * weights[i] > counts[symbols[best]] * weights[best] ? i : best;
    return (char)symbols[best];
}

/* In UTF-8. */
static bool next_block(Splitter *splitter, bool first, char **text, size_t *size, Error *error) {
    char *in = *text = splitter->raw, *out = splitter->converted;
    if (!source_read_some(splitter->source, in + splitter->carried, BLOCK - splitter->carried, size, error))
        return false;
    if (first && (splitter->wide = memcmp(in, "\xff\xfe", 2) == 0 || memcmp(in, "\xfe\xff", 2) == 0))
        splitter->converter = iconv_open("UTF-8", "UTF-16");
    if (first && memcmp(in, "\xef\xbb\xbf", 3) == 0)
        *text += 3, *size -= 3;
    if (!splitter->wide)
        return true;
    size_t room = sizeof splitter->converted;
    splitter->carried += *size;
    if (iconv(splitter->converter, &in, &splitter->carried, &out, &room) == SIZE_MAX &&
        (errno != EINVAL || !*size))
        return bad_input(error, "its UTF-16 text is cut short or damaged");
    memmove(splitter->raw, in, splitter->carried);
    *text = splitter->converted;
    *size = (size_t)(out - splitter->converted);
    return true;
}

static bool split_blocks(Splitter *splitter, CsvSplitter *csv, Error *error) {
    char *text;
    for (size_t total = 0, size;
         !splitter->failed && next_block(splitter, total == 0, &text, &size, error);) {
        if (size == 0) {
            csv_finish(csv);
            return !splitter->failed;
        }
        if (total == 0)
            csv->separator = choose_separator(text, size);
        if ((total += size) > (size_t)LARGEST_FILE)
            return bad_input(error, "it holds more than the limit of %lld bytes", LARGEST_FILE);
        csv_split(csv, text, size);
        if (!splitter->failed && csv->capacity > 4 * LONGEST_CELL)
            return bad_input(error, "line %ld: a cell is past the limit of %d bytes; is a quote left open?",
                             splitter->line, LONGEST_CELL);
    }
    return false;
}

bool rows_read(const char *path, RowFunction take, void *context, Error *error) {
    SOURCE(source);
    if (!source_open(&source, path, NULL, error))
        return false;
    /* A row's text never moves, so it gets all the room that it could need. Only what it uses is touched. */
    Splitter splitter = {&source, .take = take, .context = context, .error = error, .line = 1};
    splitter.room = source.packed || source.size > LONGEST_ROW / 4 ? LONGEST_ROW : 2 * source.size + 2;
    splitter.text = splitter.text_end = reallocate(NULL, splitter.room, 1);
    CsvSplitter csv = {',', on_cell, on_row, &splitter, .reports_empty_rows = true};
    const bool read = split_blocks(&splitter, &csv, error);
    csv_release(&csv);
    if (splitter.wide)
        iconv_close(splitter.converter);
    free(splitter.cells);
    free(splitter.text);
    return read;
}
