// A launch with one size of 0 runs nothing, however large the others are.
// RUN: %on-each-compiled-device sarek-run %s --input 1099511627776 --input 0 --input '[5]' | FileCheck %s
// CHECK: {{^}}[5]{{$}}

// A count of threads that overflows is not taken for a small one.
// RUN: %on-each-compiled-device not sarek-run %s --input 1099511627776 --input 1 --input '[5]' 2>&1 | FileCheck %s --check-prefix=OVER

sarek.kernel @number(%xs: memref<?xindex>) {
  %i = sarek.global_id x
  memref.store %i, %xs[%i] : memref<?xindex>
  sarek.return
}

func.func @main(%side: index, %depth: index, %xs: memref<?xindex>) -> memref<?xindex> {
  // OVER: huge-sizes.mlir:[[#@LINE+1]]:{{.*}}error: this launch is over the limit of 2^63 - 1 threads
  sarek.launch @number range(%side, %side, %depth) args(%xs : memref<?xindex>)
  return %xs : memref<?xindex>
}
