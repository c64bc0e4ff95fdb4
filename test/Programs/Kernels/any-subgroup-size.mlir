// Each thread checks its own shuffles and ballot against the subgroup size, whatever that is. A
// block of 7×6 threads ends in a subgroup that is not full.
// RUN: %on-each-device sarek-run %s --input 3 | FileCheck %s
// CHECK: {{^}}[42]{{$}}

// `got` should be the number of the thread in lane `other`, or this one's if there is no such lane.
func.func private @expect(%got: index, %other: index, %t: index, %lanes: index) {
  %lane = sarek.lane_id
  %first = arith.subi %t, %lane : index
  %theirs = arith.addi %first, %other : index
  %exists = arith.cmpi ult, %other, %lanes : index
  %expected = arith.select %exists, %theirs, %t : index
  %same = arith.cmpi eq, %got, %expected : index
  cf.assert %same, "a shuffle gave the wrong lane"
  return
}

sarek.kernel @exchange(%by: index, %passed: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %c42 = arith.constant 42 : index
  %x = sarek.thread_id x
  %y = sarek.thread_id y
  %row = arith.muli %y, %c7 : index
  %t = arith.addi %row, %x : index
  %lane = sarek.lane_id
  %size = sarek.subgroup_size
  %first = arith.subi %t, %lane : index
  %left = arith.subi %c42, %first : index
  %lanes = arith.minui %left, %size : index

  %indexed = sarek.shuffle index %t, %by : index
  %crossed = sarek.shuffle xor %t, %by : index
  %raised = sarek.shuffle up %t, %by : index
  %lowered = sarek.shuffle down %t, %by : index
  %near = arith.cmpi ult, %lane, %by : index
  %votes = sarek.ballot %near

  %across = arith.xori %lane, %by : index
  %before = arith.subi %lane, %by : index
  %after = arith.addi %lane, %by : index
  func.call @expect(%indexed, %by, %t, %lanes) : (index, index, index, index) -> ()
  func.call @expect(%crossed, %across, %t, %lanes) : (index, index, index, index) -> ()
  func.call @expect(%raised, %before, %t, %lanes) : (index, index, index, index) -> ()
  func.call @expect(%lowered, %after, %t, %lanes) : (index, index, index, index) -> ()

  %place = arith.remui %t, %size : index
  %in_order = arith.cmpi eq, %lane, %place : index
  cf.assert %in_order, "lanes are not consecutive threads"

  %voters = arith.minui %lanes, %by : index
  %count = arith.index_cast %voters : index to i64
  %bit = arith.constant 1 : i64
  %power = arith.shli %bit, %count : i64
  %mask = arith.subi %power, %bit : i64
  %counted = arith.cmpi eq, %votes, %mask : i64
  cf.assert %counted, "the ballot is wrong"

  %one = arith.constant 1 : i32
  memref.atomic_rmw addi %one, %passed[%c0] : (i32, memref<1xi32>) -> i32
  sarek.return
}

func.func @main(%by: index) -> memref<1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %passed = memref.alloc() : memref<1xi32>
  memref.store %zero, %passed[%c0] : memref<1xi32>
  sarek.launch @exchange grid(%c1) block(7, 6) args(%by, %passed : index, memref<1xi32>)
  return %passed : memref<1xi32>
}
