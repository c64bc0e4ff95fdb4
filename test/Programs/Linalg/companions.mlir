// The ops that front ends emit beside linalg.

// RUN: %on-each-device sarek-run %s --entry indices --input '[-7]' --input 2 | FileCheck %s --check-prefix=INDEX
// RUN: not sarek-run %s --device cpu --entry indices --input '[1]' --input 0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: companions.mlir:{{.*}} error: integer division of 1 by zero
func.func @indices(%xs: tensor<?xi8>, %b: index) -> tensor<?x23xindex> {
  %rows = sarek.map ins(%xs : tensor<?xi8>) -> tensor<?x23xindex> (%x: i8) {
    // INDEX: -7, 249, -5, -9, -14,
    %a = index.casts %x : i8 to index
    %u = index.castu %x : i8 to index
    %0 = index.add %a, %b
    %1 = index.sub %a, %b
    %2 = index.mul %a, %b
    // INDEX-SAME: -3, -3, -4, -1, 9223372036854775804, 9223372036854775805, 1,
    %3 = index.divs %a, %b
    %4 = index.ceildivs %a, %b
    %5 = index.floordivs %a, %b
    %6 = index.rems %a, %b
    %7 = index.divu %a, %b
    %8 = index.ceildivu %a, %b
    %9 = index.remu %a, %b
    // INDEX-SAME: 2, -7, -7, 2, -28, -2, 4611686018427387902, 0, -5, -5, 64]]
    %10 = index.maxs %a, %b
    %11 = index.maxu %a, %b
    %12 = index.mins %a, %b
    %13 = index.minu %a, %b
    %14 = index.shl %a, %b
    %15 = index.shrs %a, %b
    %16 = index.shru %a, %b
    %17 = index.and %a, %b
    %18 = index.or %a, %b
    %19 = index.xor %a, %b
    %width = index.sizeof
    %zero = index.constant 0
    %true = index.bool.constant true
    %above = index.cmp ugt(%a, %b)
    %both = arith.andi %above, %true : i1
    %20 = arith.select %both, %width, %zero : index
    %row = tensor.from_elements %a, %u, %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14,
        %15, %16, %17, %18, %19, %20 : tensor<23xindex>
    sarek.yield %row : tensor<23xindex>
  }
  return %rows : tensor<?x23xindex>
}

// DEFINE: %{reshape} = %s --entry reshapes --input '[[1, 2, 3], [4, 5, 6]]'
// RUN: %on-each-device sarek-run %{reshape} --input '[3, 2]' --input '[6]' --input 1 | FileCheck %s --check-prefix=SHAPES
// RUN: not sarek-run %{reshape} --device cpu --input '[4, 2]' --input '[6]' --input 1 2>&1 | FileCheck %s --check-prefix=PRODUCT
// RUN: not sarek-run %{reshape} --device cpu --input '[2, 3]' --input '[6]' --input 1 2>&1 | FileCheck %s --check-prefix=STATIC
// RUN: not sarek-run %{reshape} --device cpu --input '[3, 2]' --input '[5]' --input 1 2>&1 | FileCheck %s --check-prefix=FLAT
func.func @reshapes(%x: tensor<?x3xf32>, %two: tensor<2xi32>, %one: tensor<1xindex>, %s: tensor<f32>)
    -> (tensor<?x2xf32>, tensor<6xi32>, tensor<f32>) {
  // SHAPES{LITERAL}: [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]
  // PRODUCT: companions.mlir:[[@LINE+2]]:12: error: arrays have different lengths, 6 and 8
  // STATIC: companions.mlir:[[@LINE+1]]:12: error: arrays have different lengths, {{3 and 2|2 and 3}}
  %pairs = tensor.reshape %x(%two) : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  // SHAPES-NEXT: [1065353216, 1073741824,
  // FLAT: companions.mlir:[[@LINE+1]]:11: error: arrays have different lengths, 6 and 5
  %flat = tensor.reshape %x(%one) : (tensor<?x3xf32>, tensor<1xindex>) -> tensor<?xf32>
  %same = tensor.reshape %flat(%one) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %bits = tensor.bitcast %same : tensor<?xf32> to tensor<6xi32>
  // SHAPES-NEXT: 1.0
  %ones = arith.constant dense<1> : tensor<2xi64>
  %none = tensor.empty() : tensor<0xi64>
  %square = tensor.reshape %s(%ones) : (tensor<f32>, tensor<2xi64>) -> tensor<?x?xf32>
  %scalar = tensor.reshape %square(%none) : (tensor<?x?xf32>, tensor<0xi64>) -> tensor<f32>
  return %pairs, %bits, %scalar : tensor<?x2xf32>, tensor<6xi32>, tensor<f32>
}
