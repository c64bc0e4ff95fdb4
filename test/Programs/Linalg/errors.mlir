// RUN: %on-each-device not sarek-run %s --entry product --input random:2x3 --input random:4x5 \
// RUN:   --input random:2x5 2>&1 | FileCheck %s --check-prefix=SIZES
// Sizes are compared even where no point would read an element.
// RUN: not sarek-run %s --entry product --input random:0x3 --input random:4x5 \
// RUN:   --input random:0x5 2>&1 | FileCheck %s --check-prefix=SIZES
func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  // SIZES: errors.mlir:[[@LINE+1]]:8: error: arrays have different lengths, 3 and 4
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// RUN: %on-each-device not sarek-run %s --entry window --input random:4 --input random:3 \
// RUN:   --input random:3 2>&1 | FileCheck %s --check-prefix=WINDOW
func.func @window(%x: tensor<?xf32>, %w: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // WINDOW: errors.mlir:[[@LINE+1]]:8: error: index 4 is out of bounds for size 4
  %r = linalg.conv_1d ins(%x, %w : tensor<?xf32>, tensor<?xf32>)
      outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: not sarek-run %s --entry buffer --input '[1]' 2>&1 | FileCheck %s --check-prefix=BUFFER
func.func @buffer(%x: memref<?xf32>) {
  // BUFFER: errors.mlir:[[@LINE+1]]:3: error: 'linalg.exp' does not convert to Sarek: it works on the buffer 'memref<?xf32>'
  linalg.exp ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

// RUN: not sarek-run %s --entry pack --input random:8 2>&1 | FileCheck %s --check-prefix=PACK
func.func @pack(%x: tensor<8xf32>) -> tensor<2x4xf32> {
  %empty = tensor.empty() : tensor<2x4xf32>
  // PACK: errors.mlir:[[@LINE+1]]:8: error: 'linalg.pack' does not convert to Sarek
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %empty
      : tensor<8xf32> -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// RUN: not sarek-run %s --entry narrow --input random:8 2>&1 | FileCheck %s --check-prefix=TYPE
func.func @narrow(%x: tensor<8xi32>) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<8xi4>
  // TYPE: errors.mlir:[[@LINE+1]]:8: error: 'linalg.copy' does not convert to Sarek: type 'tensor<8xi4>'
  %r = linalg.copy ins(%x : tensor<8xi32>) outs(%empty : tensor<8xi4>) -> tensor<8xi4>
  return %x : tensor<8xi32>
}

// RUN: not sarek-run %s --entry weights 2>&1 | FileCheck %s --check-prefix=RESOURCE
func.func @weights() -> tensor<2xf32> {
  // RESOURCE: errors.mlir:[[@LINE+1]]:8: error: the resource 'missing' has 0 bytes, but 'tensor<2xf32>' takes 8
  %w = arith.constant dense_resource<missing> : tensor<2xf32>
  return %w : tensor<2xf32>
}

// A check in the body of a named op is at that op.
// RUN: %on-each-device not sarek-run %s --entry quotient --input '[0]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BODY
// RUN: sed 's/?xi16/?xui16/g' %s | not sarek-run - 2>&1 | FileCheck %s --check-prefix=UNSIGNED
func.func @quotient(%x: tensor<?xi16>) -> tensor<?xi16> {
  // BODY: errors.mlir:[[@LINE+2]]:8: error: integer division of 0 by zero
  // UNSIGNED: :[[@LINE+1]]:8: error: {{.*}}but got 'ui16'
  %r = linalg.div ins(%x, %x : tensor<?xi16>, tensor<?xi16>)
      outs(%x : tensor<?xi16>) -> tensor<?xi16>
  return %r : tensor<?xi16>
}
