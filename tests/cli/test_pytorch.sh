#!/usr/bin/env bash
# The example that loads a run in PyTorch gives dbpc's outputs. $PYTHON names a Python with torch and safetensors.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

python=${PYTHON:-python3}
"$python" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ["torch", "safetensors"])))' || exit 77

"$python" -c 'import numpy as np
np.save("images.npy", np.random.default_rng(1).integers(0, 256, (5, 1, 12, 12), dtype=np.uint8))'
dbpc train tiny.lua output=linear init=he --out dense
dbpc train tiny.lua rule=pc "layers=conv4k5 pool2 conv6s2 fc12 fc10" bias=true activation=leaky output=softmax \
    init=he input_mean=0.2 input_std=0.4 --out convolutional
for run in dense convolutional; do
    dbpc eval $run images.npy --out seen-$run
    "$python" "$source_dir/experiments/examples/load_in_pytorch.py" $run images.npy >theirs.csv
    "$python" -c 'import numpy as np, sys
ours = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=range(5, 15))
assert ours.std() > 0.01
np.testing.assert_allclose(np.loadtxt("theirs.csv", delimiter=","), ours, atol=1e-5)' seen-$run/predictions.csv
done
