#!/usr/bin/env bash
# The language of rules, through the program: a rule's own arrays, noise, loops, feedback weights and the way down.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# holds EXPRESSION RUN...: a Python expression of those runs' weights, as a, b and c, is true.
holds() {
    python3 - "$source_dir/tests/conformance/check" "$@" <<'PYTHON' || fail "it is not so that $1"
import math, pathlib, runpy, statistics, sys
tensors = runpy.run_path(sys.argv[1])["tensors"]
runs = (tensors(pathlib.Path(run, "weights.safetensors")) for run in sys.argv[3:])
assert eval(sys.argv[2], dict(zip("abc", runs), math=math, statistics=statistics))
PYTHON
}
echo "return { data = 'tiny', layers = 'fc16 fc12 fc10', epochs = 2, batch = 10, lr_w = 0.01, output = 'linear',
  threads = 1, device = '${TEST_DEVICE:-cpu}' }" >plain.lua

# Everything at once, on maps: neither threads nor a kill change a bit.
cat >all.lua <<'LUA'
local function energy(net, y)
  local total = sum(largest(y[2]) * y[2]) / 100
  for l = 2, net.L do
    local e = y[l] - net.up(l - 1, y[l - 1]) - 0.1 * net.state("bias" .. l, l, 0)
    total = total + sum(softplus(net.parameter("weight" .. l, l, 0.5)) * e ^ 2) / 2
  end
  return total + sum((y[2] - net.matrix("back", 3, 2)(y[3])) ^ 2) / 100
end
local function relax(net, s, y)
  return net.loop(20, y, function(y)
    local before, slope = energy(net, y), grad(energy(net, y), y)
    for l = 2, net.L - 1 do y[l] = y[l] - 0.1 * slope[l] + s.heat * randn(y[l]) end
    return y, above(energy(net, y), 0.99 * before)
  end)
end
return rule {
  settings = { heat = { 0.001, by_layer = false } },
  step = function(net, s)
    local y = net.forward()
    y[net.L] = net.label
    y = relax(net, s, y)
    net.descend(energy(net, y))
    net.descend(energy(net, relax(net, s, y)))
    net.keep(net.state("bias2", 2, 0), y[2])
  end,
  readout = function(net, s) return relax(net, s, net.forward()) end,
}
LUA
all=(plain.lua rule=all.lua "layers=conv3 pool2 drop0.1 fc12 fc10" batch=24)
if [[ ${TEST_DEVICE:-cpu} == cpu ]]; then
    dbpc train "${all[@]}" epochs=80 --out whole
    interrupt KILL "epoch 3" train "${all[@]}" epochs=80 threads=3 --out killed
    dbpc train "${all[@]}" epochs=80 threads=2 --out killed
    same killed/weights.safetensors whole/weights.safetensors
else # a simulated GPU is too slow for so many epochs
    dbpc train "${all[@]}" epochs=1 --out whole
fi
dbpc train "${all[@]}" epochs=0 --out start
holds "all(a[name] != b[name] for name in ('weight2', 'back', 'bias2')) and a['bias3'] == b['bias3']" start whole
dbpc train "${all[@]}" epochs=0 init_from=whole/weights.safetensors --out again
holds "a == b" whole again

# Noise is fresh for each call, pass, image, epoch and seed, whatever the batch.
cat >noise.lua <<'LUA'
return rule { step = function(net)
  local x = net.image
  net.keep(net.state("normal", 1), (randn(x) - randn(x)) ^ 2)
  net.keep(net.state("uniform", 1), rand(x))
  net.keep(net.state("walk", 1), net.loop(4, 0, function(total) return total + randn(x) end) ^ 2)
end }
LUA
dbpc train plain.lua rule=noise.lua batch=24 epochs=1 --out first
dbpc train plain.lua rule=noise.lua batch=24 epochs=2 --out second
dbpc train plain.lua rule=noise.lua batch=24 epochs=1 seed=2 --out other
holds "1.8 < statistics.mean(a['normal']) < 2.2 and 3.6 < statistics.mean(a['walk']) < 4.4" first
holds "0.48 < statistics.mean(a['uniform']) < 0.52 and 0.04 < statistics.stdev(a['uniform']) < 0.08" first
holds "a['uniform'] != b['uniform'] and a['uniform'] != c['uniform']" first second other

# Feedback that is fixed or learned, as in PC-1, whose many iterations at a rate of 1 give backpropagation's errors.
cat >aligned.lua <<'LUA'
return rule { settings = { feedback = "random" }, step = function(net)
  net.descend(sum((net.label - net.forward()[net.L]) ^ 2) / 2)
end }
LUA
for feedback in random learned copied transpose; do
    shared=(plain.lua "feedback=$feedback" optimizer=sgd init=he bias=true l2=0.1)
    dbpc train "${shared[@]}" rule=aligned.lua --out "lua-$feedback"
    dbpc train "${shared[@]}" rule=pc1 lr_y=1 iterations=3 --out "c-$feedback"
    holds "a.keys() == b.keys() and all(math.dist(a[name], b[name]) < 1e-5 for name in a)" "lua-$feedback" "c-$feedback"
done
lacks lua-random/metrics.csv psnr

# A derivative passes through every operation of a network, as backpropagation's does.
cat >descent.lua <<'LUA'
return rule { step = function(net)
  local scores = net.forward()[net.L]
  for k = 0, 9 do net.descend(-sum(net.label * net.class(k) * log(scores))) end
end }
LUA
shared=(plain.lua "layers=conv4k5s2 norm res(dw norm conv4k1) cat(conv2 | conv3k1 tanh) pool2 drop0.2 conv3 avg fc10"
    output=softmax activation=gelu optimizer=sgd init=he bias=true)
dbpc train "${shared[@]}" rule=descent.lua --out derived
dbpc train "${shared[@]}" rule=backprop --out written
holds "a.keys() == b.keys() and all(math.dist(a[name], b[name]) < 1e-5 for name in a)" derived written

# What a rule never learns stays as it is, and a way down that it never learns reconstructs nothing.
cat >last.lua <<'LUA'
return rule { settings = { feedback = "untied" }, feedback_bias = false, step = function(net)
  local p = net.forward()[net.L]
  net.learn(p, net.label - p)
end }
LUA
dbpc train plain.lua rule=last.lua bias=true epochs=0 --out unlearnt
dbpc train plain.lua rule=last.lua bias=true l2=0.1 weight_decay=1 --out learnt
holds "[name for name in sorted(a) if a[name] != b[name]] == ['b3', 'w3'] and 'c1' not in a" unlearnt learnt
lacks learnt/metrics.csv psnr

# A rule that goes down only has no weights for the way up, and needs no labels.
cat >down.lua <<'LUA'
local function infer(net)
  local y = { net.image }
  for l = 2, net.L do y[l] = net.zeros(l) end
  local function energy(y)
    local total = 0
    for l = 1, net.L - 1 do total = total + sum((y[l] - net.down(l, y[l + 1])) ^ 2) / 2 end
    return total
  end
  y = net.loop(20, y, function(y)
    local slope = grad(energy(y), y)
    for l = 1, net.L do y[l] = y[l] - 0.1 * (l == 1 and 1 - net.known or 1) * slope[l] end
    return y
  end)
  return y, energy(y)
end
return rule {
  latent = true, down_only = true, image = "linear", reconstructs = "top",
  step = function(net)
    local y, energy = infer(net)
    net.descend(energy)
    return y
  end,
  readout = infer,
  generate = function(net)
    local y = randn(net.zeros(net.L))
    for l = net.L - 1, 1, -1 do y = net.down(l, y) end
    return y
  end,
}
LUA
down=(plain.lua rule=down.lua "layers=fc16 fc5" bias=true activation=tanh data_label=none)
dbpc train "${down[@]}" epochs=0 --out blank
dbpc train "${down[@]}" epochs=20 --out decoder
holds "sorted(a) == ['c1', 'c2', 'w1', 'w2'] and all(a[name] != b[name] for name in a)" blank decoder
lacks decoder/metrics.csv accuracy
mse() { cell "$1/metrics.csv" value split=test metric=mse layer=3 | tail -n 1; }
awk "BEGIN { exit !($(mse decoder) < $(mse blank) / 2) }" || fail "the decoder did not learn"
refuses "label" train plain.lua rule=aligned.lua data_label=none --out unlabelled

# Greedy training by stages has arrays that only some epochs use, and learns other weights in each.
cat >greedy.lua <<'LUA'
return rule { settings = { stage = { 1, by_layer = false } }, step = function(net, s)
  local l = math.floor(s.stage)
  local y = net.up(l, detach(net.forward()[l]))
  net.descend(sum((net.matrix("head" .. l, l + 1, net.L)(y) - net.label) ^ 2))
end }
LUA
stages=(plain.lua rule=greedy.lua epochs=3 "stage={{1},{2},{3}}")
dbpc train "${stages[@]}" --out stages
dbpc eval stages
dbpc train "${stages[@]}" validation=4 patience=1 --out patient
dbpc eval patient
dbpc train plain.lua rule=greedy.lua epochs=1 --out first-stage
refuses "with the later values of stage" train "${stages[@]}" --out first-stage

# A state on a map is no matrix that has exploded. A pass's f does not change what another pass has pooled, and a
# trained exponent is finite where its base is 0.
cat >maps.lua <<'LUA'
return rule { settings = { apart = true }, step = function(net, s)
  net.keep(net.state("count", 1), net.state("count", 1) + 1e4)
  local x = 2 * net.image
  local energies = { sum((net.up(1, x, "linear") - 1) ^ 2), sum(net.up(1, x) ^ net.parameter("exponent", 2, 2)) }
  if not s.apart then energies = { energies[1] + energies[2] } end
  for _, energy in ipairs(energies) do net.descend(energy / 100) end
end }
LUA
maps=(plain.lua rule=maps.lua "layers=conv3 pool2 fc10" optimizer=sgd init=he epochs=1)
dbpc train "${maps[@]}" --out apart
dbpc train "${maps[@]}" apart=false --out together
holds "all(math.dist(a[name], b[name]) < 1e-5 for name in a)" apart together

# The angle probe compares with backpropagation through the rule's own forward pass.
cat >scaled.lua <<'LUA'
return rule {
  forward = function(net)
    local y = { net.image }
    for l = 2, net.L do y[l] = net.up(l - 1, y[l - 1] / sqrt(1 + sum(y[l - 1] ^ 2)) - 0.1) end
    return y
  end,
  step = function(net)
    local y = net.forward()[net.L]
    net.descend(net.activation[net.L] == "softmax" and -sum(net.label * log(y)) or sum((net.label - y) ^ 2))
  end,
}
LUA
for output in linear softmax; do
    dbpc train plain.lua rule=scaled.lua output=$output probes=angle epochs=1 --out "angle-$output"
    equal "$(cell "angle-$output/metrics.csv" value metric=angle | awk '$1 < 0.01' | wc -l)" 3
done

# Comments and layout are no part of a run's id.
{ echo "-- A comment." && sed 's/^  /\t/; s/ = /=/' last.lua; } >tidied.lua
dbpc train plain.lua rule=tidied.lua bias=true epochs=0 --out tidied
equal "$(grep '"id"' tidied/run.json)" "$(grep '"id"' unlearnt/run.json)"

# write_rule STEP [SETTINGS [BEFORE [FIELDS]]]: the step is on line 3.
write_rule() {
    printf '%s\nreturn rule { settings = { %s }, %s step = function(net, s) local y = net.forward()\n%s\nend }\n' \
        "${3:-}" "${2:-}" "${4:-}" "$1" >mine.lua
}
accepts() {
    write_rule "$@"
    rm -rf accepted
    dbpc train plain.lua rule=mine.lua epochs=1 --out accepted
}
mistake() {
    write_rule "${@:2}"
    refuses "$1" train plain.lua rule=mine.lua --out bad
    is_absent bad
}
accepts 'print(y[2], "and " .. sum(y[2]))'
has out "a tensor of 16 units	and a tensor of one number for each image"
accepts 'for l = 2, 3 do spikes = above(y[l], 0); if l == 2 then net.learn(y[2], spikes or 0) end end'
accepts 'cache.L = cache.L or net.L; net.learn(y[2], shift * s.l2)' '"l2", l2 = 0.1, noise = 0.1' \
    'local cache, shift = {}, math.random()'
mistake "mine.lua:3: a derivative would pass through the result of grad; detach" \
    "net.descend(sum(grad(sum(y[3] ^ 2), y[2])))"
mistake "mine.lua:3: a derivative would pass through the result of net.back" "grad(sum(net.back(y[3], y[3])), y[2])"
mistake "mine.lua:3: grad needs an energy" "grad(y[3] ^ 2, y[2])"
mistake "mine.lua:3: grad's second argument[1] is a plain number" "grad(sum(y[2]), net.zeros())"
mistake "mine.lua:3: a pass of net.loop cannot call net.learn" "net.loop(2, y, function(y) net.learn(net.up(1, y[1]), 1) end)"
mistake "mine.lua:3: a term is values[2], which the pass does not return" \
    "net.loop(2, y, function(y) return { y[1] + sum(y[1]) * sum(1 + y[2]) } end)"
mistake "the variable 'first' changes" "local first = true; net.loop(2, y, function(y) first = false; return y end)"
mistake "mine.lua:3: a term was made in a pass" "local v = 0; net.loop(2, y, function(y) v = v + y[2]; return y end)"
mistake "mine.lua:3: the variable 't' changes from pass to pass" \
    "local t = 0; net.loop(2, y, function(y) t = t + 1; return y end)"
mistake "mine.lua:3: 'w1' is an array of the network" 'net.parameter("w1", 2, 0)'
mistake "mine.lua:3: 'p' is already a parameter of layer 2" 'for l = 2, 3 do net.parameter("p", l, 0) end'
mistake "mine.lua:3: clip(x, limit) holds x between" "net.learn(y[2], clip(y[2], 0, 1))"
mistake "mine.lua:3: randn takes one argument" "net.learn(y[2], randn(y[2], 0.1))"
mistake "mine.lua:3: net.descend takes an energy alone" "net.descend(sum(y[2]), 0.1)"
mistake "mine.lua:3: net.keep takes a state" "net.keep(y[2], y[2])"
mistake "mine.lua:3: net.class takes a class from 0 to 9" "net.class(10)"
mistake "mine.lua:3: a tensor of 16 units is not a list" "local x = y[2][1]"
mistake "mine.lua:3: nothing uses the result of \`above\`" "net.learn(y[2], above(y[2], 1) and 0 or 1)"
mistake "mine.lua:3: nothing uses net.labelled" "if net.labelled then net.learn(y[2], 1) end"
mistake "mine.lua:3: math.random would be drawn once" "local x = random()" "" "local random = math.random"
mistake "the variable 't' changes from batch to batch" "t = t + 1" "" "t = 0"
mistake "the variable 'seen[1]' changes from batch to batch" "net.learn(y[2], seen[1] or 2); seen[1] = 1" "" "local seen = {}"
mistake "the variable 's[rate]' changes" "s.rate = 0.9 * s.rate" "rate = 1"
mistake "mine.lua:3: 'clip' is a built-in setting" "net.learn(y[2], clip(y[2], s.clip))" "clip = 0.5"
mistake "mine.lua:2: mean cannot serve in a readout" "" "" "" \
    "forward = function(net) return { net.image - mean(net.image), 0, 0, 0 } end,"
