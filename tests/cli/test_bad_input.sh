#!/usr/bin/env bash
# Bad input exits with 2, names its cause, and leaves nothing behind.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

refuses "did you mean 'train'" trian
refuses "did you mean 'tuned/fcn-mnist'" train tuned/fcn-mnst --out run
refuses "did you mean 'out'" train tiny.lua --ot run
refuses "--out DIR" train tiny.lua
refuses "command line: unknown setting 'epohcs'; did you mean 'epochs'" train tiny.lua epohcs=1 --out run
refuses "batch = 0 is out of range" train tiny.lua batch=0 --out run
refuses "must be a whole number" train tiny.lua epochs=1.5 --out run
refuses "layers" train tiny.lua "layers=fc10 conv3" --out run
refuses "fc10" train tiny.lua "layers=fc8 fc3" --out run
cp -r tiny cut
truncate -s 100 cut/train-images-idx3-ubyte
refuses "train-images-idx3-ubyte" train tiny.lua data=cut --out run

config_refused() {
    printf '%b' "$2" >config.lua
    refuses "$1" train config.lua --out run
}
config_refused "config.lua:3: unknown setting 'lr'" 'return {\n  epochs = 1,\n  lr = 1,\n}'
config_refused "config.lua:2: 'False' is not defined; did you mean 'false'" 'return {\n  shuffle = False }'
config_refused "did you mean 'preset'" 'return prest "tuned/fcn-mnist"'
config_refused "config.lua:1" 'return { epochs = }'
config_refused "must end with" 'local epochs = 1'
config_refused "config.lua:1: lr_w: the number is not finite" 'return { lr_w = 0/0 }'
config_refused "beta_r: a list has a gap" 'return { beta_r = { 1, nil, 3 } }'
config_refused "has no name" 'return { "fc10" }'
config_refused "includes itself" 'return include "config.lua"'
config_refused "UTF-16" '\xFF\xFEr\0'
config_refused "dbpc run" 'return study {}'
is_absent run

study_refused() {
    write_study slip "$2"
    refuses "$1" run slip.lua
}
study_refused "slip.lua: study has no field 'seed'; did you mean 'seeds'" 'seed = 3'
study_refused "'seeds' to be a whole number" 'seeds = 0'
study_refused "none twice" 'seeds = { 1, 1 }'
study_refused "arm 'batch=0': slip.lua:3: batch = 0 is out of range" 'arms = grid { batch = { 5, 0 } }'
study_refused "did you mean 'iterations'" 'arms = grid { iteratons = { 1 } }'
study_refused "must be a list" 'arms = grid { iterations = 3 }'
study_refused "one length" 'arms = zip { iterations = { 1, 2 }, batch = { 1 } }'
study_refused "two different arms are named 'a'" 'arms = { { name = "a", batch = 1 }, { name = "a", batch = 2 } }'
study_refused "one line of UTF-8" 'arms = { { name = "a\nb" } }'
study_refused "derived from itself" 'arms = { { lr_w = function(s) return s.lr_w end } }'
study_refused "cannot change at test time" 'test = grid { batch = { 1 } }'
study_refused "did you mean 'lr_w'" 'report = { lines { x = "lr_ww" } }'
study_refused "'against' matches no arm" 'report = { contrast { against = { batch = 77 } } }'
study_refused "did you mean 'DBPC-FCN'" 'report = { comparison { methods = { { "DBPC-FNC" } } } }'
study_refused "limit is 100000" 'seeds = 1e9'
study_refused "limit is 100000" 'arms = cross(search { count = 999, lr_w = range(0, 1) }, search { count = 999, lr_y = range(0, 1) })'
write_study fine 'seeds = 1'
refuses "scale is quick or full" run fine.lua scale=huge
refuses "from 1 to 3" run fine.lua --shard 0/3
refuses "--jobs must be" run fine.lua --jobs none
refuses "matches no arm" run fine.lua --only nobody
refuses "dbpc train" run tiny.lua
refuses "cannot read absent.lua" run absent.lua
is_absent results

# The shell makes two words of an unquoted list.
refuses "beta_r is given two values" train tiny.lua beta_r={1,0.2,0.1} --out split
refuses "--out is given two values" train tiny.lua --out={one,other}

refuses "divide both by 255" train tiny.lua input_mean=33.3 input_std=78.6 --out bytes
refuses "unknown setting 'nudge'" train nudged/fcn-mnist rule=pc data=tiny --out other
echo 'return rule { settings = { seeds = 3 }, step = function() end }' >seeded.lua
refuses "its rule has a setting 'seeds'" run fine.lua rule=seeded.lua
dbpc train tiny.lua epochs=0 feedback=untied --out untied
refuses "and no v1" train tiny.lua init_from=untied/weights.safetensors --out tied
refuses "such as RUN/weights.safetensors" train tiny.lua init_from=untied --out tied
