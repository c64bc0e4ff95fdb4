// A block of 8×5 threads is one whole subgroup, and one of 8 lanes. Thread t gives 10 t, and the
// rows show what threads 1, 30, 33 and 38 get. Vulkan's subgroups may have another size.
// DEFINE: %{run} = sarek-run %s --input 3 --input '[1, 30, 33, 38]'
// RUN: %{run} --device interp | FileCheck %s
// RUN: %{run} --device interp:cuda | FileCheck %s
// RUN: %{run} --device cpu | FileCheck %s
// RUN: %if cuda %{ %{run} --device cuda | FileCheck %s %}
//                   lane, size, index 3, xor 3, up 3, down 3, next lane, ballot, first subgroup's sum
// CHECK{LITERAL}:      [[1, 32, 30, 20, 10, 40, 20, 1227133513, 4960],
// CHECK-SAME{LITERAL}: [30, 32, 30, 290, 270, 300, 310, 1227133513, 4960],
// CHECK-SAME{LITERAL}: [1, 32, 350, 340, 330, 360, 340, 146, -1],
// CHECK-SAME{LITERAL}: [6, 32, 350, 370, 350, 380, 390, 146, -1]]
!Table = memref<4x9xi64>

func.func private @subgroup_sum(%mine: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %total = scf.for %round = %c0 to %c5 step %c1 iter_args(%sum = %mine) -> f64 {
    %distance = arith.shli %c1, %round : index
    %theirs = sarek.shuffle xor %sum, %distance : f64
    %both = arith.addf %sum, %theirs : f64
    scf.yield %both : f64
  }
  return %total : f64
}

func.func private @put(%table: !Table, %row: index, %column: index, %value: i64) -> index {
  %c1 = arith.constant 1 : index
  memref.store %value, %table[%row, %column] : !Table
  %next = arith.addi %column, %c1 : index
  return %next : index
}

sarek.kernel @exchange(%three: index, %shown: memref<4xindex>, %table: !Table) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %x = sarek.thread_id x
  %y = sarek.thread_id y
  %row_start = arith.muli %y, %c8 : index
  %t = arith.addi %row_start, %x : index
  %tenfold = arith.muli %t, %c10 : index
  %mine = arith.index_cast %tenfold : index to i64
  %lane = sarek.lane_id
  %size = sarek.subgroup_size
  %next_lane = arith.addi %lane, %c1 : index

  %v0 = arith.index_cast %lane : index to i64
  %v1 = arith.index_cast %size : index to i64
  %v2 = sarek.shuffle index %mine, %three : i64
  %v3 = sarek.shuffle xor %mine, %three : i64
  %v4 = sarek.shuffle up %mine, %three : i64
  %v5 = sarek.shuffle down %mine, %three : i64
  %v6 = sarek.shuffle index %mine, %next_lane : i64
  %rest = arith.remui %t, %three : index
  %divisible = arith.cmpi eq, %rest, %c0 : index
  %v7 = sarek.ballot %divisible
  %in_first = arith.cmpi ult, %t, %size : index
  %v8 = scf.if %in_first -> i64 {
    %real = arith.sitofp %mine : i64 to f64
    %sum = func.call @subgroup_sum(%real) : (f64) -> f64
    %whole = arith.fptosi %sum : f64 to i64
    scf.yield %whole : i64
  } else {
    %none = arith.constant -1 : i64
    scf.yield %none : i64
  }

  scf.for %row = %c0 to %c4 step %c1 {
    %wanted = memref.load %shown[%row] : memref<4xindex>
    %is_shown = arith.cmpi eq, %t, %wanted : index
    scf.if %is_shown {
      %at1 = func.call @put(%table, %row, %c0, %v0) : (!Table, index, index, i64) -> index
      %at2 = func.call @put(%table, %row, %at1, %v1) : (!Table, index, index, i64) -> index
      %at3 = func.call @put(%table, %row, %at2, %v2) : (!Table, index, index, i64) -> index
      %at4 = func.call @put(%table, %row, %at3, %v3) : (!Table, index, index, i64) -> index
      %at5 = func.call @put(%table, %row, %at4, %v4) : (!Table, index, index, i64) -> index
      %at6 = func.call @put(%table, %row, %at5, %v5) : (!Table, index, index, i64) -> index
      %at7 = func.call @put(%table, %row, %at6, %v6) : (!Table, index, index, i64) -> index
      %at8 = func.call @put(%table, %row, %at7, %v7) : (!Table, index, index, i64) -> index
      %at9 = func.call @put(%table, %row, %at8, %v8) : (!Table, index, index, i64) -> index
    }
  }
  sarek.return
}

func.func @main(%three: index, %shown: memref<4xindex>) -> !Table {
  %c1 = arith.constant 1 : index
  %table = memref.alloc() : !Table
  sarek.launch @exchange grid(%c1) block(8, 5) args(%three, %shown, %table : index, memref<4xindex>, !Table)
  return %table : !Table
}
