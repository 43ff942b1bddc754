#!/usr/bin/env bash
# The pages of docs/reference are what the program's tables say. With --update, this script writes them.
DBPC=${DBPC:-$(realpath "$(dirname "$0")/../../build/dbpc")}
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

update="bash tests/docs/test_reference.sh --update"

# page NAME TITLE INTRODUCTION, with the tables on standard input
page() {
    {
        echo "<!-- tests/docs/test_reference.sh generates this page from the program. -->"
        printf '# %s\n\n%s\n\n' "$2" "$3"
        cat -s | sed '/./,$!d; ${/^$/d}'
    } >"$1.md"
}

dbpc options --markdown
first_rule='/^## .rule = /'
sed "$first_rule,\$d" out | page settings "Settings" "Every rule has the settings on this page. \
[Each rule adds its own](rules.md), such as \`iterations\` and \`lr_y\`. A setting has the
same name in a preset, in a study and on the command line. \`dbpc options\` prints both pages.

A *link* joins a layer to the next one. A list by link, such as \`{ 0.5, 0.1 }\`, has a value for each link from the
image up. A list by epoch, such as \`{ { 0.5 }, { 0.1 } }\`, has such a list for each epoch.
[Studies](../studies.md#values-by-link-and-by-epoch) says more about lists. A study's \`test\` can vary the settings that
are marked \"At test time\", with no further training."

sed -n "$first_rule,\$p" out | page rules "Built-in rules" "Each rule has these settings besides \
[those of every rule](settings.md). A row with the name of one of those gives it
another default or fewer values. \`dbpc options RULE\` prints the settings of one rule, which may be a Lua file.

[The algorithm](../algorithm.md) describes DBPC. [Other methods](../methods.md) gives the source and the presets of each
other rule. [Rules in Lua](../rules.md) shows how to write your own."

dbpc metrics --markdown
page metrics <out "Metrics" "These are all the metrics that a run can store in its \`metrics.csv\`. \
[Runs](../runs.md) says how to ask for
them, and \`dbpc metrics\` prints the same list.

A report, a \`tune\` and \`stop_on\` use the names below. A name with \`:LAYER\` has a value for each layer, as in \`psnr:3\`.
The image is layer 1. An N at the end of a name stands for a number."

dbpc items --markdown
page items <out "Report items" "A study's \`report\` is a list of these tables and figures, such as \
\`{ summary {}, curves { y = \"loss\" } }\`.
[Reports](../reports.md) shows them. \`dbpc items KIND\` prints the fields of one.

Wherever a field names a setting or an axis, it may also name [\`arm\`, \`name\` or \`parameters\`](../reports.md#choosing-what-to-show)."

for name in settings rules metrics items; do
    [[ ${1:-} != --update ]] || cp $name.md "$source_dir/docs/reference"
    diff "$source_dir/docs/reference/$name.md" $name.md >out || fail "docs/reference/$name.md is stale. Build, and run: $update"
done

dbpc metrics
has out "PSNR (dB), by layer; higher is better"
