// On the CPU a function gives the same bits in host code as in any lane, whatever its neighbours.
// RUN: sarek-run %s --device cpu --input '[0.3, 1e30, -88.5, 1e-40, 7, 0.9, 3e38, 2.5, -0.01]' \
// RUN:   | FileCheck %s
// CHECK: {{^}}0{{$}}

func.func private @fingerprint(%x: f32) -> i32 {
  %wide = arith.extf %x : f32 to f64
  %size = math.absf %x : f32
  %0 = math.sin %x : f32
  %1 = math.log %size : f32
  %2 = math.erfc %x : f32
  %3 = math.sinh %x : f32
  %4 = math.asinh %x : f32
  %tangent = math.tan %wide : f64
  %long = arith.bitcast %tangent : f64 to i64
  %low = arith.trunci %long : i64 to i32
  %b0 = arith.bitcast %0 : f32 to i32
  %b1 = arith.bitcast %1 : f32 to i32
  %b2 = arith.bitcast %2 : f32 to i32
  %b3 = arith.bitcast %3 : f32 to i32
  %b4 = arith.bitcast %4 : f32 to i32
  %s0 = arith.addi %low, %b0 : i32
  %s1 = arith.addi %s0, %b1 : i32
  %s2 = arith.addi %s1, %b2 : i32
  %s3 = arith.addi %s2, %b3 : i32
  %s4 = arith.addi %s3, %b4 : i32
  return %s4 : i32
}

sarek.kernel @in_lanes(%xs: memref<?xf32>, %prints: memref<?xi32>) {
  %i = sarek.global_id x
  %x = memref.load %xs[%i] : memref<?xf32>
  %print = func.call @fingerprint(%x) : (f32) -> i32
  memref.store %print, %prints[%i] : memref<?xi32>
  sarek.return
}

func.func @main(%xs: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %n = memref.dim %xs, %c0 : memref<?xf32>
  %prints = memref.alloc(%n) : memref<?xi32>
  sarek.launch @in_lanes range(%n) args(%xs, %prints : memref<?xf32>, memref<?xi32>)
  %differences = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %none) -> i32 {
    %x = memref.load %xs[%i] : memref<?xf32>
    %alone = func.call @fingerprint(%x) : (f32) -> i32
    %among_others = memref.load %prints[%i] : memref<?xi32>
    %different = arith.xori %alone, %among_others : i32
    %all = arith.ori %so_far, %different : i32
    scf.yield %all : i32
  }
  return %differences : i32
}
