// Vulkan's scan, under the interpreter's search for races and unwritten reads.
// RUN: sarek-opt %s -o %t --sarek-optimize --sarek-step='run=checks-to-asserts,nests-to-kernels,count-references vulkan=true'
// RUN: FileCheck %s --check-prefix=KERNELS --implicit-check-not=atomic < %t
// KERNELS-COUNT-2: sarek.launch

// The maps x -> 3x + i do not commute. 4700 points make two blocks of tiles and a remainder.
// RUN: sarek-run --device interp %s --input 4700 --output %t.a.npy --output %t.b.npy
// RUN: sarek-run --device interp %t --input 4700 --output %t.c.npy --output %t.d.npy
// RUN: cmp %t.a.npy %t.c.npy && cmp %t.b.npy %t.d.npy
func.func @main(%n: index) -> (tensor<?xi32>, tensor<?xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %slopes = sarek.replicate %n, %three : i32
  %offsets = sarek.iota %n : tensor<?xi32>
  %a, %b = sarek.scan ins(%slopes, %offsets : tensor<?xi32>, tensor<?xi32>)
      neutral(%one, %zero : i32, i32) (%la: i32, %lb: i32, %ra: i32, %rb: i32) {
    %slope = arith.muli %la, %ra : i32
    %scaled = arith.muli %lb, %ra : i32
    %offset = arith.addi %scaled, %rb : i32
    sarek.yield %slope, %offset : i32, i32
  }
  return %a, %b : tensor<?xi32>, tensor<?xi32>
}
