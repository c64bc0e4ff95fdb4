// How far each x + y lies below the largest so far, written as separate steps.
!Array = tensor<?xi16>

func.func @main(%xs: !Array, %ys: !Array) -> !Array {
  %lowest = arith.constant -32768 : i16
  %levels = arith.addi %xs, %ys : !Array
  %peaks = sarek.scan ins(%levels : !Array) neutral(%lowest : i16) (%l: i16, %r: i16) {
    %m = arith.maxsi %l, %r : i16
    sarek.yield %m : i16
  }
  %falls = arith.subi %peaks, %levels : !Array
  return %falls : !Array
}
