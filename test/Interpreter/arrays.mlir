// Nested array ops, and the tensor ops that any body may use.

// RUN: sarek-run %s --device interp --entry rows --input '[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=ROWS
// ROWS: [3, 7, 11]
// ROWS-NEXT: {{\[}}[1, 3], [3, 7], [5, 11]]
// ROWS-NEXT: [9, 12]
// ROWS-NEXT: {{\[}}[0, 0], [1, 2], [4, 6]]
// ROWS-NEXT: {{^}}2{{$}}
// With no rows, the inputs still give the inner size.
// RUN: sarek-run %s --device interp --entry rows --input random:0x3 | FileCheck %s --check-prefix=NO-ROWS
// NO-ROWS: [0, 0, 0]
// NO-ROWS: {{^}}3{{$}}
func.func @rows(%m: tensor<?x?xi32>) -> (tensor<?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?x?xi32>, index) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sums, %prefixes = sarek.map ins(%m : tensor<?x?xi32>) -> (tensor<?xi32>, tensor<?x?xi32>) (%row: tensor<?xi32>) {
    %sum = sarek.reduce ins(%row : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %s = arith.addi %l, %r : i32
      sarek.yield %s : i32
    }
    %prefix = sarek.scan ins(%row : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %s = arith.addi %l, %r : i32
      sarek.yield %s : i32
    }
    sarek.yield %sum, %prefix : i32, tensor<?xi32>
  }
  %width = tensor.dim %prefixes, %c1 : tensor<?x?xi32>
  %zeros = sarek.replicate %width, %zero : i32
  %columns = sarek.reduce ins(%m : tensor<?x?xi32>) neutral(%zeros : tensor<?xi32>) (%l: tensor<?xi32>, %r: tensor<?xi32>) {
    %s = arith.addi %l, %r : tensor<?xi32>
    sarek.yield %s : tensor<?xi32>
  }
  %above = sarek.scan exclusive ins(%m : tensor<?x?xi32>) neutral(%zeros : tensor<?xi32>) (%l: tensor<?xi32>, %r: tensor<?xi32>) {
    %s = arith.addi %l, %r : tensor<?xi32>
    sarek.yield %s : tensor<?xi32>
  }
  return %sums, %prefixes, %columns, %above, %width : tensor<?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?x?xi32>, index
}

// RUN: not sarek-run %s --device interp --entry ragged --input '[2, 2, 3]' 2>&1 | FileCheck %s --check-prefix=RAGGED
func.func @ragged(%sizes: tensor<?xindex>) -> tensor<?x?xi32> {
  // RAGGED: arrays.mlir:[[@LINE+1]]:11: error: arrays have different lengths, 2 and 3
  %rows = sarek.map ins(%sizes : tensor<?xindex>) -> tensor<?x?xi32> (%size: index) {
    %row = sarek.iota %size : tensor<?xi32>
    sarek.yield %row : tensor<?xi32>
  }
  return %rows : tensor<?x?xi32>
}

// RUN: sarek-run %s --device interp --entry nest --input 4 | FileCheck %s --check-prefix=NEST
// NEST: [0, 0, 1, 3]
// NEST-NEXT: {{^}}4{{$}}
func.func @nest(%n: index) -> (tensor<?xindex>, index) {
  %zero = arith.constant 0 : index
  %prefixes, %sum = sarek.fused [%n] -> (tensor<?xindex>, index) (%i: index) {
    %prefix = sarek.prefix exclusive [%i] ins(%i : index) neutral(%zero) (%l: index, %r: index) {
      %s = arith.addi %l, %r : index
      sarek.yield %s : index
    }
    %total = sarek.total [%i] ins(%prefix : index) neutral(%zero) (%l: index, %r: index) {
      %s = arith.addi %l, %r : index
      sarek.yield %s : index
    }
    sarek.yield %prefix, %total : index, index
  }
  return %prefixes, %sum : tensor<?xindex>, index
}

// RUN: sarek-run %s --device interp --entry tensors --input '[1, 2, 3, 4]' --input 3 | FileCheck %s --check-prefix=TENSORS
// TENSORS: [1, 4]
// TENSORS-NEXT: [1, 9, 3, 4]
// TENSORS-NEXT: [1, 2, 1, 4]
// TENSORS-NEXT: [9, 1, 4, 9, 9]
// TENSORS-NEXT: {{\[}}[1, 2, 0], [3, 4, 1]]
// TENSORS-NEXT: [1, 2, 0, 3, 4, 1]
// TENSORS-NEXT: [1, 2, 3, 4]
// RUN: not sarek-run %s --device interp --entry tensors --input '[1, 2, 3, 4]' --input 4 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: error: slice with offset 0, size 2 and stride 4 is out of bounds for size 4
func.func @tensors(%x: tensor<4xi32>, %stride: index)
    -> (tensor<2xi32>, tensor<4xi32>, tensor<4xi32>, tensor<5xi32>, tensor<2x3xi32>, tensor<6xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %ends = tensor.extract_slice %x[0] [2] [%stride] : tensor<4xi32> to tensor<2xi32>
  %inserted = tensor.insert %nine into %x[%c1] : tensor<4xi32>
  %spliced = tensor.insert_slice %ends into %x[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %padded = tensor.pad %ends low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<2xi32> to tensor<5xi32>
  %square = tensor.expand_shape %x [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %column = tensor.generate {
  ^bb0(%i: index, %j: index):
    %number = arith.index_cast %i : index to i32
    tensor.yield %number : i32
  } : tensor<2x1xi32>
  %joined = tensor.concat dim(1) %square, %column : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %flat = tensor.collapse_shape %joined [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  return %ends, %inserted, %spliced, %padded, %joined, %flat, %x
      : tensor<2xi32>, tensor<4xi32>, tensor<4xi32>, tensor<5xi32>, tensor<2x3xi32>, tensor<6xi32>, tensor<4xi32>
}

// An insert into an array that nothing else reads makes no copy.
// RUN: sarek-run %s --device interp --entry in_place --report %t.json | FileCheck %s --check-prefix=LAST
// RUN: FileCheck %s --check-prefix=ONE-ARRAY < %t.json
// LAST: {{^}}999{{$}}
// ONE-ARRAY: "peak_bytes": 8000
func.func @in_place() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c999 = arith.constant 999 : index
  %c1000 = arith.constant 1000 : index
  %empty = tensor.empty() : tensor<1000xindex>
  %full = scf.for %i = %c0 to %c1000 step %c1 iter_args(%so_far = %empty) -> tensor<1000xindex> {
    %next = tensor.insert %i into %so_far[%i] : tensor<1000xindex>
    scf.yield %next : tensor<1000xindex>
  }
  %last = tensor.extract %full[%c999] : tensor<1000xindex>
  return %last : index
}

// With no rows, an inner size is kept if it follows from shapes and from the values around the map.
// RUN: sarek-run %s --device interp --entry no_rows --input random:0x3 --input 4 | FileCheck %s --check-prefix=FOLLOWS
// RUN: sarek-run %s --device interp --entry no_rows --input random:0x3 --input -9 | FileCheck %s --check-prefix=NEGATIVE
// FOLLOWS: [7, 0]
// NEGATIVE: [0, 0]
func.func @no_rows(%m: tensor<?x?xindex>, %more: index) -> tensor<2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = sarek.map ins(%m : tensor<?x?xindex>) -> (tensor<?x?xindex>, tensor<?x?xindex>) (%row: tensor<?xindex>) {
    %longer = func.call @longer(%row, %more) : (tensor<?xindex>, index) -> tensor<?xindex>
    %first = tensor.extract %row[%c0] : tensor<?xindex>
    %unknown = sarek.iota %first : tensor<?xindex>
    sarek.yield %longer, %unknown : tensor<?xindex>, tensor<?xindex>
  }
  %known = tensor.dim %r#0, %c1 : tensor<?x?xindex>
  %unknown = tensor.dim %r#1, %c1 : tensor<?x?xindex>
  %sizes = tensor.from_elements %known, %unknown : tensor<2xindex>
  return %sizes : tensor<2xindex>
}

func.func @longer(%x: tensor<?xindex>, %more: index) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xindex>
  %length = arith.addi %n, %more : index
  %numbers = sarek.iota %length : tensor<?xindex>
  %squares = arith.muli %numbers, %numbers : tensor<?xindex>
  return %squares : tensor<?xindex>
}
