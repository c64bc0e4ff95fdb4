// The exclusive or of all bytes but the first three.
!Bytes = tensor<?xi8>

func.func @main(%xs: !Bytes) -> i8 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i8
  %n = tensor.dim %xs, %c0 : !Bytes
  %count = arith.subi %n, %c3 : index
  %body = tensor.extract_slice %xs[3] [%count] [1] : !Bytes to !Bytes
  %sum = sarek.reduce ins(%body : !Bytes) neutral(%zero : i8) (%l: i8, %r: i8) {
    %s = arith.xori %l, %r : i8
    sarek.yield %s : i8
  }
  return %sum : i8
}
