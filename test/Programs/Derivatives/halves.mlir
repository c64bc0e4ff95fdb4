// Adjoints that are added one by one keep growing past 256, where a sum of bf16 ones would stop.
// RUN: %on-each-device sarek-run %s --input '[1, 1]' --input 1024 | FileCheck %s
!V = tensor<?xbf16>

func.func private @alternate(%w: !V, %n: index) -> !V {
  %c1 = arith.constant 1 : index
  %y = tensor.generate %n {
  ^bb0(%i: index):
    %place = arith.andi %i, %c1 : index
    %a = tensor.extract %w[%place] : !V
    tensor.yield %a : bf16
  } : !V
  return %y : !V
}

// Each trip adds as much as it takes away.
func.func private @balance(%w: !V, %loss: bf16, %n: index) -> bf16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %loss) -> bf16 {
    %place = arith.andi %i, %c1 : index
    %gain = tensor.extract %w[%place] : !V
    %more = arith.addf %a, %gain : bf16
    %less = arith.subf %more, %loss : bf16
    scf.yield %less : bf16
  }
  return %y : bf16
}

// CHECK:      [512.0, 512.0]
// CHECK-NEXT: [512.0, 512.0]
// CHECK-NEXT: {{^}}-1024.0
func.func @main(%w: !V, %n: index) -> (!V, !V, bf16) {
  %one = arith.constant 1.0 : bf16
  %ones = sarek.replicate %n, %one : bf16
  %y, %gathered = sarek.vjp @alternate(%w, %n) seeds(%ones) : (!V, index) -> !V
  %z, %gains, %losses = sarek.vjp @balance(%w, %one, %n) seeds(%one) : (!V, bf16, index) -> bf16
  return %gathered, %gains, %losses : !V, !V, bf16
}
