/* Folders of pictures: each layout is read exactly, or refused. */
#include "data/samples.h"

#include "base/memory.h"
#include "data/picture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char root[16];

/* Starts a new set, with two pictures in each of the folders, numbered from 0 across the set. */
static void lay_out(const char *folders) {
    static int sets;
    snprintf(root, sizeof root, "set%d", sets++);
    char folder[64];
    for (int length = 0, serial = 0; sscanf(folders, "%63s%n", folder, &length) == 1; folders += length)
        for (int i = 0; i < 2; i++) {
            Error error;
            const char *path = sample_path("%s/%s/%d.png", root, folder, serial++);
            assert_true(picture_write_png(path, &(Picture){{1, 1, 2}, (uint8_t[]){0, 200}}, &error));
        }
}

static void add(const char *name, const char *text) {
    sample_write(sample_path("%s/%s", root, name), text, strlen(text));
}

/* `expected` has NAME:TRAIN,TEST for each class, then the test images with no label and the files left out.
 */
static void assert_read(const char *options, const char *expected) {
    Dataset dataset = sample_read(scratch_path(root), options);
    int *train = images_by_class(&dataset.train, dataset.classes),
        *test = images_by_class(&dataset.test, dataset.classes);
    char found[256] = "", *end = found;
    for (int label = 0; label < dataset.classes; label++) {
        const char *name = json_string_value(json_array_get(dataset.class_names, label));
        end += snprintf(end, 64, "%s:%d,%d ", name ? name : "", train[label], test[label]);
    }
    snprintf(end, 64, "?%d -%zu", dataset.test.labels ? 0 : dataset.test.count,
             json_array_size(dataset.left_out));
    assert_string_equal(found, expected);
    free(train);
    free(test);
    dataset_free(&dataset);
}

static void folders_give_classes_and_splits(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"zip/zip/elm zip/zip/oak zip/zip/oak/more", "elm:2,0 oak:4,0 ?0 -0"},
        {"train/elm train/oak test/elm test/oak val/elm extra", "elm:2,2 oak:2,2 ?0 -4"},
        {"seg_train/seg_train/elm seg_train/seg_train/oak Test2/images/elm Test2/images/oak",
         "elm:2,2 oak:2,2 ?0 -0"},
        {"elm/train elm/test oak/Training oak/testing/images oak/val", "elm:2,2 oak:2,2 ?0 -2"},
        {"bus/train bus/val train/train train/val", "bus:2,2 train:2,2 ?0 -0"},
        {"goods_train/train goods_train/test steam_train/train", "goods_train:2,2 steam_train:2,0 ?0 -0"},
        {"train/bus train/train test/bus test/train", "bus:2,2 train:2,2 ?0 -0"},
        {"bus train", "bus:2,0 train:2,0 ?0 -0"},
        {"goods_train steam_train", "goods_train:2,0 steam_train:2,0 ?0 -0"},
        {"val/elm val/oak test/elm test/oak", "elm:2,0 oak:2,0 ?0 -4"},
        {"invalid valid", "invalid:2,0 valid:2,0 ?0 -0"},
        {"train/elm train/oak val/elm val/oak test", "elm:2,2 oak:2,2 ?0 -2"},
        {"train/elm train/oak valid/elm valid/oak test/unknown", "elm:2,2 oak:2,2 ?0 -2"},
        {"train/elm train/oak test/test", "elm:2,0 oak:2,0 ?2 -0"},
        {"train/elm train/oak test/oak", "elm:2,0 oak:2,2 ?0 -0"},
        {"train/elm/images train/oak/images test/images", "elm:2,0 oak:2,0 ?2 -0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out(cases[i][0]);
        assert_read("", cases[i][1]);
    }
}

static void other_layouts_are_refused(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"train test1", "no labels"},
        {"train2017 val2017 extra", "named like a split"},
        {"images", "no labels"},
        {"elm_train elm_test oak_train oak_test", "named like a split"},
        {"elm oak test", "named like a split"},
        {"train eval", "named like a split"},
        {"train1 train2", "named like a split"},
        {"elm/train elm/test oak", "CLASS/SPLIT"},
        {"a/train/elm a/train/oak b/train/elm", "CLASS/SPLIT"},
        {"train/elm train/oak holdout/elm holdout/oak", "name the splits train and test"},
        {"a_train/elm a_train/oak b_train/elm", "data_select"},
        {"train/elm train/oak test/Elm test/oak", "only the test split has the class 'Elm'"},
        {"elm oak .", "in no class's folder"},
        {"colour/elm colour/oak grey/elm grey/oak", "data_label=last"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out(cases[i][0]);
        assert_refused(scratch_path(root), "", "", cases[i][1]);
    }
    assert_read("data_label=last", "elm:4,0 oak:4,0 ?0 -0");
    assert_read("data_label=first", "colour:4,0 grey:4,0 ?0 -0");
    assert_read("data_select=grey", "elm:2,0 oak:2,0 ?0 -4");
}

static void classes_may_lie_in_groups(void **state) {
    (void)state;
    lay_out("north/elm north/oak south/elm");
    assert_refused(scratch_path(root), "", "", "data_label=both");
    assert_read("data_label=both", "north/elm:2,0 north/oak:2,0 south/elm:2,0 ?0 -0");
    lay_out("a/x/elm a/x/oak b/y/elm");
    assert_refused(scratch_path(root), "", "", "data_label=both");
    lay_out("all/Greek/character01 all/Greek/character02 all/Latin/character01"); /* Omniglot */
    assert_read("", "Greek/character01:2,0 Greek/character02:2,0 Latin/character01:2,0 ?0 -0");
    assert_read("data_label=first", "Greek:4,0 Latin:2,0 ?0 -0");
}

static void an_archive_unpacked_twice_is_refused(void **state) {
    (void)state;
    lay_out("elm oak trees/elm");
    assert_refused(scratch_path(root), "", "trees/elm", "unpacked twice");
    const char *const copies[] = {"elm (1)", "elm/elm", "trees 2/again"};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        lay_out("elm oak");
        for (int serial = 0; serial < 2; serial++)
            assert_int_equal(link(sample_path("%s/elm/%d.png", root, serial),
                                  sample_path("%s/%s/%d.png", root, copies[i], serial)),
                             0);
        assert_refused(scratch_path(root), "", copies[i], "unpacked twice");
        assert_refused(scratch_path(root), "data_label=none", copies[i], "unpacked twice");
    }
}

static void a_split_column_is_judged_by_every_row(void **state) {
    (void)state;
    const char *const folders[] = {"images images", "elm oak"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        lay_out(folders[i]);
        add("a.csv", "file,label,set\n0.png,elm,dev\n1.png,elm,train\n2.png,oak,train\n3.png,oak,test\n");
        assert_read("", "elm:1,0 oak:1,1 ?0 -1");
        add("a.csv", "file,label,set\n0.png,elm,\n1.png,elm,train\n2.png,oak,train\n3.png,oak,test\n");
        assert_read("", "elm:1,0 oak:1,1 ?0 -1");
        add("a.csv", "file,label,set\n0.png,elm,spare\n1.png,elm,train\n2.png,oak,train\n3.png,oak,test\n");
        assert_refused(scratch_path(root), "", "a.csv: line 3", "the split 'spare'");
        add("a.csv", "file,label,split\n0.png,elm,0\n1.png,elm,0\n2.png,oak,0\n3.png,oak,1\n");
        assert_refused(scratch_path(root), "", "a.csv: line 2", "the split '0'");
        add("a.csv", "file,label,set\n0.png,elm,A\n1.png,elm,B\n2.png,oak,A\n3.png,oak,B\n");
        assert_read("", i ? "elm:2,0 oak:2,0 ?0 -1" : "elm:2,0 oak:2,0 ?0 -0");
    }
    add("a.csv", "file,label,split\n0.png,elm,test\n1.png,,train\n2.png,,train\n3.png,,train\n");
    assert_read("data_label=none", "?1 -0");
}

static void a_list_may_have_boxes_after_its_labels(void **state) {
    (void)state;
    lay_out("images");
    add("boxes.txt", "0.png\telm\t0\t3\t9\t9\n1.png\toak\t1\t0\t8\t9\n");
    assert_read("", "elm:1,0 oak:1,0 ?0 -0");
    add("boxes.txt", "0.png\t1\t0\t3\t9\t9\n1.png\t1\t1\t0\t8\t9\n");
    assert_refused(scratch_path(root), "", "boxes.txt", "data_label=NUMBER");
    assert_read("data_label=2", ":0,0 :2,0 ?0 -0");
}

static void formats_that_are_not_read_are_named(void **state) {
    (void)state;
    const char *const cases[][3] = {
        {"train_32x32.mat", "MATLAB 5.0 MAT-file", "scipy.io.loadmat"},
        {"training.pt", "PK\3\4\1", "a PyTorch file"},
        {"set.7z", "7z\xbc\xaf", "7-Zip"},
        {"train.json", "[{\"label\": 1}]", "a JSON file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out("");
        const bool binary = cases[i][1][0] != '[';
        sample_write(sample_path("%s/%s", root, cases[i][0]), cases[i][1], strlen(cases[i][1]) + binary);
        assert_refused(scratch_path(root), "", cases[i][0], cases[i][2]);
        assert_refused(sample_path("%s/%s", root, cases[i][0]), "", cases[i][0], cases[i][2]);
    }
}

static void a_table_gives_the_labels(void **state) {
    (void)state;
    const char *tables[] = {
        "file,label\n0.png,elm\n1.png,oak\n2.png,oak\n3.png,oak\n",
        "Trees\n\nspecies;path\nelm;./images/0.png\noak;images/1.png\noak;C:\\me\\images\\2.png\noak;3.PNG\n",
        ",image_id,width,class\n3,0,2,elm\n2,1,2,oak\n1,2,2,oak\n0,3,2,oak\n",
        "a,,b\nfile,label,age\n0.png,elm,1\n1.png,oak,1\n2.png,oak,1\n3.png,oak,1\nTotal,,4\nEnd\n",
        "0.png elm\n1.png oak\n2.png oak\n3.png oak\n",
        "filename, oak, elm\n0.png, 0, 1\n1.png, 1, 0\n2.png, 1, 0\n3.png, 1, 0\n",
    };
    lay_out("images images");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        add("index.csv", tables[i]);
        assert_read("", "elm:1,0 oak:3,0 ?0 -0");
    }
    add("index.csv", "file,label,split\n0.png,1,train\n1.png,0,train\n2.png,1.0,test\n");
    assert_read("", ":1,0 :1,1 ?0 -1");
    add("index.csv", "file,kind,site\n0.png,elm,a\n1.png,oak,a\n");
    assert_refused(scratch_path(root), "", "index.csv", "data_label=NAME");
    assert_refused(scratch_path(root), "data_label=knid", "knid", "data_label");
    assert_read("data_label=kind", "elm:1,0 oak:1,0 ?0 -2");
    add("index.csv", "file,label\n0.png,elm\n7.png,oak\n");
    assert_refused(scratch_path(root), "", "index.csv: line 3", "no picture '7.png'");
    add("index.csv", "file,label\n0.png,elm\n0.png,oak\n");
    assert_refused(scratch_path(root), "", "index.csv: line 3", "listed twice");
}

static void tables_and_folders_work_together(void **state) {
    (void)state;
    lay_out("train_images test_images"); /* a competition */
    add("train.csv", "id,label\n0,elm\n1,oak\n");
    add("test.csv", "id\n2\n3\n");
    add("sample_submission.csv", "id,label\n2,elm\n3,elm\n");
    assert_read("", "elm:1,0 oak:1,0 ?2 -2");
    lay_out(".");
    add("train.csv", "file,label\n0.png,elm\n");
    add("test.csv", "file,label\n1.png,elm\n");
    assert_read("", "elm:1,1 ?0 -0");
    lay_out("train/elm train/oak val/images");
    add("val/annotations.txt", "4.png\toak\n5.png\toak\n");
    add("sizes.csv", "file,width\n0.png,1\n1.png,2\n");
    assert_read("", "elm:2,0 oak:2,2 ?0 -1");
    lay_out("part_1 part_2");
    add("labels.csv", "file,label\n0.png,elm\n1.png,oak\n2.png,oak\n3.png,oak\n");
    assert_read("", "elm:1,0 oak:3,0 ?0 -0");
    lay_out("north south");
    add("labels.csv", "file,label\n0.png,elm\n1.png,oak\n2.png,oak\n3.png,oak\n");
    assert_refused(scratch_path(root), "", "labels.csv", "data_label=first");
    assert_read("data_label=label", "elm:1,0 oak:3,0 ?0 -0");
    assert_read("data_label=first", "north:2,0 south:2,0 ?0 -1");
}

static void lists_give_the_splits_of_class_folders(void **state) {
    (void)state;
    lay_out("images/elm images/oak");
    add("meta/train.txt", "elm/0\noak/2\nyew/7\n");
    add("meta/test.txt", "elm/1\noak/3\n");
    assert_read("", "elm:1,1 oak:1,1 ?0 -0");
    add("meta/val.txt", "elm/0\n");
    assert_refused(scratch_path(root), "", "val.txt", "listed twice");
    lay_out("elm oak");
    add("index.csv", "file,label,split\n0.png,elm,train\n1.png,elm,test\n2.png,oak,train\n3.png,oak,train\n");
    assert_read("", "elm:1,1 oak:2,0 ?0 -0");
}

static void names_that_look_the_same_are_one_class(void **state) {
    (void)state;
    lay_out("train/\u00e9rable train/oak test/e\u0301rable test/oak\u00a0 test/\u200boak");
    assert_read("", "oak:2,4 \u00e9rable:2,2 ?0 -0");
    lay_out("e\u0301rable oak"); /* numbered by the bytes on the disk, as stored runs have them */
    assert_read("", "e\u0301rable:2,0 oak:2,0 ?0 -0");
    lay_out("images");
    add("labels.csv", "file,label\n0.png,oak\n1.png,\uff4f\uff41\uff4b\n");
    assert_refused(scratch_path(root), "", "1.png", "spell them alike");
}

static void a_class_in_an_unknown_format_is_not_lost(void **state) {
    (void)state;
    lay_out("train/elm train/oak");
    const char *folders[] = {"train/oak", "train/annotations", "other", "train/yew"};
    for (int i = 0; i < 8; i++) {
        if (i == 6)
            assert_read("", "elm:2,0 oak:2,0 ?0 -6");
        sample_write(sample_path("%s/%s/%d.tga", root, folders[i / 2], i), "\0\0\2\0", 4);
    }
    assert_refused(scratch_path(root), "", "train/yew/7.tga", "no PNG or JPEG");
    assert_read("data_label=first", "elm:2,0 oak:2,0 ?0 -8");
}

static void files_are_known_by_content_and_none_is_lost(void **state) {
    (void)state;
    lay_out("elm oak");
    assert_int_equal(rename(sample_path("%s/oak/2.png", root), sample_path("%s/oak/2", root)), 0);
    assert_int_equal(rename(sample_path("%s/oak/3.png", root), sample_path("%s/oak/3.jpg", root)), 0);
    add("oak/metrics.csv", "height,girth\n20,3\n");
    add("oak/.DS_Store", "litter");
    add("logo.gif", "GIF89a");
    assert_read("", "elm:2,0 oak:2,0 ?0 -3");
    add("yew/1.webp", "RIFF....WEBP");
    assert_refused(scratch_path(root), "", "yew/1.webp", "WebP");
    add("yew/0.jpg", "GIF89a");
    assert_refused(scratch_path(root), "", "yew/0.jpg", "GIF");
    lay_out("");
    add("set.tar.bz2", "BZh9");
    assert_refused(scratch_path(root), "", "set.tar.bz2", "unpack it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_give_classes_and_splits),
        cmocka_unit_test(other_layouts_are_refused),
        cmocka_unit_test(classes_may_lie_in_groups),
        cmocka_unit_test(an_archive_unpacked_twice_is_refused),
        cmocka_unit_test(a_split_column_is_judged_by_every_row),
        cmocka_unit_test(a_list_may_have_boxes_after_its_labels),
        cmocka_unit_test(formats_that_are_not_read_are_named),
        cmocka_unit_test(a_table_gives_the_labels),
        cmocka_unit_test(tables_and_folders_work_together),
        cmocka_unit_test(lists_give_the_splits_of_class_folders),
        cmocka_unit_test(names_that_look_the_same_are_one_class),
        cmocka_unit_test(a_class_in_an_unknown_format_is_not_lost),
        cmocka_unit_test(files_are_known_by_content_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
