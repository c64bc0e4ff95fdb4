#!/bin/bash
# Packs dist/sarek.tar.xz. The build's `dist` target runs this, once it has linked the standalone form.
#   bundle.sh BUILD LLVM_TOOLS PYTHON CXX
set -euo pipefail

build=$1 llvm_tools=$2 python=$3 compiler=$4
source=$(cd "$(dirname "$0")/.." && pwd)
bundle=$build/bundle/sarek
archive=$source/dist/sarek.tar.xz

rm -rf "$bundle"
mkdir -p "$source/dist"
if [[ ! -f $build/share/sarek/libdevice.10.bc ]]; then
  echo "error: the build has no libdevice.10.bc; run scripts/setup.sh and configure again" >&2
  exit 1
fi
"$source/scripts/stage.sh" bundle "$build" "$bundle"

for other in ${SAREK_PYTHONS:-}; do
  folder=$build/other-pythons/$("$other" -c 'import sys; print(sys.implementation.cache_tag)')
  cmake -S "$source/cmake/OtherPython" -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_COMPILER="$compiler" -DPython_EXECUTABLE="$other" \
    -Dnanobind_DIR="$("$python" -m nanobind --cmake_dir)" \
    -DSAREK_LIBRARY="$build/standalone/lib/libSarek.so" >/dev/null
  cmake --build "$folder"
  for module in "$folder"/python/sarek/*.so; do
    patchelf --set-rpath "\$ORIGIN/../../lib" --output "$bundle/python/sarek/${module##*/}" "$module"
  done
done

for part in README.md docs examples bench test; do
  [[ ! -e $source/$part ]] || cp -r "$source/$part" "$bundle"
done

# What the tests need. Debian links these tools to Z3, which is large and which they never call.
for tool in FileCheck count not split-file; do
  cp "$llvm_tools/$tool" "$bundle/bin"
  patchelf --remove-needed libz3.so.4 "$bundle/bin/$tool"
  for library in libz.so.1 libzstd.so.1; do
    patchelf --replace-needed $library "${library/.so/-sarek.so}" "$bundle/bin/$tool"
  done
  patchelf --set-rpath "\$ORIGIN/../lib" "$bundle/bin/$tool"
done
cp -r "$("$python" -c 'import lit; print(lit.__path__[0])')" "$bundle/python"
cat >"$bundle/bin/sarek-lit" <<'EOF'
#!/bin/sh
# Runs lit on this bundle: bin/sarek-lit -sv test
root=$(cd "$(dirname "$0")/.." && pwd)
PYTHONPATH="$root/python${PYTHONPATH:+:$PYTHONPATH}" \
  exec python3 -c 'import lit.main; lit.main.main()' --param "build=$root" "$@"
EOF
chmod +x "$bundle/bin/sarek-lit"

XZ_OPT="--threads=0 ${XZ_OPT:--1}" tar --create --xz --file "$archive.part" \
  --sort=name --owner=0 --group=0 --exclude=__pycache__ --directory "$build/bundle" sarek
mv "$archive.part" "$archive"
echo "$archive: $(($(stat -c %s "$archive") >> 20)) MiB"
