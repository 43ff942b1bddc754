#include "data/rows.h"

#include "base/memory.h"
#include "data/limits.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 1 << 16, LONGEST_ROW = 128 << 20 };

typedef struct {
    RowFunction take;
    void *context;
    Error *error;
    bool failed;

    long line;
    bool after_return; /* the last row ended in CR, so a lone LF belongs to it */
    Cell *cells;
    size_t count, capacity;
    char *text; /* the row's cells, each with a zero byte after it */
    size_t text_size, text_capacity;
} Splitter;

static bool parse_number(const char *text, size_t length, double *number) {
    unsigned whole = 0;
    size_t digits = 0;
    for (; digits < 9 && text[digits] >= '0' && text[digits] <= '9'; digits++)
        whole = 10 * whole + (unsigned)(text[digits] - '0');
    *number = whole;
    if (digits == length)
        return length > 0;
    char copy[64], *end;
    if (length >= sizeof copy || strpbrk(text, "xX")) /* strtod would read hexadecimal */
        return false;
    memcpy(copy, text, length + 1);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    *number = strtod(copy, &end);
    return end == copy + length;
}

static void on_cell(void *bytes, size_t size, void *context) {
    Splitter *splitter = context;
    if (splitter->failed)
        return;
    const char *text = bytes ? bytes : "";
    for (; size > 0 && isspace((unsigned char)*text); size--)
        text++;
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    if (splitter->count == MOST_COLUMNS || splitter->text_size > LONGEST_ROW || size > LONGEST_CELL) {
        bad_input(splitter->error,
                  "line %ld is past the limit of %d cells, %d bytes in a cell, or %d in a row",
                  splitter->line, MOST_COLUMNS, LONGEST_CELL, LONGEST_ROW);
        splitter->failed = true;
        return;
    }
    if (splitter->text_size + size + 1 > splitter->text_capacity) {
        splitter->text_capacity = 2 * splitter->text_size + size + 1;
        splitter->text = reallocate(splitter->text, splitter->text_capacity, 1);
    }
    char *copy = splitter->text + splitter->text_size;
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i] ? text[i] : '?';
    copy[size] = '\0';
    splitter->text_size += size + 1;
    splitter->count++;
}

static void hand_over_row(Splitter *splitter) {
    if (splitter->count > splitter->capacity) {
        splitter->capacity = splitter->count;
        splitter->cells = reallocate(splitter->cells, splitter->capacity, sizeof(Cell));
    }
    Row row = {.line = splitter->line, .cells = splitter->cells};
    const char *text = splitter->text;
    for (size_t i = 0; i < splitter->count; i++) {
        const size_t length = strlen(text);
        Cell *cell = &splitter->cells[i];
        cell->text = text;
        cell->is_number = parse_number(text, length, &cell->number);
        if (length > 0)
            row.count = i + 1;
        text += length + 1;
    }
    if (row.count > 0 && !splitter->take(splitter->context, &row, splitter->error)) {
        error_place(splitter->error, "line %ld", row.line);
        splitter->failed = true;
    }
}

static void on_row(int ending, void *context) {
    Splitter *splitter = context;
    if (!splitter->failed)
        hand_over_row(splitter);
    splitter->line += !(ending == '\n' && splitter->after_return && splitter->count == 0);
    splitter->after_return = ending == '\r';
    splitter->count = splitter->text_size = 0;
}

/* The commonest, weighted so that decimal commas and padding lose to what separates them. */
static unsigned char choose_separator(const char *text, size_t size) {
    static const struct {
        unsigned char symbol, weight;
    } candidates[] = {{',', 4}, {';', 8}, {'\t', 8}, {'|', 8}, {' ', 1}};
    size_t counts[256] = {0}, best = 0;
    for (size_t i = 1; i < size; i++)
        counts[(unsigned char)text[i]] += text[i - 1] != ' ' || text[i] != ' ';
    for (size_t i = 1; i < COUNT_OF(candidates); i++)
        if (counts[candidates[i].symbol] * candidates[i].weight >
            counts[candidates[best].symbol] * candidates[best].weight)
            best = i;
    return candidates[best].symbol;
}

/* Blocks of UTF-8, from UTF-16 if the file's byte-order mark says so. */
typedef struct {
    Source *source;
    bool started, wide;
    iconv_t converter;
    size_t carried; /* bytes of a character that the last block cut */
    char raw[BLOCK], converted[2 * BLOCK];
} Decoder;

static bool next_block(Decoder *decoder, const char **text, size_t *size, Error *error) {
    if (!source_read_some(decoder->source, decoder->raw + decoder->carried, BLOCK - decoder->carried, size,
                          error))
        return false;
    *text = decoder->raw;
    if (!decoder->started && *size >= 3) {
        decoder->wide = memcmp(*text, "\xff\xfe", 2) == 0 || memcmp(*text, "\xfe\xff", 2) == 0;
        if (decoder->wide)
            decoder->converter = iconv_open("UTF-8", "UTF-16");
        if (memcmp(*text, "\xef\xbb\xbf", 3) == 0)
            *text += 3, *size -= 3;
    }
    decoder->started = true;
    if (!decoder->wide)
        return true;
    char *in = decoder->raw, *out = decoder->converted;
    size_t room = sizeof decoder->converted;
    decoder->carried += *size;
    if (iconv(decoder->converter, &in, &decoder->carried, &out, &room) == SIZE_MAX &&
        (errno != EINVAL || !*size))
        return bad_input(error, "its UTF-16 text is cut short or damaged");
    memmove(decoder->raw, in, decoder->carried);
    *text = decoder->converted;
    *size = (size_t)(out - decoder->converted);
    return true;
}

static bool split_blocks(Decoder *decoder, struct csv_parser *parser, Splitter *splitter, Error *error) {
    for (long long total = 0;;) {
        const char *text;
        size_t size;
        if (!next_block(decoder, &text, &size, error))
            return false;
        if (size == 0)
            return csv_fini(parser, on_cell, on_row, splitter) == 0 && !splitter->failed;
        if (total == 0)
            csv_set_delim(parser, choose_separator(text, size));
        if ((total += (long long)size) > LARGEST_FILE)
            return bad_input(error, "it holds more than the limit of %lld bytes", LARGEST_FILE);
        const size_t parsed = csv_parse(parser, text, size, on_cell, on_row, splitter);
        if (splitter->failed)
            return false;
        if (parsed != size || csv_get_buffer_size(parser) > 2 * LONGEST_CELL)
            return bad_input(error, "line %ld: a cell is past the limit of %d bytes; is a quote left open?",
                             splitter->line, LONGEST_CELL);
    }
}

bool rows_read(Source *source, RowFunction take, void *context, Error *error) {
    Splitter splitter = {.take = take, .context = context, .error = error, .line = 1};
    Decoder *decoder = allocate(1, sizeof *decoder);
    decoder->source = source;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    const bool read = split_blocks(decoder, &parser, &splitter, error);
    csv_free(&parser);
    if (decoder->wide)
        iconv_close(decoder->converter);
    free(decoder);
    free(splitter.cells);
    free(splitter.text);
    return read;
}
