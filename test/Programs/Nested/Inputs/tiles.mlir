// Nests that run in tiles. check_tiles.py has their results.
!Row = tensor<?xf32>
!Matrix = tensor<?x?xf32>
!Cube = tensor<?x?x?xf32>

func.func private @sum(%xs: !Row) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r fastmath<contract> : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func private @dots(%rows: !Matrix, %columns: !Matrix) -> !Matrix {
  %c = sarek.map ins(%rows : !Matrix) -> !Matrix (%row: !Row) {
    %out = sarek.map ins(%columns : !Matrix) -> !Row (%column: !Row) {
      %products = arith.mulf %row, %column fastmath<contract> : !Row
      %dot = func.call @sum(%products) : (!Row) -> f32
      sarek.yield %dot : f32
    }
    sarek.yield %out : !Row
  }
  return %c : !Matrix
}

func.func @product(%a: !Matrix, %b: !Matrix) -> !Matrix {
  %columns = sarek.transpose %b : !Matrix
  %c = func.call @dots(%a, %columns) : (!Matrix, !Matrix) -> !Matrix
  return %c : !Matrix
}

// The term reads an element that is the pair's own.
func.func @spreads(%weights: !Matrix, %points: !Matrix, %centres: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.dim %points, %c0 : !Matrix
  %rows = tensor.dim %weights, %c1 : !Matrix
  %columns = tensor.dim %points, %c1 : !Matrix
  %spreads = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %terms = tensor.generate %count {
    ^bb0(%k: index):
      %weight = tensor.extract %weights[%k, %i] : !Matrix
      %point = tensor.extract %points[%k, %j] : !Matrix
      %centre = tensor.extract %centres[%i, %j] : !Matrix
      %offset = arith.subf %point, %centre : f32
      %distance = math.absf %offset : f32
      %term = arith.mulf %weight, %distance : f32
      tensor.yield %term : f32
    } : !Row
    %spread = func.call @sum(%terms) : (!Row) -> f32
    tensor.yield %spread : f32
  } : !Matrix
  return %spreads : !Matrix
}

// The other layout of each operand, in a batch, with code before and after the reduction.
func.func @batched(%as: !Cube, %bs: !Cube, %cs: !Cube) -> !Cube {
  %all = sarek.map ins(%as, %bs, %cs : !Cube, !Cube, !Cube) -> !Cube
      (%a: !Matrix, %b: !Matrix, %c: !Matrix) {
    %rows = sarek.transpose %a : !Matrix
    %negated = arith.negf %b : !Matrix
    %product = func.call @dots(%rows, %negated) : (!Matrix, !Matrix) -> !Matrix
    %sum = arith.addf %product, %c : !Matrix
    sarek.yield %sum : !Matrix
  }
  return %all : !Cube
}

func.func @shifted_product(%a: !Matrix, %b: !Matrix, %shift: index) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = tensor.dim %a, %c0 : !Matrix
  %depth = tensor.dim %a, %c1 : !Matrix
  %width = tensor.dim %b, %c1 : !Matrix
  %ks = sarek.iota %depth : tensor<?xindex>
  %c = tensor.generate %height, %width {
  ^bb0(%i: index, %j: index):
    %row = arith.addi %i, %shift : index
    %products = sarek.map ins(%ks : tensor<?xindex>) -> !Row (%k: index) {
      %x = tensor.extract %a[%row, %k] : !Matrix
      %y = tensor.extract %b[%k, %j] : !Matrix
      %product = arith.mulf %x, %y : f32
      sarek.yield %product : f32
    }
    %dot = func.call @sum(%products) : (!Row) -> f32
    tensor.yield %dot : f32
  } : !Matrix
  return %c : !Matrix
}

// Sizes that the compiler knows, doubles, and an operator that skips NaN.
!Doubles = tensor<19xf64>
func.func @longest(%a: tensor<13x19xf64>, %b: tensor<17x19xf64>) -> tensor<13x17xf64> {
  %least = arith.constant 0xFFF0000000000000 : f64
  %all = sarek.map ins(%a : tensor<13x19xf64>) -> tensor<13x17xf64> (%from: !Doubles) {
    %row = sarek.map ins(%b : tensor<17x19xf64>) -> tensor<17xf64> (%to: !Doubles) {
      %ways = arith.addf %from, %to : !Doubles
      %best = sarek.reduce ins(%ways : !Doubles) neutral(%least : f64) (%l: f64, %r: f64) {
        %longer = arith.maxnumf %l, %r : f64
        sarek.yield %longer : f64
      }
      sarek.yield %best : f64
    }
    sarek.yield %row : tensor<17xf64>
  }
  return %all : tensor<13x17xf64>
}

// The shortest way between each pair and its first stop: an operator that does not commute.
!Bytes = tensor<?xi8>
func.func @shortest(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<?x?xindex>) {
  %c1 = arith.constant 1 : index
  %none = arith.constant -1 : index
  %far = arith.constant 127 : i8
  %depth = tensor.dim %a, %c1 : tensor<?x?xi8>
  %stops = sarek.iota %depth : tensor<?xindex>
  %all:2 = sarek.map ins(%a : tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<?x?xindex>) (%from: !Bytes) {
    %row:2 = sarek.map ins(%b : tensor<?x?xi8>) -> (!Bytes, tensor<?xindex>) (%to: !Bytes) {
      %ways = arith.addi %from, %to : !Bytes
      %best:2 = sarek.reduce ins(%ways, %stops : !Bytes, tensor<?xindex>)
          neutral(%far, %none : i8, index) (%l: i8, %lstop: index, %r: i8, %rstop: index) {
        %shorter = arith.cmpi slt, %r, %l : i8
        %way = arith.select %shorter, %r, %l : i8
        %stop = arith.select %shorter, %rstop, %lstop : index
        sarek.yield %way, %stop : i8, index
      }
      sarek.yield %best#0, %best#1 : i8, index
    }
    sarek.yield %row#0, %row#1 : !Bytes, tensor<?xindex>
  }
  return %all#0, %all#1 : tensor<?x?xi8>, tensor<?x?xindex>
}

!Flags = tensor<?xi1>
func.func @reachable(%a: tensor<?x?xi1>, %b: tensor<?x?xi1>) -> tensor<?x?xi1> {
  %false = arith.constant false
  %columns = sarek.transpose %b : tensor<?x?xi1>
  %all = sarek.map ins(%a : tensor<?x?xi1>) -> tensor<?x?xi1> (%from: !Flags) {
    %row = sarek.map ins(%columns : tensor<?x?xi1>) -> !Flags (%to: !Flags) {
      %ways = arith.andi %from, %to : !Flags
      %any = sarek.reduce ins(%ways : !Flags) neutral(%false : i1) (%l: i1, %r: i1) {
        %either = arith.ori %l, %r : i1
        sarek.yield %either : i1
      }
      sarek.yield %any : i1
    }
    sarek.yield %row : !Flags
  }
  return %all : tensor<?x?xi1>
}

func.func @nearest(%points: !Matrix, %centres: !Matrix) -> (!Row, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %far = arith.constant 0x7F800000 : f32
  %none = arith.constant -1 : i32
  %count = tensor.dim %centres, %c0 : !Matrix
  %numbers = sarek.iota %count : tensor<?xi32>
  %all:2 = sarek.map ins(%points : !Matrix) -> (!Row, tensor<?xi32>) (%point: !Row) {
    %distances = sarek.map ins(%centres : !Matrix) -> !Row (%centre: !Row) {
      %offsets = arith.subf %point, %centre : !Row
      %squares = arith.mulf %offsets, %offsets : !Row
      %distance = func.call @sum(%squares) : (!Row) -> f32
      sarek.yield %distance : f32
    }
    %best:2 = sarek.reduce ins(%distances, %numbers : !Row, tensor<?xi32>)
        neutral(%far, %none : f32, i32) (%l: f32, %lnumber: i32, %r: f32, %rnumber: i32) {
      %nearer = arith.cmpf olt, %r, %l : f32
      %distance = arith.select %nearer, %r, %l : f32
      %number = arith.select %nearer, %rnumber, %lnumber : i32
      sarek.yield %distance, %number : f32, i32
    }
    sarek.yield %best#0, %best#1 : f32, i32
  }
  return %all#0, %all#1 : !Row, tensor<?xi32>
}

func.func @transposed(%m: !Matrix) -> !Matrix {
  %t = sarek.transpose %m : !Matrix
  return %t : !Matrix
}

// Reads of two widths that run along the first dimension of the result, and one that does not.
func.func @turned(%a: tensor<?x?x?xi8>, %b: tensor<?x?x?xi64>, %c: tensor<?x?x?xi64>)
    -> tensor<?x?x?xi64> {
  %wide = arith.extsi %a : tensor<?x?x?xi8> to tensor<?x?x?xi64>
  %at = sarek.transpose %wide [2, 1, 0] : tensor<?x?x?xi64>
  %bt = sarek.transpose %b [2, 0, 1] : tensor<?x?x?xi64>
  %difference = arith.subi %at, %bt : tensor<?x?x?xi64>
  %sum = arith.addi %difference, %c : tensor<?x?x?xi64>
  return %sum : tensor<?x?x?xi64>
}

func.func @shifted_transpose(%m: !Matrix, %shift: index) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = tensor.dim %m, %c0 : !Matrix
  %width = tensor.dim %m, %c1 : !Matrix
  %t = tensor.generate %width, %height {
  ^bb0(%i: index, %j: index):
    %row = arith.addi %j, %shift : index
    %x = tensor.extract %m[%row, %i] : !Matrix
    tensor.yield %x : f32
  } : !Matrix
  return %t : !Matrix
}

// North and east are clamped. South is guarded by an order, in 32 bits, and west by an equality.
func.func @stencil(%m: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %height = tensor.dim %m, %c0 : !Matrix
  %width = tensor.dim %m, %c1 : !Matrix
  %right = arith.subi %width, %c1 : index
  %height32 = arith.index_cast %height : index to i32
  %sums = tensor.generate %height, %width {
  ^bb0(%i: index, %j: index):
    %above = arith.subi %i, %c1 : index
    %below = arith.addi %i, %c2 : index
    %before = arith.subi %j, %c1 : index
    %after = arith.addi %j, %c1 : index
    %north = arith.maxsi %above, %c0 : index
    %east = arith.minui %after, %right : index
    %n = tensor.extract %m[%north, %j] : !Matrix
    %e = tensor.extract %m[%i, %east] : !Matrix
    %below32 = arith.index_cast %below : index to i32
    %isPastEnd = arith.cmpi sle, %height32, %below32 : i32
    %s = scf.if %isPastEnd -> f32 {
      scf.yield %zero : f32
    } else {
      %x = tensor.extract %m[%below, %j] : !Matrix
      scf.yield %x : f32
    }
    %hasWest = arith.cmpi ne, %j, %c0 : index
    %w = scf.if %hasWest -> f32 {
      %x = tensor.extract %m[%i, %before] : !Matrix
      scf.yield %x : f32
    } else {
      scf.yield %zero : f32
    }
    %vertical = arith.subf %n, %s : f32
    %horizontal = arith.subf %e, %w : f32
    %sum = arith.addf %vertical, %horizontal : f32
    tensor.yield %sum : f32
  } : !Matrix
  return %sums : !Matrix
}

// Each element less its clamped neighbour to the west.
func.func @narrow_stencil(%m: tensor<?x?xi16>) -> tensor<?x?xi16> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = tensor.dim %m, %c0 : tensor<?x?xi16>
  %width = tensor.dim %m, %c1 : tensor<?x?xi16>
  %steps = tensor.generate %height, %width {
  ^bb0(%i: index, %j: index):
    %before = arith.subi %j, %c1 : index
    %west = arith.maxsi %before, %c0 : index
    %own = tensor.extract %m[%i, %j] : tensor<?x?xi16>
    %other = tensor.extract %m[%i, %west] : tensor<?x?xi16>
    %step = arith.subi %own, %other : i16
    tensor.yield %step : i16
  } : tensor<?x?xi16>
  return %steps : tensor<?x?xi16>
}
