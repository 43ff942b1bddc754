#!/usr/bin/env bash
# A run that skips all of dbpc's measurements is neither damaged nor diverged, and has a study's own metrics.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >s.lua <<'LUA'
return study {
  base = { data = "tiny", rule = "generative", layers = "fc8 fc2", epochs = 1, skip = "reconstructions", threads = 1 },
  test = grid { noise = { 0, 0.2 } },
  metrics = { size = function(run) return run:activities(2):abs():mean() end },
  report = { summary { metrics = { "size" } } },
}
LUA
dbpc run s.lua
equal "$(cell results/s/summary.csv seeds metric=size diverged=0 | xargs)" "1 1"
