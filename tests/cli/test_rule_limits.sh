#!/usr/bin/env bash
# The arithmetic of the rules in baselines/ that no other library has computed for us.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
python3 -B "$source_dir/tests/cli/rule_limits.py" "$DBPC"
