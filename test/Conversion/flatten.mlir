// RUN: sarek-opt %s --sarek-step='run=flatten,simplify' | FileCheck %s

// CHECK-LABEL: sarek.kernel @mark
// CHECK-SAME:    (%[[FLAGS:.*]]: memref<?xi8>, %{{.*}}: index, %[[WIDTH:.*]]: index, %[[FLAG:.*]]: i1)
// CHECK-DAG:     %[[X:.*]] = sarek.global_id x
// CHECK-DAG:     %[[Y:.*]] = sarek.global_id y
// CHECK-DAG:     %[[BYTE:.*]] = arith.extui %[[FLAG]] : i1 to i8
// CHECK-DAG:     %[[ROW:.*]] = arith.muli %[[Y]], %[[WIDTH]]
// CHECK-DAG:     %[[AT:.*]] = arith.addi %[[ROW]], %[[X]]
// CHECK:         memref.store %[[BYTE]], %[[FLAGS]][%[[AT]]]
sarek.kernel @mark(%flags: memref<?x?xi1>, %flag: i1) {
  %x = sarek.global_id x
  %y = sarek.global_id y
  memref.store %flag, %flags[%y, %x] : memref<?x?xi1>
  sarek.return
}
