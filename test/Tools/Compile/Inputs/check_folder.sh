#!/bin/bash
# check_folder.sh FOLDER: compiles each exported shader with the language's own tools.
set -euo pipefail
shopt -s nullglob

checked=0
for file in "$1"/*.{comp,hlsl,spv,ptx}; do
  case $file in
  *.comp) glslangValidator --quiet --target-env vulkan1.1 "$file" -o "$1/built" ;;
  *.hlsl) glslangValidator --quiet --target-env vulkan1.1 -D -S comp -e main "$file" -o "$1/built" ;;
  *.spv) spirv-val --target-env vulkan1.1 "$file" ;;
  *.ptx) ptxas -arch=sm_75 "$file" -o "$1/built" ;;
  esac
  checked=$((checked + 1))
done
((checked > 0))
