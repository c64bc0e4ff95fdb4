// RUN: sarek-opt %s --sarek-optimize | FileCheck %s

!Row = tensor<?xf32>

func.func private @sums(%xs: !Row) -> !Row {
  %zero = arith.constant 0.0 : f32
  %sums = sarek.scan ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sums : !Row
}

func.func private @largest(%xs: !Row) -> f32 {
  %lowest = arith.constant 0xFF800000 : f32
  %largest = sarek.reduce ins(%xs : !Row) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %m = arith.maximumf %l, %r : f32
    sarek.yield %m : f32
  }
  return %largest : f32
}

// CHECK-LABEL: func @maps_around_a_scan
// CHECK:         sarek.assert {{.*}} "arrays have different lengths
// CHECK:         sarek.fused
// CHECK:           math.exp
// CHECK:           sarek.prefix
// CHECK-NOT:     sarek.fused
// CHECK:         return
func.func @maps_around_a_scan(%a: !Row, %b: !Row) -> !Row {
  %products = arith.mulf %a, %b : !Row
  %powers = math.exp %products : !Row
  %sums = func.call @sums(%powers) : (!Row) -> !Row
  %result = arith.addf %sums, %a : !Row
  return %result : !Row
}

// CHECK-LABEL: func @index_arithmetic_reaches_no_memory
// CHECK:         sarek.fused [%{{.*}}] -> f32
// CHECK-NOT:       tensor.extract
// CHECK-NOT:     sarek.fused
// CHECK:         return
func.func @index_arithmetic_reaches_no_memory(%n: index, %x: f32) -> f32 {
  %places = sarek.iota %n : tensor<?xi32>
  %reals = arith.sitofp %places : tensor<?xi32> to !Row
  %copies = sarek.replicate %n, %x : f32
  %scaled = arith.mulf %reals, %copies : !Row
  %largest = func.call @largest(%scaled) : (!Row) -> f32
  return %largest : f32
}

// CHECK-LABEL: func @a_total_ends_its_loop
// CHECK:         %[[LARGEST:.*]] = sarek.fused [%{{.*}}] -> f32
// CHECK:         sarek.fused [%{{.*}}] -> tensor<?xf32>
// CHECK:           arith.divf %{{.*}}, %[[LARGEST]]
func.func @a_total_ends_its_loop(%xs: !Row) -> !Row {
  %largest = func.call @largest(%xs) : (!Row) -> f32
  %shares = sarek.map ins(%xs : !Row) -> !Row (%x: f32) {
    %share = arith.divf %x, %largest : f32
    sarek.yield %share : f32
  }
  return %shares : !Row
}

// CHECK-LABEL: func @a_prefix_does_not_feed_a_prefix
// CHECK-COUNT-2: sarek.fused
func.func @a_prefix_does_not_feed_a_prefix(%xs: !Row) -> !Row {
  %once = func.call @sums(%xs) : (!Row) -> !Row
  %twice = func.call @sums(%once) : (!Row) -> !Row
  return %twice : !Row
}

// CHECK-LABEL: func @readers_of_one_array_merge
// CHECK:         sarek.fused [%{{.*}}] -> ({{.*}}, {{.*}})
// CHECK-NOT:     sarek.fused
// CHECK:         return
func.func @readers_of_one_array_merge(%xs: !Row) -> (f32, !Row) {
  %largest = func.call @largest(%xs) : (!Row) -> f32
  %powers = math.exp %xs : !Row
  return %largest, %powers : f32, !Row
}

// CHECK-LABEL: func @a_table_is_not_recomputed
// CHECK:         %[[TABLE:.*]] = sarek.fused
// CHECK:           math.exp
// CHECK:         sarek.fused
// CHECK:           tensor.extract %[[TABLE]]
func.func @a_table_is_not_recomputed(%xs: !Row, %places: tensor<?xindex>) -> !Row {
  %table = math.exp %xs : !Row
  %found = sarek.map ins(%places : tensor<?xindex>) -> !Row (%i: index) {
    %x = tensor.extract %table[%i] : !Row
    sarek.yield %x : f32
  }
  return %found : !Row
}

// CHECK-LABEL: func @a_perfect_nest_collapses
// CHECK:         sarek.fused [%{{.*}}, %{{.*}}] -> tensor<?x?xf32>
// CHECK-NOT:     sarek.fused
// CHECK:         return
func.func @a_perfect_nest_collapses(%m: tensor<?x?xf32>, %v: !Row) -> tensor<?x?xf32> {
  %shifted = sarek.map ins(%m : tensor<?x?xf32>) -> tensor<?x?xf32> (%row: !Row) {
    %sum = arith.addf %row, %v : !Row
    sarek.yield %sum : !Row
  }
  return %shifted : tensor<?x?xf32>
}

// CHECK-LABEL: func @invariant_work_is_hoisted
// CHECK:         %[[LARGEST:.*]] = sarek.fused [%{{.*}}] -> f32
// CHECK:         sarek.fused [%{{.*}}] -> tensor<?xf32>
// CHECK-NEXT:      tensor.extract
// CHECK-NEXT:      arith.subf %{{.*}}, %[[LARGEST]]
func.func @invariant_work_is_hoisted(%xs: !Row, %ys: !Row) -> !Row {
  %lowered = sarek.map ins(%xs : !Row) -> !Row (%x: f32) {
    %largest = func.call @largest(%ys) : (!Row) -> f32
    %d = arith.subf %x, %largest : f32
    sarek.yield %d : f32
  }
  return %lowered : !Row
}
