// Its manifest has each member.
sarek.kernel @rotate(%x: memref<?x?xf32>, %k: f32) {
  %c1 = arith.constant 1 : index
  %i = sarek.global_id x
  %j = sarek.global_id y
  %mine = memref.load %x[%j, %i] : memref<?x?xf32>
  %theirs = sarek.shuffle xor %mine, %c1 : f32
  %new = arith.mulf %theirs, %k : f32
  memref.store %new, %x[%j, %i] : memref<?x?xf32>
  sarek.return
}

func.func @main(%x: memref<?x?xf32>, %k: f32, %n: index, %wanted: i1) -> memref<?x?xf32> {
  %c32 = arith.constant 32 : index
  %blocks = arith.ceildivui %n, %c32 : index
  %y = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.if %wanted {
    sarek.launch @rotate grid(%blocks, %n) block(32) args(%x, %k : memref<?x?xf32>, f32)
  }
  return %y : memref<?x?xf32>
}
