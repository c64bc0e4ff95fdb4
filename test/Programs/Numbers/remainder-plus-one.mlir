// A 64-bit remainder by a run-time divisor, then an addition: one GPU driver merged the two wrongly.
// RUN: %on-each-compiled-device sarek-run %s --input 60000 --input 7 | FileCheck %s
// CHECK: {{^}}[1, 1, 1, ..., 1, 1, 1]{{$}}
func.func @main(%n: index, %divisor: i64) -> tensor<?xi64> {
  %one = arith.constant 1 : i64
  %numbers = sarek.iota %n : tensor<?xi64>
  %shifted = sarek.map ins(%numbers : tensor<?xi64>) -> tensor<?xi64> (%a: i64) {
    %remainder = arith.remsi %a, %divisor : i64
    %next = arith.addi %remainder, %one : i64
    sarek.yield %next : i64
  }
  %ones = sarek.filter ins(%shifted : tensor<?xi64>) (%a: i64) {
    %keep = arith.cmpi eq, %a, %one : i64
    sarek.yield %keep : i1
  }
  return %ones : tensor<?xi64>
}
