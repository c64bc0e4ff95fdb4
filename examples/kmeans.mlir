// Lloyd's k-means, from given centres until no point changes its cluster. The results are the
// centres, each point's cluster and the number of rounds.
//   sarek-run kmeans.mlir --input '[[0, 0], [0, 2], [8, 0], [8, 2]]' --input '[[0, 0], [1, 0]]'
//   prints [[0.0, 1.0], [8.0, 1.0]], [0, 0, 1, 1] and 1
!Point = tensor<?xf32>
!Points = tensor<?x?xf32>
!Integers = tensor<?xi32>

func.func private @squared_distance(%a: !Point, %b: !Point) -> f32 {
  %zero = arith.constant 0.0 : f32
  %gaps = arith.subf %a, %b : !Point
  %squares = arith.mulf %gaps, %gaps : !Point
  %sum = sarek.reduce ins(%squares : !Point) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

// Of centres that are equally near, the first wins.
func.func private @nearest_centres(%points: !Points, %centres: !Points) -> !Integers {
  %c0 = arith.constant 0 : index
  %none = arith.constant -1 : i32
  %infinity = arith.constant 0x7F800000 : f32
  %k = tensor.dim %centres, %c0 : !Points
  %numbers = sarek.iota %k : !Integers
  %clusters = sarek.map ins(%points : !Points) -> !Integers (%point: !Point) {
    %distances = sarek.map ins(%centres : !Points) -> tensor<?xf32> (%centre: !Point) {
      %distance = func.call @squared_distance(%point, %centre) : (!Point, !Point) -> f32
      sarek.yield %distance : f32
    }
    %least, %nearest = sarek.reduce ins(%distances, %numbers : tensor<?xf32>, !Integers)
        neutral(%infinity, %none : f32, i32) (%a: f32, %i: i32, %b: f32, %j: i32) {
      %nearer = arith.cmpf olt, %b, %a : f32
      %distance = arith.select %nearer, %b, %a : f32
      %number = arith.select %nearer, %j, %i : i32
      sarek.yield %distance, %number : f32, i32
    }
    sarek.yield %nearest : i32
  }
  return %clusters : !Integers
}

// The mean of each cluster. A centre with no points stays where it is.
func.func private @means(%points: !Points, %clusters: !Integers, %centres: !Points) -> !Points {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %nothing = arith.constant 0.0 : f32
  %n = tensor.dim %points, %c0 : !Points
  %k = tensor.dim %centres, %c0 : !Points
  %dimensions = tensor.dim %centres, %c1 : !Points

  %origin = sarek.replicate %dimensions, %nothing : f32
  %origins = sarek.replicate %k, %origin : !Point
  %sums = sarek.hist into(%origins : !Points) at(%clusters : !Integers) ins(%points : !Points)
      neutral(%origin : !Point) (%l: !Point, %r: !Point) {
    %s = arith.addf %l, %r : !Point
    sarek.yield %s : !Point
  }
  %zeros = sarek.replicate %k, %zero : i32
  %ones = sarek.replicate %n, %one : i32
  %counts = sarek.hist into(%zeros : !Integers) at(%clusters : !Integers) ins(%ones : !Integers)
      neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }

  %means = sarek.map ins(%sums, %counts, %centres : !Points, !Integers, !Points) -> !Points
      (%sum: !Point, %count: i32, %centre: !Point) {
    %is_empty = arith.cmpi eq, %count, %zero : i32
    %weight = arith.sitofp %count : i32 to f32
    %mean = sarek.map ins(%sum, %centre : !Point, !Point) -> !Point (%total: f32, %old: f32) {
      %new = arith.divf %total, %weight : f32
      %x = arith.select %is_empty, %old, %new : f32
      sarek.yield %x : f32
    }
    sarek.yield %mean : !Point
  }
  return %means : !Points
}

func.func @main(%points: !Points, %first_centres: !Points) -> (!Points, !Integers, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %false = arith.constant false
  %first_clusters = func.call @nearest_centres(%points, %first_centres) : (!Points, !Points) -> !Integers
  %result:3 = scf.while (%centres = %first_centres, %clusters = %first_clusters, %done = %zero)
      : (!Points, !Integers, i32) -> (!Points, !Integers, i32) {
    %moved = func.call @means(%points, %clusters, %centres) : (!Points, !Integers, !Points) -> !Points
    %regrouped = func.call @nearest_centres(%points, %moved) : (!Points, !Points) -> !Integers
    %changes = arith.cmpi ne, %clusters, %regrouped : !Integers
    %any = sarek.reduce ins(%changes : tensor<?xi1>) neutral(%false : i1) (%l: i1, %r: i1) {
      %either = arith.ori %l, %r : i1
      sarek.yield %either : i1
    }
    %rounds = arith.addi %done, %one : i32
    scf.condition(%any) %moved, %regrouped, %rounds : !Points, !Integers, i32
  } do {
  ^bb0(%centres: !Points, %clusters: !Integers, %rounds: i32):
    scf.yield %centres, %clusters, %rounds : !Points, !Integers, i32
  }
  return %result#0, %result#1, %result#2 : !Points, !Integers, i32
}
