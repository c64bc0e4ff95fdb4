// One step towards shortest paths: for each node, the least of a neighbour's distance plus the edge.
!Indices = tensor<?xi32>
!Lengths = tensor<?xi16>

func.func @main(%starts: !Indices, %ends: !Indices, %edges: !Lengths, %known: !Lengths) -> !Lengths {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %far = arith.constant 32767 : i16
  %bounds = tensor.dim %starts, %c0 : !Indices
  %nodes = arith.subi %bounds, %c1 : index
  %from = tensor.extract_slice %starts[0] [%nodes] [1] : !Indices to !Indices
  %to = tensor.extract_slice %starts[1] [%nodes] [1] : !Indices to !Indices
  %distances = sarek.map ins(%from, %to : !Indices, !Indices) -> !Lengths (%start: i32, %end: i32) {
    %first = arith.index_cast %start : i32 to index
    %last = arith.index_cast %end : i32 to index
    %count = arith.subi %last, %first : index
    %neighbours = tensor.extract_slice %ends[%first] [%count] [1] : !Indices to !Indices
    %own = tensor.extract_slice %edges[%first] [%count] [1] : !Lengths to !Lengths
    %ways = sarek.map ins(%neighbours, %own : !Indices, !Lengths) -> !Lengths (%node: i32, %edge: i16) {
      %j = arith.index_cast %node : i32 to index
      %distance = tensor.extract %known[%j] : !Lengths
      %way = arith.addi %distance, %edge : i16
      sarek.yield %way : i16
    }
    %shortest = sarek.reduce ins(%ways : !Lengths) neutral(%far : i16) (%l: i16, %r: i16) {
      %m = arith.minsi %l, %r : i16
      sarek.yield %m : i16
    }
    sarek.yield %shortest : i16
  }
  return %distances : !Lengths
}
