#include "data/samples.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char separator;
    const char *ending, *pixel_name; /* with no name there is no header */
    bool mark, title, empty_rows, quoted, label_last, index, fractions, wide;
} Style;

static Style random_style(Random *random) {
    Style style = {.separator = ",;\t"[random_below(random, 3)]};
    style.ending = (const char *[]){"\n", "\r\n", "\r"}[random_below(random, 3)];
    style.pixel_name = (const char *[]){NULL, "pixel", "1x", ""}[random_below(random, 4)];
    bool *choices[] = {&style.mark,       &style.title, &style.empty_rows, &style.quoted,
                       &style.label_last, &style.index, &style.fractions,  &style.wide};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        *choices[i] = random_below(random, 3) == 0;
    style.index &= style.pixel_name != NULL;
    style.label_last &= style.pixel_name != NULL;
    return style;
}

/* Row -1 is the header. */
static void put_row(FILE *file, Style style, int row, int size, const Images *images) {
    if (style.index)
        fprintf(file, "%.0d%s%c", row < 0 ? 0 : row, row == 0 ? "0" : "", style.separator);
    for (int column = 0; column <= size; column++) {
        const int pixel = column - !style.label_last;
        char cell[32];
        if (pixel < 0 || pixel == size)
            row < 0 ? snprintf(cell, sizeof cell, "Label")
                    : snprintf(cell, sizeof cell, "%d", images->labels[row]);
        else if (row < 0)
            snprintf(cell, sizeof cell, "%s%d", style.pixel_name, pixel);
        else
            snprintf(cell, sizeof cell, "%g",
                     images->pixels[row * size + pixel] / (style.fractions ? 255. : 1.));
        if (style.separator == ';' && strchr(cell, '.'))
            *strchr(cell, '.') = ',';
        fprintf(file, style.quoted ? "\"%s\"" : "%s", cell);
        if (column < size)
            fputc(style.separator, file);
    }
    fputs(style.ending, file);
    if (style.empty_rows && row % 2)
        fprintf(file, "%c%c%s%s", style.separator, style.separator, style.ending, style.ending);
}

static void write_table(const char *path, Style style, int size, const Images *images) {
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (style.title)
        fprintf(memory, "Digits of 2024%c%c%s", style.separator, style.separator, style.ending);
    for (int row = style.pixel_name ? -1 : 0; row < images->count; row++)
        put_row(memory, style, row, size, images);
    fclose(memory);
    remove(path);
    FILE *file = fopen(path, "wb");
    fputs(style.wide ? "\xff\xfe" : style.mark ? "\xef\xbb\xbf" : "", file);
    for (size_t i = 0; i < length; i++)
        fwrite((char[]){text[i], 0}, 1, 1 + style.wide, file);
    fclose(file);
    free(text);
}

static void any_style_comes_back(void **state) {
    (void)state;
    for (int seed = 0; seed < 300; seed++) {
        Random random = sample_stream(seed);
        const int side = seed % 50 ? 3 + random_below(&random, 6) : 60; /* some files span several blocks */
        Dataset dataset = sample_dataset(&random, (Shape){1, side, side});
        const Style style = random_style(&random);
        write_table(sample_path("pair/digits_train.csv"), style, side * side, &dataset.train);
        write_table(sample_path("pair/digits_test.csv"), style, side * side, &dataset.test);
        assert_loads_as(scratch_path("pair"), "", &dataset);
        if (seed == 1)
            assert_survives_damage(scratch_path("pair"), sample_path("pair/digits_train.csv"), false);
        dataset_free(&dataset);
    }
}

static void assert_reads_as_plain(const char *text, const char *options) {
    Dataset plain = sample_load(sample_text("plain.csv", "1,0,90,200,0\n0,255,7,8,9\n2,5,55,5,0\n"), "");
    assert_loads_as(sample_text("other.csv", text), options, &plain);
    dataset_free(&plain);
}

static void columns_are_found(void **state) {
    (void)state;
    assert_reads_as_plain(
        "sep=;\n1; 0; 90; 200; 0;\n0;255;7;8;9;\n# checked\n2;5;55;5;0;\nTotal;260;102;213;9\nEnd", "");
    assert_reads_as_plain("1.0e+00 0 9e1 200 0\n0 255 7 8 9\n2 5 55 5 0", "");
    assert_reads_as_plain(",,y,a,b,c,d\n,,1,0,90,200,0\n,,0,255,7,8,9\n,,y,a,b,c,d\n,,2,5,55,5,0\n", "");
    assert_reads_as_plain("id,p1,p10,p2,p3,class,note\n7,0,0,90,200,1,x\n8,255,9,7,8,0,\n9,5,0,55,5,2,\n",
                          "");
    assert_reads_as_plain("label,p1,p2,p3,p4\ndog,0,90,200,0\ncat,255,7,8,9\nemu,5,55,5,0\n", "");
    assert_reads_as_plain("p1,p2,kind,p3,p4\n0,90,1,200,0\n255,7,0,8,9\n5,55,2,5,0\n", "data_label=kind");
    assert_reads_as_plain("id,a,b,c,d,y\n7,0,90,200,0,1\n8,255,7,8,9,0\n9,5,55,5,0,2\n", "");
    assert_reads_as_plain("id,a,b,c,d,y\n,cm,cm,kg,s,-\n7,0,90,200,0,1\n8,255,7,8,9,0\n9,5,55,5,0,2\n", "");
    assert_reads_as_plain(",a,b,c,d,y\n0,0,90,200,0,1\n1,255,7,8,9,0\n2,5,55,5,0,2\n", "");
    assert_reads_as_plain("0,90,200,0,1\n255,7,8,9,0\n5,55,5,0,2\n", "data_label=last");
}

static void only_a_rows_name_is_left_out(void **state) {
    (void)state;
    const char *headers[] = {"mass_index,path_length,set_point,id_score", "usage,file,set,valid",
                             "a,b,c,path"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char text[200];
        snprintf(text, sizeof text, "y,%s\n1,0,90,200,0\n0,255,7,8,9\n2,5,55,5,0\n", headers[i]);
        assert_reads_as_plain(text, "");
    }
    const char *text = ",Unnamed: 0,Index,PassengerId,file_name,Usage,a,b,c,d,y\n"
                       "0,0,0,7,a.png,Training,0,90,200,0,1\n1,1,1,8,b.png,Training,255,7,8,9,0\n"
                       "2,2,2,9,c.png,Training,5,55,5,0,2\n";
    Dataset dataset = sample_load(sample_text("ids.csv", text), "");
    assert_int_equal(shape_size(dataset.shape), 4);
    assert_non_null(
        strstr(dataset.notice, "number 1, 'Unnamed: 0', 'Index', 'PassengerId', 'file_name', 'Usage'."));
    dataset_free(&dataset);
    assert_reads_as_plain("sample_id,a,b,c,d,y\n7,0,90,200,0,1\n8,255,7,8,9,0\n9,5,55,5,0,2\n", "");
    assert_refused(sample_text("kinds.csv", "type_id,a,b,c,d,y\n7,0,90,200,0,1\n7,255,7,8,9,0\n"), "",
                   "line 3", "'type_id' is '7' again");
    assert_refused(sample_text("gap.csv", "mass_index,a,b,c,y\nNA,0,90,200,1\n7,255,7,8,0\n"), "", "line 2",
                   "'NA', which is not a number");
}

/* The values are 10, 20, 30 and so on, in the header's order. */
static void write_named(const char *path, const char *header) {
    char text[1000];
    int length = snprintf(text, sizeof text, "y,%s\n", header);
    for (int row = 0; row < 2; row++) {
        length += snprintf(text + length, sizeof text - length, "%d", row);
        int value = 0;
        for (const char *cell = header; cell; cell = strchr(cell + 1, ','))
            length += snprintf(text + length, sizeof text - length, ",%d", (value += 10) + 80 * row);
        text[length++] = '\n', text[length] = '\0';
    }
    sample_text(path, text);
}

static void assert_matched(const char *train, const char *test, const uint8_t first[4]) {
    write_named("named/train.csv", train);
    write_named("named/test.csv", test);
    Dataset dataset = sample_load(scratch_path("named"), "");
    assert_memory_equal(dataset.test.pixels, first, 4);
    dataset_free(&dataset);
}

static void assert_unmatched(const char *train, const char *test, const char *cause) {
    write_named("named/train.csv", train);
    write_named("named/test.csv", test);
    assert_refused(scratch_path("named"), "", "test.csv", cause);
}

#define LATER_PIXELS "1x3,1x4,2x1,2x2,2x3,2x4,3x1,3x2,3x3,3x4,4x1,4x2,4x3,4x4"

static void test_columns_follow_the_training_columns(void **state) {
    (void)state;
    const uint8_t kept[] = {10, 20, 30, 40}, swapped[] = {20, 10, 30, 40};
    assert_matched("a,b,c,d", "d,c,a,b", (uint8_t[]){30, 40, 20, 10});
    assert_matched("a,b,c,d", "B,A,c,d", swapped);
    assert_matched("caf\u00e9,b,c,d", "b\u00a0,Cafe\u0301.,c,d", swapped);
    assert_matched("caf\xe9,b,c,d", "b,caf\xe9,c,d", swapped);
    assert_matched("t,T,c,d", "T,t,c,d", swapped);
    assert_matched("a,b,b,d", "b,a,b,d", swapped);
    assert_matched("a,b,c,d", "e,f,g,h", kept);
    assert_matched("1x1,1x2," LATER_PIXELS, "1x2,1x1," LATER_PIXELS, swapped);
    assert_matched("1x2,1x1," LATER_PIXELS, "1x1,1x2," LATER_PIXELS, swapped);
    assert_matched("1x1,1x2," LATER_PIXELS, "1x0,1x1," LATER_PIXELS, kept);
    assert_unmatched("a,b,c,d", "b,a,c,e", "a column 'e'");
    assert_unmatched("a,b,c,d", "b,a,d", "no column 'c'");
    assert_unmatched("1x1,1x2," LATER_PIXELS, "1x2,co2," LATER_PIXELS, "a column 'co2'");
}

static void labels_may_be_one_hot_columns(void **state) {
    (void)state;
    assert_reads_as_plain("0 90 200 0 0 1 0 \n255 7 8 9 1 0 0 \n5 55 5 0 0 0 1 \n", "");
    assert_reads_as_plain("0,1,0,0,90,200,0\n1,0,0,255,7,8,9\n0,0,1,5,55,5,0\n", "");
    assert_reads_as_plain("y2,y1,y0,x0,x1,x2,x3\n0,1,0,0,90,200,0\n0,0,1,255,7,8,9\n1,0,0,5,55,5,0\n", "");
    assert_reads_as_plain(",p0,p1,p2,p3,label_cat,label_dog,label_emu\n0,0,90,200,0,False,True,False\n"
                          "1,255,7,8,9,True,False,False\n2,5,55,5,0,False,False,True\n",
                          "");
    assert_reads_as_plain("p0,p1,p2,p3,emu,cat,dog\n0,90,200,0,0,0,1\n255,7,8,9,0,1,0\n5,55,5,0,1,0,0\n", "");
    assert_refused(sample_text("two.csv", "0,90,200,0,0,1,0\n255,7,8,9,1,0,1\n"), "", "line 2",
                   "not one-hot");
}

static void tables_are_known_by_content(void **state) {
    (void)state;
    Random random = sample_stream(1);
    Dataset dataset = sample_dataset(&random, (Shape){1, 4, 4});
    write_table(sample_path("endings/digits.tra"), (Style){' ', "\n"}, 16, &dataset.train);
    write_table(sample_path("endings/digits.test"), (Style){',', "\n", "pixel"}, 16, &dataset.test);
    sample_text("endings/train.log", "epoch 1 loss 0.5 accuracy 80\n");
    assert_loads_as(scratch_path("endings"), "", &dataset);
    dataset_free(&dataset);
}

static void labels_spelt_two_ways_are_pointed_out(void **state) {
    (void)state;
    assert_refused(sample_text("typed.csv", "cat,0,90,200,0\nCat.,255,7,8,9\n"), "", "line 2",
                   "'Cat.', and an earlier one is 'cat'");
    Dataset dataset = sample_load(sample_text("letters.csv", "a,0,90,200,0\nA,255,7,8,9\n"), "");
    assert_int_equal(dataset.classes, 2);
    dataset_free(&dataset);
    dataset = sample_load(
        sample_text("slip.csv", "cat,0,90,200,0\ncta,0,9,8,7\ncat,5,55,5,0\ncat,5,55,5,0\ncat,5,55,5,0\n"),
        "");
    assert_non_null(strstr(dataset.notice, "'cta' has only one image"));
    dataset_free(&dataset);
}

static void assert_text_refused(const char *text, const char *cause) {
    assert_refused(sample_text("bad.csv", text), "", "bad.csv", cause);
}

static void a_column_is_not_rounded_away(void **state) {
    (void)state;
    assert_text_refused("age,ratio,height,weight,y\n31,0.1,170,60,0\n45,0.4,160,80,1\n52,0.2,180,70,0\n",
                        "'ratio' lies between 0.1 and 0.4");
    assert_text_refused("a,ph,c,d,y\n31,7.3,170,60,0\n45,7.45,160,80,1\n", "'ph' lies between 7.3 and 7.45");
    assert_text_refused("a,rare,c,d,y\n31,0,170,60,0\n45,0,160,80,1\n52,0.3,180,70,0\n", "'rare' lies");
    assert_text_refused("a,flag,c,d,y\n31,0,170,60,0\n45,1,160,80,1\n", "'flag' lies between 0 and 1");
    assert_text_refused("x1,x2,x3,x4,y\n31,0,170,60,0\n45,1,160,80,1\n", "'x2' lies");
    assert_text_refused("0,31,0,170,60\n1,45,1,160,80\n", "number 2 of each row");
    assert_reads_as_plain("1,0,90,200,0.2\n0,255,7,8,9\n2,5,55,5,0.3\n", "");
}

static void assert_accepted(const char *path) {
    Dataset dataset = sample_read(path, "");
    dataset_free(&dataset);
}

#define BRIGHT ",0.9,0.1,0.8,0.2,0.7,0.3,0.6,0.4,0.5,0.9,0.1,0.8,0.2,0.7,0.3\n"

static void pixels_and_test_rows_may_vary_little(void **state) {
    (void)state;
    sample_text("tail/train.csv", "y,a,b,c,d\n0,0.004,0,1,0.5\n1,1,1,0,0.5\n");
    sample_text("tail/test.csv", "y,a,b,c,d\n0,0.012,0,1,0.5\n1,0.007,1,0,0.5\n");
    assert_accepted(scratch_path("tail"));
    assert_accepted(sample_text("dim.csv", "0,0.012" BRIGHT "1,0.007" BRIGHT));
    assert_accepted(sample_text("dim.csv", "y,1x1,1x2," LATER_PIXELS "\n0,0.012" BRIGHT "1,0.007" BRIGHT));
    assert_accepted(sample_text("dim.csv", "y,pixel0,pixel1,pixel2,pixel3\n0,0.012,0,1,1\n1,0.007,1,0,0\n"));
}

static void ambiguity_names_the_setting(void **state) {
    (void)state;
    assert_text_refused("0,9,200,0,1\n0,7,8,9,0\n0,5,5,0,2\n", "data_label=last");
    assert_text_refused("0,9,200,0,3\n0,7,8,9,7\n", "data_label=last");
    assert_text_refused("label,split,p1,p2,p3,p4\n0,train,0,90,200,0\n1,test,0,90,200,0\n", "several splits");
    assert_text_refused("label,class,p1,p2,p3,p4\n1,1,0,90,200,0\n", "data_label=NAME");
    assert_text_refused("kind,p1,p2,p3,p4\n1,0,90,200,0\n", "data_label='kind'");
    assert_text_refused("1,0,90,200,0,1,2\n", "data_size");
    assert_text_refused("p1,p2,p3,p4\n0,90,200,0\n0,90,200,0\n", "no labels");
}

static void faults_name_the_line(void **state) {
    (void)state;
    assert_text_refused("1,0,90,200,0\r\n\r\n0,255,7", "line 3: cut short");
    assert_text_refused("1,0,90,200,0\n0,255,7,8,9,9\n", "line 2: too long");
    assert_text_refused("1,0,90,200,0\n0,255,,8,9\n", "line 2: column 3 holds ''");
    assert_text_refused("1,0,90,200,0\n0,255,0x10,8,9\n", "'0x10', which is not a number");
    assert_text_refused("1,nan,NaN,nan,nan\n", "line 1: a pixel is NaN");
    assert_text_refused("1,0,90,200,0\n-1,0,90,200,0\n", "the label -1 is out of range");
    assert_text_refused("1,0,90,200,0\ntwo,0,90,200,0\n", "line 2: the label is 'two'");
    assert_text_refused("1,0,90,200,0\nNA,0,90,200,0\n", "line 2: the label is missing");
    assert_text_refused("label,p1,p2,p3,p4\n", "no row of pixels");
    assert_text_refused("", "empty");
    char endless[20000] = "1,0,90,\"";
    memset(endless + strlen(endless), '7', sizeof endless - strlen(endless) - 1);
    assert_text_refused(endless, "quote left open");
}

static void a_missing_test_split_is_seeded_and_announced(void **state) {
    (void)state;
    char text[2000];
    for (int i = 0, length = 0; i < 50; i++)
        length += snprintf(text + length, sizeof text - length, "%d,%d,0,0,200\n", i % 5, i);
    const char *path = sample_text("kaggle/train.csv", text);
    Dataset dataset = sample_load(path, ""), reseeded = sample_load(path, "data_seed=2");
    assert_int_equal(dataset.test.count, 10);
    assert_non_null(strstr(dataset.notice, "10 of 50 images are held out"));
    assert_string_not_equal(dataset.hash.hex, reseeded.hash.hex);
    int uses[50] = {0};
    for (int i = 0; i < 50; i++) {
        const Images *images = i < 10 ? &dataset.test : &dataset.train;
        const int index = i < 10 ? i : i - 10, row = images->pixels[4 * index];
        assert_int_equal(images->labels[index], row % 5);
        assert_int_equal(++uses[row], 1);
    }
    sample_text("kaggle/test.csv", "pixel0,pixel1,pixel2,pixel3\n0,0,0,200\n");
    sample_text("kaggle/sample_submission.csv", "ImageId,Label\n1,0\n");
    assert_loads_as(scratch_path("kaggle"), "", &dataset);
    dataset_free(&dataset);
    dataset_free(&reseeded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_style_comes_back),
        cmocka_unit_test(columns_are_found),
        cmocka_unit_test(only_a_rows_name_is_left_out),
        cmocka_unit_test(test_columns_follow_the_training_columns),
        cmocka_unit_test(labels_may_be_one_hot_columns),
        cmocka_unit_test(tables_are_known_by_content),
        cmocka_unit_test(labels_spelt_two_ways_are_pointed_out),
        cmocka_unit_test(a_column_is_not_rounded_away),
        cmocka_unit_test(pixels_and_test_rows_may_vary_little),
        cmocka_unit_test(ambiguity_names_the_setting),
        cmocka_unit_test(faults_name_the_line),
        cmocka_unit_test(a_missing_test_split_is_seeded_and_announced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
