// Going between tensors and memrefs copies: no write shows through to another value.
// RUN: %on-each-device sarek-run %s --input '[5, 6]' | FileCheck %s --match-full-lines
// CHECK:      [5.0, 6.0]
// CHECK-NEXT: [18.0, 12.0]
// CHECK-NEXT: [1.0, 6.0]
// CHECK-NEXT: [5.0, 6.0]
// CHECK-NEXT: 1.0
// CHECK-NEXT: [9.0, 6.0]
func.func @main(%x: tensor<?xf32>)
    -> (tensor<?xf32>, tensor<?xf32>, memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9.0 : f32
  %one = arith.constant 1.0 : f32
  %a = bufferization.to_buffer %x : tensor<?xf32> to memref<?xf32>
  %b = bufferization.to_buffer %x : tensor<?xf32> to memref<?xf32>
  memref.store %nine, %a[%c0] : memref<?xf32>
  %t = bufferization.to_tensor %a : memref<?xf32> to tensor<?xf32>
  %c = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  memref.store %one, %a[%c0] : memref<?xf32>
  %v = memref.load %a[%c0] : memref<?xf32>
  %u = arith.addf %t, %t : tensor<?xf32>
  return %x, %u, %a, %b, %v, %c : tensor<?xf32>, tensor<?xf32>, memref<?xf32>, memref<?xf32>, f32, memref<?xf32>
}

// RUN: not sarek-run %s --device cpu --entry in_a_body --input '[0]' --input '[1]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BODY
func.func @in_a_body(%is: tensor<?xindex>, %m: memref<?xf32>) -> tensor<?xf32> {
  %xs = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    // BODY: copies.mlir:[[@LINE+1]]:10: error: the body of an array op cannot use a memref
    %x = memref.load %m[%i] : memref<?xf32>
    sarek.yield %x : f32
  }
  return %xs : tensor<?xf32>
}

// RUN: not sarek-run %s --device cpu --entry written --input '[1]' 2>&1 | FileCheck %s --check-prefix=WRITTEN
func.func @written(%m: memref<?xindex>) -> tensor<1xindex> {
  %is = tensor.generate {
  ^bb0(%i: index):
    // WRITTEN: copies.mlir:[[@LINE+1]]:5: error: the body of an array op cannot use a memref
    memref.store %i, %m[%i] : memref<?xindex>
    tensor.yield %i : index
  } : tensor<1xindex>
  return %is : tensor<1xindex>
}

// RUN: not sarek-run %s --device cpu --entry launched --input '[1]' 2>&1 | FileCheck %s --check-prefix=LAUNCHED
sarek.kernel @idle() {
  sarek.return
}
func.func @launched(%ns: tensor<?xindex>) -> tensor<?xindex> {
  %same = sarek.map ins(%ns : tensor<?xindex>) -> tensor<?xindex> (%n: index) {
    // LAUNCHED: copies.mlir:[[@LINE+1]]:5: error: the body of an array op cannot launch a kernel
    sarek.launch @idle range(%n)
    sarek.yield %n : index
  }
  return %same : tensor<?xindex>
}

// RUN: not sarek-run %s --device cpu --entry cast --input '[1]' 2>&1 | FileCheck %s --check-prefix=CAST
func.func @cast(%m: memref<?xi32>) -> memref<?xf32> {
  // CAST: copies.mlir:[[@LINE+1]]:11: error: 'arith.bitcast' makes scalars and tensors, not memrefs
  %bits = arith.bitcast %m : memref<?xi32> to memref<?xf32>
  return %bits : memref<?xf32>
}
