#!/bin/bash
# Runs tests on CUDA, with each sarek-run under NVIDIA's compute-sanitizer.
#   test/sanitize-cuda.sh BUILD TOOL[,TOOL] LIT_ARGUMENT...      in the bundle, BUILD is its root
set -euo pipefail
shopt -s nullglob

fail() {
  echo "sanitize-cuda: error: $*" >&2
  exit 1
}

(($# >= 3)) || fail "usage: $0 BUILD memcheck,racecheck LIT_ARGUMENT..."
build=$(realpath "$1") tools=$2
shift 2
sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer) ||
  fail "there is no compute-sanitizer, which comes with the CUDA toolkit"

# lit is shown a build whose sarek-run is a script. The reports go to files, so that the tests see the
# usual output, and one that expects an error cannot hide a report.
stand_in=$(mktemp -d)
trap 'rm -rf "$stand_in"' EXIT
mkdir "$stand_in/bin"
ln -s "$build"/bin/* "$stand_in/bin"
rm "$stand_in/bin/sarek-run"

status=0
for tool in ${tools//,/ }; do
  mkdir "$stand_in/$tool"
  cat >"$stand_in/bin/sarek-run" <<EOF
#!/bin/bash
[[ " \$* " =~ " --device"[\\ =]cuda ]] || exec ${build@Q}/bin/sarek-run "\$@"
report=\$(mktemp ${stand_in@Q}/$tool/XXXXXX)
echo "sarek-run \$*" >"\$report.command"
SAREK_EXACT_MEMORY=1 exec ${sanitizer@Q} --tool $tool --log-file "\$report" \\
  --report-api-errors no --require-cuda-init no ${build@Q}/bin/sarek-run "\$@"
EOF
  chmod +x "$stand_in/bin/sarek-run"
  SAREK_TEST_DEVICES=cuda "$build/bin/sarek-lit" --param "build=$stand_in" --timeout 600 -sv "$@" || status=1

  clean=0 faulty=0
  for command in "$stand_in/$tool"/*.command; do
    report=${command%.command}
    if grep -q 'SUMMARY: [1-9]' "$report"; then
      ((++faulty > 10)) || head -n 20 "$command" "$report"
    elif grep -q 'SUMMARY: 0' "$report"; then
      ((++clean))
    fi
  done
  echo "$tool: $clean runs are clean, and $faulty are not"
  ((clean > 0 && faulty == 0)) || status=1
done
exit $status
