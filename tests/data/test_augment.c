#include "data/samples.h"

#include "data/augment.h"

#include <math.h>
#include <string.h>

enum { HEIGHT = 20, WIDTH = 28, AREA = HEIGHT * WIDTH };
static const Shape SHAPE = {2, HEIGHT, WIDTH};

static void augment(const Augmentation *how, Random *random, Shape shape, const uint8_t *image,
                    uint8_t *out) {
    memmove(out, warp_image(augment_draw(how, random, shape), shape, shape, image, out), shape_size(shape));
}

static bool inside(int row, int column) {
    return row >= 0 && row < HEIGHT && column >= 0 && column < WIDTH;
}

/* The changes one after another, in floating point, from the same draws. */
static void augment_plainly(const Augmentation *how, Random random, const uint8_t *image, uint8_t *out) {
    const int right = (int)rint(how->translate * WIDTH * random_uniform(&random, -1, 1));
    const int down = (int)rint(how->translate * HEIGHT * random_uniform(&random, -1, 1));
    const double angle = how->rotate * M_PI / 180 * random_uniform(&random, -1, 1);
    const bool mirrored = random_below(&random, 2) && how->flip;
    uint8_t shifted[2 * AREA];
    for (int i = 0; i < 2 * AREA; i++)
        shifted[i] = inside(i % AREA / WIDTH - down, i % WIDTH - right) ? image[i - down * WIDTH - right] : 0;
    for (int i = 0; i < 2 * AREA; i++) {
        const int y = i % AREA / WIDTH, x = i % WIDTH;
        const double u = x - (WIDTH - 1) / 2.0, v = y - (HEIGHT - 1) / 2.0;
        const int column = (int)floor(u * cos(angle) - v * sin(angle) + WIDTH / 2.0);
        const int row = (int)floor(u * sin(angle) + v * cos(angle) + HEIGHT / 2.0);
        out[mirrored ? i - x + WIDTH - 1 - x : i] =
            inside(row, column) ? shifted[i / AREA * AREA + row * WIDTH + column] : 0;
    }
}

static void one_pass_equals_a_shift_then_a_turn(void **state) {
    (void)state;
    const Augmentation settings[] = {{0, 0, false}, {1, 0, true}, {0.1, 10, false}, {0.5, 180, true}};
    for (int seed = 0; seed < 400; seed++) {
        const Augmentation *how = &settings[seed % 4];
        Random random = sample_stream(seed);
        uint8_t image[2 * AREA], got[2 * AREA], want[2 * AREA];
        for (int i = 0; i < 2 * AREA; i++)
            image[i] = (uint8_t)(1 + random_below(&random, 255));
        augment_plainly(how, random, image, want);
        augment(how, &random, SHAPE, image, got);
        int differences = 0;
        for (int i = 0; i < 2 * AREA; i++)
            differences += got[i] != want[i];
        assert_in_range(differences, 0, how->rotate ? 16 : 0); /* fixed point may tip a pixel on a boundary */
    }
}

static void shifts_are_spread_as_in_torchvision(void **state) {
    (void)state;
    enum { TRIALS = 20000 };
    uint8_t image[WIDTH] = {[14] = 1}, out[WIDTH];
    double shares[WIDTH] = {0};
    Random random = sample_stream(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        augment(&(Augmentation){.translate = 0.1}, &random, (Shape){1, 1, WIDTH}, image, out);
        for (int i = 0; i < WIDTH; i++)
            shares[i] += (double)out[i] / TRIALS;
    }
    for (int shift = -3; shift <= 3; shift++)
        assert_close(shares[14 + shift], shift * shift == 9 ? 0.054 : 0.179, 0.01);
}

static void corruption_has_the_stated_strength(void **state) {
    (void)state;
    uint8_t image[2 * AREA], out[2 * AREA];
    memset(image, 128, sizeof image);
    Random random = sample_stream(1);
    corrupt_image(&(Corruption){.occlusion = 0.5}, &random, SHAPE, image, out);
    int black = 0;
    for (int i = 0; i < 2 * AREA; i++)
        black += out[i] == 0;
    assert_int_equal(black, 2 * AREA / 4);
    corrupt_image(&(Corruption){.noise = 0.1}, &random, SHAPE, image, out);
    double variance = 0;
    for (int i = 0; i < 2 * AREA; i++)
        variance += pow((out[i] - 128) / 255.0, 2) / (2 * AREA);
    assert_close(sqrt(variance), 0.1, 0.01);
}

/* As padding by `reach` less the trim, and cutting the window at a uniform offset. */
static void check_crops(int reach, int trim) {
    enum { DRAWS = 5000, SIDE = 6 };
    const Shape shape = {2, SIDE, SIDE}, stored = {2, SIDE + 2 * trim, SIDE + 2 * trim};
    uint8_t image[200], got[2 * SIDE * SIDE], want[2 * SIDE * SIDE];
    for (int i = 0; i < 200; i++)
        image[i] = (uint8_t)(i + 1);
    const int offsets = 2 * reach + 1;
    int counts[25] = {0}, matched = 0;
    for (int seed = 0; seed < DRAWS; seed++) {
        Random random = sample_stream(seed);
        const Warp warp = augment_draw(&(Augmentation){.crop_shift = reach, .trim = trim}, &random, shape);
        memmove(got, warp_image(warp, shape, stored, image, got), sizeof got);
        for (int offset = 0; offset < offsets * offsets; offset++) {
            for (int i = 0; i < 2 * SIDE * SIDE; i++) {
                const int row = i / SIDE % SIDE + trim + offset / offsets - reach;
                const int column = i % SIDE + trim + offset % offsets - reach;
                const bool within = row >= 0 && row < stored.height && column >= 0 && column < stored.width;
                want[i] =
                    within ? image[(i / (SIDE * SIDE) * stored.height + row) * stored.width + column] : 0;
            }
            if (memcmp(got, want, sizeof got) == 0)
                counts[offset]++, matched++;
        }
    }
    assert_int_equal(matched, DRAWS);
    const double expected = (double)DRAWS / (offsets * offsets);
    for (int offset = 0; offset < offsets * offsets; offset++)
        assert_true(fabs(counts[offset] - expected) < 4 * sqrt(expected));
}

static void every_crop_is_equally_likely(void **state) {
    (void)state;
    check_crops(2, 0);
    check_crops(2, 2);
    check_crops(2, 1);
    check_crops(0, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_crop_is_equally_likely),
        cmocka_unit_test(one_pass_equals_a_shift_then_a_turn),
        cmocka_unit_test(shifts_are_spread_as_in_torchvision),
        cmocka_unit_test(corruption_has_the_stated_strength),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
