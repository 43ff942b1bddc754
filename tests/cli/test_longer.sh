#!/usr/bin/env bash
# A rule's own arrays go through checkpoints, early stopping, longer training and init_from. Its own setting
# varies at test time, as PCN's cycles do.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

sed -i 's/lr_y = 0.5, //' tiny.lua
cat >own.lua <<'LUA'
local function correction(net, y)
  return net.matrix("best", 2, 3)(net.parameter("scale", 2, 1) * (y[2] - net.state("mean", 2, 0)))
end
return rule {
  settings = { gain = 1, "sgd_momentum" },
  step = function(net, s)
    local y = net.forward()
    net.keep(net.state("mean", 2, 0), y[2])
    local e = net.label - y[3] - (1 + s.sgd_momentum) * correction(net, y)
    net.descend(0.5 * sum(e * e))
  end,
  readout = function(net, s)
    local y = net.forward()
    y[3] = y[3] + s.gain * correction(net, y)
    return y
  end,
}
LUA
own=(train tiny.lua rule=own.lua "layers=fc8 fc10" output=linear validation=8)
dbpc "${own[@]}" patience=5 epochs=2 --out longer
dbpc "${own[@]}" patience=5 epochs=3 --out longer
lacks err "epoch 1/"
dbpc "${own[@]}" patience=5 epochs=3 --out fresh
diff -r --exclude=run.json longer fresh || fail "the longer run is not a fresh one"
dbpc "${own[@]}" epochs=0 init_from=fresh/weights.safetensors --out started
same fresh/weights.safetensors started/weights.safetensors

write_study gains 'arms = { { rule = "own.lua", layers = "fc8 fc10", output = "linear" } },
  test = grid { gain = { 0, 1, 3 } }'
write_study cycles 'arms = { { rule = "pcn", layers = "conv4 conv4 avg fc10" } },
  test = grid { cycles = { 0, 1, 3 } }'
# Adam ignores sgd_momentum, but this rule reads it.
write_study momentum 'arms = grid { rule = { "own.lua" }, layers = { "fc8 fc10" }, sgd_momentum = { 0, 0.5, 1 } }'
for study in gains cycles momentum; do
    dbpc run $study.lua
    equal "$(cell results/$study/summary.csv mean split=test metric=loss | sort -u | wc -l)" 3
done

sed -i 's/0.5 \* sum/0.25 * sum/' own.lua
refuses "the rule in own.lua has been edited" "${own[@]}" patience=5 epochs=3 --out fresh
