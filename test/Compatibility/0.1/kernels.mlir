// DEFINE: %{inputs} = --input '[1, 2, 3]' --input '[0, 0]'
// RUN: sarek-run %s --device interp %{inputs} | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/kernels.mlirbc --device cpu %{inputs} | FileCheck %s --match-full-lines

!Tile = memref<32xindex, #gpu.address_space<workgroup>>

sarek.kernel @scale(%x: memref<?xf32> {sarek.restrict}, %k: f32) {
  %i = sarek.global_id x
  %old = memref.load %x[%i] : memref<?xf32>
  %new = arith.mulf %old, %k : f32
  memref.store %new, %x[%i] : memref<?xf32>
  sarek.return
}

sarek.kernel @meet(%flags: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %thread = sarek.thread_id x
  %block = sarek.block_id y
  %threads = sarek.block_dim x
  %blocks = sarek.grid_dim y
  %layer = sarek.global_id z
  %lane = sarek.lane_id
  %lanes = sarek.subgroup_size

  %tile = sarek.shared : !Tile
  memref.store %thread, %tile[%thread] : !Tile
  sarek.barrier
  %third = memref.load %tile[%c2] : !Tile

  %chosen = sarek.shuffle index %lane, %c2 : index
  %paired = sarek.shuffle xor %lane, %c1 : index
  %lower = sarek.shuffle up %lane, %c2 : index
  %higher = sarek.shuffle down %lane, %c2 : index
  %early = arith.cmpi ult, %lane, %c2 : index
  %votes = sarek.ballot %early

  %isFifth = arith.cmpi eq, %thread, %c5 : index
  %isLast = arith.cmpi eq, %block, %c2 : index
  %speaks = arith.andi %isFifth, %isLast : i1
  scf.if %speaks {
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    %old = sarek.atomic_cas %zero, %seven, %flags[%c0] : memref<2xi32>
    sarek.fence block
    %new = sarek.atomic_load %flags[%c0] : memref<2xi32>
    sarek.fence device
    sarek.atomic_store %new, %flags[%c1] : memref<2xi32>
    // CHECK: sizes 32 3 0 32
    sarek.printf "sizes %d %d %d %d\n", %threads, %blocks, %layer, %lanes : index, index, index, index
    // CHECK-NEXT: lanes 2 4 3 7
    sarek.printf "lanes %d %d %d %d\n", %chosen, %paired, %lower, %higher : index, index, index, index
    // CHECK-NEXT: read 2 3 0
    sarek.printf "read %i %x %u\n", %third, %votes, %old : index, i64, i32
  }
  sarek.return
}

func.func @main(%x: memref<?xf32>, %flags: memref<2xi32>) -> (memref<?xf32>, memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %two = arith.constant 2.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  // CHECK-NEXT: [2.0, 4.0, 6.0]
  sarek.launch @scale range(%n) args(%x, %two : memref<?xf32>, f32)
  // CHECK-NEXT: [7, 7]
  sarek.launch @meet grid(%c1, %c3) block(32) args(%flags : memref<2xi32>)
  return %x, %flags : memref<?xf32>, memref<2xi32>
}
