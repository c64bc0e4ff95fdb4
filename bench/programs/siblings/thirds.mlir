// The multiples of three, in order.
func.func @main(%xs: tensor<?xi16>) -> tensor<?xi16> {
  %zero = arith.constant 0 : i16
  %three = arith.constant 3 : i16
  %kept = sarek.filter ins(%xs : tensor<?xi16>) (%x: i16) {
    %rest = arith.remsi %x, %three : i16
    %keep = arith.cmpi eq, %rest, %zero : i16
    sarek.yield %keep : i1
  }
  return %kept : tensor<?xi16>
}
