// Aggregates in memrefs, in views of them, in private arrays, and as the arguments of kernels.
// DEFINE: %{expect} = FileCheck %s --match-full-lines --check-prefix

!Cell = !sarek.tuple<i8, i16, i8>
!Edit = !sarek.variant<"Edit", Keep, Add(i16), Put(!Cell)>
!Strided = memref<?x!Cell, strided<[?], offset: ?>>

sarek.kernel @edit(%cells: !Strided, %edit: !Edit) {
  %i = sarek.global_id x
  sarek.match %edit : !Edit
  case Put(%cell: !Cell) {
    memref.store %cell, %cells[%i] : !Strided
  }
  case Add(%more: i16) {
    %old = memref.load %cells[%i] : !Strided
    %middle = sarek.get %old[1] : !Cell
    %sum = arith.addi %middle, %more : i16
    %new = sarek.with %old[1] = %sum : !Cell
    memref.store %new, %cells[%i] : !Strided
  }
  case Keep {}
  sarek.return
}

// DEFINE: %{grid} = --input '[[(1, 2, 3), (4, 5, 6)], [(7, 8, 9), (-1, -2, -3)]]'
// RUN: %on-each-device sarek-run %s --entry column %{grid} --input 1 --input 'Add(1000)' | %{expect}=ADD
// ADD{LITERAL}: [[(1, 2, 3), (4, 1005, 6)], [(7, 8, 9), (-1, 998, -3)]]
// RUN: %on-each-device sarek-run %s --entry column %{grid} --input 0 --input 'Put((0, -1, 0))' | %{expect}=PUT
// PUT{LITERAL}: [[(0, -1, 0), (4, 5, 6)], [(0, -1, 0), (-1, -2, -3)]]
// RUN: %on-each-device not sarek-run %s --entry column %{grid} --input 2 --input Keep 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: error: slice with offset 2, size 1 and stride 1 is out of bounds for size 2
func.func @column(%grid: memref<?x?x!Cell>, %j: index, %edit: !Edit) -> memref<?x?x!Cell> {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %grid, %c0 : memref<?x?x!Cell>
  %column = memref.subview %grid[0, %j] [%rows, 1] [1, 1] : memref<?x?x!Cell> to !Strided
  sarek.launch @edit range(%rows) args(%column, %edit : !Strided, !Edit)
  return %grid : memref<?x?x!Cell>
}

// RUN: %on-each-device sarek-run %s --entry host --input '[(1, 2, 3), (4, 5, 6), (7, 8, 9)]' | %{expect}=HOST
// HOST: [(1, 2, 3), (7, 8, 9)]
// HOST-NEXT: [(7, 8, 9), (7, 8, 9)]
// HOST-NEXT: (7, 8, 9)
func.func @host(%cells: memref<3x!Cell>) -> (tensor<2x!Cell>, memref<?x!Cell>, !Cell) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ends = memref.subview %cells[0] [2] [2] : memref<3x!Cell> to memref<2x!Cell, strided<[2]>>
  %copy = memref.alloc() : memref<2x!Cell>
  memref.copy %ends, %copy : memref<2x!Cell, strided<[2]>> to memref<2x!Cell>
  %before = bufferization.to_tensor %copy : memref<2x!Cell> to tensor<2x!Cell>
  %last = memref.load %copy[%c1] : memref<2x!Cell>
  memref.store %last, %copy[%c0] : memref<2x!Cell>
  %after = memref.cast %copy : memref<2x!Cell> to memref<?x!Cell>
  return %before, %after, %last : tensor<2x!Cell>, memref<?x!Cell>, !Cell
}

sarek.kernel @choose(%out: memref<?x!Edit>, %first: !Edit, %second: !Edit) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = sarek.global_id x
  %both = memref.alloca() : memref<2x!Edit>
  memref.store %first, %both[%c0] : memref<2x!Edit>
  memref.store %second, %both[%c1] : memref<2x!Edit>
  %parity = arith.andi %i, %c1 : index
  %chosen = memref.load %both[%parity] : memref<2x!Edit>
  memref.store %chosen, %out[%i] : memref<?x!Edit>
  sarek.return
}

// RUN: %on-each-device sarek-run %s --entry private --input 3 --input 'Put((1, 2, 3))' --input 'Add(-7)' | %{expect}=PRIVATE
// PRIVATE: [Put((1, 2, 3)), Add(-7), Put((1, 2, 3))]
func.func @private(%n: index, %first: !Edit, %second: !Edit) -> memref<?x!Edit> {
  %out = memref.alloc(%n) : memref<?x!Edit>
  sarek.launch @choose range(%n) args(%out, %first, %second : memref<?x!Edit>, !Edit, !Edit)
  return %out : memref<?x!Edit>
}
