#!/bin/bash
# What `make` does to a user's packages, against stand-ins for apt; and what an installed tree holds.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# Only these are on the PATH, so neither npm nor the real apt-get can be found.
mkdir bin
for tool in bash env make nproc; do ln -s "$(command -v $tool)" bin; done
printf '#!/bin/sh\nexit 1\n' >bin/dpkg-query
printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
cat >bin/apt-get <<'SH'
#!/bin/sh
echo "$*" >>"$PATH/../asked"
case $* in
install*--no-remove*clashing*) exit 100 ;;
install*clashing*) echo "removed a package" >>"$PATH/../asked" ;;
esac
SH
chmod +x bin/dpkg-query bin/sudo bin/apt-get

PATH=$PWD/bin make -C "$source_dir" -f Makefile.experiments deps >out 2>err || fail "make deps failed"
has asked libexif-dev
has asked ' curl'
lacks asked npm
if PATH=$PWD/bin bash "$source_dir/.ci/install-packages" clashing >out 2>err; then fail "a clash passed"; fi
lacks asked removed
has err 'apt-get install clashing'

cmake --install "$(dirname "$DBPC")" --prefix "$PWD/tree" >out 2>err || fail "it does not install"
for linked in baselines/fa.lua experiments/examples/sweep.lua results/full/table2/table2.md; do
    is_file "tree/share/doc/dbpc/docs/../$linked"
done
libraries=$(readelf -d "$DBPC" | sed -n 's/.*NEEDED.*\[\(lib[a-z0-9]*[a-z]\).*/\1/p' | grep -v 'san$')
((${#libraries} > 0))
for library in $libraries; do has tree/share/doc/dbpc/copyright "\`$library\`"; done
