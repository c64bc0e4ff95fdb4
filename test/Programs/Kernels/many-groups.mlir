// Each element is marked once, whether or not the size is a multiple of the block's.
// RUN: %on-each-device sarek-run %s --input 0 | FileCheck %s -DN=0
// RUN: %on-each-compiled-device sarek-run %s --input 4194241 | FileCheck %s -DN=4194241
// CHECK: {{^}}[[N]]{{$}}

sarek.kernel @mark(%marks: memref<?xi32>, %n: index) {
  %one = arith.constant 1 : i32
  %i = sarek.global_id x
  %inside = arith.cmpi ult, %i, %n : index
  scf.if %inside {
    %before = memref.load %marks[%i] : memref<?xi32>
    %after = arith.addi %before, %one : i32
    memref.store %after, %marks[%i] : memref<?xi32>
  }
  sarek.return
}

func.func private @unmarked(%n: index) -> memref<?xi32> {
  %zero = arith.constant 0 : i32
  %zeros = sarek.replicate %n, %zero : i32
  %marks = bufferization.to_buffer %zeros : tensor<?xi32> to memref<?xi32>
  return %marks : memref<?xi32>
}

func.func private @count_marked_once(%marks: memref<?xi32>) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %all = bufferization.to_tensor %marks : memref<?xi32> to tensor<?xi32>
  %once = sarek.map ins(%all : tensor<?xi32>) -> tensor<?xindex> (%times: i32) {
    %is_once = arith.cmpi eq, %times, %one : i32
    %count = arith.index_castui %is_once : i1 to index
    sarek.yield %count : index
  }
  %sum = sarek.reduce ins(%once : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
    %both = arith.addi %l, %r : index
    sarek.yield %both : index
  }
  return %sum : index
}

func.func @main(%n: index) -> index {
  %c64 = arith.constant 64 : index
  %marks = func.call @unmarked(%n) : (index) -> memref<?xi32>
  %groups = arith.ceildivui %n, %c64 : index
  sarek.launch @mark grid(%groups) block(64) args(%marks, %n : memref<?xi32>, index)
  %count = func.call @count_marked_once(%marks) : (memref<?xi32>) -> index
  return %count : index
}

// RUN: %on-each-device sarek-run %s --entry blocks_of_128 --input '[1, 31, 33, 385, 1025, 65537]' | FileCheck %s --check-prefix=SIZES
// SIZES: {{^}}[1, 31, 33, 385, 1025, 65537]{{$}}
func.func @blocks_of_128(%sizes: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %length = tensor.dim %sizes, %c0 : tensor<?xindex>
  %none = sarek.replicate %length, %c0 : index
  %counts = scf.for %i = %c0 to %length step %c1 iter_args(%before = %none) -> tensor<?xindex> {
    %n = tensor.extract %sizes[%i] : tensor<?xindex>
    %marks = func.call @unmarked(%n) : (index) -> memref<?xi32>
    %groups = arith.ceildivui %n, %c128 : index
    sarek.launch @mark grid(%groups) block(128) args(%marks, %n : memref<?xi32>, index)
    %count = func.call @count_marked_once(%marks) : (memref<?xi32>) -> index
    %after = tensor.insert %count into %before[%i] : tensor<?xindex>
    scf.yield %after : tensor<?xindex>
  }
  return %counts : tensor<?xindex>
}
