// RUN: sarek-opt %s --sarek-step=run=nests-to-kernels,kernels-to-tasks,simplify,count-references \
// RUN:   --sarek-step=run=flatten,simplify,trim-kernels,fix-strides | FileCheck %s

// Each stride gives the same answer, whether it has a version or not.
// DEFINE: %{run} = sarek-run %s --device cpu --profile
// RUN: %{run} --input '[[1], [2], [3]]' 2>&1 | FileCheck %s --check-prefix=ONE
// ONE-DAG: [2.0, 4.0, 6.0]
// ONE-DAG: the kernel @ends{{.*}}_stride1
// RUN: %{run} --input '[[1, 0, 0, 0, 0, 0, 0, 2], [3, 0, 0, 0, 0, 0, 0, 4]]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EIGHT
// EIGHT-DAG: [3.0, 7.0]
// EIGHT-DAG: the kernel @ends{{.*}}_stride8
// RUN: %{run} --input '[[1, 0, 0, 0, 0, 0, 0, 0, 2], [3, 0, 0, 0, 0, 0, 0, 0, 4]]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NINE
// NINE-DAG: [3.0, 7.0]
// NINE-DAG: the kernel @ends{{(_proven)?$}}
// RUN: not %{run} --input '[[], []]' 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: index {{0|-1}} is out of bounds for size 0

// CHECK-LABEL: sarek.kernel @ends_stride3(
// CHECK: %[[THREE:.*]] = arith.constant 3 : index
// CHECK: sarek.lanes
// CHECK: arith.muli %{{.*}}, %[[THREE]]
sarek.kernel @ends(%m: memref<?x?xf32>, %sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = sarek.global_id x
  %width = memref.dim %m, %c1 : memref<?x?xf32>
  %last = arith.subi %width, %c1 : index
  %left = memref.load %m[%row, %c0] : memref<?x?xf32>
  %right = memref.load %m[%row, %last] : memref<?x?xf32>
  %sum = arith.addf %left, %right : f32
  memref.store %sum, %sums[%row] : memref<?xf32>
  sarek.return
}

// Lanes that lie along a row need no versions.
// CHECK-NOT: @clear_stride
sarek.kernel @clear(%m: memref<?x?xf32>) {
  %zero = arith.constant 0.0 : f32
  %column = sarek.global_id x
  %row = sarek.global_id y
  memref.store %zero, %m[%row, %column] : memref<?x?xf32>
  sarek.return
}

// CHECK-LABEL: func.func @main
// CHECK: sarek.launch @ends_stride1 range
// CHECK: sarek.launch @ends_stride8 range
// CHECK-NEXT: else
// CHECK-NEXT: sarek.launch @ends range
func.func @main(%m: memref<?x?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %m, %c0 : memref<?x?xf32>
  %width = memref.dim %m, %c1 : memref<?x?xf32>
  %sums = memref.alloc(%height) : memref<?xf32>
  sarek.launch @ends range(%height) args(%m, %sums : memref<?x?xf32>, memref<?xf32>)
  sarek.launch @clear range(%width, %height) args(%m : memref<?x?xf32>)
  return %sums : memref<?xf32>
}
