// RUN: sarek-opt %s --sarek-step=run=sorts-to-nests | FileCheck %s

// Rows are gathered through an order, which stays in range whatever a failed run leaves in it.
// CHECK: %[[SORTED:.*]]:2 = sarek.sort
// CHECK: %[[ORIGIN:.*]] = tensor.extract %[[SORTED]]#1
// CHECK: %[[SAFE:.*]] = arith.minui %[[ORIGIN]]
// CHECK-NEXT: tensor.extract %arg1[%[[SAFE]],
func.func @rows(%keys: tensor<?xi32>, %rows: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sorted:2 = sarek.sort ins(%keys, %rows : tensor<?xi32>, tensor<?x?xf32>)
  return %sorted#1 : tensor<?x?xf32>
}
