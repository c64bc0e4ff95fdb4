// `ub.poison` is a zero, or an array that is as small as its type allows. It gets past no check.
!Place = !sarek.tuple<index, f32>

// RUN: %on-each-device sarek-run %s --entry values --input '[7]' | FileCheck %s --match-full-lines --check-prefix=VALUES
// VALUES:      7
// VALUES-NEXT: 7
// VALUES-NEXT: []
func.func @values(%xs: tensor<?xi32>) -> (i32, i32, tensor<?x2xf32>) {
  %i = ub.poison : index
  %place = ub.poison : !Place
  %j = sarek.get %place[0] : !Place
  %x = tensor.extract %xs[%i] : tensor<?xi32>
  %y = tensor.extract %xs[%j] : tensor<?xi32>
  %rows = ub.poison : tensor<?x2xf32>
  return %x, %y, %rows : i32, i32, tensor<?x2xf32>
}

// RUN: %on-each-device not sarek-run %s --entry in_kernel --input '[7]' 2>&1 | FileCheck %s --check-prefix=KERNEL
sarek.kernel @read(%xs: memref<?xindex>) {
  %i = sarek.global_id x
  %fixed = ub.poison : memref<4xindex>
  %j = memref.load %fixed[%i] : memref<4xindex>
  %empty = ub.poison : memref<?xindex>
  // KERNEL: poison.mlir:[[@LINE+1]]:8: error: index 0 is out of bounds for size 0
  %x = memref.load %empty[%j] : memref<?xindex>
  memref.store %x, %xs[%i] : memref<?xindex>
  sarek.return
}
func.func @in_kernel(%xs: memref<?xindex>) {
  %c1 = arith.constant 1 : index
  sarek.launch @read range(%c1) args(%xs : memref<?xindex>)
  return
}

// RUN: %on-each-device not sarek-run %s --entry on_host 2>&1 | FileCheck %s --check-prefix=HOST
func.func @on_host() -> memref<?xf32> {
  // HOST: poison.mlir:[[@LINE+1]]:11: error: 'ub.poison' can run only in a kernel
  %none = ub.poison : memref<?xf32>
  return %none : memref<?xf32>
}
