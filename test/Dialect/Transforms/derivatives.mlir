// A derivative is the loops that one would write by hand.
// RUN: sarek-opt %s --sarek-optimize | FileCheck %s --implicit-check-not=sarek.fused --implicit-check-not=sarek.emit
// RUN: sarek-opt %s | sarek-opt --sarek-to-llvm -o /dev/null
// RUN: sarek-opt %s --sarek-to-nvvm -o /dev/null
// RUN: sarek-opt %s --sarek-to-spirv -o /dev/null
!V = tensor<?xf32>
!M = tensor<?x?xf32>

func.func private @sum(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

func.func private @spread(%x: !V, %centre: f32) -> f32 {
  %squares = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %d = arith.subf %a, %centre : f32
    %square = arith.mulf %d, %d : f32
    sarek.yield %square : f32
  }
  %y = func.call @sum(%squares) : (!V) -> f32
  return %y : f32
}

// The function and both adjoints share one pass, with no test for a chosen zero.
// CHECK-LABEL: @one_pass
// CHECK:       sarek.fused
// CHECK-NOT:   arith.select
// CHECK:       return
func.func @one_pass(%x: !V, %centre: f32, %seed: f32) -> (f32, !V, f32) {
  %y, %dx, %dcentre = sarek.vjp @spread(%x, %centre) seeds(%seed) : (!V, f32) -> f32
  return %y, %dx, %dcentre : f32, !V, f32
}

func.func private @times(%m: !M, %w: !V) -> !V {
  %y = sarek.map ins(%m : !M) -> !V (%row: !V) {
    %terms = arith.mulf %row, %w : !V
    %dot = func.call @sum(%terms) : (!V) -> f32
    sarek.yield %dot : f32
  }
  return %y : !V
}

// What every row reads becomes a reduction over the rows. The adjoint of the matrix is not made.
// CHECK-LABEL: @shared_read
// CHECK:       sarek.fused {{.*}} -> tensor<?xf32>
// CHECK-NEXT:    sarek.fused {{.*}} -> f32
// CHECK:           sarek.total
// CHECK:       sarek.fused {{.*}} -> tensor<?xf32>
func.func @shared_read(%m: !M, %w: !V, %seed: !V) -> !V {
  %y, %dm, %dw = sarek.vjp @times(%m, %w) seeds(%seed) : (!M, !V) -> !V
  return %dw : !V
}

func.func private @smooth(%x: !V, %steps: index) -> !V {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %step = %c0 to %steps step %c1 iter_args(%a = %x) -> !V {
    %n = tensor.dim %a, %c0 : !V
    %next = tensor.generate %n {
    ^bb0(%i: index):
      %before = arith.subi %i, %c1 : index
      %after = arith.addi %i, %c1 : index
      %left = arith.maxsi %before, %c0 : index
      %right = arith.remui %after, %n : index
      %l = tensor.extract %a[%left] : !V
      %r = tensor.extract %a[%right] : !V
      %both = arith.addf %l, %r : f32
      tensor.yield %both : f32
    } : !V
    scf.yield %next : !V
  }
  return %y : !V
}

// A stencil that clamps or wraps becomes one map. A linear loop stores nothing.
// CHECK-LABEL: @stencil
// CHECK:       scf.for {{.*}} -> (tensor<?xf32>)
// CHECK:         sarek.fused
// CHECK:       scf.for {{.*}} -> (tensor<?xf32>)
// CHECK:         sarek.fused
func.func @stencil(%x: !V, %steps: index, %seed: !V) -> (!V, !V) {
  %y, %dx = sarek.vjp @smooth(%x, %steps) seeds(%seed) : (!V, index) -> !V
  return %y, %dx : !V, !V
}

func.func private @gather(%x: !V, %places: tensor<?xindex>) -> !V {
  %y = sarek.map ins(%places : tensor<?xindex>) -> !V (%i: index) {
    %a = tensor.extract %x[%i] : !V
    sarek.yield %a : f32
  }
  return %y : !V
}

// Any other read becomes one scatter that adds, into zeros.
// CHECK-LABEL: @scatter
// CHECK:       sarek.fused
// CHECK:       sarek.fused
// CHECK:         sarek.emit [
func.func @scatter(%x: !V, %places: tensor<?xindex>, %seed: !V) -> (!V, !V) {
  %y, %dx = sarek.vjp @gather(%x, %places) seeds(%seed) : (!V, tensor<?xindex>) -> !V
  return %y, %dx : !V, !V
}

func.func private @negated(%x: !V, %limit: i32) -> !V {
  %c1 = arith.constant 1 : i32
  %y, %last = scf.while (%a = %x, %i = %c1) : (!V, i32) -> (!V, i32) {
    %goesOn = arith.cmpi slt, %i, %limit : i32
    scf.condition(%goesOn) %a, %i : !V, i32
  } do {
  ^bb0(%a: !V, %i: i32):
    %b = arith.negf %a : !V
    %twice = arith.addi %i, %i : i32
    scf.yield %b, %twice : !V, i32
  }
  return %y : !V
}

// Counting the trips of a while loop takes only what its condition needs.
// CHECK-LABEL: @counted
// CHECK:       scf.while {{.*}} : (i32, index)
// CHECK:       scf.for
// CHECK:         sarek.fused
func.func @counted(%x: !V, %limit: i32) -> !V {
  %y, %dx = sarek.vjp @negated(%x, %limit) seeds(%x) : (!V, i32) -> !V
  return %dx : !V
}

func.func private @root(%a: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %y = scf.while (%r = %a) : (f32) -> f32 {
    %other = arith.divf %a, %r : f32
    %goesOn = arith.cmpf olt, %other, %r : f32
    scf.condition(%goesOn) %r : f32
  } do {
  ^bb0(%r: f32):
    %other = arith.divf %a, %r : f32
    %both = arith.addf %r, %other : f32
    %mean = arith.mulf %both, %half : f32
    scf.yield %mean : f32
  }
  return %y : f32
}

// A loop that depends on few scalars runs once, with their tangents.
// CHECK-LABEL: @few_inputs
// CHECK:       scf.while {{.*}} : (f32, f32)
// CHECK-NOT:   scf.{{for|while}}
// CHECK:       return
func.func @few_inputs(%a: f32, %seed: f32) -> (f32, f32) {
  %y, %da = sarek.vjp @root(%a) seeds(%seed) : (f32) -> f32
  return %y, %da : f32, f32
}

func.func private @squashed(%w: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : f32
  %y = scf.for %t = %c0 to %c8 step %c1 iter_args(%h = %one) -> f32 {
    %weight = tensor.extract %w[%t] : !V
    %product = arith.mulf %h, %weight : f32
    %next = math.tanh %product : f32
    scf.yield %next : f32
  }
  return %y : f32
}

// What a trip yields is read from the row of the next trip, and not computed again.
// CHECK-LABEL: @result_from_the_tape
// CHECK:       sarek.fused
// CHECK:       scf.for
// CHECK:         math.tanh
// CHECK:       sarek.fused
// CHECK:       scf.for
// CHECK-NOT:     math.tanh
// CHECK:       return
func.func @result_from_the_tape(%w: !V, %seed: f32) -> !V {
  %y, %dw = sarek.vjp @squashed(%w) seeds(%seed) : (!V) -> f32
  return %dw : !V
}
