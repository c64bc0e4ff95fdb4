// Going between a memref and a tensor costs no copy, unless the lack of one would show.

// DEFINE: %{run} = sarek-run %s --input '[[1, 2], [3, 4], [5, 6]]' --report %t.json
// DEFINE: %{launches} = FileCheck %s --input-file %t.json --check-prefix

// RUN: %on-each-device %{run} --entry running_sum | FileCheck %s --check-prefix=SUM
// RUN: %{run} --entry running_sum --device cpu && %{launches}=NONE
// SUM: {{\[}}[1, 2], [4, 4], [9, 6]]
// NONE: "launches": 0
func.func @running_sum(%m: memref<?x?xi32>) -> memref<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?x?xi32>
  scf.for %i = %c1 to %n step %c1 {
    %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
    %before = arith.subi %i, %c1 : index
    %a = tensor.extract %t[%before, %c0] : tensor<?x?xi32>
    %b = tensor.extract %t[%i, %c0] : tensor<?x?xi32>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %m[%i, %c0] : memref<?x?xi32>
  }
  return %m : memref<?x?xi32>
}

// RUN: %on-each-device %{run} --entry reshaped_and_strided | FileCheck %s --check-prefix=VIEWS
// RUN: %{run} --entry reshaped_and_strided --device cpu && %{launches}=TWO
// VIEWS:      [1, 3, 6, 10, 15, 21]
// VIEWS-NEXT: [4, 16, 36]
// TWO: "launches": 2
func.func @reshaped_and_strided(%m: memref<?x?xi32>) -> (tensor<?xi32>, tensor<3xi32>) {
  %zero = arith.constant 0 : i32
  %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %sums = sarek.scan ins(%flat : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %column = memref.subview %m[0, 1] [3, 1] [1, 1]
      : memref<?x?xi32> to memref<3xi32, strided<[?], offset: 1>>
  %u = bufferization.to_tensor %column : memref<3xi32, strided<[?], offset: 1>> to tensor<3xi32>
  %squares = arith.muli %u, %u : tensor<3xi32>
  return %sums, %squares : tensor<?xi32>, tensor<3xi32>
}

// Fusion moves the reads of %t down past the store, which goes through a view.
// RUN: %on-each-device %{run} --entry written_meanwhile | FileCheck %s --check-prefix=KEPT
// KEPT: {{\[}}[3, 6], [9, 12], [15, 18]]
func.func @written_meanwhile(%m: memref<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %mark = arith.constant -1 : i32
  %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
  %twice = arith.addi %t, %t : tensor<?x?xi32>
  %row = memref.subview %m[1, 0] [1, 2] [1, 1]
      : memref<?x?xi32> to memref<2xi32, strided<[1], offset: ?>>
  memref.store %mark, %row[%c0] : memref<2xi32, strided<[1], offset: ?>>
  %thrice = arith.addi %twice, %t : tensor<?x?xi32>
  return %thrice : tensor<?x?xi32>
}

// Every round reads the same tensor, so the write of one must not show in the next.
// RUN: %on-each-device %{run} --entry written_in_a_loop | FileCheck %s --check-prefix=SHIFT
// SHIFT: {{\[}}[1, 2], [1, 4], [3, 6]]
func.func @written_in_a_loop(%m: memref<?x?xi32>) -> memref<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?x?xi32>
  %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
  scf.for %i = %c1 to %n step %c1 {
    %before = arith.subi %i, %c1 : index
    %a = tensor.extract %t[%before, %c0] : tensor<?x?xi32>
    memref.store %a, %m[%i, %c0] : memref<?x?xi32>
  }
  return %m : memref<?x?xi32>
}

// RUN: %on-each-device %{run} --entry update | FileCheck %s --check-prefix=UPDATE
// RUN: %{run} --entry update --device cpu && %{launches}=ONE
// UPDATE: {{\[}}[1, 4], [9, 16], [25, 36]]
// ONE:      "launches": 1
// ONE-NEXT: "peak_bytes": 0
func.func @update(%m: memref<?x?xi32>) -> memref<?x?xi32> {
  %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
  %squares = arith.muli %t, %t : tensor<?x?xi32>
  %staged = bufferization.to_buffer %squares : tensor<?x?xi32> to memref<?x?xi32>
  memref.copy %staged, %m : memref<?x?xi32> to memref<?x?xi32>
  return %m : memref<?x?xi32>
}

// On a GPU, kernels load such an element themselves, unless it has changed by the time that they run.
// RUN: %on-each-device %{run} --entry element_then_update | FileCheck %s --check-prefix=ELEMENT
// ELEMENT:      {{\[}}[-1, 0], [1, 2], [3, 4]]
// ELEMENT-NEXT: [2, 2, 2]
func.func @element_then_update(%m: memref<?x?xi32>) -> (memref<?x?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?x?xi32>
  %width = memref.dim %m, %c1 : memref<?x?xi32>
  %t = bufferization.to_tensor %m : memref<?x?xi32> to tensor<?x?xi32>
  %first = tensor.extract %t[%c0, %c0] : tensor<?x?xi32>
  %second = tensor.extract %t[%c0, %c1] : tensor<?x?xi32>
  %twice = arith.addi %first, %first : i32
  %offsets = tensor.splat %second[%n, %width] : tensor<?x?xi32>
  %lowered = arith.subi %t, %offsets : tensor<?x?xi32>
  %staged = bufferization.to_buffer %lowered : tensor<?x?xi32> to memref<?x?xi32>
  memref.copy %staged, %m : memref<?x?xi32> to memref<?x?xi32>
  %later = sarek.replicate %n, %twice : i32
  return %m, %later : memref<?x?xi32>, tensor<?xi32>
}

// Each point reads what another writes: through another view, and then at another index.
// RUN: %on-each-device %{run} --entry update_from_others | FileCheck %s --check-prefix=OTHERS
// RUN: %{run} --entry update_from_others --device cpu && %{launches}=FOUR
// OTHERS: {{\[}}[1, 2], [1, 9], [4, 16]]
// FOUR: "launches": 4
!Upper = memref<2x2xi32, strided<[?, 1]>>
!Lower = memref<2x2xi32, strided<[?, 1], offset: ?>>
func.func @update_from_others(%m: memref<?x?xi32>) -> memref<?x?xi32> {
  %upper = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<?x?xi32> to !Upper
  %lower = memref.subview %m[1, 0] [2, 2] [1, 1] : memref<?x?xi32> to !Lower
  %t = bufferization.to_tensor %upper : !Upper to tensor<2x2xi32>
  %squares = arith.muli %t, %t : tensor<2x2xi32>
  %first = bufferization.to_buffer %squares : tensor<2x2xi32> to memref<2x2xi32>
  memref.copy %first, %lower : memref<2x2xi32> to !Lower
  %u = bufferization.to_tensor %lower : !Lower to tensor<2x2xi32>
  %turned = sarek.transpose %u : tensor<2x2xi32>
  %second = bufferization.to_buffer %turned : tensor<2x2xi32> to memref<2x2xi32>
  memref.copy %second, %lower : memref<2x2xi32> to !Lower
  return %m : memref<?x?xi32>
}
