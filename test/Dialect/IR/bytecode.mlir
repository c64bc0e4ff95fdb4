// Ops and types come back from bytecode as they were, the compiler's own too.
// RUN: sarek-opt %S/round-trip.mlir --verify-roundtrip -o /dev/null
// RUN: sarek-opt %S/aggregates.mlir --verify-roundtrip -o /dev/null
// RUN: sarek-opt %S/moves.mlir --split-input-file --verify-diagnostics --verify-roundtrip -o /dev/null

// What each release wrote still opens, and runs.
// RUN: sarek-opt %S/Inputs/stored.mlir -o %t.mlir
// RUN: sarek-opt %S/Inputs/unversioned.mlirbc | diff %t.mlir -
// RUN: sarek-opt %S/Inputs/version-1.mlirbc | diff %t.mlir -
// RUN: sarek-run %S/Inputs/unversioned.mlirbc --device cpu --input '[1, 3, 2]' | FileCheck %s
// CHECK: [0, 3, 5]

// What a later release writes is refused.
// RUN: sarek-opt %s --emit-bytecode | %python %S/Inputs/raise_version.py > %t.mlirbc
// RUN: not sarek-run %t.mlirbc --input 3 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: error: this bytecode holds version 2 of the sarek dialect, but this release of Sarek reads up to version 1
func.func @main(%n: index) -> tensor<?xi32> {
  %numbers = sarek.iota %n : tensor<?xi32>
  return %numbers : tensor<?xi32>
}

// The ops that neither those files nor the reference pages hold.
// RUN: sarek-opt %s --verify-roundtrip -o /dev/null
func.func private @internal(%x: tensor<?xf32>, %buffer: memref<?xf32>, %n: index, %a: f32) {
  %mine = sarek.take %buffer : memref<?xf32>
  %shared = sarek.is_shared %mine : memref<?xf32>
  %rows = sarek.reshape %x [%n, %n] : tensor<?xf32> to tensor<?x?xf32>
  %written = sarek.fused [%n] -> tensor<?xf32> (%i: index) {
    %array = sarek.emit unique [%i] into(%x : tensor<?xf32>) at(%i) ins(%a : f32)
    sarek.yield %array : tensor<?xf32>
  }
  %vector = sarek.lanes 8 active(%n) -> vector<8xf32> (%lane: index) { sarek.yield %a : f32 }
  %scaled = "sarek.scale"(%a, %a) <{symmetric}> : (f32, f32) -> f32
  %same = "sarek.surrogate"(%a, %a) : (f32, f32) -> f32
  %y, %slope = "sarek.derive"(%a, %a) <{operandSegmentSizes = array<i32: 1, 1>, reverse}> ({
  ^bb0(%input: f32):
    %called = "sarek.custom"(%input) ({
    ^bb0(%argument: f32):
      sarek.yield %argument : f32
    }, {}, {}) : (f32) -> f32
    sarek.yield %called : f32
  }) : (f32, f32) -> (f32, f32)
  return
}
