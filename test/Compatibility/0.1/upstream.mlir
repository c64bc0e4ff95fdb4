// The ops of other dialects that the language takes.
// DEFINE: %{inputs} = --input '[[1, 2], [3, 4]]' --input 1
// RUN: sarek-run %s --device interp %{inputs} | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/upstream.mlirbc --device cpu %{inputs} | FileCheck %s --match-full-lines

sarek.kernel @total(%x: memref<?xf32, strided<[1], offset: 1>>, %sum: memref<f32>) {
  %i = sarek.global_id x
  %own = memref.alloca() : memref<f32>
  %value = memref.load %x[%i] : memref<?xf32, strided<[1], offset: 1>>
  memref.store %value, %own[] : memref<f32>
  %kept = memref.load %own[] : memref<f32>
  %old = memref.atomic_rmw addf %kept, %sum[] : (f32, memref<f32>) -> f32
  sarek.return
}

func.func @main(%m: tensor<2x2xf32>, %n: index) -> (tensor<?xf32>, tensor<2x2xf32>, f32, tensor<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %positive = arith.cmpi sgt, %n, %c0 : index
  cf.assert %positive, "n is positive"

  // CHECK: [0.0, 4.0, 4.0, 2.0, 3.0, 2.0, 2.0, 0.0]
  %flat = tensor.collapse_shape %m [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %four = tensor.extract %flat[%c3] : tensor<4xf32>
  %two = math.sqrt %four : f32
  %fours = tensor.splat %four : tensor<2xf32>
  %middle = tensor.extract_slice %flat[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %twos = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %two : f32
  } : tensor<2xf32>
  %joined = tensor.concat dim(0) %fours, %middle, %twos
      : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<6xf32>
  %padded = tensor.pad %joined low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<6xf32> to tensor<8xf32>
  %loose = tensor.cast %padded : tensor<8xf32> to tensor<?xf32>

  // CHECK-NEXT{LITERAL}: [[6.0, 8.0], [9.0, 14.0]]
  %inserted = tensor.insert %zero into %flat[%c0] : tensor<4xf32>
  %one = tensor.from_elements %two : tensor<1xf32>
  %edited = tensor.insert_slice %one into %inserted[3] [1] [1] : tensor<1xf32> into tensor<4xf32>
  %square = tensor.expand_shape %edited [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %product = linalg.matmul ins(%square, %m : tensor<2x2xf32>, tensor<2x2xf32>)
      outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>

  // CHECK-NEXT: 16.0
  %start = scf.index_switch %n -> f32
  case 1 { scf.yield %two : f32 }
  default { scf.yield %zero : f32 }
  %counted = scf.for %i = %c0 to %n step %c1 iter_args(%a = %start) -> f32 {
    %b = arith.addf %a, %a : f32
    scf.yield %b : f32
  }
  %grown = scf.while (%a = %counted) : (f32) -> f32 {
    %small = arith.cmpf ole, %a, %four : f32
    scf.condition(%small) %a : f32
  } do {
  ^bb0(%a: f32):
    %b = arith.mulf %a, %a : f32
    scf.yield %b : f32
  }

  // CHECK-NEXT: 9.0
  %buffer = bufferization.to_buffer %flat : tensor<4xf32> to memref<4xf32>
  %copy = memref.alloc() : memref<4xf32>
  memref.copy %buffer, %copy : memref<4xf32> to memref<4xf32>
  %rest = memref.subview %copy[1] [%c3] [1] : memref<4xf32> to memref<?xf32, strided<[1], offset: 1>>
  %sum = memref.alloc() : memref<f32>
  memref.store %zero, %sum[] : memref<f32>
  sarek.launch @total range(%c3) args(%rest, %sum : memref<?xf32, strided<[1], offset: 1>>, memref<f32>)
  memref.dealloc %copy : memref<4xf32>
  %total = bufferization.to_tensor %sum : memref<f32> to tensor<f32>
  return %loose, %product, %grown, %total : tensor<?xf32>, tensor<2x2xf32>, f32, tensor<f32>
}
