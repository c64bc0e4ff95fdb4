// A check that fails inside a derivative names the user's line, even if only the gradient is used.
// RUN: %on-each-device not sarek-run %s --input '[1, 2]' --input 3 --input '[1, 1, 1]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=READ
// RUN: not sarek-run %s --input '[1, 2]' --input 2 --input '[1]' 2>&1 | FileCheck %s --check-prefix=SEED
// RUN: sarek-run %s --input '[1, 2]' --input 1 --input '[5]' --unchecked | FileCheck %s
// CHECK: [5.0, 0.0]
!V = tensor<?xf32>

func.func private @front(%x: !V, %n: index) -> !V {
  %y = tensor.generate %n {
  ^bb0(%i: index):
    // READ: checks.mlir:[[@LINE+1]]:10: error: index 2 is out of bounds for size 2
    %a = tensor.extract %x[%i] : !V
    tensor.yield %a : f32
  } : !V
  return %y : !V
}

func.func @main(%x: !V, %n: index, %seed: !V) -> !V {
  // SEED: checks.mlir:[[@LINE+1]]:13: error: arrays have different lengths, 2 and 1
  %y, %dx = sarek.vjp @front(%x, %n) seeds(%seed) : (!V, index) -> !V
  return %dx : !V
}
