// The largest of each row.
func.func @main(%m: tensor<?x?xi16>) -> tensor<?xi16> {
  %lowest = arith.constant -32768 : i16
  %maxima = sarek.map ins(%m : tensor<?x?xi16>) -> tensor<?xi16> (%row: tensor<?xi16>) {
    %largest = sarek.reduce ins(%row : tensor<?xi16>) neutral(%lowest : i16) (%l: i16, %r: i16) {
      %larger = arith.maxsi %l, %r : i16
      sarek.yield %larger : i16
    }
    sarek.yield %largest : i16
  }
  return %maxima : tensor<?xi16>
}
