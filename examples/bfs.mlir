// Breadth-first search: how many edges away from a source each vertex is, or -1 if no path leads
// there. The edges of vertex v go to targets[starts[v]] up to, but not including, targets[starts[v + 1]].
//   sarek-run bfs.mlir --input '[0, 2, 3, 4, 4, 5]' --input '[1, 2, 3, 3, 0]' --input 0
//   prints [0, 1, 1, 2, -1]
!Integers = tensor<?xi32>

// The far end of each edge that leaves the frontier, which is not empty.
func.func private @neighbours(%starts: !Integers, %targets: !Integers, %frontier: !Integers) -> !Integers {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %stops, %degrees = sarek.map ins(%frontier : !Integers) -> (!Integers, !Integers) (%vertex: i32) {
    %v = arith.index_cast %vertex : i32 to index
    %next = arith.addi %v, %c1 : index
    %start = tensor.extract %starts[%v] : !Integers
    %stop = tensor.extract %starts[%next] : !Integers
    %degree = arith.subi %stop, %start : i32
    sarek.yield %stop, %degree : i32, i32
  }
  %ends = sarek.scan ins(%degrees : !Integers) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %vertices = tensor.dim %frontier, %c0 : !Integers
  %last = arith.subi %vertices, %c1 : index
  %total = tensor.extract %ends[%last] : !Integers
  %edges = arith.index_cast %total : i32 to index

  // With the edges laid end to end, each belongs to the vertex after those that have ended by then.
  %zeros = sarek.replicate %edges, %zero : i32
  %ones = sarek.replicate %vertices, %one : i32
  %ending = sarek.hist into(%zeros : !Integers) at(%ends : !Integers) ins(%ones : !Integers)
      neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %owners = sarek.scan ins(%ending : !Integers) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %shifts = arith.subi %stops, %ends : !Integers
  %positions = sarek.iota %edges : !Integers
  %reached = sarek.map ins(%owners, %positions : !Integers, !Integers) -> !Integers (%owner: i32, %position: i32) {
    %o = arith.index_cast %owner : i32 to index
    %shift = tensor.extract %shifts[%o] : !Integers
    %edge = arith.addi %position, %shift : i32
    %e = arith.index_cast %edge : i32 to index
    %target = tensor.extract %targets[%e] : !Integers
    sarek.yield %target : i32
  }
  return %reached : !Integers
}

func.func @main(%starts: !Integers, %targets: !Integers, %source: index) -> !Integers {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %unseen = arith.constant -1 : i32
  %bounds = tensor.dim %starts, %c0 : !Integers
  %vertices = arith.subi %bounds, %c1 : index
  %nowhere = sarek.replicate %vertices, %unseen : i32
  %first_depths = tensor.insert %zero into %nowhere[%source] : !Integers
  %first_vertex = arith.index_cast %source : index to i32
  %first_frontier = sarek.replicate %c1, %first_vertex : i32

  // The two arrays that are as long as the graph are updated in place, so a level costs only as
  // much as its own edges.
  %result:4 = scf.while (%depths = %first_depths, %claims = %nowhere, %frontier = %first_frontier, %depth = %one)
      : (!Integers, !Integers, !Integers, i32) -> (!Integers, !Integers, !Integers, i32) {
    %size = tensor.dim %frontier, %c0 : !Integers
    %goes_on = arith.cmpi ne, %size, %c0 : index
    scf.condition(%goes_on) %depths, %claims, %frontier, %depth : !Integers, !Integers, !Integers, i32
  } do {
  ^bb0(%depths: !Integers, %claims: !Integers, %frontier: !Integers, %depth: i32):
    %reached = func.call @neighbours(%starts, %targets, %frontier) : (!Integers, !Integers, !Integers) -> !Integers
    // Of the edges that reach one vertex, one wins the scatter, and only that one is kept.
    %count = tensor.dim %reached, %c0 : !Integers
    %edges = sarek.iota %count : !Integers
    %claimed = sarek.scatter into(%claims : !Integers) at(%reached : !Integers) ins(%edges : !Integers)
    %found, %winners = sarek.filter ins(%reached, %edges : !Integers, !Integers) (%vertex: i32, %edge: i32) {
      %v = arith.index_cast %vertex : i32 to index
      %known = tensor.extract %depths[%v] : !Integers
      %winner = tensor.extract %claimed[%v] : !Integers
      %is_new = arith.cmpi eq, %known, %unseen : i32
      %has_won = arith.cmpi eq, %winner, %edge : i32
      %keep = arith.andi %is_new, %has_won : i1
      sarek.yield %keep : i1
    }
    %size = tensor.dim %found, %c0 : !Integers
    %marks = sarek.replicate %size, %depth : i32
    %marked = sarek.scatter into(%depths : !Integers) at(%found : !Integers) ins(%marks : !Integers)
    %deeper = arith.addi %depth, %one : i32
    scf.yield %marked, %claimed, %found, %deeper : !Integers, !Integers, !Integers, i32
  }
  return %result#0 : !Integers
}
