#!/bin/bash
# Lays out a build's standalone form, with the Python package and the libraries that it needs.
#   stage.sh bundle BUILD FOLDER    as FOLDER/{bin,lib,share} and FOLDER/python/sarek
#   stage.sh wheel BUILD FOLDER     as FOLDER/sarek and FOLDER/sarek/{bin,lib,share}
set -euo pipefail
shopt -s nullglob

form=$1 build=$2 folder=$3
source=$(cd "$(dirname "$0")/.." && pwd)
if [[ $form == wheel ]]; then
  root=$folder/sarek packages=$folder
else
  root=$folder packages=$folder/python
fi

mkdir -p "$packages" "$root"/{bin,lib,share/sarek/licenses}
cp -rL "$build/python/sarek" "$packages"
find "$packages/sarek" -name __pycache__ -prune -exec rm -r {} +
cp -r "$build"/standalone/{bin,lib} "$root"
for data in lib/sarek share/sarek; do
  [[ ! -d $build/$data ]] || cp -rL "$build/$data" "$root/${data%/*}"
done
if [[ $form == wheel ]]; then
  # The wheel depends on NVIDIA's own package for this, and offers three commands.
  rm -f "$root/share/sarek/libdevice.10.bc" "$root/bin/sarek-lsp-server"
  cp "$source/python/_sarek_commands.py" "$packages"
else
  cp -r "$build/standalone/libexec" "$root"
fi

# The build's own folders are nothing to a machine that runs this.
for module in "$packages"/sarek/*.so; do
  patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to "$packages/sarek" "$root/lib")" "$module"
done

# Every library but the C and C++ runtimes, which a machine's own drivers must be free to use. Each
# gets a name of its own, so that it is never taken for the copy that another package brings.
users=("$root"/lib/libSarek.so "$root"/libexec/*)
ldd "$root/lib/libSarek.so" |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so/ { print $1, $3 }' |
  while read -r name path; do
    own=${name/.so/-sarek.so}
    cp -L "$path" "$root/lib/$own"
    patchelf --set-soname "$own" "$root/lib/$own"
    patchelf --replace-needed "$name" "$own" "${users[@]}"
  done

for package in libllvm22 libmlir-22 libsleef3 libspirv-cross-c-shared-dev libtbb12 libzstd1 zlib1g; do
  notice=/usr/share/doc/$package/copyright
  [[ ! -f $notice ]] || cp -L "$notice" "$root/share/sarek/licenses/$package"
done
nanobind=$(sed -n 's/^nanobind_DIR:[A-Z]*=//p' "$build/CMakeCache.txt")
for notice in "$nanobind"/../../nanobind-*.dist-info/licenses/LICENSE; do
  cp "$notice" "$root/share/sarek/licenses/nanobind"
done
