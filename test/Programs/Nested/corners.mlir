// Nests in which two rules of the compiler meet.

// A reduction of reductions that is the same at each point of the map around it.
// RUN: %on-each-device sarek-run %s --entry invariant --input '[1, 2]' --input '[2, 3, 4]' | FileCheck %s --check-prefix=INVARIANT --match-full-lines
// INVARIANT: [11, 12]
func.func @invariant(%xs: tensor<?xindex>, %lengths: tensor<?xindex>) -> tensor<?xindex> {
  %zero = arith.constant 0 : index
  %ys = sarek.map ins(%xs : tensor<?xindex>) -> tensor<?xindex> (%x: index) {
    %sums = sarek.map ins(%lengths : tensor<?xindex>) -> tensor<?xindex> (%length: index) {
      %counted = sarek.iota %length : tensor<?xindex>
      %sum = sarek.reduce ins(%counted : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
        %s = arith.addi %l, %r : index
        sarek.yield %s : index
      }
      sarek.yield %sum : index
    }
    %total = sarek.reduce ins(%sums : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
      %s = arith.addi %l, %r : index
      sarek.yield %s : index
    }
    %y = arith.addi %x, %total : index
    sarek.yield %y : index
  }
  return %ys : tensor<?xindex>
}
