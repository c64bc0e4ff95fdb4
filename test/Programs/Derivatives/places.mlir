// Derivatives in a kernel and in an operator, and of types other than f32.
// RUN: %on-each-device sarek-run %s --input '[1, 2, 3]' --input 3 --input 1.5 | FileCheck %s
!V = tensor<?xf32>

func.func private @cube(%x: f32) -> f32 {
  %square = arith.mulf %x, %x : f32
  %y = arith.mulf %square, %x : f32
  return %y : f32
}

sarek.kernel @slopes(%a: memref<?xf32>) {
  %i = sarek.global_id x
  %one = arith.constant 1.0 : f32
  %x = memref.load %a[%i] : memref<?xf32>
  %y, %dx = sarek.vjp @cube(%x) seeds(%one) : (f32) -> f32
  memref.store %dx, %a[%i] : memref<?xf32>
  sarek.return
}

// x to the power of n, whose reverse needs a tape.
func.func private @power(%x: f32, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%p = %x) -> f32 {
    %next = arith.mulf %p, %x : f32
    scf.yield %next : f32
  }
  return %y : f32
}

func.func private @halves(%x: tensor<f16>) -> bf16 {
  %square = arith.mulf %x, %x : tensor<f16>
  %half = tensor.extract %square[] : tensor<f16>
  %wide = arith.extf %half : f16 to f32
  %y = arith.truncf %wide : f32 to bf16
  return %y : bf16
}

func.func @main(%x: !V, %n: index, %h: f16) -> (!V, f32, f16, bf16) {
  // CHECK: [3.0, 12.0, 27.0]
  %a = bufferization.to_buffer %x : !V to memref<?xf32>
  sarek.launch @slopes range(%n) args(%a : memref<?xf32>)
  %slopes = bufferization.to_tensor %a : memref<?xf32> to !V

  // The slope of x³ at 1 is 3, so the operator adds.
  // CHECK-NEXT: 6.0
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %sum = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %y, %tripled = sarek.vjp @power(%one, %n) seeds(%r) : (f32, index) -> f32
    %same = arith.divf %tripled, %three : f32
    %both = arith.addf %l, %same : f32
    sarek.yield %both : f32
  }

  // CHECK-NEXT: 6.0
  // CHECK-NEXT: 4.5
  %boxed = tensor.from_elements %h : tensor<f16>
  %two = arith.constant 2.0 : bf16
  %y, %dx = sarek.vjp @halves(%boxed) seeds(%two) : (tensor<f16>) -> bf16
  %z, %dy = sarek.jvp @halves(%boxed) seeds(%boxed) : (tensor<f16>) -> bf16
  %adjoint = tensor.extract %dx[] : tensor<f16>
  return %slopes, %sum, %adjoint, %dy : !V, f32, f16, bf16
}
