// Maps whose points make arrays of sizes that the host knows.
!Vector = tensor<?xi32>
!Matrix = tensor<?x?xi32>
!Cube = tensor<?x?x?xi32>

func.func private @sum(%xs: !Vector) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = sarek.reduce ins(%xs : !Vector) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}

func.func private @times(%m: !Matrix, %xs: !Vector) -> !Vector {
  %ys = sarek.map ins(%m : !Matrix) -> !Vector (%row: !Vector) {
    %terms = arith.muli %row, %xs : !Vector
    %y = func.call @sum(%terms) : (!Vector) -> i32
    sarek.yield %y : i32
  }
  return %ys : !Vector
}

func.func private @less_sum(%xs: !Vector) -> !Vector {
  %sum = func.call @sum(%xs) : (!Vector) -> i32
  %ys = sarek.map ins(%xs : !Vector) -> !Vector (%x: i32) {
    %y = arith.subi %x, %sum : i32
    sarek.yield %y : i32
  }
  return %ys : !Vector
}

func.func @layers(%samples: !Matrix, %first: !Matrix, %second: !Matrix) -> (!Matrix, !Vector) {
  %all:2 = sarek.map ins(%samples : !Matrix) -> (!Matrix, !Vector) (%sample: !Vector) {
    %hidden = func.call @times(%first, %sample) : (!Matrix, !Vector) -> !Vector
    %centred = func.call @less_sum(%hidden) : (!Vector) -> !Vector
    %out = func.call @times(%second, %centred) : (!Matrix, !Vector) -> !Vector
    %sum = func.call @sum(%out) : (!Vector) -> i32
    sarek.yield %out, %sum : !Vector, i32
  }
  return %all#0, %all#1 : !Matrix, !Vector
}

// Each thread of a team reads what others have written.
func.func @mirrored_scans(%cube: !Cube) -> !Matrix {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = sarek.map ins(%cube : !Cube) -> !Matrix (%plane: !Matrix) {
    %sums = sarek.map ins(%plane : !Matrix) -> !Vector (%row: !Vector) {
      %scanned = sarek.scan ins(%row : !Vector) neutral(%zero : i32) (%l: i32, %r: i32) {
        %s = arith.addi %l, %r : i32
        sarek.yield %s : i32
      }
      %n = tensor.dim %row, %c0 : !Vector
      %last = arith.subi %n, %c1 : index
      %products = tensor.generate %n {
      ^bb0(%i: index):
        %j = arith.subi %last, %i : index
        %a = tensor.extract %scanned[%i] : !Vector
        %b = tensor.extract %scanned[%j] : !Vector
        %product = arith.muli %a, %b : i32
        tensor.yield %product : i32
      } : !Vector
      %sum = func.call @sum(%products) : (!Vector) -> i32
      sarek.yield %sum : i32
    }
    sarek.yield %sums : !Vector
  }
  return %all : !Matrix
}

// The check on each row's number guards the reads of a later stage.
func.func @looked_up(%numbers: tensor<?xindex>, %table: !Matrix, %weights: !Matrix) -> !Matrix {
  %c1 = arith.constant 1 : index
  %width = tensor.dim %table, %c1 : !Matrix
  %all = sarek.map ins(%numbers : tensor<?xindex>) -> !Matrix (%number: index) {
    %row = tensor.extract_slice %table[%number, 0] [1, %width] [1, 1] : !Matrix to !Vector
    %out = func.call @times(%weights, %row) : (!Matrix, !Vector) -> !Vector
    sarek.yield %out : !Vector
  }
  return %all : !Matrix
}

// For each row: its median, and the labels in the order of its elements, sorted again by label.
func.func @ranked(%cube: !Cube, %labels: !Vector) -> (!Matrix, !Cube, !Cube) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %all:3 = sarek.map ins(%cube : !Cube) -> (!Matrix, !Cube, !Cube) (%plane: !Matrix) {
    %some:3 = sarek.map ins(%plane : !Matrix) -> (!Vector, !Matrix, !Matrix) (%row: !Vector) {
      %sorted, %carried = sarek.sort ins(%row, %labels : !Vector, !Vector)
      %length = tensor.dim %sorted, %c0 : !Vector
      %middle = arith.divui %length, %c2 : index
      %median = tensor.extract %sorted[%middle] : !Vector
      %again:2 = sarek.sort descending ins(%carried, %sorted : !Vector, !Vector)
      sarek.yield %median, %carried, %again#1 : i32, !Vector, !Vector
    }
    sarek.yield %some#0, %some#1, %some#2 : !Vector, !Matrix, !Matrix
  }
  return %all#0, %all#1, %all#2 : !Matrix, !Cube, !Cube
}
