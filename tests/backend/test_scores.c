/* The single-precision SSIM against its definition, on colour images that are not square. */
#include "backend/images.h"
#include "support/backends.h"
#include "support/numbers.h"

enum { CHANNELS = 3, HEIGHT = 13, WIDTH = 17, SIZE = CHANNELS * HEIGHT * WIDTH };

static double window_ssim(const uint8_t *x, const float *y) {
    double total = 0, mx = 0, my = 0, xx = 0, yy = 0, xy = 0;
    for (int row = 0; row < 11; row++)
        for (int column = 0; column < 11; column++) {
            const double weight = exp(-(pow(row - 5, 2) + pow(column - 5, 2)) / 4.5);
            const double a = x[row * WIDTH + column] / 255.0, b = fmin(fmax(y[row * WIDTH + column], 0), 1);
            total += weight;
            mx += weight * a;
            my += weight * b;
            xx += weight * a * a;
            yy += weight * b * b;
            xy += weight * a * b;
        }
    mx /= total;
    my /= total;
    return (2 * mx * my + 1e-4) * (2 * (xy / total - mx * my) + 9e-4) /
           ((mx * mx + my * my + 1e-4) * ((xx + yy) / total - mx * mx - my * my + 9e-4));
}

static void scores_follow_their_definitions(void **state) {
    (void)state;
    Random random = random_stream(1, RANDOM_TEST, 0, 0);
    uint8_t image[SIZE];
    float copy[SIZE];
    double squared_error = 0, ssim = 0;
    for (int i = 0; i < SIZE; i++) {
        image[i] = (uint8_t)random_below(&random, 256);
        copy[i] = (float)(image[i] / 255.0 + 0.3 * random_normal(&random));
        squared_error += pow(fmin(fmax(copy[i], 0), 1) - image[i] / 255.0, 2) / SIZE;
    }
    for (int i = 0; i < SIZE; i++)
        if (i % WIDTH <= WIDTH - 11 && i / WIDTH % HEIGHT <= HEIGHT - 11)
            ssim += window_ssim(image + i, copy + i) / (CHANNELS * (HEIGHT - 10) * (WIDTH - 10));
    const Shape shape = {CHANNELS, HEIGHT, WIDTH};
    const Slice slice = {open_backend("", (Workload){1, true, false}), .samples = 1};
    const ImageSet image_set =
        image_set_share(slice.backend, (ImageSet){image, shape, 1, {{0, 1}, {0, 1}, {0, 1}}});
    Scorer *scorer = scorer_create(slice.backend, shape, 1);
    Tensor *tensor = tensor_create(slice.backend, shape);
    Score scores[2];
    tensor_write(&slice, tensor, copy);
    scorer_add(&slice, scorer, tensor);
    scorer_finish(&slice, scorer, &image_set, &(Pick){0}, scores);
    assert_close(scores[1].squared_error[SCALE_PIXELS], squared_error, 1e-7);
    assert_close(scores[1].ssim[SCALE_PIXELS], ssim, 1e-5);
    assert_close(psnr(0.01), 20, 1e-12);
    assert_close(psnr(0), 100, 0);
    backend_destroy(slice.backend);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scores_follow_their_definitions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
