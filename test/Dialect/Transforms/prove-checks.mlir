// Checks that cannot fail are dropped, with no test on the host.
// RUN: sarek-opt %s --split-input-file --sarek-optimize \
// RUN:   | FileCheck %s --implicit-check-not=sarek.check --implicit-check-not=_proven

// CHECK-LABEL: @neighbours
// CHECK-COUNT-7: memref.load
func.func @neighbours(%x: memref<?xi32>, %m: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %last = arith.subi %n, %c1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %mirror = arith.subi %last, %i : index
    %next = arith.addi %i, %c1 : index
    %previous = arith.subi %i, %c1 : index
    %clamped = arith.minsi %next, %last : index
    %half = arith.divsi %i, %c2 : index
    %any = arith.muli %i, %m : index
    %wrapped = arith.remui %any, %n : index
    %hasLeft = arith.cmpi sgt, %i, %c0 : index
    %chosen = arith.select %hasLeft, %previous, %i : index
    %a = memref.load %x[%i] : memref<?xi32>
    %b = memref.load %x[%mirror] : memref<?xi32>
    %c = memref.load %x[%clamped] : memref<?xi32>
    %d = memref.load %x[%half] : memref<?xi32>
    %e = memref.load %x[%wrapped] : memref<?xi32>
    %f = memref.load %x[%chosen] : memref<?xi32>
    %g = scf.if %hasLeft -> i32 {
      %left = memref.load %x[%previous] : memref<?xi32>
      scf.yield %left : i32
    } else {
      scf.yield %sum : i32
    }
    %ab = arith.addi %a, %b : i32
    %cd = arith.addi %c, %d : i32
    %ef = arith.addi %e, %f : i32
    %abcd = arith.addi %ab, %cd : i32
    %efg = arith.addi %ef, %g : i32
    %all = arith.addi %abcd, %efg : i32
    scf.yield %all : i32
  }
  return %total : i32
}

// -----
// An assertion ties one length to another.
// CHECK-LABEL: @reversed
// CHECK: sarek.assert
// CHECK: sarek.fused
// CHECK-NOT: sarek.fused
func.func @reversed(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %n, %m : index
  cf.assert %same, "lengths differ"
  %last = arith.subi %n, %c1 : index
  %is = sarek.iota %n : tensor<?xindex>
  %r = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    %j = arith.subi %last, %i : index
    %v = tensor.extract %y[%j] : tensor<?xf32>
    sarek.yield %v : f32
  }
  return %r : tensor<?xf32>
}

// -----
// A byte cannot leave a table of 256.
// CHECK-LABEL: @table
// CHECK: sarek.fused
func.func @table(%table: tensor<256xf32>, %bytes: tensor<?xi8>) -> tensor<?xf32> {
  %r = sarek.map ins(%bytes : tensor<?xi8>) -> tensor<?xf32> (%byte: i8) {
    %i = arith.index_castui %byte : i8 to index
    %v = tensor.extract %table[%i] : tensor<256xf32>
    sarek.yield %v : f32
  }
  return %r : tensor<?xf32>
}

// -----
// A tree in shared memory, with a stride that the loop carries, and a butterfly.
// CHECK-LABEL: sarek.kernel @tree
// CHECK-COUNT-2: memref.load
!Tile = memref<256xf32, #gpu.address_space<workgroup>>
sarek.kernel @tree(%sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  %tile = sarek.shared : !Tile
  %t = sarek.thread_id x
  %block = sarek.block_id x
  %end = scf.while (%half = %c128) : (index) -> index {
    %more = arith.cmpi sgt, %half, %c0 : index
    scf.condition(%more) %half : index
  } do {
  ^bb0(%half: index):
    %active = arith.cmpi slt, %t, %half : index
    scf.if %active {
      %partner = arith.addi %t, %half : index
      %v = memref.load %tile[%partner] : !Tile
      memref.store %v, %tile[%t] : !Tile
    }
    %opposite = arith.xori %t, %half : index
    %w = memref.load %tile[%opposite] : !Tile
    memref.store %w, %sums[%block] : memref<?xf32>
    %less = arith.divsi %half, %c2 : index
    scf.yield %less : index
  }
  sarek.return
}
func.func @main(%blocks: index) -> memref<?xf32> {
  %sums = memref.alloc(%blocks) : memref<?xf32>
  sarek.launch @tree grid(%blocks) args(%sums : memref<?xf32>)
  return %sums : memref<?xf32>
}

// -----

// Of two indices that count from the end if they are negative, only the unguarded one may be.
// CHECK-LABEL: @from_the_end
// CHECK: arith.select
// CHECK-NOT: arith.select
func.func @from_the_end(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %left = arith.subi %i, %c1 : index
    %isFirst = arith.cmpi slt, %left, %c0 : index
    %last = arith.addi %left, %n : index
    %from = arith.select %isFirst, %last, %left : index
    %value = memref.load %x[%from] : memref<?xi32>
    %isInside = arith.cmpi sge, %i, %c2 : index
    scf.if %isInside {
      %further = arith.subi %i, %c2 : index
      %isNegative = arith.cmpi slt, %further, %c0 : index
      %wrapped = arith.addi %further, %n : index
      %to = arith.select %isNegative, %wrapped, %further : index
      memref.store %value, %x[%to] : memref<?xi32>
    }
  }
  return
}
