// RUN: sarek-opt %s --sarek-step=run=split-aggregates --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not='!'

!Point = !sarek.record<"Point", x: f32, y: f32>
!Padded = !sarek.tuple<i8, f64, i32>
!Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>
!Maybe = !sarek.variant<"Maybe", None, Some(i16)>

// Arguments and results are words; what lies between is a tensor for each scalar.
// CHECK-LABEL: @prefixes(%arg0: tensor<?x2xi32>) -> tensor<?x2xi32>
// CHECK: %[[X:.*]] = sarek.fused [%{{.*}}] -> tensor<?xf32>
// CHECK: %[[Y:.*]] = sarek.fused [%{{.*}}] -> tensor<?xf32>
// CHECK: sarek.scan ins(%[[X]], %[[Y]] : tensor<?xf32>, tensor<?xf32>) neutral(%{{.*}}, %{{.*}} : f32, f32)
// CHECK-SAME: (%[[LX:.*]]: f32, %{{.*}}: f32, %{{.*}}: f32, %[[RY:.*]]: f32)
// CHECK-NEXT: sarek.yield %[[LX]], %[[RY]]
// CHECK: sarek.fused [%{{.*}}] -> tensor<?x2xi32>
// CHECK: sarek.fused [%c2] -> tensor<2xi32>
func.func @prefixes(%points: tensor<?x!Point>) -> tensor<?x!Point> {
  %zero = arith.constant 0.0 : f32
  %origin = sarek.make(%zero, %zero) : !Point
  %all = sarek.scan ins(%points : tensor<?x!Point>) neutral(%origin : !Point) (%l: !Point, %r: !Point) {
    %y = sarek.get %r["y"] : !Point
    %both = sarek.with %l["y"] = %y : !Point
    sarek.yield %both : !Point
  }
  return %all : tensor<?x!Point>
}

// Only the word that holds the field is read, and views keep the words of an element together.
// CHECK-LABEL: @field(%arg0: memref<?x3xi64>,
// CHECK: memref.subview %arg0[1, 0] [4, 3] [2, 1] : memref<?x3xi64> to memref<4x3xi64, strided<[6, 1], offset: 3>>
// CHECK-NEXT: %[[WORD:.*]] = memref.load %{{.*}}[%arg1, %c2]
// CHECK-NEXT: %[[FIELD:.*]] = arith.trunci %[[WORD]] : i64 to i32
// CHECK-NEXT: return %[[FIELD]]
func.func @field(%all: memref<?x!Padded>, %i: index) -> i32 {
  %odd = memref.subview %all[1] [4] [2] : memref<?x!Padded> to memref<4x!Padded, strided<[2], offset: 1>>
  %one = memref.load %odd[%i] : memref<4x!Padded, strided<[2], offset: 1>>
  %last = sarek.get %one[2] : !Padded
  return %last : i32
}

// The cases share a slot.
// CHECK-LABEL: sarek.kernel @measure(%arg0: memref<f32> {sarek.restrict}, %arg1: i32, %arg2: f32, %arg3: f32)
// CHECK: scf.index_switch
// CHECK-NEXT: case 0 {
// CHECK-NEXT: scf.yield %arg2
// CHECK: case 1 {
// CHECK-NEXT: arith.mulf %arg2, %arg3
// CHECK: default {
sarek.kernel @measure(%out: memref<f32> {sarek.restrict}, %shape: !Shape) {
  %size = sarek.match %shape : !Shape -> f32
  case Circle(%r: f32) { sarek.yield %r : f32 }
  case Rect(%w: f32, %h: f32) {
    %area = arith.mulf %w, %h : f32
    sarek.yield %area : f32
  }
  case Empty {
    %zero = arith.constant 0.0 : f32
    sarek.yield %zero : f32
  }
  memref.store %size, %out[] : memref<f32>
  sarek.return
}

// CHECK-LABEL: @launches
// CHECK: sarek.launch @measure range(%c1) args(%arg0, %c0_i32, %arg1, %cst : memref<f32>, i32, f32, f32)
func.func @launches(%out: memref<f32>, %r: f32) {
  %one = arith.constant 1 : index
  %circle = sarek.construct Circle(%r) : !Shape
  sarek.launch @measure range(%one) args(%out, %circle : memref<f32>, !Shape)
  return
}

// CHECK-LABEL: @loops(%arg0: tensor<2xi32>, %arg1: index) -> tensor<2xi32>
// CHECK: scf.for {{.*}} -> (i32, i16)
// CHECK: scf.if
// CHECK: arith.muli
func.func @loops(%start: !Maybe, %n: index) -> !Maybe {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%now = %start) -> !Maybe {
    %next = sarek.match %now : !Maybe -> !Maybe
    case Some(%x: i16) {
      %square = arith.muli %x, %x : i16
      %some = sarek.construct Some(%square) : !Maybe
      sarek.yield %some : !Maybe
    }
    default {
      %two = arith.constant 2 : i16
      %some = sarek.construct Some(%two) : !Maybe
      sarek.yield %some : !Maybe
    }
    scf.yield %next : !Maybe
  }
  return %end : !Maybe
}
