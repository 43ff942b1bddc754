/* What `dbpc bench` times. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *preset;   /* or NULL */
    const char *settings; /* key=value, separated by semicolons */
    const char *torch;    /* a script in tests/peer, and the words that come before the usual ones; or NULL */
    const char *jax;      /* likewise */
    bool whole_run;       /* is timed, with every metric; otherwise the training of its last epoch */
} Case;

#define FCN "layers=fc1000 fc400 fc100 fc10;"
#define CNN "layers=conv16 conv32 conv32 conv48 conv48 fc10;"
#define DEEP "layers=conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10;"
#define SMALL "layers=fc128 fc128 fc128 fc10;"
#define COLOUR "data_colour=colour;data_size=32x32;"
#define VGG5 COLOUR "layers=conv128 pool2 conv256 pool2 conv512 pool2 conv512 pool2 fc10;"

#define PAPER "batch=32;translate=0.1;rotate=10;input_mean=0.1307;input_std=0.3081;"
#define FROZEN PAPER "lr_y=0.6;"
#define LIVE PAPER "predictions=live;iterations=5;lr_y=0.1;lambda_b=0.1;epochs=1;"
#define SHORT "epochs=2;test_limit=32;"
#define BACKPROP SHORT "rule=backprop;optimizer=adam;lr_w=1e-4;"
#define RELAXED SHORT "optimizer=adam;lr_w=1e-4;lr_y=0.05;output=linear;bias=true;batch=128;"

/* The paper's come first. The very first is a real run; the next four are cut short, and so spend a larger
 * share on the last epoch's metrics. */
static const Case cases[] = {
    {"fcn-frozen", NULL, FCN FROZEN "iterations=20;epochs=3", "torch_step.py frozen", "jax_any.py dbpc",
     true},
    {"cnn-frozen", NULL, CNN FROZEN "iterations=5;epochs=1;train_limit=5760;test_limit=960",
     "torch_step.py frozen", "jax_any.py dbpc", true},
    {"deep-frozen", NULL, DEEP FROZEN "iterations=25;epochs=1;train_limit=2304;test_limit=384",
     "torch_step.py frozen", "jax_any.py dbpc", true},
    {"fcn-live", NULL, FCN LIVE "train_limit=28800;test_limit=4800", "torch_step.py live",
     "jax_any.py dbpc_live", true},
    {"cnn-live", NULL, CNN LIVE "train_limit=1920;test_limit=320", "torch_step.py live",
     "jax_any.py dbpc_live", true},

    {"mlp-backprop", NULL, FCN BACKPROP "batch=64;train_limit=32000", "torch_any.py backprop",
     "jax_any.py backprop"},
    {"mlp-batch-1", NULL, BACKPROP "layers=fc256 fc256 fc10;batch=1;train_limit=8000",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"mlp-batch-512", NULL,
     BACKPROP "layers=fc1024 fc1024 fc10;batch=512;activation=gelu;bias=true;train_limit=25600",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"mlp-pc", NULL, FCN RELAXED "rule=pc;iterations=8;activation=gelu;train_limit=12800", "torch_any.py pc",
     "jax_any.py pc"},
    {"small-pc", NULL, SMALL RELAXED "rule=pc;iterations=8;activation=gelu", "torch_any.py pc",
     "jax_any.py pc"},
    {"small-ipc", NULL, SMALL RELAXED "rule=ipc;iterations=8;activation=leaky;train_limit=25600",
     "torch_any.py ipc", "jax_any.py ipc"},
    {"small-alm", NULL, SMALL RELAXED "rule=alm;iterations=8;activation=gelu", NULL, "jax_any.py alm"},
    {"small-dfa", NULL, SMALL SHORT "rule=dfa;bias=true;batch=64", NULL, "jax_any.py dfa"},
    {"small-local", NULL, SMALL SHORT "rule=local;bias=true;batch=64", NULL, "jax_any.py local"},
    {"lenet", NULL,
     BACKPROP "layers=conv32k5 pool2 conv64k5 pool2 fc256 fc10;batch=64;bias=true;train_limit=6400",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"vgg5", NULL, VGG5 BACKPROP "batch=128;activation=gelu;bias=true;train_limit=512",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"vgg5-pc", NULL, VGG5 RELAXED "rule=pc;iterations=7;activation=gelu;train_limit=128", "torch_any.py pc",
     "jax_any.py pc"},
    {"vgg-small", NULL,
     COLOUR BACKPROP
     "layers=conv32 conv32 pool2 conv64 conv64 pool2 conv128 conv128 pool2 fc10;batch=64;train_limit=2560",
     "torch_any.py backprop", "jax_any.py backprop"},

    {"mlp-tanh-256", NULL,
     BACKPROP "layers=fc784 fc784 fc784 fc10;batch=256;activation=tanh;bias=true;train_limit=25600",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"colour-pc", NULL,
     COLOUR RELAXED "layers=fc300 fc300 "
                    "fc10;rule=pc;batch=50;iterations=10;activation=leaky;input_mean=0.5;train_limit=10000",
     "torch_any.py pc", "jax_any.py pc"},
    {"k9-stem", NULL,
     COLOUR BACKPROP
     "layers=conv16k9 pool2 conv32k5 pool2 fc120 fc10;batch=100;activation=tanh;bias=true;train_limit=4000",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"pointwise", NULL,
     COLOUR BACKPROP
     "layers=conv64 conv64k1 conv64k1 pool2 conv128k1 pool2 fc10;batch=32;bias=true;train_limit=2560",
     "torch_any.py backprop", "jax_any.py backprop"},
    {"tiny-conv", NULL,
     RELAXED "layers=conv6k5 pool2 conv16k5 pool2 fc120 fc84 "
             "fc10;rule=pc;batch=64;iterations=8;activation=tanh;train_limit=6400",
     "torch_any.py pc", "jax_any.py pc"},
    {"conv-ipc", NULL,
     COLOUR RELAXED
     "layers=conv32 pool2 conv64 pool2 fc10;rule=ipc;batch=64;iterations=6;activation=gelu;train_limit=1280",
     "torch_any.py ipc", "jax_any.py ipc"},

    {"mobilenet", "mobilenet/cnn-mnist", SHORT "train_limit=512", "torch_nodes.py"},
    {"googlenet", "googlenet/cnn-mnist", SHORT "train_limit=512", "torch_nodes.py"},
};
