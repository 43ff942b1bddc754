#!/usr/bin/env bash
# Rules in Lua: they give the C rules' weights, work wherever those do, and report mistakes by line.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
cp "$source_dir"/experiments/rules/*.lua .

# agree RULE FILE SETTINGS...: the two updates differ by less than 1e-4 of either, and so do the metrics.
agree() {
    rm -rf start c lua
    dbpc train tiny.lua optimizer=sgd "${@:3}" "rule=$1" epochs=0 --out start
    dbpc train tiny.lua optimizer=sgd lr_w=0.1 "${@:3}" "rule=$1" --out c
    dbpc train tiny.lua optimizer=sgd lr_w=0.1 "${@:3}" "rule=$2" --out lua
    python3 - "$source_dir/tests/conformance/check" <<'PYTHON' || fail "$* differ"
import csv, math, pathlib, runpy, sys
tensors = runpy.run_path(sys.argv[1])["tensors"]
start, c, lua = (tensors(pathlib.Path(run, "weights.safetensors")) for run in ("start", "c", "lua"))
assert c.keys() == lua.keys()
for name in c:
    assert math.dist(c[name], lua[name]) < 1e-4 * math.dist(c[name], start[name]), name
rows = [list(csv.reader(open(f"{run}/metrics.csv")))[1:] for run in ("c", "lua")]
for ours, theirs in zip(*rows, strict=True):
    assert ours[:4] == theirs[:4] and math.isclose(float(ours[4]), float(theirs[4]), rel_tol=1e-2, abs_tol=1e-4), ours
PYTHON
}

# No max pooling: on a blank background its choice is a tie, which rounding decides.
maps=("layers=conv4s2 res(conv4) mean2 drop0.1 fc10" init=he activation=tanh bias=true convolution=direct)
agree dbpc dbpc.lua init=he
agree dbpc dbpc.lua init=he "reconstruct_every={1,2,3}" output=softmax
agree dbpc dbpc.lua init=he "lambda_b={{0},{0.1,0.2,0.3}}" "lr_y={0.3,0.2,0}" "lambda_f={1,2,0.5}" readout=settle
agree dbpc dbpc.lua init=he predictions=live lambda_b=0.1 momentum_y=0.5 lr_y=0.1 "iterations={{3},{5}}" probes=energy,angle
agree dbpc dbpc.lua "${maps[@]}" iterations=4 feedback=untied
agree dbpc dbpc.lua "${maps[@]}" iterations=4 predictions=live lambda_b=0.1 lr_y=0.2
agree pc pc.lua "layers=fc12 norm res(fc12 drop0.2 fc12) fc10" init=he iterations=5 lr_y=0.2 probes=energy

# A rule may update within its step, and may come back to an earlier prediction of a link.
cat >ipc.lua <<'LUA'
return rule { settings = { "iterations", "lr_y" }, step = function(net, s)
  local L, y, p = net.L, net.forward(), {}
  y[L] = net.label
  for _ = 1, s.iterations do
    for l = 2, L do p[l] = net.up(l - 1, y[l - 1]) end
    for l = 2, L do net.learn(p[l], y[l] - p[l] + 1e-30 * net.up(l - 1, -y[l - 1])) end
    for l = 2, L - 1 do y[l] = y[l] + s.lr_y * (net.back(p[l + 1], y[l + 1] - p[l + 1]) - (y[l] - p[l])) end
    net.update()
  end
end }
LUA
agree ipc ipc.lua "layers=conv3 pool2 res(conv3 conv3) fc10" init=he iterations=4 lr_y=0.3 convolution=direct

# The text is the identity, wherever the file is. A stored run keeps its own copy.
id_of() { grep '"id"' "$1/run.json"; }
mkdir elsewhere
sed 's/$/\r/' dbpc.lua >elsewhere/copy.lua
dbpc train tiny.lua rule=dbpc.lua --out first
dbpc train tiny.lua rule=elsewhere/copy.lua threads=3 --out copied
equal "$(id_of copied)" "$(id_of first)"
same copied/weights.safetensors first/weights.safetensors
sed -i 's/+ s.lr_y/- s.lr_y/' elsewhere/copy.lua
dbpc train tiny.lua rule=elsewhere/copy.lua lr_y=0.01 --out flipped
dbpc train tiny.lua rule=dbpc.lua lr_y=0.01 --out unflipped
[[ $(id_of flipped) != "$(id_of unflipped)" ]] || fail "a changed sign kept the id"
! cmp -s flipped/weights.safetensors unflipped/weights.safetensors || fail "a changed sign changed nothing"
refuses "different run" train tiny.lua rule=elsewhere/copy.lua --out copied
rm -r elsewhere
dbpc eval copied tiny readout=settle lambda_b=0.1 --out seen

slow=(tiny.lua rule=dbpc_l1.lua epochs=200 "lambda_b={$(printf '{0.01},%.0s' {1..100})$(printf '{0},%.0s' {1..100})}")
interrupt KILL "epoch 3" train "${slow[@]}" --out killed
has killed/run.json running
dbpc train "${slow[@]}" --out killed
dbpc train "${slow[@]}" --out whole
same killed/weights.safetensors whole/weights.safetensors

mistake() {
    printf 'return rule {\n  settings = { "lr_y", %s },\n  step = function(net, s)\n    %s\n  end,\n}\n' "$3" "$2" >bad.lua
    refuses "$1" train tiny.lua rule=bad.lua "${@:4}" --out bad
    is_absent bad
}
mistake "bad.lua:4: a tensor of 144 units meets one of 10 units" "local x = net.image + net.label" ""
mistake "bad.lua:4: net.up takes a link from 1 to 3 first, not 4" "net.up(net.L, net.label)" ""
mistake "bad.lua:4: the input of link 2 must have the shape 16 units" "net.up(2, net.image)" ""
mistake 'bad.lua:4: net.down needs "feedback"' "net.down(3, net.label)" ""
mistake "bad.lua:4: net.learn takes a prediction" "net.learn(2 * net.up(1, net.image), 1)" ""
mistake "bad.lua:4: the error must be a tensor or a finite number, not nil" "net.back(net.up(1, net.image))" ""
mistake "bad.lua:4: a factor must be a tensor or a finite number" "local x = net.image / 0" ""
mistake "bad.lua:4: the rule declares no setting 'lr_z'; did you mean 'lr_y'" "local x = s.lr_z" ""
mistake "bad.lua:4: net has no 'lern'; did you mean 'learn'" "net.lern()" ""
mistake "bad.lua:4: lr_y has a value for each link; write s.lr_y[l]" "local x = 2 * s.lr_y" "" "lr_y={1,2,3}"
mistake "bad.lua:4: attempt to compare" "if net.image > 0 then return end" ""
mistake "bad.lua:4: a rule cannot use other files" 'include "tiny.lua"' ""
mistake "bad.lua:4: late" 'assert(s.gain < 2, "late")' "gain = 1" "gain={{1},{2}}"
mistake "bad.lua:2: gain = 5 is out of range" "" "gain = { 5, high = 1 }"
mistake "bad.lua:2: 'gain' is not one of DBPC's settings" "" '"gain"'
mistake "the energy probe needs net.watch" "" '"iterations"' probes=energy
refuses "tiny.lua must end with \`return rule" train tiny.lua rule=tiny.lua --out bad
refuses "layer 3 does not suit rule mupc" train tiny.lua rule=mupc --out bad
