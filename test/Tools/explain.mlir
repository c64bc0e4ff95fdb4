// RUN: sarek-run %s --explain --device cpu --input '[1, 4]' --input '[1, 0]' 2>%t | FileCheck %s --check-prefix=RESULT
// RUN: FileCheck %s --check-prefixes=CHECK,CPU --implicit-check-not=remark < %t
// RUN: sarek-run %s --explain --device interp:cuda --input '[1, 4]' --input '[1, 0]' 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefixes=CHECK,GPU --implicit-check-not=remark
// RESULT: [0.0, 15.0]

// RUN: not sarek-run %s --explain --device interp 2>&1 | FileCheck %s --check-prefix=INTERP
// INTERP: error: --explain needs a device that compiles

func.func @main(%xs: tensor<?xf32>, %at: tensor<?xindex>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %squares = arith.mulf %xs, %xs : tensor<?xf32>
  // CHECK: explain.mlir:[[@LINE+4]]:14: remark: this reduce is fused with the mulf on line [[@LINE-1]]
  // CPU-NEXT: one kernel: a tree reduction in vectors
  // GPU-NEXT: one kernel: a tree reduction, which the last block finishes
  // CHECK: explain.mlir:[[@LINE+1]]:14: remark: not fused with the map on line [[@LINE+7]]: that needs the finished result
  %largest = sarek.reduce ins(%squares : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %m = arith.maximumf %l, %r : f32
    sarek.yield %m : f32
  }
  // CHECK: explain.mlir:[[@LINE+2]]:11: remark: this map is fused with the mulf on line [[@LINE-9]]
  // CHECK-NEXT: one kernel: a map
  %gaps = sarek.map ins(%at : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    // CHECK: explain.mlir:[[@LINE+1]]:10: remark: a check remains in the kernel of line [[@LINE-1]]: "index {} is out of bounds for size {}"
    %x = tensor.extract %squares[%i] : tensor<?xf32>
    %gap = arith.subf %largest, %x : f32
    sarek.yield %gap : f32
  }
  return %gaps : tensor<?xf32>
}
