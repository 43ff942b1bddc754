#!/usr/bin/env bash
# Measuring a rule that only goes down: filling in, recall from cues, samples, and images with no labels.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# Its readout is no inference at all, so that the right scores are plain: hidden pixels become white.
cat >whiten.lua <<'LUA'
return rule {
  latent = true, settings = { "feedback" },
  step = function(net)
    local y = net.forward()
    net.descend(sum((net.image - net.down(1, y[2])) ^ 2))
  end,
  readout = function(net)
    local y = net.forward()
    y[1] = net.image + (1 - net.known)
    return y
  end,
  generate = function(net) return rand(net.zeros(1)) end,
}
LUA
printf '%s\n' 0,0,0,255,255 1,255,255,255,255 0,0,0,0,0 1,255,0,255,0 >four.csv
mkdir set && cp four.csv set/train.csv && head -2 four.csv >set/test.csv
echo 'return { rule = "whiten.lua", data = "set", layers = "fc3", epochs = 1, threads = 1 }' >memory.lua
at() { cell "$1/metrics.csv" value "metric=$2" layer=1; }

dbpc train memory.lua fill=rule hide=lower recall=4 --out run
equal "$(at run mse) $(at run recall_mse) $(at run recalled)" "0 0.1875 50"
lacks run/metrics.csv accuracy
equal "$(cell run/recall.csv p4 image=1 | xargs | cut -d" " -f1-3)" "255 0 255"
for half in upper:0.3125 left:0.1875 right:0.3125; do
    dbpc eval run "hide=${half%:*}" --out seen
    equal "$(at seen recall_mse)" "${half#*:}"
done
dbpc eval run recall_tolerance=0.3 --out seen
equal "$(at seen recalled)" 75
dbpc eval run fill=zero --out seen
equal "$(at seen mse)" 0.5
dbpc eval run hide=none noise=0.2 --out seen
[[ $(at seen recall_mse) == 0.0* ]] || fail "a noisy cue is not scored"
refuses "fill = rule needs" train tiny.lua fill=rule missing=0.5 --out refused
refuses "recall needs reconstructions" train tiny.lua rule=pc recall=4 --out refused

# Recall is measured under each of a study's conditions.
cat >recall.lua <<'LUA'
return study {
  base = include "memory.lua", seeds = 1, arms = { { name = "memory", fill = "rule", recall = 4, skip = "test" } },
  test = grid { hide = { "lower", "left" } }, report = { summary { metrics = { "recalled:1" } }, recall {} },
}
LUA
dbpc run recall.lua
equal "$(cell results/recall/summary.csv mean metric=recalled layer=1 | xargs)" "50 50"
ls results/recall/recall*.png >/dev/null

# Samples differ from each other, repeat with the seed, and can be given to another run.
dbpc train tiny.lua data=set layers=fc2 input_mean=0.5 output=linear --out judge
cut -d, -f2- four.csv >bare.csv
dbpc train memory.lua data=bare.csv data_label=none data_holdout=0.5 --out bare
equal "$(cell bare/latent.csv label | xargs)" "-1 -1"
cat >look.lua <<'LUA'
local drawn, judge = open("run"):samples(300), open("judge")
assert(math.abs(drawn:mean() - 0.5) < 0.05 and (drawn - open("run", { threads = 2 }):samples(300)):abs():mean() == 0)
local guesses, outputs = judge:classify(judge:reconstructions(1))
assert(guesses:eq(judge:guesses()):mean() == 1 and (outputs - judge:activities(2)):abs():mean() < 1e-6)
local share = judge:classify(drawn):mean()
assert(share > 0 and share < 1)
local bare = open("bare")
assert(not pcall(bare.labels, bare) and not pcall(bare.guesses, bare) and not pcall(bare.classify, bare, drawn))
LUA
dbpc run look.lua
dbpc eval bare --out seen-bare
dbpc eval bare set/test.csv data_label=first
lacks out accuracy
