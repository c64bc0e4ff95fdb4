// More than 2^32 threads. Only the last three write, each its id.
// RUN: %on-each-hardware-device sarek-run %s --input 4294967299 --input '[0, 0, 0]' | FileCheck %s
// CHECK: {{^}}[4294967298, 4294967297, 4294967296]{{$}}

sarek.kernel @mark_last(%last: index, %ids: memref<3xindex>) {
  %c3 = arith.constant 3 : index
  %i = sarek.global_id x
  %from_end = arith.subi %last, %i : index
  %writes = arith.cmpi ult, %from_end, %c3 : index
  scf.if %writes {
    memref.store %i, %ids[%from_end] : memref<3xindex>
  }
  sarek.return
}

func.func @main(%n: index, %ids: memref<3xindex>) -> memref<3xindex> {
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  sarek.launch @mark_last range(%n) args(%last, %ids : index, memref<3xindex>)
  return %ids : memref<3xindex>
}
