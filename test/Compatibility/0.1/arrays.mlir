// DEFINE: %{inputs} = --input '[3, -1, 2]' --input '[2, 0, 2]' --input '[[1, 2, 3], [4, 5, 6]]'
// RUN: sarek-run %s --device interp %{inputs} | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/arrays.mlirbc --device cpu %{inputs} | FileCheck %s --match-full-lines

func.func @main(%x: tensor<?xf32>, %i: tensor<?xi32>, %m: tensor<?x3xi16>)
    -> (tensor<?xf32>, f32, tensor<?xi32>, tensor<?xi32>, tensor<?xf32>, tensor<?xf32>,
        tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xi8> {sarek.unsigned}, index,
        tensor<3x?xi16>, tensor<?x3xi16>, tensor<?xi64>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %none = arith.constant 0 : i32
  %n = tensor.dim %x, %c0 : tensor<?xf32>

  // CHECK: [9.0, 1.0, 4.0]
  %squares = sarek.map ins(%x, %x : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> (%a: f32, %b: f32) {
    %p = arith.mulf %a, %b : f32
    sarek.yield %p : f32
  }
  // CHECK-NEXT: 4.0
  %sum = sarek.reduce commutative ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  // CHECK-NEXT: [2, 2, 4]
  %through = sarek.scan ins(%i : tensor<?xi32>) neutral(%none : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  // CHECK-NEXT: [0, 2, 2]
  %before = sarek.scan exclusive ins(%i : tensor<?xi32>) neutral(%none : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  // CHECK-NEXT: [3.0, 2.0]
  %kept = sarek.filter ins(%x : tensor<?xf32>) (%a: f32) {
    %keep = arith.cmpf ogt, %a, %zero : f32
    sarek.yield %keep : i1
  }
  // CHECK-NEXT: [0.0, 0.0, 0.0]
  %zeros = sarek.replicate %n, %zero : f32
  // CHECK-NEXT: [0.0, 0.0, 4.0]
  %sums = sarek.replicate %n, %sum : f32
  %put = sarek.scatter into(%zeros : tensor<?xf32>) at(%through : tensor<?xi32>) ins(%sums : tensor<?xf32>)
  // CHECK-NEXT: [-1.0, 0.0, 5.0]
  %bins = sarek.hist into(%zeros : tensor<?xf32>) at(%i : tensor<?xi32>) ins(%x : tensor<?xf32>)
      neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  // CHECK-NEXT: [3.0, 2.0, -1.0]
  %falling = sarek.sort descending ins(%x : tensor<?xf32>)
  // CHECK-NEXT: [2, 3, 255]
  %bytes = arith.fptosi %x : tensor<?xf32> to tensor<?xi8>
  %rising = sarek.sort unsigned ins(%bytes : tensor<?xi8>)
  // CHECK-NEXT: 3
  %count = sarek.stream ins(%x : tensor<?xf32>) init(%c0 : index) (%chunk: tensor<?xf32>, %seen: index) {
    %length = tensor.dim %chunk, %c0 : tensor<?xf32>
    %next = arith.addi %seen, %length : index
    sarek.yield %next : index
  }
  // CHECK-NEXT{LITERAL}: [[1, 4], [2, 5], [3, 6]]
  %turned = sarek.transpose %m : tensor<?x3xi16>
  // CHECK-NEXT{LITERAL}: [[1, 2, 3], [4, 5, 6]]
  %back = sarek.transpose %turned [1, 0] : tensor<3x?xi16>
  // CHECK-NEXT: [0, 1, 2]
  %numbers = sarek.iota %n : tensor<?xi64>

  return %squares, %sum, %through, %before, %kept, %zeros, %put, %bins, %falling, %rising, %count,
         %turned, %back, %numbers
      : tensor<?xf32>, f32, tensor<?xi32>, tensor<?xi32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>,
        tensor<?xf32>, tensor<?xf32>, tensor<?xi8>, index, tensor<3x?xi16>, tensor<?x3xi16>, tensor<?xi64>
}
