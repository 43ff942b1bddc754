#include "support/support.h"

#include "base/cell.h"
#include "base/csv.h"
#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static void show_cell(const char *text, size_t size, void *shown) {
    sprintf(strchr(shown, '\0'), "[%.*s]", (int)size, text);
}

static void show_row(char ending, void *shown) {
    (void)ending;
    sprintf(strchr(shown, '\0'), "/");
}

/* Whole, and a byte at a time. */
static void assert_splits(const char *text, const char *expected, bool well_quoted) {
    char whole[256] = "", pieces[256] = "";
    assert_int_equal(csv_split_whole((CsvSplitter){',', show_cell, show_row, whole}, text, strlen(text)),
                     well_quoted);
    CsvSplitter splitter = {',', show_cell, show_row, pieces};
    for (; *text; text++)
        csv_split(&splitter, text, 1);
    csv_finish(&splitter);
    csv_release(&splitter);
    assert_string_equal(whole, expected);
    assert_string_equal(pieces, expected);
}

static void cells_and_rows_are_found(void **state) {
    (void)state;
    assert_splits("", "", true);
    assert_splits("a,b\r\n\r\n \t\nc\rd,", "[a][b]/[c]/[d][]/", true);
    assert_splits(" a b\t, \" c \" ,\"\"\n", "[a b][ c ][]/", true);
    assert_splits("\"a,\n\"\"b\"\"\",c", "[a,\n\"b\"][c]/", true);
    assert_splits("5\" disk,a", "[5\" disk][a]/", false);
    assert_splits("\"a\" b\",c", "[a\" b][c]/", false);
    assert_splits("a,\"b\nc", "[a][b\nc]/", false);
}

static void what_is_written_is_read_back(void **state) {
    (void)state;
    for (int trial = 0; trial < 2000; trial++) {
        Random random = random_stream(1, RANDOM_TEST, 0, trial);
        char cell[9] = "", written[64] = "", expected[64];
        for (int i = random_below(&random, sizeof cell); i > 0; i--)
            cell[i - 1] = "a,\" \t\n\r"[random_below(&random, 7)];
        FILE *stream = fmemopen(written, sizeof written, "w");
        cell_write(stream, cell);
        fputs(",end\n", stream);
        fclose(stream);
        snprintf(expected, sizeof expected, "[%s][end]/", cell);
        assert_splits(written, expected, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_and_rows_are_found),
        cmocka_unit_test(what_is_written_is_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
