// Each element is marked once, whether or not the size is a multiple of the block's.
// RUN: %on-each-device sarek-run %s --input 1025 | FileCheck %s -DN=1025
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

func.func @main(%n: index) -> i32 {
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %zeros = sarek.replicate %n, %zero : i32
  %marks = bufferization.to_buffer %zeros : tensor<?xi32> to memref<?xi32>
  %groups = arith.ceildivui %n, %c64 : index
  sarek.launch @mark grid(%groups) block(64) args(%marks, %n : memref<?xi32>, index)
  %all = bufferization.to_tensor %marks : memref<?xi32> to tensor<?xi32>
  %sum = sarek.reduce ins(%all : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %both = arith.addi %l, %r : i32
    sarek.yield %both : i32
  }
  return %sum : i32
}
