// Names that a shading language reserves are escaped, and stay apart from the others.
// REQUIRES: glslangValidator
// RUN: rm -rf %t
// RUN: sarek-compile %s --emit msl -o %t && sarek-compile %s --emit hlsl -o %t
// RUN: sarek-compile %s --emit glsl -o %t && %check-folder %t
// RUN: FileCheck %s --input-file %t/half.comp
// RUN: FileCheck %s --input-file %t/half.metal --check-prefix=MSL
// RUN: FileCheck %s --input-file %t/manifest.json --check-prefix=FILES

// CHECK:      struct input_{{.*}}
// CHECK-NEXT: {
// CHECK-NEXT:   float gru00F6u00DFe;
// CHECK-NEXT:   uint a_b_1;
// CHECK-NEXT:   float a_b;
// CHECK-NEXT:   float float3_;
// CHECK-DAG:  } v_gl_x;
// CHECK-DAG:  } input_{{.*}};
// CHECK-DAG:  } barrier_;
// CHECK-DAG:  uint64_t v_gl_x_len;
// CHECK-DAG:  float half_;
// CHECK-DAG:  shared {{.*}} shared_[256];

// MSL: kernel void half_(

// FILES: "name": "half",
// FILES: {"name": "gl_x", "array_of": "input"}
// FILES: "file": "größe.comp",
// FILES: "file": "___up.comp",
// FILES: "file": "main.comp",

!R = !sarek.record<"input", "größe": f32, a__b: i32, a_b: f32, float3: f32>
!Shared = memref<256x!R, #gpu.address_space<workgroup>>

sarek.kernel @half(%gl_x: memref<?x!R>, %input: memref<?xf32>, %barrier: memref<?xf32>, %half: f32,
                   %main: f32, %parameters: memref<f32>, %parameters_main: memref<f32>) {
  %t = sarek.thread_id x
  %shared = sarek.shared : !Shared
  %r = memref.load %gl_x[%t] : memref<?x!R>
  memref.store %r, %shared[%t] : !Shared
  sarek.barrier
  %c0 = arith.constant 0 : index
  %first = memref.load %shared[%c0] : !Shared
  %size = sarek.get %first["größe"] : !R
  %a = memref.load %input[%t] : memref<?xf32>
  %b = arith.addf %a, %half : f32
  %c = arith.addf %b, %size : f32
  memref.store %c, %barrier[%t] : memref<?xf32>
  memref.store %main, %parameters[] : memref<f32>
  memref.store %main, %parameters_main[] : memref<f32>
  sarek.return
}

sarek.kernel @"größe"(%0: memref<?x?xf32>, %a.b: f32, %a-b: f32) {
  %x = sarek.global_id x
  %y = sarek.global_id y
  %sum = arith.addf %a.b, %a-b : f32
  memref.store %sum, %0[%y, %x] : memref<?x?xf32>
  sarek.return
}

sarek.kernel @"../up"() {
  sarek.return
}

sarek.kernel @main(%_: memref<f32>, %texture2D: f32) {
  memref.store %texture2D, %_[] : memref<f32>
  sarek.return
}
