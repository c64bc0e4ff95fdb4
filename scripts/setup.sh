#!/bin/bash
# Installs what is missing to build and test Sarek on Debian 12, and says what it installs.
#   setup.sh [test-long] [sanitizers] [lint] [bench] [dist]    each word adds what that needs
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
venv=$("$source/scripts/venv-path.sh")

packages=(
  ccache clang-22 cmake g++ lld-22 make ninja-build
  libmlir-22-dev llvm-22-dev llvm-22-tools mlir-22-tools
  libcurl4-openssl-dev libedit-dev libzstd-dev zlib1g-dev # LLVM's CMake files look for these
  libsleef-dev libtbb-dev
  libspirv-cross-c-shared-dev libvulkan-dev
  glslang-tools mesa-vulkan-drivers spirv-tools vulkan-validationlayers # for the tests
  libgmock-dev libgtest-dev python3-dev python3-venv
)
for_long_tests=0
for target in "$@"; do
  case $target in
  test-long) for_long_tests=1 ;;
  sanitizers) packages+=(libclang-rt-22-dev) ;;
  lint) packages+=(clang-format-22 clang-tidy-22 libclang-22-dev shellcheck) ;;
  bench) packages+=(libomp-22-dev ocl-icd-opencl-dev pocl-opencl-icd) ;;
  dist) packages+=(patchelf xz-utils) ;;
  *) echo "usage: $0 [test-long] [sanitizers] [lint] [bench] [dist]" >&2 && exit 2 ;;
  esac
done

fail() {
  echo "setup: error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "there is no sudo here; run this as root, then try again: $*"
  fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "setup: this system has no apt; docs/building.md lists what the build needs"
    return
  fi
  local missing=() package
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "setup: installing with apt: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt could not install these. LLVM 22 needs the suite bookworm-security;" \
      "docs/building.md says how to use an MLIR of your own"
}

pip_install() {
  "$venv/bin/python3" -m pip install --quiet --disable-pip-version-check "$@"
}

install_python_packages() {
  if ! "$venv/bin/python3" -c 'import pip' 2>/dev/null; then
    echo "setup: making a Python environment in $venv"
    rm -f "$venv/requirements.txt"
    python3 -m venv "$venv"
  fi
  cmp -s "$source/requirements.txt" "$venv/requirements.txt" && return
  echo "setup: installing with pip: $(grep -v '^#' "$source/requirements.txt" | xargs)"
  pip_install --requirement "$source/requirements.txt"
  cp "$source/requirements.txt" "$venv"
}

# These take gigabytes, and lie apart so that the other tests run with NumPy alone.
install_long_test_packages() {
  local list=$source/requirements-long.txt
  cmp -s "$list" "$venv/requirements-long.txt" && return
  echo "setup: installing with pip, in $venv/libraries: $(grep -v '^#' "$list" | xargs)"
  pip_install --upgrade --target "$venv/libraries" --requirement "$list"
  cp "$list" "$venv"
}

# Looks where cmake/Libdevice.cmake does.
install_libdevice() {
  local root
  for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /usr/lib/cuda \
    "$venv"/lib/python3*/site-packages/nvidia/cu*; do
    [[ -f $root/nvvm/libdevice/libdevice.10.bc ]] && return
  done
  echo "setup: installing with pip: nvidia-nvvm, for the GPU math library libdevice"
  pip_install 'nvidia-nvvm==13.0.*'
}

install_packages
install_python_packages
install_libdevice
if ((for_long_tests)); then
  install_long_test_packages
fi
