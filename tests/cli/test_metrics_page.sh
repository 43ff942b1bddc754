#!/usr/bin/env bash
# The manual's page of metrics is the program's table.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

dbpc metrics --markdown
cmp -s out "$source_dir/docs/metrics.md" || fail "docs/metrics.md is stale: dbpc metrics --markdown >docs/metrics.md"
dbpc metrics
has out "PSNR (dB), by layer; higher is better"
