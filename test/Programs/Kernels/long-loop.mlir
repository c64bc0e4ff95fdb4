// Some Vulkan drivers leave a thread's loops after a fixed number of iterations. The answer is then
// an error, and never a wrong number. This is x -> 3x + 1, from 0, modulo 2^32.
// RUN: %on-each-compiled-device sarek-run %s --input 60000 | FileCheck %s --check-prefix=BELOW
// BELOW: {{^}}[2115387840]{{$}}
// RUN: %on-each-compiled-device sarek-run %s --input 70000 > %t 2>&1 || true; FileCheck %s --check-prefix=ABOVE < %t
// ABOVE: {{^\[-1045007520\]$|long-loop.mlir:7:1: error: .* Vulkan driver's limit of 65535 iterations}}
sarek.kernel @iterate(%result: memref<1xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %zero) -> i32 {
    %tripled = arith.muli %x, %three : i32
    %next = arith.addi %tripled, %one : i32
    scf.yield %next : i32
  }
  memref.store %last, %result[%c0] : memref<1xi32>
  sarek.return
}

func.func @main(%n: index) -> memref<1xi32> {
  %c1 = arith.constant 1 : index
  %result = memref.alloc() : memref<1xi32>
  sarek.launch @iterate range(%c1) args(%result, %n : memref<1xi32>, index)
  return %result : memref<1xi32>
}
