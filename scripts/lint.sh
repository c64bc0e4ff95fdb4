#!/bin/bash
# Runs every linter, even if one fails, and prints "lint: NAME passed" or "failed" for each.
#   lint.sh BUILD
set -uo pipefail
shopt -s globstar nullglob

build=$(realpath "$1")
cd "$(dirname "$0")/.." || exit
python_tools=$(scripts/venv-path.sh)/bin
status=0

lint() {
  local name=$1
  shift
  if "$@"; then
    echo "lint: $name passed"
  else
    echo "lint: $name failed"
    status=1
  fi
}

lint clang-format clang-format-22 --dry-run --Werror \
  {bench,examples,include,lib,python,scripts,test,tools}/**/*.{c,cpp,cu,h}
lint ruff "$python_tools/ruff" check --quiet
lint ruff-format "$python_tools/ruff" format --check --quiet
lint mypy "$python_tools/mypy" --no-error-summary
lint layers "$python_tools/python3" scripts/check_layers.py
lint shellcheck shellcheck .ci/run test/sarek-lit.in {bench,examples,scripts,test}/**/*.sh
lint clang-tidy "$python_tools/python3" scripts/tidy.py "$build"
exit $status
