/* The settings that say what is measured, and how. */
#include "run/state.h"

const Setting measuring_settings[] = {
    {"readout", SETTING_CHOICE, "forward", "How a test image is classified. Some rules have further choices.",
     .choices = "forward", .traits = AT_TEST_TIME},
    {"preview", SETTING_INTEGER, "1000",
     "The number of images that are reconstructed after each epoch but the last. They are chosen as for "
     "`test_limit`. 0 means all.",
     .high = 2e9,
     .needs =
         "training fill=rule|reconstructing|occlusion|missing|hide!=none epochs!=1|measure_every|patience",
     .examples = "2; 3"},
    {"probes", SETTING_WORDS, "",
     "Further measurements after each epoch, which look at the rule and change no weight.",
     .choices = "energy angle equilibrium dead cost"},
    {"hide", SETTING_CHOICE, "none", "Hides this half of each validation and test image.",
     .choices = HALF_NAMES, .label = "Hidden half", .traits = AT_TEST_TIME | ALTERS_TEST_IMAGES},
    {"fill", SETTING_CHOICE, "zero",
     "What replaces hidden pixels. `zero` is black, and `mean` is the mean training image. `neighbours` "
     "averages the known pixels within three, weighted by distance^-4. `settle` infers them, starting from "
     "black. `rule` asks the rule's own readout.",
     .choices = "zero mean neighbours settle rule", .traits = AT_TEST_TIME,
     .needs = "occlusion|missing|hide!=none|fill=rule"},
    {"fill_layer", SETTING_INTEGER, "2",
     "An image that is filled in or generated settles until it matches its reconstruction from this layer.",
     2, .high = MAX_LINKS + 1, .traits = AT_TEST_TIME, .needs = "filling|generate=settle",
     .examples = "2; 3"},
    {"reconstruct", SETTING_CHOICE, "feedback",
     "How an image is reconstructed from a layer. `feedback` takes one pass down. `settle` holds the layer, "
     "and infers the image.",
     .choices = "feedback settle", .traits = AT_TEST_TIME},
    {"generate", SETTING_CHOICE, "auto",
     "How an image is generated from each label. `feedback` and `settle` are as for `reconstruct`. `auto` is "
     "the rule's own way, if it has one.",
     .choices = "auto feedback settle", .traits = AT_TEST_TIME},
    {"settle_limit", SETTING_INTEGER, "2000", "The most iterations that an image may take to settle.", 1,
     .high = 100000, .traits = AT_TEST_TIME, .needs = "filling|reconstruct=settle|generate=settle",
     .examples = "2; 3"},
    {"settle_tolerance", SETTING_REAL, "1e-6",
     "Settling ends once the held layer's squared error is under this share of its squared activity.",
     .high = 1, .traits = AT_TEST_TIME, .needs = "reconstruct=settle|generate=settle", .examples = "0; 0.5"},
    {"reconstruct_limit", SETTING_INTEGER, "0",
     "Reconstructs at most this many images of a split, after the last epoch too. 0 means all.", .high = 2e9,
     .traits = AT_TEST_TIME, .examples = "0; 3"},
    {"skip", SETTING_WORDS, "",
     "What the run does not measure. With `test`, it never looks at the test split. With `reconstructions`, "
     "it scores none, but still stores a few pictures.",
     .choices = "test reconstructions"},
    {"linear_probe", SETTING_INTEGER, "0",
     "At the end, fits a linear classifier to each layer, on this many training images.", .high = 2e9,
     .traits = AT_TEST_TIME, .examples = "0; 10"},
    {"pca", SETTING_INTEGER, "0",
     "At the end, fits PCA to this many training images, as a baseline. It has a component for each unit of "
     "the last layer.",
     .high = 2e9, .traits = AT_TEST_TIME, .examples = "0; 10"},
    {"recall", SETTING_INTEGER, "0",
     "At the end, reconstructs this many training images, from the first on. The cues have the noise or the "
     "hidden pixels that are set.",
     .high = 2e9, .label = "Images to recall", .traits = AT_TEST_TIME, .examples = "0; 3"},
    {"recall_tolerance", SETTING_REAL, "0.005",
     "An image counts as recalled if its mean squared error is under this.", .high = 1,
     .traits = AT_TEST_TIME, .needs = "recall", .examples = "0.005; 0.08"},
    {0},
};
