// Names that a device's own language reserves, or cannot spell.
// RUN: %on-each-device sarek-run %s --input '[{half: 1, gl_x: 2}]' | FileCheck %s
// CHECK: {{^}}[{half: 3, gl_x: 2}]{{$}}
!R = !sarek.record<"input", half: i32, gl_x: i32>

func.func private @a__b(%input: memref<?x!R>) {
  %i = sarek.global_id x
  %r = memref.load %input[%i] : memref<?x!R>
  %half = sarek.get %r["half"] : !R
  %gl_x = sarek.get %r["gl_x"] : !R
  %sum = arith.addi %half, %gl_x : i32
  %s = sarek.with %r["half"] = %sum : !R
  memref.store %s, %input[%i] : memref<?x!R>
  return
}

sarek.kernel @"größe"(%input: memref<?x!R>) {
  func.call @a__b(%input) : (memref<?x!R>) -> ()
  sarek.return
}
sarek.kernel @half() {
  sarek.return
}
sarek.kernel @memcpy() {
  sarek.return
}

func.func @main(%input: memref<?x!R>) -> memref<?x!R> {
  %c1 = arith.constant 1 : index
  sarek.launch @half range(%c1)
  sarek.launch @memcpy grid(%c1)
  sarek.launch @"größe" range(%c1) args(%input : memref<?x!R>)
  return %input : memref<?x!R>
}
