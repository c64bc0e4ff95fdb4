// Windows as Python writes them become loops of one length that read in place.
// RUN: sarek-opt %s --sarek-optimize | FileCheck %s
!M = tensor<?x?xf32>

// CHECK-LABEL: @box_sums
// CHECK-NOT:   arith.minsi
// CHECK:       sarek.fused [%{{[0-9]+}}] -> tensor<?xf32> (%[[I:[a-z0-9]+]]: index)
// CHECK-NOT:   arith.{{minsi|divui}}
// CHECK:         sarek.fused [%{{dim[_0-9]*}}] -> f32 (%[[ROW:[a-z0-9]+]]: index)
// CHECK-NEXT:      arith.addi %[[ROW]], %[[I]]
// CHECK-NEXT:      sarek.fused [%{{dim[_0-9]*}}] -> f32
// CHECK-NOT:   arith.{{minsi|divui}}
// CHECK:       return
func.func @box_sums(%x: !M, %like: !M) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %height = tensor.dim %x, %c0 : !M
  %width = tensor.dim %x, %c1 : !M
  %k = tensor.dim %like, %c0 : !M
  %spare = arith.subi %height, %k : index
  %count = arith.addi %spare, %c1 : index
  %is = sarek.iota %count : tensor<?xindex>
  %sums = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    %past = arith.addi %i, %k : index
    %start = arith.minsi %i, %height : index
    %stop = arith.minsi %past, %height : index
    %span = arith.subi %stop, %start : index
    %length = arith.maxsi %span, %c0 : index
    %isEmpty = arith.cmpi eq, %length, %c0 : index
    %offset = arith.select %isEmpty, %c0, %start : index
    %window = tensor.extract_slice %x[%offset, 0] [%length, %width] [1, 1] : !M to !M
    %flat = tensor.collapse_shape %window [[0, 1]] : !M into tensor<?xf32>
    %sum = sarek.reduce ins(%flat : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
      %both = arith.addf %l, %r : f32
      sarek.yield %both : f32
    }
    sarek.yield %sum : f32
  }
  return %sums : tensor<?xf32>
}
