!Point = !sarek.record<"Point", x: f32, y: f64>
!Shape = !sarek.variant<"Shape", Circle(f32), Empty>
!Pair = !sarek.tuple<i1, bf16>

sarek.kernel @scale(%x: memref<?xf32>, %k: f32) {
  %i = sarek.global_id x
  %old = memref.load %x[%i] : memref<?xf32>
  %new = arith.mulf %old, %k : f32
  memref.store %new, %x[%i] : memref<?xf32>
  sarek.return
}

func.func @main(%x: memref<?xf32>, %k: f32, %n: index) {
  sarek.launch @scale range(%n) args(%x, %k : memref<?xf32>, f32)
  return
}

func.func @squares(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %y = arith.mulf %x, %x : tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}

func.func @echo(%p: !Point, %s: !Shape, %t: !Pair, %b: i1, %c: i8, %h: i16, %d: f64)
    -> (!Point, !Shape, !Pair, i1, i8 {sarek.unsigned}, i16, f64) {
  cf.assert %b, "the flag is set"
  return %p, %s, %t, %b, %c, %h, %d : !Point, !Shape, !Pair, i1, i8, i16, f64
}
