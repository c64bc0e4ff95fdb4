// A map, a sum and a scan are right to the last of 2^31 + 1001 elements.
// RUN: %on-each-hardware-device sarek-run %s --entry map --input 2147484649 --input 1 | FileCheck %s --check-prefix=MAP --match-full-lines
// RUN: %on-each-hardware-device sarek-run %s --entry scan --input 2147484649 | FileCheck %s --check-prefix=SCAN --match-full-lines

// lavapipe can neither allocate so many, nor bind a tenth of them, and says so.
// RUN: %if lavapipe %{ not sarek-run %s --device vulkan --entry map --input 2147484649 --input 1 2>&1 | FileCheck %s --check-prefix=ALLOCATE %}
// RUN: %if lavapipe %{ not sarek-run %s --device vulkan --entry map --input 214748465 --input 1 2>&1 | FileCheck %s --check-prefix=BIND %}
// ALLOCATE: error: out of memory: cannot allocate 2147484649 bytes {{.*}} a limit of 2.0 GiB an array
// BIND: error: {{.*}} is more than this Vulkan device's limit of

// The array comes out of a loop, so it is stored and read back. Element i is 1, or 3 from 2^31 on.
// MAP: 2147486651
// MAP-NEXT: 3
func.func @map(%n: index, %rounds: index) -> (i64, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c31 = arith.constant 31 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i8
  %none = sarek.replicate %c0, %one : i8
  %bytes = scf.for %round = %c0 to %rounds step %c1 iter_args(%old = %none) -> tensor<?xi8> {
    %indices = sarek.iota %n : tensor<?xindex>
    %new = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xi8> (%i: index) {
      %high = arith.shrui %i, %c31 : index
      %byte = arith.index_cast %high : index to i8
      %twice = arith.addi %byte, %byte : i8
      %odd = arith.addi %twice, %one : i8
      sarek.yield %odd : i8
    }
    scf.yield %new : tensor<?xi8>
  }
  %wide = arith.extsi %bytes : tensor<?xi8> to tensor<?xi64>
  %sum = sarek.reduce ins(%wide : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
    %s = arith.addi %l, %r : i64
    sarek.yield %s : i64
  }
  %end = arith.subi %n, %c1 : index
  %last = tensor.extract %bytes[%end] : tensor<?xi8>
  return %sum, %last : i64, i8
}

// 1001 is -23, modulo 256.
// SCAN: -23
func.func @scan(%n: index) -> i8 {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %ones = sarek.replicate %n, %one : i8
  %counts = sarek.scan ins(%ones : tensor<?xi8>) neutral(%zero : i8) (%l: i8, %r: i8) {
    %s = arith.addi %l, %r : i8
    sarek.yield %s : i8
  }
  %end = arith.subi %n, %c1 : index
  %last = tensor.extract %counts[%end] : tensor<?xi8>
  return %last : i8
}
