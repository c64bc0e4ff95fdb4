// RUN: sarek-opt %s --sarek-step=run=poll-while-waiting | FileCheck %s

// CHECK-LABEL: @waits
// CHECK: } do {
// CHECK-NEXT: sarek.poll
sarek.kernel @waits(%flag: memref<i32>, %wanted: i32) {
  scf.while : () -> () {
    %seen = sarek.atomic_load %flag[] : memref<i32>
    %early = arith.cmpi ne, %seen, %wanted : i32
    scf.condition(%early)
  } do {
    scf.yield
  }
  sarek.return
}

// CHECK-LABEL: @counts
// CHECK-NOT: sarek.poll
sarek.kernel @counts(%total: memref<i32>, %n: i32, %one: i32) {
  %last = scf.while (%i = %one) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i : i32
  } do {
  ^bb0(%i: i32):
    %old = memref.atomic_rmw addi %i, %total[] : (i32, memref<i32>) -> i32
    %next = arith.addi %i, %one : i32
    scf.yield %next : i32
  }
  sarek.return
}
