// Rules that a function names for its derivatives.
// RUN: %on-each-device sarek-run %s --input '[1, 2, 3]' --input 2 | FileCheck %s
!V = tensor<?xf32>

sarek.kernel @multiply(%a: memref<?xf32>, %b: memref<?xf32>) {
  %i = sarek.global_id x
  %x = memref.load %a[%i] : memref<?xf32>
  %y = memref.load %b[%i] : memref<?xf32>
  %product = arith.mulf %x, %y : f32
  memref.store %product, %a[%i] : memref<?xf32>
  sarek.return
}

func.func private @times(%x: !V, %y: !V) -> !V attributes {sarek.vjp = @times_back} {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !V
  %a = bufferization.to_buffer %x : !V to memref<?xf32>
  %b = bufferization.to_buffer %y : !V to memref<?xf32>
  sarek.launch @multiply range(%n) args(%a, %b : memref<?xf32>, memref<?xf32>)
  %product = bufferization.to_tensor %a : memref<?xf32> to !V
  return %product : !V
}

// A rule may call its own function, and so has derivatives too.
func.func private @times_back(%x: !V, %y: !V, %product: !V, %seed: !V) -> (!V, !V) {
  %dx = func.call @times(%seed, %y) : (!V, !V) -> !V
  %dy = func.call @times(%seed, %x) : (!V, !V) -> !V
  return %dx, %dy : !V, !V
}

func.func private @fourth_powers(%x: !V) -> !V {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %y = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %x) -> !V {
    %squares = func.call @times(%a, %a) : (!V, !V) -> !V
    scf.yield %squares : !V
  }
  return %y : !V
}

func.func private @slopes(%x: !V, %seed: !V) -> !V {
  %y, %dx = sarek.vjp @fourth_powers(%x) seeds(%seed) : (!V) -> !V
  return %dx : !V
}

// The rule lets a derivative through, as if the value were not rounded but multiplied by `gain`.
func.func private @rounded(%x: f32, %gain: i32) -> f32 attributes {sarek.jvp = @straight_through} {
  %y = math.round %x : f32
  return %y : f32
}

func.func private @straight_through(%x: f32, %gain: i32, %y: f32, %dx: f32) -> f32 {
  %factor = arith.sitofp %gain : i32 to f32
  %dy = arith.mulf %dx, %factor : f32
  return %dy : f32
}

func.func private @all_rounded(%x: !V, %gain: i32) -> !V {
  %y = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %b = func.call @rounded(%a, %gain) : (f32, i32) -> f32
    sarek.yield %b : f32
  }
  return %y : !V
}

func.func @main(%x: !V, %gain: i32) -> (!V, !V, !V, !V) {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %ones = sarek.replicate %c3, %one : f32
  // CHECK:      [4.0, 32.0, 108.0]
  // CHECK-NEXT: [12.0, 48.0, 108.0]
  %first, %second, %dseed = sarek.vjp @slopes(%x, %ones) seeds(%ones) : (!V, !V) -> !V
  // CHECK-NEXT: [2.0, 4.0, 6.0]
  %y, %dy = sarek.jvp @all_rounded(%x, %gain) seeds(%x) : (!V, i32) -> !V
  // Reverse mode transposes the rule of forward mode.
  // CHECK-NEXT: [2.0, 2.0, 2.0]
  %z, %dx = sarek.vjp @all_rounded(%x, %gain) seeds(%ones) : (!V, i32) -> !V
  return %first, %second, %dy, %dx : !V, !V, !V, !V
}
