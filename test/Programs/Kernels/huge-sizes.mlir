// A launch with one size of 0 runs nothing, however large the others are.
// RUN: %on-each-device sarek-run %s --input 0x10000000000 --input 0x10000000000 --input 0 --input '[5]' | FileCheck %s
// CHECK: {{^}}[5]{{$}}

// A count of threads that overflows is not taken for a small one, whether its blocks do or not.
// RUN: %on-each-device not sarek-run %s --input 0x100000000 --input 0x100000000 --input 1 --input '[5]' 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %on-each-compiled-device not sarek-run %s --input 4 --input 0x80000000 --input 0x80000000 --input '[5]' 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %on-each-device not sarek-run %s --entry grid --input 0x80000000000000 --input '[5]' 2>&1 | FileCheck %s --check-prefix=GRID

// An array with no elements takes no work.
// RUN: %on-each-device sarek-run %s --entry empty --input 0x10000000000 --input 0 --input '[5]' | FileCheck %s --check-prefix=EMPTY
// EMPTY: {{^}}[{{\[\[}}], [], [], ..., [], [], []], ...]{{$}}

sarek.kernel @number(%xs: memref<?xindex>) {
  %i = sarek.global_id x
  memref.store %i, %xs[%i] : memref<?xindex>
  sarek.return
}

func.func @main(%x: index, %y: index, %z: index, %xs: memref<?xindex>) -> memref<?xindex> {
  // RANGE: huge-sizes.mlir:[[#@LINE+1]]:{{.*}}error: this launch is over the limit of 2^63 - 1 threads
  sarek.launch @number range(%x, %y, %z) args(%xs : memref<?xindex>)
  return %xs : memref<?xindex>
}

func.func @grid(%blocks: index, %xs: memref<?xindex>) -> memref<?xindex> {
  // GRID: huge-sizes.mlir:[[#@LINE+1]]:{{.*}}error: this launch is over the limit of 2^63 - 1 threads
  sarek.launch @number grid(%blocks) block(16, 16) args(%xs : memref<?xindex>)
  return %xs : memref<?xindex>
}

func.func @empty(%side: index, %depth: index, %xs: tensor<?xi32>) -> tensor<?x?x?xi32> {
  %all = tensor.generate %side, %side, %depth {
  ^bb0(%i: index, %j: index, %k: index):
    %x = tensor.extract %xs[%j] : tensor<?xi32>
    tensor.yield %x : i32
  } : tensor<?x?x?xi32>
  return %all : tensor<?x?x?xi32>
}
