#!/usr/bin/env bash
# The pages of docs/reference are what the program's tables say. With --update, this script writes them.
DBPC=${DBPC:-$(realpath "$(dirname "$0")/../../build/dbpc")}
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

update="bash tests/docs/test_reference.sh --update"

# page NAME COMMAND TITLE INTRODUCTION
page() {
    dbpc "$2" --markdown
    {
        echo "<!-- tests/docs/test_reference.sh generates this page from the program. -->"
        printf '# %s\n\n%s\n\n' "$3" "$4"
        sed '/./,$!d' out
    } >"$1.md"
}

page settings options "Settings and rules" "A setting has the same name in a preset, in a study and on the command line. \
Every rule has the settings of the
first table. Each rule then adds its own, and may give one of the others another default.
\`dbpc options RULE\` prints the same for one rule, also for a rule in a Lua file.

A *link* joins a layer to the next one. A list by link, such as \`{ 0.5, 0.1 }\`, has a value for each link from the
image up. A list by epoch, such as \`{ { 0.5 }, { 0.1 } }\`, has such a list for each epoch. On the command line, put
a list in quotes. A study's \`test\` can vary the settings that are marked \"At test time\", with no further training."

page metrics metrics "Metrics" "These are all the metrics that a run can store in its \`metrics.csv\`. \
[Runs](../runs.md) says how to ask for
them, and \`dbpc metrics\` prints the same list.

A report, a \`tune\` and \`stop_on\` use the names below. A name with \`:LAYER\` has a value for each layer, as in \`psnr:3\`.
The image is layer 1. An N at the end of a name stands for a number."

page items items "Report items" "A study's \`report\` is a list of these tables and figures, such as \
\`{ summary {}, curves { y = \"loss\" } }\`.
[Reports](../reports.md) shows them. \`dbpc items KIND\` prints the fields of one."

for name in settings metrics items; do
    [[ ${1:-} != --update ]] || cp $name.md "$source_dir/docs/reference"
    diff "$source_dir/docs/reference/$name.md" $name.md >out || fail "docs/reference/$name.md is stale. Build, and run: $update"
done

dbpc metrics
has out "PSNR (dB), by layer; higher is better"
