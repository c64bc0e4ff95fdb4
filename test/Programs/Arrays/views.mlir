// Transposes, and upstream's ops that cut, reshape, pad and join tensors.

!Point = !sarek.record<"Point", x: i8, y: f32>

// RUN: %on-each-device sarek-run %s --entry transpose --input '[[1, 2, 3], [4, 5, 6]]' --input '[[[1, 2], [3, 4], [5, 6]]]' | FileCheck %s --match-full-lines --check-prefix=TRANSPOSE
// TRANSPOSE: {{\[}}[1, 4], [2, 5], [3, 6]]
// TRANSPOSE-NEXT: {{\[\[}}[1, 3, 5]], {{\[}}[2, 4, 6]]]
// TRANSPOSE-NEXT: [1, 4, 2, 5, 3, 6]
func.func @transpose(%m: tensor<?x?xi32>, %cube: tensor<?x3x?xi32>)
    -> (tensor<?x?xi32>, tensor<?x?x3xi32>, tensor<?xi32>) {
  %t = sarek.transpose %m : tensor<?x?xi32>
  %planes = sarek.transpose %cube [2, 0, 1] : tensor<?x3x?xi32>
  %columns = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  return %t, %planes, %columns : tensor<?x?xi32>, tensor<?x?x3xi32>, tensor<?xi32>
}

// RUN: %on-each-device sarek-run %s --entry slices --input '[[1, 2, 3], [4, 5, 6]]' --input 2 --input 2 --input -2 | FileCheck %s --match-full-lines --check-prefix=SLICES
// SLICES: [6, 4]
// SLICES-NEXT: {{\[}}[4, 2, 6], [4, 5, 6]]
// SLICES-NEXT: {{\[}}[1, 2, 3]]
// SLICES-NEXT: 3
// RUN: %on-each-device not sarek-run %s --entry slices --input '[[1, 2, 3], [4, 5, 6]]' --input 1 --input 2 --input 2 2>&1 | FileCheck %s --check-prefix=OUTSIDE
func.func @slices(%m: tensor<?x?xi32>, %first: index, %count: index, %step: index)
    -> (tensor<?xi32>, tensor<?x?xi32>, tensor<1x?xi32>, tensor<i32>) {
  %c1 = arith.constant 1 : index
  // OUTSIDE: views.mlir:[[@LINE+1]]:11: error: slice with offset 1, size 2 and stride 2 is out of bounds for size 3{{$}}
  %part = tensor.extract_slice %m[1, %first] [1, %count] [1, %step] : tensor<?x?xi32> to tensor<?xi32>
  %moved = tensor.insert_slice %part into %m[0, %first] [1, %count] [1, %step] : tensor<?xi32> into tensor<?x?xi32>
  %width = tensor.dim %m, %c1 : tensor<?x?xi32>
  %top = tensor.extract_slice %m[0, 0] [1, %width] [1, 1] : tensor<?x?xi32> to tensor<1x?xi32>
  %one = tensor.extract_slice %m[0, %first] [1, 1] [1, 1] : tensor<?x?xi32> to tensor<i32>
  return %part, %moved, %top, %one : tensor<?xi32>, tensor<?x?xi32>, tensor<1x?xi32>, tensor<i32>
}

// RUN: %on-each-device sarek-run %s --entry reshape --input '[{x: 1, y: 2}, {x: 3, y: 4}]' --input '[1, 2, 3, 4, 5, 6]' --input 2 | FileCheck %s --match-full-lines --check-prefix=RESHAPE
// RESHAPE: {{\[}}[{x: 1, y: 2.0}], [{x: 3, y: 4.0}]]
// RESHAPE-NEXT: {{\[}}[1, 2, 3], [4, 5, 6]]
// RESHAPE-NEXT: [1, 16, 4, 25, 9, 36]
// RUN: %on-each-device not sarek-run %s --entry reshape --input '[{x: 1, y: 2}, {x: 3, y: 4}]' --input '[1, 2, 3, 4, 5]' --input 2 2>&1 | FileCheck %s --check-prefix=UNEVEN
func.func @reshape(%points: tensor<?x!Point>, %x: tensor<?xi32>, %rows: index)
    -> (tensor<?x1x!Point>, tensor<?x3xi32>, tensor<?xi32>) {
  %column = tensor.expand_shape %points [[0, 1]] output_shape [%rows, 1] : tensor<?x!Point> into tensor<?x1x!Point>
  // UNEVEN: views.mlir:[[@LINE+1]]:8: error: arrays have different lengths, 5 and 6{{$}}
  %m = tensor.expand_shape %x [[0, 1]] output_shape [%rows, 3] : tensor<?xi32> into tensor<?x3xi32>
  %t = sarek.transpose %m : tensor<?x3xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<3x?xi32> into tensor<?xi32>
  %squares = arith.muli %flat, %flat : tensor<?xi32>
  return %column, %m, %squares : tensor<?x1x!Point>, tensor<?x3xi32>, tensor<?xi32>
}

// RUN: %on-each-device sarek-run %s --entry grow --input '[[1, 2]]' --input '[[3]]' --input 1 | FileCheck %s --match-full-lines --check-prefix=GROW
// GROW: {{\[}}[0, 1, 2], [1, 2, 3]]
// GROW-NEXT: {{\[}}[1, 2, 3, 1, 2]]
// GROW-NEXT: [{x: 0, y: 0.5}, {x: 1, y: 0.5}]
// RUN: %on-each-device not sarek-run %s --entry grow --input '[[1, 2]]' --input '[[3]]' --input -1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %on-each-device not sarek-run %s --entry grow --input '[[1, 2]]' --input '[[3], [4]]' --input 1 2>&1 | FileCheck %s --check-prefix=TALLER
func.func @grow(%a: tensor<?x?xindex>, %b: tensor<?x?xindex>, %n: index)
    -> (tensor<?x?xindex>, tensor<?x?xindex>, tensor<?x!Point>) {
  // NEGATIVE: views.mlir:[[@LINE+1]]:13: error: size -1 is negative{{$}}
  %padded = tensor.pad %a low[0, %n] high[%n, 0] {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    tensor.yield %sum : index
  } : tensor<?x?xindex> to tensor<?x?xindex>
  // TALLER: views.mlir:[[@LINE+1]]:13: error: arrays have different lengths, 1 and 2{{$}}
  %joined = tensor.concat dim(1) %a, %b, %a : (tensor<?x?xindex>, tensor<?x?xindex>, tensor<?x?xindex>) -> tensor<?x?xindex>
  %twice = arith.addi %n, %n : index
  %points = tensor.generate %twice {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i8
    %y = arith.constant 0.5 : f32
    %point = sarek.make(%x, %y) : !Point
    tensor.yield %point : !Point
  } : tensor<?x!Point>
  return %padded, %joined, %points : tensor<?x?xindex>, tensor<?x?xindex>, tensor<?x!Point>
}

// An update never shows in the array that it was made from, however that is shared.
// RUN: %on-each-device sarek-run %s --entry insert --input '[1, 2]' --input 1 --repeat 2 | FileCheck %s --match-full-lines --check-prefix=INSERT
// INSERT: [1, 9]
// INSERT-NEXT: {{\[}}[1], [4]]
// INSERT-NEXT: [9, 4]
// INSERT-NEXT: [9, 1]
// INSERT-NEXT: [9, 9]
// RUN: %on-each-device not sarek-run %s --entry insert --input '[1, 2]' --input 2 2>&1 | FileCheck %s --check-prefix=INDEX
func.func @insert(%x: tensor<2xi32>, %i: index)
    -> (tensor<2xi32>, tensor<2x1xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  // INDEX: views.mlir:[[@LINE+1]]:18: error: index 2 is out of bounds for size 2{{$}}
  %of_argument = tensor.insert %nine into %x[%i] : tensor<2xi32>
  %squares = arith.muli %x, %x : tensor<2xi32>
  %column = tensor.expand_shape %squares [[0, 1]] output_shape [2, 1] : tensor<2xi32> into tensor<2x1xi32>
  %of_squares = tensor.insert %nine into %squares[%c0] : tensor<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %half = tensor.insert %nine into %empty[%c0] : tensor<2xi32>
  %c1 = arith.constant 1 : index
  %first = tensor.insert %one into %half[%c1] : tensor<2xi32>
  %second = tensor.insert %nine into %half[%c1] : tensor<2xi32>
  return %of_argument, %column, %of_squares, %first, %second
      : tensor<2xi32>, tensor<2x1xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}

// RUN: %on-each-device sarek-run %s --entry degenerate --input '[1, 2, 3]' --input 0 | FileCheck %s --match-full-lines --check-prefix=DEGENERATE
// DEGENERATE: [2, 2]
// DEGENERATE-NEXT: [2, 2, 3]
// DEGENERATE-NEXT: {{\[}}[3]]
func.func @degenerate(%x: tensor<?xi32>, %step: index) -> (tensor<2xi32>, tensor<?xi32>, tensor<1x1xi32>) {
  %repeated = tensor.extract_slice %x[1] [2] [%step] : tensor<?xi32> to tensor<2xi32>
  %written = tensor.insert_slice %repeated into %x[0] [2] [%step] : tensor<2xi32> into tensor<?xi32>
  %last = tensor.extract_slice %x[2] [1] [1] : tensor<?xi32> to tensor<1xi32>
  %point = tensor.collapse_shape %last [] : tensor<1xi32> into tensor<i32>
  %same = sarek.transpose %point : tensor<i32>
  %square = tensor.expand_shape %same [] output_shape [1, 1] : tensor<i32> into tensor<1x1xi32>
  return %repeated, %written, %square : tensor<2xi32>, tensor<?xi32>, tensor<1x1xi32>
}
