// A GPU's later kernels are launched even though a check has failed. They must not take what was
// left unwritten for an index. Each program first leaves wild numbers in the memory that it gets.
// DEFINE: %{inputs} = --input '[1, 2, 3]' --input '[[0, 1], [2, 7], [9, 0], [1, 1]]'
// RUN: %on-each-device not sarek-run %s --entry winners %{inputs} 2>&1 | FileCheck %s
// RUN: %on-each-device not sarek-run %s --entry sorted %{inputs} 2>&1 | FileCheck %s
// CHECK: error: index {{7|9}} is out of bounds for size 3
!Vector = tensor<?xf32>
!Row = tensor<?xindex>
!Places = tensor<?x?xindex>

// Gives `xs` back, in a way that needs the wild numbers first.
func.func private @litter(%xs: !Vector, %places: !Places) -> !Vector {
  %c0 = arith.constant 0 : index
  %wild = arith.constant -0x0101010101010101 : index
  %n = tensor.dim %places, %c0 : !Places
  %same = sarek.replicate %n, %wild : index
  %sorted:3 = sarek.sort ins(%same, %same, %same : !Row, !Row, !Row)
  %first = tensor.extract %sorted#2[%c0] : !Row
  %zero = arith.subi %first, %wild : index
  %size = tensor.dim %xs, %c0 : !Vector
  %kept = tensor.extract_slice %xs[%zero] [%size] [1] : !Vector to !Vector
  return %kept : !Vector
}

func.func private @largest(%xs: !Vector, %places: !Places) -> !Vector {
  %lowest = arith.constant 0xFF800000 : f32
  %ys = sarek.map ins(%places : !Places) -> !Vector (%row: !Row) {
    %found = sarek.map ins(%row : !Row) -> !Vector (%at: index) {
      %x = tensor.extract %xs[%at] : !Vector
      sarek.yield %x : f32
    }
    %y = sarek.reduce ins(%found : !Vector) neutral(%lowest : f32) (%l: f32, %r: f32) {
      %m = arith.maximumf %l, %r : f32
      sarek.yield %m : f32
    }
    sarek.yield %y : f32
  }
  return %ys : !Vector
}

func.func @winners(%given: !Vector, %places: !Places) -> !Vector {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %xs = func.call @litter(%given, %places) : (!Vector, !Places) -> !Vector
  %n = tensor.dim %places, %c0 : !Places
  %seeds = sarek.replicate %n, %one : f32
  %ys, %slopes = sarek.vjp @largest(%xs, %places) seeds(%seeds) : (!Vector, !Places) -> (!Vector)
  return %slopes : !Vector
}

func.func @sorted(%given: !Vector, %places: !Places) -> !Places {
  %xs = func.call @litter(%given, %places) : (!Vector, !Places) -> !Vector
  %keys = func.call @largest(%xs, %places) : (!Vector, !Places) -> !Vector
  %sorted:2 = sarek.sort ins(%keys, %places : !Vector, !Places)
  return %sorted#1 : !Places
}
