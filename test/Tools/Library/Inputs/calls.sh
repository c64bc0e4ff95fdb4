#!/bin/bash
# Builds two libraries, and runs calls.c against them: calls.sh FOLDER EXAMPLES DEVICE [FLAG]...
set -euo pipefail
inputs=$(dirname "$0") folder=$1 examples=$2 device=$3
shift 3

rm -rf "$folder"
for program in "$inputs/shapes.mlir" "$examples/smooth.mlir"; do
  sarek-compile "$program" --emit library --device "$device" "$@" -o "$folder"
done
$CC -std=c99 -pedantic -Wall -Wextra -Werror "$inputs/calls.c" -o "$folder/calls" -pthread \
  -I "$folder" -L "$folder" -lshapes -lsmooth -Wl,-rpath,"$folder"
"$folder/calls" "$device"
