// RUN: sarek-opt %s --sarek-step='run=count-references' | FileCheck %s

// CHECK-LABEL: func @borrowed
// CHECK-NEXT:    sarek.retain %arg0
// CHECK-NEXT:    return
func.func @borrowed(%x: memref<4xf32>) -> memref<4xf32> {
  return %x : memref<4xf32>
}

// Each iteration lets go of the old buffer once it has read it.
// CHECK-LABEL: func @carried
// CHECK:         %[[FIRST:.*]] = sarek.alloc
// CHECK-NEXT:    scf.for {{.*}} iter_args(%[[OLD:.*]] = %[[FIRST]])
// CHECK-NEXT:      memref.load %[[OLD]]
// CHECK-NEXT:      sarek.release %[[OLD]]
// CHECK-NEXT:      sarek.alloc
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @carried(%from: index, %to: index, %step: index) -> memref<f32> {
  %first = sarek.alloc zeroed () : memref<f32>
  %last = scf.for %i = %from to %to step %step iter_args(%old = %first) -> memref<f32> {
    %x = memref.load %old[] : memref<f32>
    %new = sarek.alloc() : memref<f32>
    memref.store %x, %new[] : memref<f32>
    scf.yield %new : memref<f32>
  }
  return %last : memref<f32>
}
