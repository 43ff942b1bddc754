#!/usr/bin/env bash
# A rule's own readout setting can vary at test time, and conditions are measured on both held-out splits.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

easy_data
cat >signed.lua <<'LUA'
return rule {
  settings = { gain = 1 },
  step = function(net)
    local p = net.up(net.L - 1, net.forward()[net.L - 1])
    net.learn(p, net.label - p)
  end,
  readout = function(net, s)
    local y = net.forward()
    y[net.L] = s.gain * y[net.L]
    return y
  end,
}
LUA
cat >gains.lua <<'LUA'
return study {
  base = { rule = "signed.lua", data = "easy", layers = "fc32 fc4", output = "linear", epochs = 4, batch = 4,
    lr_w = 0.02, validation = 20, threads = 1 },
  test = grid { gain = { 1, -1 } }, report = {},
}
LUA
dbpc run gains.lua
equal "$(stored_runs results)" 1
for split in test validation; do
    accuracy() { cell results/gains/summary.csv mean metric=accuracy "split=$split" "arm=base, tested: gain=$1"; }
    awk -v right="$(accuracy 1)" -v flipped="$(accuracy -1)" 'BEGIN { exit !(right > 60 && flipped != "" && flipped < 10) }' ||
        fail "on $split, the gains score $(accuracy 1) and $(accuracy -1)"
done
