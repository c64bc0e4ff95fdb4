// Division truncates, and the minimum divided by -1 wraps.
// RUN: %on-each-device sarek-run %s --entry divide --input '[-7, 7, -7, 7, -2147483648]' --input '[2, -2, -2, 2, -1]' | FileCheck %s --match-full-lines --check-prefix=DIVIDED
// DIVIDED: [-3, -3, 3, 3, -2147483648]
// DIVIDED-NEXT: [-1, 1, -1, 1, 0]
// DIVIDED-NEXT: [-4, -4, 3, 3, -2147483648]
// DIVIDED-NEXT: [-3, -3, 4, 4, -2147483648]
// DIVIDED-NEXT: [2147483645, 1, 1, 4, 1]
func.func @divide(%x: tensor<?xi32>, %y: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %quotient = arith.divsi %x, %y : tensor<?xi32>
  %remainder = arith.remsi %x, %y : tensor<?xi32>
  %floor = arith.floordivsi %x, %y : tensor<?xi32>
  %ceiling = arith.ceildivsi %x, %y : tensor<?xi32>
  %unsigned = arith.ceildivui %x, %y : tensor<?xi32>
  return %quotient, %remainder, %floor, %ceiling, %unsigned : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

// RUN: %on-each-device sarek-run %s --entry power --input '[3, 2, 0, 1, -1, -1, 5]' --input '[4, 33, 0, -3, -3, -4, -1]' | FileCheck %s --match-full-lines --check-prefix=POWERS
// POWERS: [81, 0, 1, 1, -1, 1, 0]
func.func @power(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %r = math.ipowi %x, %y : tensor<?xi32>
  return %r : tensor<?xi32>
}

// An index has 64 bits, and loses the upper ones on a trip through `i32`.
// RUN: %on-each-device sarek-run %s --entry narrow --input '[4294967301, 2147483648]' | FileCheck %s --match-full-lines --check-prefix=NARROWED
// NARROWED: [5, -2147483648]
func.func @narrow(%x: tensor<?xindex>) -> tensor<?xindex> {
  %narrow = arith.index_cast %x : tensor<?xindex> to tensor<?xi32>
  %wide = arith.index_cast %narrow : tensor<?xi32> to tensor<?xindex>
  return %wide : tensor<?xindex>
}

// An extended value still compares by its sign.
// RUN: %on-each-device sarek-run %s --entry widened --input '[-2147483648, -7, 30, 31, 2147483647]' | FileCheck %s --check-prefix=WIDENED
// WIDENED: {{^}}[false, false, false, true, true]{{$}}
func.func @widened(%x: tensor<?xi32>) -> tensor<?xi1> {
  %y = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi1> (%a: i32) {
    %wide = arith.index_cast %a : i32 to index
    %limit = arith.constant 31 : index
    %reached = arith.cmpi sge, %wide, %limit : index
    sarek.yield %reached : i1
  }
  return %y : tensor<?xi1>
}
