#!/usr/bin/env bash
# Every link and anchor of the README, the changelog and the manual leads somewhere.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

check() { python3 -B "$source_dir/tests/docs/links.py" "$1" >out 2>err; }

mkdir -p broken/docs
echo '[good](docs/a.md#its-name) [bad](docs/a.md#another) [gone](docs/b.md)' >broken/README.md
echo '## Its name?' | tee broken/docs/a.md >broken/docs/alone.md
if check broken; then fail "broken links passed"; fi
equal "$(cat err)" "README.md: a.md has no heading #another
README.md: there is no docs/b.md
no page links to docs/alone.md"

check "$source_dir" || fail "the manual has broken links"
