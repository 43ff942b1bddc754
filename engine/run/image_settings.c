/* The settings that choose a run's images and labels, and change them on their way in. */
#include "run/state.h"

const Setting image_settings[] = {
    {"validation", SETTING_INTEGER, "0",
     "Holds out this many training images as the validation split. They are drawn at random, and are the "
     "same for every seed.",
     .high = 2e9, .traits = OF_THE_SPLIT, .examples = "0; 4; 10"},
    {"train_limit", SETTING_INTEGER, "0",
     "Uses at most this many training images. They are the first ones, if those are a fair sample of the "
     "classes. 0 means all.",
     .high = 2e9, .label = "Training images", .traits = SIZE_OF_RUN, .needs = "train_limited",
     .examples = "0; 20; 100"},
    {"test_limit", SETTING_INTEGER, "0",
     "Uses at most this many test images, chosen as for `train_limit`. 0 means all.", .high = 2e9,
     .label = "Test images", .traits = SIZE_OF_RUN | OF_THE_SPLIT, .needs = "test_limited",
     .examples = "0; 10; 100"},
    {"per_class", SETTING_INTEGER, "0",
     "Trains on this many images of each class, which the seed draws. A seed's smaller draws are part of its "
     "larger ones. 0 means all.",
     .high = 2e9, .traits = OF_THE_SPLIT, .examples = "0; 1"},
    {"labels_per_class", SETTING_INTEGER, "0",
     "Only this many training images of each class keep their label. The others still train whatever needs "
     "no label. 0 means all.",
     .high = 2e9, .label = "Labels per class", .traits = OF_THE_SPLIT, .examples = "0; 1"},
    {"label_noise", SETTING_REAL, "0",
     "The chance that a training image gets the label of another class. Training metrics use the wrong "
     "labels too.",
     .high = 1, .needs = "training|linear_probe classifying|linear_probe", .examples = "0; 0.5"},
    {"tasks", SETTING_TEXT, "", "Groups of classes that are learnt one after another, such as \"0-4 5-9\".",
     .examples = "; 0-4 5-9", .spans_run = "tasks !task_epochs"},
    {"task_epochs", SETTING_INTEGER, "0",
     "The tasks take turns of this many epochs each. With 0, each task has one turn, and they share the "
     "epochs evenly.",
     .high = 100000, .needs = "training tasks", .examples = "0; 1"},
    {"task_outputs", SETTING_CHOICE, "separate",
     "With `shared`, the tasks share the output units: the first class of every task uses the first unit, "
     "and so on.",
     .choices = "separate shared", .needs = "tasks"},
    {"translate", SETTING_REAL, "0",
     "Moves each training image by up to this share of its side. The shift is rounded to whole pixels, so "
     "the largest is less likely.",
     .high = 1, .label = "Largest shift", .traits = BETWEEN_EPOCHS, .needs = "training",
     .examples = "0; 0.1"},
    {"crop_shift", SETTING_INTEGER, "0",
     "Moves each training image by up to this many pixels each way. All shifts are equally likely, as in a "
     "random crop after padding.",
     .high = LONGEST_SIDE, .label = "Largest shift of the crop", .traits = BETWEEN_EPOCHS,
     .needs = "training", .examples = "0; 1"},
    {"rotate", SETTING_REAL, "0", "Turns each training image by up to this many degrees.", .high = 180,
     .label = "Rotation (°)", .traits = BETWEEN_EPOCHS, .needs = "training", .examples = "0; 10"},
    {"flip", SETTING_FLAG, "false", .help = "Mirrors half of the training images.", .needs = "training"},
    {"input_mean", SETTING_REAL, "0",
     "The network sees (intensity - input_mean) / input_std, where intensities run from 0 to 1.", -100,
     .high = 100, .varies = VARIES_BY_CHANNEL, .examples = "0; 0.5"},
    {"input_std", SETTING_REAL, "1", "Divides the intensities, after `input_mean` is subtracted.", 1e-6,
     .high = 1e6, .varies = VARIES_BY_CHANNEL, .examples = "0.5; 1"},
    {"noise", SETTING_REAL, "0",
     "Adds noise of this standard deviation to the validation and test images. The intensities are then "
     "clipped to the range from 0 to 1.",
     .high = 10, .label = "Noise deviation", .symbol = "σ",
     .traits = AT_TEST_TIME | BETWEEN_EPOCHS | ALTERS_TEST_IMAGES, .examples = "0; 0.2"},
    {"occlusion", SETTING_REAL, "0",
     "Hides a square of each validation and test image. The square's side is this share of the image's.",
     .high = 1, .label = "Occluded share of the side", .short_label = "occlusion",
     .traits = AT_TEST_TIME | BETWEEN_EPOCHS | ALTERS_TEST_IMAGES, .examples = "0; 0.5"},
    {"missing", SETTING_REAL, "0",
     "Hides this share of the pixels of each validation and test image, at random.", .high = 1,
     .label = "Share of pixels missing", .short_label = "missing",
     .traits = AT_TEST_TIME | ALTERS_TEST_IMAGES, .examples = "0; 0.5"},
    {0},
};
