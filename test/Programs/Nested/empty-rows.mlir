// A row from `tensor.empty` may be copied before all of it is written, wherever it is kept.
// RUN: %on-each-device sarek-run %s --entry on_stack --input '[0, 2]' | FileCheck %s
// RUN: %on-each-device sarek-run %s --entry in_arena --input '[0, 2]' --input 3 | FileCheck %s
// CHECK: {{\[}}[0, {{.*}}], [{{.*}}, 2]]

func.func @on_stack(%places: tensor<?xindex>) -> tensor<?x3xindex> {
  %rows = sarek.map ins(%places : tensor<?xindex>) -> tensor<?x3xindex> (%at: index) {
    %empty = tensor.empty() : tensor<3xindex>
    %row = tensor.insert %at into %empty[%at] : tensor<3xindex>
    sarek.yield %row : tensor<3xindex>
  }
  return %rows : tensor<?x3xindex>
}

func.func @in_arena(%places: tensor<?xindex>, %n: index) -> tensor<?x?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = sarek.map ins(%places : tensor<?xindex>) -> tensor<?x?xindex> (%at: index) {
    %empty = tensor.empty(%n) : tensor<?xindex>
    %end = arith.addi %at, %c1 : index
    %row = scf.for %i = %c0 to %end step %c1 iter_args(%before = %empty) -> tensor<?xindex> {
      %after = tensor.insert %i into %before[%i] : tensor<?xindex>
      scf.yield %after : tensor<?xindex>
    }
    sarek.yield %row : tensor<?xindex>
  }
  return %rows : tensor<?x?xindex>
}
