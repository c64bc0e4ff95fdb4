// Reads of unwritten memory, and buffers that are used too late, freed too often or never freed.

// A copy carries unwritten elements along, and a result shows them as zeros.
// RUN: sarek-run %s --device interp --entry unwritten --input 1 | FileCheck %s --check-prefix=WRITTEN
// RUN: not sarek-run %s --device interp --entry unwritten --input 2 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// WRITTEN: {{^}}7{{$}}
// WRITTEN-NEXT: [0, 7, 0]
func.func @unwritten(%i: index) -> (i32, memref<3xi32>) {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %a = memref.alloc() : memref<3xi32>
  memref.store %seven, %a[%c1] : memref<3xi32>
  // UNWRITTEN: memory.mlir:[[@LINE+4]]:8: error: read of unwritten memory, at byte 8 of its buffer
  // UNWRITTEN: memory.mlir:[[@LINE+1]]:8: note: the memory was allocated here
  %b = memref.alloc() : memref<3xi32>
  memref.copy %a, %b : memref<3xi32> to memref<3xi32>
  %x = memref.load %b[%i] : memref<3xi32>
  return %x, %b : i32, memref<3xi32>
}

// RUN: not sarek-run %s --device interp --entry freed 2>&1 | FileCheck %s --check-prefix=FREED
func.func @freed() -> i32 {
  %a = memref.alloc() : memref<i32>
  // FREED: memory.mlir:[[@LINE+3]]:8: error: use of a buffer that was freed
  // FREED: memory.mlir:[[@LINE+1]]:3: note: it was freed here
  memref.dealloc %a : memref<i32>
  %x = memref.load %a[] : memref<i32>
  return %x : i32
}

// RUN: not sarek-run %s --device interp --entry references --input 0 2>&1 | FileCheck %s --check-prefix=LEAK
// RUN: sarek-run %s --device interp --entry references --input 1 | FileCheck %s --check-prefix=BALANCED
// RUN: not sarek-run %s --device interp --entry references --input 2 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: not sarek-run %s --device interp --entry references --input 3 2>&1 | FileCheck %s --check-prefix=OFTEN
// LEAK: error: internal error: a buffer is never released
// BALANCED: [0, 0]
// LATE: error: internal error: use of a buffer after its last release
// OFTEN: error: internal error: a buffer is released too often
func.func @references(%releases: index) -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = sarek.alloc zeroed () : memref<2xi32>
  sarek.retain %a : memref<2xi32>
  scf.for %i = %c0 to %releases step %c1 {
    sarek.release %a : memref<2xi32>
  }
  return %a : memref<2xi32>
}

// RUN: sarek-run %s --device interp --entry wide --input '[1, 2, 3, 4, 5, 6]' --input 0 | FileCheck %s --check-prefix=WIDE
// RUN: not sarek-run %s --device interp --entry wide --input '[1, 2, 3, 4, 5, 6]' --input 2 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not sarek-run %s --device interp --entry wide --input '[1, 2, 3, 4, 5, 6]' --input 4 2>&1 | FileCheck %s --check-prefix=BEYOND
// WIDE: [2, 4, 6, 8, 5, 6]
// MISALIGNED: error: access at byte 8 is not aligned to 16 bytes
// BEYOND: error: index 7 is out of bounds for size 6
func.func @wide(%x: memref<?xi32>, %i: index) -> memref<?xi32> {
  %v = vector.load %x[%i] {alignment = 16} : memref<?xi32>, vector<4xi32>
  %doubled = arith.addi %v, %v : vector<4xi32>
  vector.store %doubled, %x[%i] {alignment = 16} : memref<?xi32>, vector<4xi32>
  return %x : memref<?xi32>
}

// A tensor is a copy of a buffer, and views share their parent's elements.
// RUN: sarek-run %s --device interp --entry views --input '[[1, 2, 3], [4, 5, 6]]' --repeat 2 | FileCheck %s --check-prefix=VIEWS
// VIEWS: {{\[}}[1, 2, 3], [4, 5, 6]]
// VIEWS-NEXT: [1, 2, 2, 4, 5, 5]
func.func @views(%m: memref<2x3xi32>) -> (tensor<2x3xi32>, memref<6xi32>) {
  %before = bufferization.to_tensor %m : memref<2x3xi32> to tensor<2x3xi32>
  %middle = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  %right = memref.reinterpret_cast %m to offset: [2], sizes: [2], strides: [3] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 2>>
  memref.copy %middle, %right : memref<2xi32, strided<[3], offset: 1>> to memref<2xi32, strided<[3], offset: 2>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  return %before, %flat : tensor<2x3xi32>, memref<6xi32>
}

// RUN: sarek-run %s --device interp --entry metadata --input random:4x6 | FileCheck %s --check-prefix=METADATA
// METADATA: [8, 2, 3, 12, 1]
func.func @metadata(%m: memref<4x6xf32>) -> tensor<5xindex> {
  %part = memref.subview %m[1, 2] [2, 3] [2, 1] : memref<4x6xf32> to memref<2x3xf32, strided<[12, 1], offset: 8>>
  %base, %numbers:5 = memref.extract_strided_metadata %part
      : memref<2x3xf32, strided<[12, 1], offset: 8>> -> memref<f32>, index, index, index, index, index
  %all = tensor.from_elements %numbers#0, %numbers#1, %numbers#2, %numbers#3, %numbers#4 : tensor<5xindex>
  return %all : tensor<5xindex>
}

// An assertion with no message ends its thread, and the run goes on.
// RUN: sarek-run %s --device interp --entry quiet --input '[true, false, true]' | FileCheck %s --check-prefix=QUIET
// QUIET: [1, 0, 1]
sarek.kernel @mark(%goes_on: memref<3xi1>, %marks: memref<3xi32>) {
  %one = arith.constant 1 : i32
  %i = sarek.global_id x
  %mine = memref.load %goes_on[%i] : memref<3xi1>
  sarek.assert %mine, ""
  memref.store %one, %marks[%i] : memref<3xi32>
  sarek.return
}

func.func @quiet(%goes_on: memref<3xi1>) -> memref<3xi32> {
  %c3 = arith.constant 3 : index
  %marks = memref.alloc() : memref<3xi32>
  sarek.launch @mark range(%c3) args(%goes_on, %marks : memref<3xi1>, memref<3xi32>)
  return %marks : memref<3xi32>
}
