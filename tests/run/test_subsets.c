/* Which images a run gets: limits, few of each class, label noise and tasks. */
#include "run/tiny.h"

#include "base/random.h"
#include "run/description.h"

#include <math.h>
#include <stdlib.h>

enum { CLASSES = 4, IMAGES = 400, SIDE = 3 };

static uint8_t pixels[IMAGES * SIDE * SIDE];
static int labels[IMAGES];
static Dataset data = {{1, SIDE, SIDE}, CLASSES, {IMAGES, pixels, labels}, {IMAGES, pixels, labels}};

static void make_sorted(const int sizes[CLASSES]) {
    for (int label = 0, i = 0; label < CLASSES; label++)
        for (int n = 0; n < sizes[label]; n++)
            labels[i++] = label;
}

static void make_alternating(void) {
    for (int i = 0; i < IMAGES; i++)
        labels[i] = i % CLASSES;
}

static Run *try_open(const char *words, Error *error) {
    json_auto_t *settings = tiny_settings(settings_from("layers=fc4; epochs=2; threads=1; %s", words));
    return run_open(settings, &data, NULL, error);
}

static Run *open_run(const char *words) {
    Error error;
    Run *run = try_open(words, &error);
    if (!run)
        fail_msg("%s", error.message);
    return run;
}

static void count_classes(const Run *run, Split split, int counts[CLASSES]) {
    memset(counts, 0, CLASSES * sizeof(int));
    for (int i = 0; i < run_images(run, split); i++)
        counts[labels[run_image_index(run, split, i)]]++;
}

/* Without labels the plan is that of the first images, as it was before limits looked at classes. */
static bool keeps_its_id(const Run *run) {
    Error error;
    RunPlan before;
    Dataset unlabelled = data;
    unlabelled.train.labels = unlabelled.test.labels = NULL;
    assert_true(config_plan(run_settings(run), &unlabelled, &before, &error));
    return strcmp(before.id.hex, run_plan(run)->id.hex) == 0;
}

static void a_limit_keeps_every_class_in_its_share(void **state) {
    (void)state;
    for (int trial = 0; trial < 200; trial++) {
        Random random = random_stream(2, RANDOM_TEST, 0, trial);
        int sizes[CLASSES] = {1 + random_below(&random, 5), 1 + random_below(&random, 100),
                              1 + random_below(&random, 200)};
        sizes[3] = IMAGES - sizes[0] - sizes[1] - sizes[2];
        make_sorted(sizes);
        for (int swaps = trial % 3 * 300; swaps > 0; swaps--) {
            const int a = random_below(&random, IMAGES), b = random_below(&random, IMAGES), label = labels[a];
            labels[a] = labels[b], labels[b] = label;
        }
        const int limit = 1 + random_below(&random, trial % 2 ? 12 : IMAGES);
        const Split split = trial % 5 < 2 ? SPLIT_TEST : SPLIT_TRAIN;
        char words[64];
        snprintf(words, sizeof words, "%s_limit=%d", split_names[split], limit);
        Run *run = open_run(words);
        int counts[CLASSES], present = 0;
        count_classes(run, split, counts);
        for (int label = 0; label < CLASSES; label++) {
            const double share = (double)limit * sizes[label] / IMAGES;
            assert_true(fabs(counts[label] - share) <= CLASSES - 1 + 3 * sqrt(share));
            present += counts[label] > 0;
        }
        assert_int_equal(run_images(run, split), limit);
        assert_int_equal(present, limit < CLASSES ? limit : CLASSES);
        assert_int_equal(keeps_its_id(run), run_image_index(run, split, limit - 1) == limit - 1);
        run_close(run);
    }
}

static void fair_first_images_stay(void **state) {
    (void)state;
    make_alternating();
    Run *run = open_run("train_limit=42; test_limit=7; validation=50");
    assert_true(keeps_its_id(run));
    assert_int_equal(run_image_index(run, SPLIT_TEST, 6), 6);
    run_close(run);
}

static void a_few_of_mnists_test_images_have_every_digit(void **state) {
    (void)state;
    make_sorted((int[]){100, 100, 100, 100});
    const struct {
        const char *words;
        int of_last_class;
    } cases[] = {{"test_limit=32", 8},
                 {"test_limit=60; validation=5", 15},
                 {"test_limit=32; validation=5", 8},
                 {"test_limit=62", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        json_auto_t *given = settings_from("data=mnist; layers=fc4; threads=1; %s", cases[i].words);
        json_auto_t *settings = config_resolve(given, NULL, &error);
        Run *run = run_open(settings, &data, NULL, &error);
        assert_non_null(run);
        int counts[CLASSES];
        count_classes(run, SPLIT_TEST, counts);
        assert_int_equal(counts[CLASSES - 1], cases[i].of_last_class);
        run_close(run);
    }
}

/* Only class 0 has ink, so the score of a black image tells how many of the previewed ones are of it. */
static void a_preview_is_a_fair_sample_too(void **state) {
    (void)state;
    make_sorted((int[]){100, 100, 100, 100});
    memset(pixels, 255, (size_t)100 * SIDE * SIDE);
    Error error;
    Run *runs[] = {open_run("preview=20"), open_run("preview=0")};
    for (int i = 0; i < 2; i++)
        assert_true(run_epoch(runs[i], NULL, NULL, &error));
    const char *const names[] = {"psnr_black", "accuracy", "loss"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_close(metrics_last(run_metrics(runs[0]), SPLIT_TEST, names[i], 0),
                     metrics_last(run_metrics(runs[1]), SPLIT_TEST, names[i], 0), 1e-6);
    run_close(runs[0]);
    run_close(runs[1]);
    memset(pixels, 0, sizeof pixels);
}

static Digest test_images_of(const json_t *description, const char *words) {
    json_auto_t *settings = tiny_settings(settings_from("%s", words));
    return description_test_images(description, settings);
}

static void a_description_plans_as_the_data_does(void **state) {
    (void)state;
    Error error;
    char notice[DATASET_NOTICE_SIZE];
    json_auto_t *settings = tiny_settings(settings_from("layers=fc10; train_limit=10; test_limit=10"));
    json_auto_t *description = description_make(settings, notice, &error);
    Dataset described;
    RunPlan plans[2];
    assert_true(description_read(description, &described, &error));
    assert_true(config_plan(settings, &described, &plans[0], &error));
    assert_true(config_plan(settings, tiny_data(), &plans[1], &error));
    assert_string_equal(plans[0].id.hex, plans[1].id.hex);
    assert_memory_equal(described.test.labels, tiny_data()->test.labels, described.test.count * sizeof(int));
    dataset_free(&described);

    const Digest all = test_images_of(description, "");
    assert_string_equal(all.hex, test_images_of(description, "test_limit=999; noise=1; train_limit=5").hex);
    assert_string_not_equal(all.hex, test_images_of(description, "test_limit=9").hex);
    json_object_set_new(description, "train_labels", json_string("1 2 x"));
    assert_false(description_read(description, &described, &error));
}

static void few_images_are_drawn_by_the_seed(void **state) {
    (void)state;
    make_sorted((int[]){50, 100, 150, 100});
    Run *few = open_run("per_class=3"), *more = open_run("per_class=20; epochs=0"),
        *other = open_run("per_class=3; seed=2");
    int counts[CLASSES], shared = 0, nested = 0;
    count_classes(few, SPLIT_TRAIN, counts);
    assert_memory_equal(counts, ((int[]){3, 3, 3, 3}), sizeof counts);
    for (int i = 0; i < 12; i++) {
        shared += run_image_index(few, SPLIT_TRAIN, i) == run_image_index(other, SPLIT_TRAIN, i);
        for (int k = 0; k < run_images(more, SPLIT_TRAIN); k++)
            nested += run_image_index(few, SPLIT_TRAIN, i) == run_image_index(more, SPLIT_TRAIN, k);
    }
    assert_true(shared < 4 && nested == 12);
    Error error;
    assert_null(try_open("per_class=51", &error));
    assert_bad_input(&error, "class 0 has only 50");
    run_close(few);
    run_close(more);
    run_close(other);
}

static int wrong_labels(const char *words, Split split, int *across_tasks) {
    int given[IMAGES], wrong = 0;
    Run *run = open_run(words);
    run_classes(run, split, run_images(run, split), given, NULL);
    for (int i = 0; i < run_images(run, split); i++) {
        const int label = labels[run_image_index(run, split, i)];
        wrong += given[i] != label;
        *across_tasks += given[i] / 2 != label / 2;
    }
    run_close(run);
    return wrong;
}

static void noise_changes_only_training_labels(void **state) {
    (void)state;
    make_alternating();
    int across = 0;
    assert_int_equal(wrong_labels("label_noise=1; tasks=0,1 2,3", SPLIT_TRAIN, &across), IMAGES);
    assert_int_equal(across, 0);
    assert_int_equal(wrong_labels("label_noise=1", SPLIT_TRAIN, &across), IMAGES);
    assert_in_range(across, 230, 300);
    assert_in_range(wrong_labels("label_noise=0.25", SPLIT_TRAIN, &across), 75, 125);
    assert_int_equal(wrong_labels("label_noise=1; validation=50", SPLIT_VALIDATION, &across), 0);
    assert_int_equal(wrong_labels("label_noise=1", SPLIT_TEST, &across), 0);
}

/* The training images' classes after noise, by rank, where the classes have these numbers. */
static void noisy_ranks(const int numbers[CLASSES], const char *words, int ranks[IMAGES]) {
    for (int i = 0; i < IMAGES; i++)
        labels[i] = numbers[i % CLASSES];
    data.classes = numbers[CLASSES - 1] + 1;
    Run *run = open_run(words);
    assert_int_equal(keeps_its_id(run), data.classes == CLASSES);
    run_classes(run, SPLIT_TRAIN, IMAGES, ranks, NULL);
    for (int i = 0; i < IMAGES; i++) {
        int rank = 0;
        while (rank < CLASSES && numbers[rank] != ranks[i])
            rank++;
        ranks[i] = rank;
    }
    run_close(run);
    data.classes = CLASSES;
}

static void noise_and_tasks_ignore_how_classes_are_numbered(void **state) {
    (void)state;
    const int dense[] = {0, 1, 2, 3}, sparse[] = {1, 3, 4, 7};
    const char *const cases[][2] = {
        {"label_noise=0.6", "label_noise=0.6; layers=fc8"},
        {"label_noise=0.6; tasks=0-2 3", "label_noise=0.6; layers=fc8; tasks=0-5 6-7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int want[IMAGES], got[IMAGES];
        noisy_ranks(dense, cases[i][0], want);
        noisy_ranks(sparse, cases[i][1], got);
        assert_memory_equal(got, want, sizeof want);
    }
    data.classes = 8;
    run_close(open_run("tasks=1,3 4,7; task_outputs=shared; layers=fc2"));
    Error error;
    assert_null(try_open("tasks=0-3 4-7; task_outputs=shared", &error));
    assert_bad_input(&error, "tasks has 0, which is no image's label");
    data.classes = CLASSES;
}

static void validation_leaves_every_class_an_image(void **state) {
    (void)state;
    int mended = 0;
    for (int rare = 0; rare < 20; rare++) {
        for (int i = 0; i < IMAGES; i++)
            labels[i] = i == rare ? 3 : i % 3;
        Run *run = open_run("validation=200; data=files");
        int trained[CLASSES], held_out[CLASSES];
        count_classes(run, SPLIT_TRAIN, trained);
        count_classes(run, SPLIT_VALIDATION, held_out);
        assert_true(trained[3] == 1 && held_out[3] == 0 && run_images(run, SPLIT_VALIDATION) == 200);
        mended += !keeps_its_id(run);
        run_close(run);
    }
    assert_true(mended > 0 && mended < 20); /* only where the draw had taken it */
    Error error;
    assert_null(try_open("validation=397; data=files", &error));
    assert_bad_input(&error, "leaves some class none");
    assert_null(try_open("validation=200; per_class=2; data=files", &error));
    assert_bad_input(&error, "class 3 has only 1");
}

/* With no way down, the images whose labels are hidden can teach DBPC nothing. */
static void hidden_labels_teach_nothing(void **state) {
    (void)state;
    make_alternating();
    Run *few =
        open_run("labels_per_class=2; beta_r=0; init_gain=0; output=linear; lr_w=0.1; linear_probe=1000");
    Run *control = open_run("per_class=2");
    assert_int_equal(run_images(few, SPLIT_TRAIN), IMAGES);
    /* A labelled image lights its class's pixel. Any other lights the next class's, and would outvote them.
     */
    memset(pixels, 0, sizeof pixels);
    bool labelled[IMAGES] = {0};
    for (int i = 0; i < run_images(control, SPLIT_TRAIN); i++)
        labelled[run_image_index(control, SPLIT_TRAIN, i)] = true;
    for (int i = 0; i < IMAGES; i++)
        pixels[i * SIDE * SIDE + (labels[i] + !labelled[i]) % CLASSES] = 255;
    Error error;
    assert_true(run_epoch(few, NULL, NULL, &error) && run_epoch(few, NULL, NULL, &error));
    assert_close(metrics_last(run_metrics(few), SPLIT_TEST, "accuracy", 0), 100.0 * 2 * CLASSES / IMAGES,
                 1e-9);
    assert_close(metrics_last(run_metrics(few), SPLIT_TEST, "linear_accuracy", 1),
                 100.0 * 2 * CLASSES / IMAGES, 1e-9);
    memset(pixels, 0, sizeof pixels);
    run_close(few);
    run_close(control);
}

/* Each class lights a pixel of its own, so a class is learnt exactly when it has been trained on. */
static void tasks_take_their_turns(void **state) {
    (void)state;
    make_alternating();
    for (int i = 0; i < IMAGES; i++)
        pixels[i * SIDE * SIDE + labels[i]] = 255;
    const char *const cases[] = {"tasks=2-3 0-1", "tasks=3,0 1, 2; task_outputs=shared; layers=fc2"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char words[128];
        snprintf(words, sizeof words, "rule=backprop; init_gain=0; lr_w=0.1; %s", cases[i]);
        Run *run = open_run(words);
        Error error;
        for (int epoch = 1; epoch <= 2; epoch++) {
            assert_true(run_epoch(run, NULL, NULL, &error));
            assert_close(metrics_last(run_metrics(run), SPLIT_TEST, "accuracy_task1", 0), 100, 0);
            assert_close(metrics_last(run_metrics(run), SPLIT_TEST, "accuracy_task2", 0), 50 * epoch, 0);
        }
        run_close(run);
    }
}

static void tasks_that_do_not_fit_are_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"tasks=0-1 2", "leaves out class 3"},
        {"tasks=0-1 2-4", "class 4"},
        {"tasks=0 1 2-3", "last of the 3 tasks"},
        {"tasks=0-1 2-3; task_epochs=2", "last of the 2 tasks"},
        {"tasks=0-2 2-3", "class 2 twice"},
        {"tasks=0-3", "at least two"},
        {"tasks=1-0 2", "must list"},
        {"tasks=0,1, ", "must list"},
        {"tasks=0 1x", "must list"},
        {"tasks=0 99999999999999999999", "must list"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        json_auto_t *given = settings_from("layers=fc9; epochs=2; %s", cases[i][0]);
        json_auto_t *settings = config_resolve(given, NULL, &error);
        assert_false(settings && config_plan(settings, &data, &(RunPlan){0}, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_keeps_every_class_in_its_share),
        cmocka_unit_test(fair_first_images_stay),
        cmocka_unit_test(a_few_of_mnists_test_images_have_every_digit),
        cmocka_unit_test(a_preview_is_a_fair_sample_too),
        cmocka_unit_test(a_description_plans_as_the_data_does),
        cmocka_unit_test(few_images_are_drawn_by_the_seed),
        cmocka_unit_test(noise_changes_only_training_labels),
        cmocka_unit_test(noise_and_tasks_ignore_how_classes_are_numbered),
        cmocka_unit_test(validation_leaves_every_class_an_image),
        cmocka_unit_test(hidden_labels_teach_nothing),
        cmocka_unit_test(tasks_take_their_turns),
        cmocka_unit_test(tasks_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
