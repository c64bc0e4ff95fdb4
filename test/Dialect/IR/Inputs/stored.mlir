// What the .mlirbc files beside this one hold. Never write them again: they stand for users' files.
!Point = !sarek.record<"Point", x: f32, "größe": i8>
!Shape = !sarek.variant<"Shape", Circle(f32), Pair(!sarek.tuple<f32, i32>), Empty>

func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %sorted = sarek.sort descending unsigned ins(%x : tensor<?xi32>)
  %sums = sarek.scan exclusive commutative ins(%sorted : tensor<?xi32>) neutral(%zero : i32)
      (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  return %sums : tensor<?xi32>
}

func.func @arrays(%x: tensor<?xi32>, %m: tensor<?x?xi32>, %v: i32, %n: index) {
  %0 = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi32> (%a: i32) { sarek.yield %a : i32 }
  %1 = sarek.reduce commutative ins(%x : tensor<?xi32>) neutral(%v : i32) (%l: i32, %r: i32) {
    sarek.yield %l : i32
  }
  %2 = sarek.filter ins(%x : tensor<?xi32>) (%a: i32) {
    %odd = arith.trunci %a : i32 to i1
    sarek.yield %odd : i1
  }
  %3 = sarek.scatter into(%m : tensor<?x?xi32>) at(%x, %0 : tensor<?xi32>, tensor<?xi32>)
      ins(%x : tensor<?xi32>)
  %4 = sarek.hist into(%x : tensor<?xi32>) at(%0 : tensor<?xi32>) ins(%x : tensor<?xi32>)
      neutral(%v : i32) (%l: i32, %r: i32) { sarek.yield %r : i32 }
  %5 = sarek.stream ins(%x : tensor<?xi32>) init(%v : i32) (%chunk: tensor<?xi32>, %a: i32) {
    sarek.yield %a : i32
  }
  %6 = sarek.transpose %m [1, 0] : tensor<?x?xi32>
  %7 = sarek.iota %n : tensor<?xi16>
  %8 = sarek.replicate %n, %v : i32
  return
}

func.func @aggregates(%x: f32, %size: i8) -> f32 {
  %p = sarek.make(%x, %size) : !Point
  %q = sarek.with %p["größe"] = %size : !Point
  %r = sarek.get %q["x"] : !Point
  %shape = sarek.construct Circle(%r) : !Shape
  %y = sarek.match %shape : !Shape -> f32
  case Empty { sarek.yield %x : f32 }
  default { sarek.yield %r : f32 }
  %s = sarek.intrinsic "Float32.sin"(%y) : (f32) -> f32
  return %s : f32
}

sarek.kernel @kernel(%x: memref<?xi32> {sarek.restrict}) {
  %0 = sarek.global_id x
  %1 = sarek.thread_id y
  %2 = sarek.block_id z
  %3 = sarek.block_dim x
  %4 = sarek.grid_dim y
  %5 = sarek.lane_id
  %6 = sarek.subgroup_size
  %7 = sarek.shared : memref<8xf32, #gpu.address_space<workgroup>>
  %v = sarek.atomic_load %x[%0] : memref<?xi32>
  %w = sarek.atomic_cas %v, %v, %x[%0] : memref<?xi32>
  sarek.atomic_store %w, %x[%0] : memref<?xi32>
  sarek.barrier
  sarek.fence device
  %8 = sarek.shuffle down %v, %3 : i32
  %true = arith.constant true
  %9 = sarek.ballot %true
  sarek.printf "%d\n", %v : i32
  sarek.return
}

func.func @launches(%x: memref<?xi32>, %n: index) {
  sarek.launch @kernel grid(%n, %n) block(8, 4) args(%x : memref<?xi32>)
  return
}
