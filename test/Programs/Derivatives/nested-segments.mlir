// Two loops that are both cut into segments, one inside the other. The inner one reads what the
// points of either map share.
// RUN: sarek-run %s --device interp --input '[1, 1, 1]' | FileCheck %s
// Element i of the result is w[i]^64 (w[0] w[1] w[2])^21.
// CHECK: [127.0, 127.0, 127.0]
!V = tensor<?xf32>

func.func private @f(%w: !V) -> !V {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %w, %c0 : !V
  %y = sarek.map ins(%w : !V) -> !V (%a: f32) {
    %first = sarek.replicate %n, %a : f32
    %last = scf.for %t = %c0 to %n step %c1 iter_args(%v = %first) -> !V {
      %next = sarek.map ins(%v : !V) -> !V (%b: f32) {
        %p = scf.for %s = %c0 to %n step %c1 iter_args(%q = %b) -> f32 {
          %near = tensor.extract %v[%s] : !V
          %ahead = arith.addi %s, %t : index
          %turned = arith.remui %ahead, %n : index
          %far = tensor.extract %w[%turned] : !V
          %both = arith.mulf %near, %far : f32
          %more = arith.mulf %q, %both : f32
          scf.yield %more : f32
        }
        sarek.yield %p : f32
      }
      scf.yield %next : !V
    }
    %one = tensor.extract %last[%c0] : !V
    sarek.yield %one : f32
  }
  return %y : !V
}

func.func @main(%w: !V) -> !V {
  %y, %dw = sarek.vjp @f(%w) seeds(%w) : (!V) -> !V
  return %dw : !V
}
