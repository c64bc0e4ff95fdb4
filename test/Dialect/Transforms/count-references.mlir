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

// A branch that is a buffer's last use gets its reference, so an update there finds it unshared.
// Asking for a size needs no reference.
// CHECK-LABEL: func @update_in_a_branch
// CHECK:         %[[OLD:.*]] = sarek.alloc
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      %[[MINE:.*]] = sarek.take %[[OLD]]
// CHECK-NEXT:      sarek.is_shared %[[MINE]]
// CHECK-NEXT:      sarek.release %[[MINE]]
// CHECK:         else
// CHECK-NEXT:      sarek.release %[[OLD]]
// CHECK-NOT:     sarek.release
// CHECK:         return
func.func @update_in_a_branch(%n: index, %c0: index, %wanted: i1) -> (i1, index) {
  %old = sarek.alloc(%n) : memref<?xf32>
  %answer = scf.if %wanted -> i1 {
    %mine = sarek.take %old : memref<?xf32>
    %shared = sarek.is_shared %mine : memref<?xf32>
    scf.yield %shared : i1
  } else {
    scf.yield %wanted : i1
  }
  %size = memref.dim %old, %c0 : memref<?xf32>
  return %answer, %size : i1, index
}
