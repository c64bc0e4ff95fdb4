#!/bin/sh
# Installs a build, and moves the copy to FOLDER/sarek: install.sh BUILD FOLDER
set -eu
rm -rf "$2"
cmake --install "$1" --prefix "$2/first" >/dev/null
mv "$2/first" "$2/sarek"
