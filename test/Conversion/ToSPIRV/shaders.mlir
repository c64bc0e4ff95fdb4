// RUN: sarek-opt %s --split-input-file --sarek-to-spirv | FileCheck %s
// RUN: sarek-opt %s --split-input-file --sarek-to-spirv | sarek-opt --split-input-file -o /dev/null

// Whole tiles move 16 bytes at a time, through a second binding of each buffer. Floats are fused or
// regrouped only as their flags allow.
// CHECK-LABEL: spirv.module @floats_map Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64], []>
// CHECK-DAG: @parameters : {{.*}} PushConstant>
// CHECK-DAG: bind(0, 0) {non_writable, restrict} : {{.*}}rtarray<vector<4xf32>, stride=16>
// CHECK-DAG: {non_writable, restrict} : {{.*}}rtarray<f32, stride=4>
// CHECK-DAG: {aliased} : {{.*}}rtarray<vector<4xf32>, stride=16>
// CHECK: spirv.FMul {{.*}} {no_contraction} : f32
// CHECK-NEXT: spirv.FAdd {{.*}} {no_contraction} : f32
// CHECK-NEXT: spirv.GL.Fma {{.*}} {no_contraction} : f32
// CHECK-NEXT: spirv.FSub %{{[0-9]+}}, %{{[0-9]+}} : f32
func.func @floats(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = sarek.map ins(%x : tensor<?xf32>) -> tensor<?xf32> (%a: f32) {
    %b = arith.mulf %a, %a : f32
    %c = arith.addf %b, %a : f32
    %d = arith.mulf %c, %c fastmath<contract> : f32
    %e = arith.addf %d, %a fastmath<contract> : f32
    %f = arith.subf %e, %a fastmath<fast> : f32
    sarek.yield %f : f32
  }
  return %y : tensor<?xf32>
}

// -----

// The block that finishes last reads the partial results of the others, so they are coherent.
// CHECK-LABEL: spirv.module @sum_reduce
// CHECK: {coherent, restrict} : {{.*}}rtarray<f32
// CHECK: spirv.GroupNonUniformShuffle <Subgroup>
// CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory>
// CHECK: spirv.AtomicIAdd <Device>
// CHECK: spirv.MemoryBarrier <Device>
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
func.func @sum(%x: tensor<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

// -----

// A write comes before the barrier of the next iteration, and the two arguments may be one buffer.
// CHECK-LABEL: spirv.module @pass_on
// CHECK-COUNT-2: {aliased, coherent}
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
sarek.kernel @pass_on(%from: memref<256xi32>, %to: memref<256xi32>, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = sarek.thread_id x
  %other = arith.xori %t, %c1 : index
  scf.for %round = %c0 to %rounds step %c1 {
    %value = memref.load %from[%other] : memref<256xi32>
    sarek.barrier
    memref.store %value, %to[%t] : memref<256xi32>
  }
  sarek.return
}

func.func @main(%from: memref<256xi32>, %to: memref<256xi32>, %n: index) {
  sarek.launch @pass_on grid(%n) args(%from, %to, %n : memref<256xi32>, memref<256xi32>, index)
  return
}
