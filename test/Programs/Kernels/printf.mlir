// RUN: %on-each-device sarek-run %s --input '[0.5, -1, 2.25]' | FileCheck %s
// CHECK-DAG: thread 0 has 0.5, tag ff
// CHECK-DAG: thread 2 has 2.25, tag ff
// CHECK-DAG: 100% done
// CHECK-DAG: 100% done
// RUN: %on-each-device sarek-run %s --input '[-1]' | FileCheck %s --check-prefix=SILENT
// SILENT-NOT: thread
// SILENT: {{^}}1{{$}}

sarek.kernel @report(%xs: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  %tag = arith.constant 255 : i16
  %i = sarek.global_id x
  %x = memref.load %xs[%i] : memref<?xf32>
  %positive = arith.cmpf ogt, %x, %zero : f32
  scf.if %positive {
    sarek.printf "thread %d has %g, tag %x\n", %i, %x, %tag : index, f32, i16
    sarek.printf "100%% done\n"
  }
  sarek.return
}

func.func @main(%xs: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %n = memref.dim %xs, %c0 : memref<?xf32>
  sarek.launch @report range(%n) args(%xs : memref<?xf32>)
  return %n : index
}

// RUN: %on-each-device sarek-run %s --entry halves --input -1.5 --input 0.25 | FileCheck %s --check-prefix=HALVES
// HALVES: {{^}}-1.5 and 0.25{{$}}
sarek.kernel @show(%a: bf16, %b: f16) {
  sarek.printf "%g and %g\n", %a, %b : bf16, f16
  sarek.return
}

func.func @halves(%a: bf16, %b: f16) {
  %c1 = arith.constant 1 : index
  sarek.launch @show range(%c1) args(%a, %b : bf16, f16)
  return
}
