#include "base/csv.h"

#include "base/memory.h"

#include <stdlib.h>

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline void append(CsvSplitter *splitter, char letter) {
    if (splitter->size == splitter->capacity)
        splitter->cell = reallocate(splitter->cell, splitter->capacity += splitter->size + 128, 1);
    splitter->cell[splitter->size++] = letter;
}

static inline void end_cell(CsvSplitter *splitter) {
    size_t size = splitter->place == CSV_AFTER_QUOTE ? splitter->quote : splitter->size;
    while (splitter->place == CSV_PLAIN && is_blank(splitter->cell[size - 1]))
        size--;
    splitter->take_cell(size ? splitter->cell : "", size, splitter->context);
    splitter->size = 0;
    splitter->place = CSV_BEFORE_CELL;
}

static void end_line(CsvSplitter *splitter, char ending) {
    const bool empty = splitter->place == CSV_BEFORE_ROW;
    if (!empty)
        end_cell(splitter);
    if (!empty || splitter->reports_empty_rows)
        splitter->end_row(ending, splitter->context);
    splitter->place = CSV_BEFORE_ROW;
}

static void take_in_quotes(CsvSplitter *splitter, char letter) {
    if (letter == '"') {
        splitter->place = CSV_AFTER_QUOTE;
        splitter->quote = splitter->size;
    }
    append(splitter, letter);
}

/* Two quotes together stand for one. Anything else but blanks shows that the quote did not close the cell. */
static void take_after_quote(CsvSplitter *splitter, char letter) {
    if (is_blank(letter)) {
        append(splitter, letter);
        return;
    }
    splitter->place = CSV_QUOTED;
    if (letter == '"' && splitter->size == splitter->quote + 1)
        return;
    splitter->misquoted = true;
    take_in_quotes(splitter, letter);
}

void csv_split(CsvSplitter *splitter, const char *text, size_t size) {
    for (const char *end = text + size; text < end; text++) {
        const char letter = *text;
        if (splitter->place == CSV_QUOTED) {
            take_in_quotes(splitter, letter);
        } else if (letter == splitter->separator) {
            end_cell(splitter);
        } else if (letter == '\n' || letter == '\r') {
            end_line(splitter, letter);
        } else if (splitter->place == CSV_PLAIN) {
            splitter->misquoted |= letter == '"';
            append(splitter, letter);
        } else if (splitter->place == CSV_AFTER_QUOTE) {
            take_after_quote(splitter, letter);
        } else if (letter == '"') {
            splitter->place = CSV_QUOTED;
        } else if (!is_blank(letter)) {
            splitter->place = CSV_PLAIN;
            append(splitter, letter);
        }
    }
}

void csv_finish(CsvSplitter *splitter) {
    splitter->misquoted |= splitter->place == CSV_QUOTED;
    if (splitter->place != CSV_BEFORE_ROW)
        end_line(splitter, '\0');
}

void csv_release(CsvSplitter *splitter) {
    free(splitter->cell);
}

bool csv_split_whole(CsvSplitter splitter, const char *text, size_t size) {
    csv_split(&splitter, text, size);
    csv_finish(&splitter);
    csv_release(&splitter);
    return !splitter.misquoted;
}
