#include "data/samples.h"

#include "base/memory.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const Encoding BYTES = {.type = ">u1", .white = 255};
static Dataset digits;

static void any_type_and_shape_comes_back(void **state) {
    (void)state;
    const Encoding encodings[] = {BYTES,
                                  {.type = ">i2", .white = 255},
                                  {.type = ">i4", .white = 255},
                                  {.type = ">f4", .white = 1},
                                  {.type = ">f8", .white = 255}};
    for (int seed = 0; seed < 40; seed++) {
        Random random = sample_stream(seed);
        const Shape shape = {seed % 3 ? 1 : 3, 4 + random_below(&random, 9), 4 + random_below(&random, 9)};
        Dataset dataset = sample_dataset(&random, shape);
        const Encoding how = encodings[seed % COUNT_OF(encodings)];
        const char *images = sample_path("any/train-images.idx3-ubyte");
        sample_idx(images, sample_path("any/train-labels.idx1-ubyte"), shape, &dataset.train, how);
        sample_idx(sample_path("any/test-images.gz"), sample_path("any/test-labels"), shape, &dataset.test,
                   how);
        if (seed % 2)
            sample_gzip(images, images);
        assert_loads_as(scratch_path("any"), "", &dataset);
        dataset_free(&dataset);
    }
}

static void torchvision_keeps_packed_copies_and_several_sets(void **state) {
    (void)state;
    sample_idx_folder("root/MNIST/raw", &digits);
    sample_gzip(sample_path("root/MNIST/raw/train-images-idx3-ubyte"),
                sample_path("root/MNIST/raw/train-images-idx3-ubyte.gz"));
    sample_text("root/MNIST/README.txt", "notes");
    assert_loads_as(scratch_path("root/"), "", &digits);

    Random random = sample_stream(2);
    Dataset other = sample_dataset(&random, digits.shape);
    sample_idx_folder("root/KMNIST/raw", &other);
    assert_refused(scratch_path("root"), "", "KMNIST/raw/t", "data_select");
    assert_loads_as(scratch_path("root"), "data_select=mnist", &digits);
    assert_loads_as(scratch_path("root"), "data_select=KMNIST", &other);
    assert_refused(scratch_path("root"), "data_select=qmnist", "root", "no data file has 'qmnist'");
    dataset_free(&other);
}

static void emnist_is_turned_upright(void **state) {
    (void)state;
    const Encoding turned = {.type = ">u1", .white = 255, .transposed = true};
    const char *sets[] = {"letters", "mnist"}, *splits[] = {"train", "test"};
    for (int i = 0; i < 4; i++)
        sample_idx(sample_path("e/emnist-%s-%s-images-idx3-ubyte", sets[i / 2], splits[i % 2]),
                   sample_path("e/emnist-%s-%s-labels-idx1-ubyte", sets[i / 2], splits[i % 2]), digits.shape,
                   i % 2 ? &digits.test : &digits.train, turned);
    assert_refused(scratch_path("e"), "", "emnist-letters", "data_select");
    assert_loads_as(scratch_path("e"), "data_select=mnist", &digits);
    Dataset stored = sample_load(scratch_path("e"), "data_select=letters data_transpose=no");
    assert_int_equal(stored.shape.height, digits.shape.width);
    dataset_free(&stored);
}

static void qmnist_has_the_class_in_its_first_column(void **state) {
    (void)state;
    const char *folder = sample_idx_folder("q", &digits);
    uint8_t file[12 + 32 * 16] = {0, 0, 0x0c, 2, 0, 0, 0, (uint8_t)digits.test.count, 0, 0, 0, 8};
    for (int i = 0; i < digits.test.count; i++) {
        memset(file + 12 + 32 * i + 4, 7, 28);
        file[12 + 32 * i + 3] = (uint8_t)digits.test.labels[i];
    }
    unlink(sample_path("q/t10k-labels-idx1-ubyte"));
    sample_write(sample_path("q/qmnist-test-labels-idx2-int"), file, 12 + 32 * (size_t)digits.test.count);
    sample_text("q/qmnist-test-labels.tsv", "1\t2\t3\n");
    assert_loads_as(folder, "", &digits);

    memset(file + 12, 0, sizeof file - 12); /* one-hot rows of the same type and size */
    for (int i = 0; i < digits.test.count; i++)
        file[12 + 32 * i + 4 * digits.test.labels[i] + 3] = 1;
    sample_write(sample_path("q/qmnist-test-labels-idx2-int"), file, 12 + 32 * (size_t)digits.test.count);
    assert_loads_as(folder, "", &digits);
}

static void faults_name_the_file_and_the_cause(void **state) {
    (void)state;
    const char *folder = sample_idx_folder("bad", &digits),
               *images = sample_path("bad/train-images-idx3-ubyte");
    assert_int_equal(truncate(images, 100), 0);
    assert_refused(folder, "", images, "cut short");
    assert_int_equal(truncate(images, 5000), 0);
    assert_refused(folder, "", images, "longer than its header");
    sample_write(images, "\0\0\x08\3\x05\0\0\0\0\0\1\0\0\0\1\0", 16);
    assert_refused(folder, "", images, "claims 5497558138880 bytes");
    sample_text("bad/train-images-idx3-ubyte", "\n<!DOCTYPE html><title>404</title>");
    assert_refused(folder, "", images, "HTML");
    unlink(images);
    assert_refused(folder, "", "train-labels", "no file of images");

    sample_idx_folder("bad", &digits);
    const char *labels = sample_path("bad/t10k-labels-idx1-ubyte");
    sample_write(labels, "\0\0\x08\1\0\0\0\2\1\1", 10);
    assert_refused(folder, "", labels, "counts disagree");
    unlink(labels);
    assert_refused(folder, "", "t10k-images", "file of labels is missing");
    assert_refused(images, "", images, "no labels");
    assert_refused(scratch_path("absent"), "", "absent", "no file or folder");
}

static void images_beyond_the_memory_are_refused(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the sanitizer cannot live under a limit on address space */
#endif
    const char *path = sample_path("huge/train-images");
    sample_write(path, "\0\0\x08\3\0\1\0\0\0\0\1\0\0\0\1\0", 16);
    assert_int_equal(truncate(path, 16 + (1L << 32)), 0);
    struct rlimit old;
    getrlimit(RLIMIT_AS, &old);
    setrlimit(RLIMIT_AS, &(struct rlimit){1L << 30, old.rlim_max});
    assert_refused(scratch_path("huge"), "", path, "a third of the memory");
    setrlimit(RLIMIT_AS, &old);
}

static void damage_is_survived(void **state) {
    (void)state;
    const char *folder = sample_idx_folder("damaged", &digits),
               *images = sample_path("damaged/t10k-images-idx3-ubyte");
    assert_survives_damage(folder, images, true);
    assert_survives_damage(folder, sample_path("damaged/train-labels-idx1-ubyte"), true);
    sample_gzip(images, images);
    assert_survives_damage(folder, images, true);
}

/* Larger than zlib's buffer, so that the last read ends exactly where the pixels do. */
static void a_lost_gzip_trailer_shows(void **state) {
    (void)state;
    Random random = sample_stream(4);
    Dataset dataset = sample_dataset(&random, (Shape){1, 300, 300});
    const char *folder = sample_idx_folder("trailer", &dataset),
               *images = sample_path("trailer/train-images-idx3-ubyte");
    sample_gzip(images, images);
    struct stat status;
    assert_int_equal(stat(images, &status), 0);
    assert_int_equal(truncate(images, status.st_size - 4), 0);
    assert_refused(folder, "", images, "cut short");
    dataset_free(&dataset);
}

static void cifar_batches_are_joined(void **state) {
    (void)state;
    Random random = sample_stream(3);
    Dataset dataset = sample_dataset(&random, (Shape){3, 32, 32});
    for (int hundred = 0; hundred <= 1; hundred++) {
        for (int i = 0; i < dataset.train.count + dataset.test.count; i++) {
            const bool test = i >= dataset.train.count;
            const Images *images = test ? &dataset.test : &dataset.train;
            const int index = test ? i - dataset.train.count : i;
            FILE *file = fopen(hundred ? sample_path("c100/%s.bin", test ? "test" : "train")
                               : test  ? sample_path("c10/test_batch.bin")
                                       : sample_path("c10/data_batch_%d.bin", 1 + i / 3),
                               "ab");
            if (hundred)
                fputc(19, file);
            fputc(images->labels[index], file);
            fwrite(images->pixels + index * 3072, 1, 3072, file);
            fclose(file);
        }
        assert_loads_as(scratch_path(hundred ? "c100" : "c10"), "", &dataset);
    }
    dataset_free(&dataset);
    dataset = sample_load(scratch_path("c100"), "data_label=coarse");
    assert_int_equal(dataset.classes, 20);
    dataset_free(&dataset);

    const char *batch = sample_path("c10/test_batch.bin");
    assert_survives_damage(scratch_path("c10"), batch, false);
    sample_write(batch, (uint8_t[3073]){10}, 3073);
    assert_refused(scratch_path("c10"), "", batch, "label 10 is out of range");
    sample_write(batch, (uint8_t[3000]){1}, 3000);
    assert_refused(scratch_path("c10"), "", batch, "cut short");
    sample_text("py/data_batch_1", "\x80\2}q");
    assert_refused(scratch_path("py"), "", "data_batch_1", "binary version");
}

int main(void) {
    Random random = sample_stream(1);
    digits = sample_dataset(&random, (Shape){1, 6, 5});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_type_and_shape_comes_back),
        cmocka_unit_test(torchvision_keeps_packed_copies_and_several_sets),
        cmocka_unit_test(emnist_is_turned_upright),
        cmocka_unit_test(qmnist_has_the_class_in_its_first_column),
        cmocka_unit_test(faults_name_the_file_and_the_cause),
        cmocka_unit_test(images_beyond_the_memory_are_refused),
        cmocka_unit_test(damage_is_survived),
        cmocka_unit_test(a_lost_gzip_trailer_shows),
        cmocka_unit_test(cifar_batches_are_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
