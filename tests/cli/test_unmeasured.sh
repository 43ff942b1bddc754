#!/usr/bin/env bash
# A run that skips all of dbpc's measurements is neither damaged nor diverged, and has a study's own metrics. Whatever
# needs a skipped measurement is refused before training, with the cause.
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

write_study psnr 'arms = { { skip = "reconstructions" } }, report = { summary { metrics = { "psnr" } } }'
refuses 'skip = "reconstructions" leaves it out' run psnr.lua --results none
untested='arms = { { skip = "test", validation = 4 } }'
write_study tested "$untested, report = { summary { split = 'test' } }"
refuses 'skip = "test" leaves it out' run tested.lua --results none
write_study drawn "$untested, report = { confusion {} }"
refuses 'skip = "test"' run drawn.lua --results none
write_study own 'metrics = { own = function(run) return run:metric("test", "psnr", 2) end }'
refuses 'it has skip = "reconstructions"' run own.lua skip=reconstructions --results none
write_study bare "$untested"
refuses 'skip = "test" leaves it out' regress bare.lua --update --results none
refuses "skip leaves out 'psnr'" train tiny.lua skip=reconstructions validation=4 patience=1 stop_on=psnr --out none
is_absent none/runs-v1

# Once the data has changed, such a run has no validation images left, and still opens.
easy_data
dbpc train easy.lua skip=test validation=8 --out blind
sed -i 1d easy/test.csv
echo 'print(open("blind"):guesses():shape()[1])' >opens.lua
dbpc run opens.lua
has out 199
dbpc eval blind skip=reconstructions
lacks out psnr
dbpc eval blind
has out psnr
