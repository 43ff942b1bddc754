#!/usr/bin/env bash
# The manual page has every command that the help lists.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

dbpc --help
commands=$(grep -oP '^  dbpc \K[a-z]+' out)
[[ $commands == *regress* ]] || fail "the help lists no commands"
for command in $commands; do
    grep -qE "^\.B[IR]? $command( |\$)" "$source_dir/docs/dbpc.1" || fail "docs/dbpc.1 lacks the command $command"
    dbpc "$command" --help
    has out "usage: dbpc $command"
done
