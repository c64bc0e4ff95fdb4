// `arith` and `math` work on each element of tensors of any rank.

// RUN: %on-each-device sarek-run %s --entry ranks --input 9 --input '[4, 1]' --input '[[1, -2, 3], [-4, 5, -6]]' --input '[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]' | FileCheck %s --match-full-lines --check-prefix=RANKS
// RANKS: 3.0
// RANKS-NEXT: [2.0, 1.0]
// RANKS-NEXT: {{\[}}[1, 4, 3], [16, 5, 36]]
// RANKS-NEXT: {{\[\[}}[2, 4], [6, 8]], {{\[}}[10, 12], [14, 16]]]
// RUN: %on-each-device sarek-run %s --entry ranks --input 0 --input '[]' --input '[[], []]' --input random:1x0x2 | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY: 0.0
// EMPTY-NEXT: []
// EMPTY-NEXT: {{\[}}[], []]
// EMPTY-NEXT: {{\[}}[]]
func.func @ranks(%a: tensor<f32>, %b: tensor<?xf64>, %c: tensor<?x?xi32>, %d: tensor<?x?x2xi8>)
    -> (tensor<f32>, tensor<?xf64>, tensor<?x?xi32>, tensor<?x?x2xi8>) {
  %root = math.sqrt %a : tensor<f32>
  %roots = math.sqrt %b : tensor<?xf64>
  %squares = arith.muli %c, %c : tensor<?x?xi32>
  %sizes = math.absi %c : tensor<?x?xi32>
  %is_negative = arith.cmpi ne, %c, %sizes : tensor<?x?xi32>
  %mixed = arith.select %is_negative, %squares, %c : tensor<?x?xi1>, tensor<?x?xi32>
  %doubled = arith.addi %d, %d : tensor<?x?x2xi8>
  return %root, %roots, %mixed, %doubled : tensor<f32>, tensor<?xf64>, tensor<?x?xi32>, tensor<?x?x2xi8>
}

// RUN: %on-each-device sarek-run %s --entry constants --input '[[1, 2], [3, 200]]' | FileCheck %s --match-full-lines --check-prefix=CONSTANTS
// CONSTANTS: {{\[}}[11, 22], [33, -16]]
// CONSTANTS-NEXT: {{\[}}[2, 4], [6, -112]]
// CONSTANTS-NEXT: {{\[}}[0, 0], [0, 1]]
func.func @constants(%x: tensor<2x2xi8>) -> (tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi8>) {
  %table = arith.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xi8>
  %twos = arith.constant dense<2> : tensor<2x2xi8>
  %sum = arith.addi %x, %table : tensor<2x2xi8>
  %low, %high = arith.mului_extended %x, %twos : tensor<2x2xi8>
  return %sum, %low, %high : tensor<2x2xi8>, tensor<2x2xi8>, tensor<2x2xi8>
}
