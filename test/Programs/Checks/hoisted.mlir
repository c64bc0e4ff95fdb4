// A check that the host tests for a whole loop still fails exactly when it should.

// RUN: %on-each-device sarek-run %s --entry tiles --input '[1, 2, 3, 4, 5, 6, 7, 8]' --input 5 | FileCheck %s --check-prefix=WHOLE
// WHOLE: [6, 8, 10, 12]
// RUN: %on-each-device sarek-run %s --entry tiles --input '[]' --input -9223372036854775808 | FileCheck %s --check-prefix=NEVER
// NEVER: [0, 0, 0, 0]
// RUN: %on-each-device not sarek-run %s --entry tiles --input '[1, 2, 3, 4, 5, 6, 7]' --input 5 2>&1 | FileCheck %s --check-prefix=RAGGED
sarek.kernel @fold(%x: memref<?xi32>, %sums: memref<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %t = sarek.global_id x
  %total = scf.for %start = %c0 to %n step %c4 iter_args(%sum = %zero) -> i32 {
    %i = arith.addi %start, %t : index
    // RAGGED: hoisted.mlir:[[@LINE+1]]:{{[0-9]+}}: error: index 7 is out of bounds for size 7
    %v = memref.load %x[%i] : memref<?xi32>
    %more = arith.addi %sum, %v : i32
    scf.yield %more : i32
  }
  memref.store %total, %sums[%t] : memref<4xi32>
  sarek.return
}

func.func @tiles(%x: memref<?xi32>, %n: index) -> memref<4xi32> {
  %c4 = arith.constant 4 : index
  %sums = memref.alloc() : memref<4xi32>
  sarek.launch @fold range(%c4) args(%x, %sums, %n : memref<?xi32>, memref<4xi32>, index)
  return %sums : memref<4xi32>
}

// An index of eight bits wraps after 127, and a stride may wrap all the way back into the array.
// RUN: %on-each-device sarek-run %s --entry strided --input '[1, 2, 3, 4, 5]' --input 3 --input 2 | FileCheck %s --check-prefix=ODD
// ODD: {{^}}9{{$}}
// RUN: %on-each-device not sarek-run %s --entry strided --input '[1, 2, 3, 4]' --input 3 --input 2 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: error: index 4 is out of bounds for size 4
// RUN: %on-each-device not sarek-run %s --entry strided --input random:200 --input 129 --input 1 2>&1 | FileCheck %s --check-prefix=WRAPS
// WRAPS: error: index -128 is out of bounds for size 200
// RUN: %on-each-device not sarek-run %s --entry strided --input '[1, 2]' --input 5 --input 4611686018427387904 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: error: index {{-?[0-9]+}} is out of bounds for size 2
func.func @strided(%x: tensor<?xi32>, %n: index, %stride: index) -> i32 {
  %zero = arith.constant 0 : i32
  %is = sarek.iota %n : tensor<?xi8>
  %picked = sarek.map ins(%is : tensor<?xi8>) -> tensor<?xi32> (%i: i8) {
    %wide = arith.index_cast %i : i8 to index
    %at = arith.muli %wide, %stride : index
    %v = tensor.extract %x[%at] : tensor<?xi32>
    sarek.yield %v : i32
  }
  %sum = sarek.reduce ins(%picked : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %both = arith.addi %l, %r : i32
    sarek.yield %both : i32
  }
  return %sum : i32
}

// A size is not zero inside a loop over it, but the division must not run when the loop does not.
// RUN: %on-each-device sarek-run %s --entry shares --input 0 --input 7 | FileCheck %s --check-prefix=NONE
// NONE: []
// RUN: %on-each-device sarek-run %s --entry shares --input 2 --input 7 | FileCheck %s --check-prefix=SOME
// SOME: [1, 2]
func.func @shares(%n: index, %total: index) -> tensor<?xindex> {
  %is = sarek.iota %n : tensor<?xindex>
  %shares = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    %left = arith.remsi %total, %n : index
    %share = arith.addi %left, %i : index
    sarek.yield %share : index
  }
  return %shares : tensor<?xindex>
}

// The assertion shows that %k is in bounds, but the inner loop is the same at each point, and so
// runs before it.
// RUN: %on-each-device not sarek-run %s --entry invariant --input '[1, 2]' --input 1099511627776 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: {{assertion failed: too far|index 1099511627776 is out of bounds}}
func.func @invariant(%x: tensor<?xi32>, %k: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %is = sarek.iota %n : tensor<?xindex>
  %sums = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    %near = arith.cmpi ule, %k, %i : index
    cf.assert %near, "too far"
    %scaled = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi32> (%v: i32) {
      %factor = tensor.extract %x[%k] : tensor<?xi32>
      %product = arith.muli %v, %factor : i32
      sarek.yield %product : i32
    }
    %sum = sarek.reduce ins(%scaled : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %both = arith.addi %l, %r : i32
      sarek.yield %both : i32
    }
    sarek.yield %sum : i32
  }
  return %sums : tensor<?xi32>
}
