#!/usr/bin/env bash
# dbpc regress --steps: each small bug in a rule fails, and so does each changed setting. Rounding passes.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >sound.lua <<'LUA'
return rule {
  settings = { "iterations", "lr_y", "momentum_y" },
  step = function(net, s)
    local L, y, p, e, velocity = net.L, net.forward(), {}, {}, net.zeros()
    y[L] = net.label
    local function predict()
      for l = 2, L do
        p[l] = net.up(l - 1, y[l - 1])
        e[l] = y[l] - p[l]
      end
    end
    for _ = 1, s.iterations do
      predict()
      for l = 2, L - 1 do
        local force = net.back(p[l + 1], e[l + 1]) - e[l]
        velocity[l] = s.momentum_y[l - 1] * velocity[l] + s.lr_y[l - 1] * force
        y[l] = y[l] + velocity[l]
      end
    end
    predict()
    for l = 2, L do net.learn(p[l], e[l]) end
    return y
  end,
}
LUA
cp sound.lua mine.lua
write_study s 'arms = { { name = "mine", rule = "mine.lua", iterations = 8, lr_y = 0.1, momentum_y = 0.5, epochs = 4 },
  { name = "CNN", layers = "conv4 conv8 fc10", iterations = 3, schedule = "cosine" } }, test = { { noise = 0.1 } }'
refuses "no record of first steps for 'mine" regress s.lua --steps
dbpc regress s.lua --update --steps
is_absent s.bands.csv
is_absent results/runs-v1

for rounding in threads=2 kernels=portable backend=ref convolution=direct; do
    dbpc regress s.lua --steps $rounding
done
if [[ $TEST_DEVICE == cuda ]]; then dbpc regress s.lua --steps device=cuda; fi

# edited STATUS SED: the rule with that edit.
edited() {
    sed "$2" sound.lua >mine.lua
    ! cmp -s sound.lua mine.lua || fail "$2 changes nothing"
    exits "$1" regress s.lua --steps --only mine
}
edited 0 's/s.lr_y\[l - 1\] \* force/(3 * s.lr_y[l - 1]) * (force \/ 3)/'
edited 1 's/net.learn(p\[l\], e\[l\])/net.learn(p[l], (l == 3 and 1.02 or 1) * e[l])/'
has err "at step 1, the gradient of w2 (w2.m1) has the size"
lacks err w1
edited 1 's/e\[l\] = y\[l\] - p\[l\]/e[l] = (l == 2 and 1.02 or 1) * (y[l] - p[l])/'
edited 1 's/_ = 1, s.iterations/_ = 2, s.iterations/'
edited 1 's/^    predict()$//'
edited 1 's/s.momentum_y\[l - 1\] \* velocity\[l\] + //'
edited 1 's/e\[l + 1\]) - e\[l\]/e[l + 1]) + e[l]/'
edited 1 's/for l = 2, L - 1 do/for l = 3, L - 1 do/'
edited 1 's/for l = 2, L do net.learn/for l = 3, L do net.learn/'
edited 1 's/y\[L\] = net.label/y[L] = 0.99 * net.label/'
edited 1 's/net.learn(p\[l\], e\[l\])/net.learn(p[l], clip(e[l], 0.5))/'
cp sound.lua mine.lua

for setting in lr_w=0.0101 weight_decay=0.01 l2=0.0001 adam_beta2=0.99 optimizer=adam_released shuffle=false \
    translate=1 batch=9 schedule=steps epochs=5 seed=2 input_std=2 occlusion=0.5; do
    exits 1 regress s.lua --steps --only mine $setting
    has err ": at step "
done
sed -i 's/noise = 0.1/noise = 0.11/' s.lua
sed -i 's/noise=0.1/noise=0.11/' s.steps.csv
exits 1 regress s.lua --steps
has err "at step 0, the outputs of test images"

# A plain check has both parts. So small a change hides within the bands.
easy_data
echo 'return study { base = include "easy.lua", seeds = 2, bands = { seeds = 6, metrics = { "accuracy" } } }' >both.lua
dbpc regress both.lua --update
exits 1 regress both.lua beta_c=1.02
has err "1 of 2 checks failed"
has err "at step 1, the update of w"
rm both.steps.csv
dbpc regress both.lua beta_c=1.02
has err "--update --steps records first steps too"

# A tune's winners are found once, and then checked without another search.
tune() {
    echo "return tune { base = include 'easy.lua', arms = grid { batch = { $1 }, lr_w = { 0.00001, 0.01 } }, by = 'batch',
      validation = 40, seeds = 2, bands = { seeds = 6, metrics = { 'accuracy' } } }" >search.lua
}
tune "4, 5"
dbpc regress search.lua --update
equal "$(cell search.bands.csv arm | xargs)" "batch=4 lr_w=0.01 batch=5 lr_w=0.01"
dbpc regress search.lua --results elsewhere
has err "4 runs to train"
exits 1 regress search.lua --steps lr_y=0.1
tune "4, 5, 6"
refuses "no winner among batch=6" regress search.lua --steps
