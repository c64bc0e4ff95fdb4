// NumPy writes {i8, f64, i32} at offsets 0, 8 and 16 of 24 bytes, with rubbish in between. A kernel
// reads each field, and what it writes has zeros there.
// RUN: %python %S/Inputs/padding.py write %t.npy
// RUN: %on-each-device sarek-run %s --input %t.npy --output %t.out.npy && %python %S/Inputs/padding.py check %t.out.npy

!Row = !sarek.record<"Row", a: i8, b: f64, c: i32>

sarek.kernel @add_up(%rows: memref<?x!Row>) {
  %i = sarek.global_id x
  %row = memref.load %rows[%i] : memref<?x!Row>
  %a = sarek.get %row["a"] : !Row
  %b = sarek.get %row["b"] : !Row
  %c = sarek.get %row["c"] : !Row
  %wide_a = arith.sitofp %a : i8 to f64
  %wide_c = arith.sitofp %c : i32 to f64
  %ab = arith.addf %wide_a, %b : f64
  %sum = arith.addf %ab, %wide_c : f64
  %new = sarek.with %row["b"] = %sum : !Row
  memref.store %new, %rows[%i] : memref<?x!Row>
  sarek.return
}

func.func @main(%rows: memref<?x!Row>) -> memref<?x!Row> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %rows, %c0 : memref<?x!Row>
  sarek.launch @add_up range(%n) args(%rows : memref<?x!Row>)
  return %rows : memref<?x!Row>
}
