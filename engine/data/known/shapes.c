/* Dolgikh's paper gives the kinds and the training counts, and says that figures are centred and upright. It
 * gives shapes1 two exemplars of each kind, and shapes2 its 64 pixels and figures from 0.3 to 1.0 of that
 * size. The rest is ours: the other sets' sizes, equal shares of the kinds, the intensities, the hard edges,
 * the stripes and the test splits.
 *
 * All in integers, so that a seed gives the same images on every machine. */
#include "data/known/known.h"

#include "base/random.h"

enum { SIDE = 64, TRAIN_PER_TEST = 4, LIGHTEST_BACKGROUND = 100, LEAST_CONTRAST = 50 };

typedef enum { FIGURE_NONE, FIGURE_CIRCLE, FIGURE_TRIANGLE, FIGURE_STRIPE } Figure;
typedef enum { CHANNEL_RED = 0, CHANNEL_GREY = 0, CHANNEL_BLUE = 2 } Channel;

typedef struct {
    Figure figure;
    Channel channel;
    int smallest, largest; /* in pixels */
} Kind;

static const Kind grey_kinds[] = {
    {FIGURE_CIRCLE, CHANNEL_GREY, 20, SIDE},
    {FIGURE_TRIANGLE, CHANNEL_GREY, 20, SIDE},
    {FIGURE_NONE, CHANNEL_GREY, 0, 0},
};

static const Kind colour_kinds[] = {
    {FIGURE_CIRCLE, CHANNEL_RED, 20, SIDE},   {FIGURE_CIRCLE, CHANNEL_BLUE, 20, SIDE},
    {FIGURE_TRIANGLE, CHANNEL_RED, 20, SIDE}, {FIGURE_TRIANGLE, CHANNEL_BLUE, 20, SIDE},
    {FIGURE_STRIPE, CHANNEL_RED, 26, 38},     {FIGURE_STRIPE, CHANNEL_BLUE, 7, 12},
    {FIGURE_NONE, CHANNEL_GREY, 0, 0},
};

typedef struct {
    const char *name;
    int train_count, channels;
    const Kind *kinds;
    int kind_count;
    int exemplars; /* of each kind; 0 to draw every image afresh */
} Recipe;

static const Recipe recipes[] = {
    {"shapes1", 600, 1, grey_kinds, COUNT_OF(grey_kinds), 2},
    {"shapes2", 1000, 1, grey_kinds, COUNT_OF(grey_kinds), 0},
    {"shapes_c", 1200, 3, colour_kinds, COUNT_OF(colour_kinds), 0},
};

static const Recipe *find_recipe(const char *name) {
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (strcmp(recipes[i].name, name) == 0)
            return &recipes[i];
    return NULL;
}

bool shapes_exist(const char *name) {
    return find_recipe(name);
}

/* x and y are in half pixels from the centre, with y down, so the figure reaches `size` each way. */
static bool covers(Figure figure, int size, int x, int y) {
    switch (figure) {
    case FIGURE_CIRCLE:
        return x * x + y * y <= size * size;
    case FIGURE_TRIANGLE:
        return y <= size && 2 * abs(x) <= y + size;
    case FIGURE_STRIPE:
        return abs(y) <= size;
    default:
        return false;
    }
}

static int random_between(Random *random, int low, int high) {
    return low + random_below(random, high - low + 1);
}

static void draw(const Kind *kind, int channels, Random *random, uint8_t *image) {
    const int size = random_between(random, kind->smallest, kind->largest);
    const int background = random_between(random, 0, LIGHTEST_BACKGROUND);
    const int foreground = random_between(random, background + LEAST_CONTRAST, 255);
    memset(image, background, (size_t)channels * SIDE * SIDE);
    uint8_t *plane = image + (size_t)kind->channel * SIDE * SIDE;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            if (covers(kind->figure, size, 2 * column + 1 - SIDE, 2 * row + 1 - SIDE))
                plane[row * SIDE + column] = (uint8_t)foreground;
}

static Images draw_split(const Recipe *recipe, uint64_t seed, int first, int count) {
    const size_t size = (size_t)recipe->channels * SIDE * SIDE;
    Images images = {count, allocate(count, size), allocate(count, sizeof(int)),
                     .shape = {recipe->channels, SIDE, SIDE}};
    for (int i = 0; i < count; i++) {
        const int item = recipe->exemplars ? i % (recipe->exemplars * recipe->kind_count) : first + i;
        Random random = random_stream(seed, RANDOM_SHAPES, (uint64_t)(recipe - recipes), (uint64_t)item);
        images.labels[i] = i % recipe->kind_count;
        draw(&recipe->kinds[images.labels[i]], recipe->channels, &random, images.pixels + i * size);
    }
    return images;
}

void shapes_generate(const char *name, uint64_t seed, Dataset *dataset) {
    const Recipe *recipe = find_recipe(name);
    dataset->train = draw_split(recipe, seed, 0, recipe->train_count);
    dataset->test = draw_split(recipe, seed, recipe->train_count, recipe->train_count / TRAIN_PER_TEST);
}
