// The nearest centre of each point.
!Point = tensor<?xf32>
!Points = tensor<?x?xf32>

func.func @main(%points: !Points, %centres: !Points) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %far = arith.constant 0x7F800000 : f32
  %none = arith.constant -1 : i32
  %k = tensor.dim %centres, %c0 : !Points
  %numbers = sarek.iota %k : tensor<?xi32>
  %nearest = sarek.map ins(%points : !Points) -> tensor<?xi32> (%point: !Point) {
    %distances = sarek.map ins(%centres : !Points) -> tensor<?xf32> (%centre: !Point) {
      %offsets = arith.subf %point, %centre : !Point
      %squares = arith.mulf %offsets, %offsets fastmath<contract> : !Point
      %distance = sarek.reduce ins(%squares : !Point) neutral(%zero : f32) (%l: f32, %r: f32) {
        %s = arith.addf %l, %r fastmath<contract> : f32
        sarek.yield %s : f32
      }
      sarek.yield %distance : f32
    }
    %best:2 = sarek.reduce ins(%distances, %numbers : tensor<?xf32>, tensor<?xi32>)
        neutral(%far, %none : f32, i32) (%l: f32, %lnumber: i32, %r: f32, %rnumber: i32) {
      %nearer = arith.cmpf olt, %r, %l : f32
      %distance = arith.select %nearer, %r, %l : f32
      %number = arith.select %nearer, %rnumber, %lnumber : i32
      sarek.yield %distance, %number : f32, i32
    }
    sarek.yield %best#1 : i32
  }
  return %nearest : tensor<?xi32>
}
