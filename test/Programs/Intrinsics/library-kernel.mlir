// An item brings along the kernel that it launches, and that kernel's recursive helper.
// RUN: %on-each-device sarek-run %s --library %S/Inputs/buffers.mlir --input 4 --input 10 \
// RUN:   | FileCheck %s
// CHECK: [10, 11, 12, 13]

func.func @main(%n: index, %first: i32) -> memref<?xi32> {
  %xs = sarek.intrinsic "Buffers.numbered"(%n, %first) : (index, i32) -> memref<?xi32>
  return %xs : memref<?xi32>
}
