// Fits a line by gradient descent on the mean squared error, with the gradient from `sarek.vjp`.
//   sarek-run line_fit.mlir --input '[-1, 1]' --input '[1, 5]'   finds slope 2 and offset 3
!Line = !sarek.record<"Line", slope: f32, offset: f32>
!Vector = tensor<?xf32>

func.func private @error(%line: !Line, %xs: !Vector, %ys: !Vector) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %slope = sarek.get %line["slope"] : !Line
  %offset = sarek.get %line["offset"] : !Line
  %squares = sarek.map ins(%xs, %ys : !Vector, !Vector) -> !Vector (%x: f32, %y: f32) {
    %guess = math.fma %slope, %x, %offset : f32
    %miss = arith.subf %guess, %y : f32
    %square = arith.mulf %miss, %miss : f32
    sarek.yield %square : f32
  }
  %sum = sarek.reduce ins(%squares : !Vector) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  %length = tensor.dim %xs, %c0 : !Vector
  %whole = arith.index_cast %length : index to i64
  %count = arith.sitofp %whole : i64 to f32
  %mean = arith.divf %sum, %count : f32
  return %mean : f32
}

func.func @main(%xs: !Vector, %ys: !Vector) -> !Line {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 50 : index
  %zero = arith.constant 0.0 : f32
  %rate = arith.constant -0.25 : f32
  %start = sarek.make(%zero, %zero) : !Line
  %fitted = scf.for %step = %c0 to %steps step %c1 iter_args(%line = %start) -> !Line {
    // The seed scales the gradient. Nothing uses the adjoints of the data, so they cost nothing.
    %error, %change, %dxs, %dys = sarek.vjp @error(%line, %xs, %ys) seeds(%rate)
        : (!Line, !Vector, !Vector) -> f32
    %slope = sarek.get %line["slope"] : !Line
    %offset = sarek.get %line["offset"] : !Line
    %dslope = sarek.get %change["slope"] : !Line
    %doffset = sarek.get %change["offset"] : !Line
    %nextSlope = arith.addf %slope, %dslope : f32
    %nextOffset = arith.addf %offset, %doffset : f32
    %next = sarek.make(%nextSlope, %nextOffset) : !Line
    scf.yield %next : !Line
  }
  return %fitted : !Line
}
