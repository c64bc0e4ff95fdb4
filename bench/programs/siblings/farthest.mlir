// How far each point is from its farthest centre, by the sum of the coordinates' distances.
!Point = tensor<?xf64>
!Points = tensor<?x?xf64>

func.func @main(%points: !Points, %centres: !Points) -> !Point {
  %zero = arith.constant 0.0 : f64
  %all = sarek.map ins(%points : !Points) -> !Point (%point: !Point) {
    %distances = sarek.map ins(%centres : !Points) -> !Point (%centre: !Point) {
      %offsets = arith.subf %point, %centre : !Point
      %lengths = math.absf %offsets : !Point
      %distance = sarek.reduce ins(%lengths : !Point) neutral(%zero : f64) (%l: f64, %r: f64) {
        %s = arith.addf %l, %r : f64
        sarek.yield %s : f64
      }
      sarek.yield %distance : f64
    }
    %lowest = arith.constant 0xFFF0000000000000 : f64
    %farthest = sarek.reduce ins(%distances : !Point) neutral(%lowest : f64) (%l: f64, %r: f64) {
      %m = arith.maxnumf %l, %r : f64
      sarek.yield %m : f64
    }
    sarek.yield %farthest : f64
  }
  return %all : !Point
}
