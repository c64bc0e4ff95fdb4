// RUN: sarek-opt %s --sarek-step='run=verify-kernel-limits gpu=true' --split-input-file --verify-diagnostics

sarek.kernel @k() {
  sarek.return
}
func.func @main(%n: index) {
  // expected-error @+1 {{a block of 2048 threads is over the limit of 1024 threads a block}}
  sarek.launch @k grid(%n) block(64, 32)
  return
}

// -----

sarek.kernel @k() {
  sarek.return
}
func.func @main(%n: index) {
  // expected-error @+1 {{a block of 128 threads along z is over CUDA's limit of 64}}
  sarek.launch @k grid(%n) block(1, 1, 128)
  return
}

// -----

sarek.kernel @k() {
  %fits = sarek.shared : memref<8192xf32, #gpu.address_space<workgroup>>
  // expected-error @+1 {{the kernel needs 65536 bytes of shared memory, over this device's limit of 49152 bytes}}
  %over = sarek.shared : memref<4096xf64, #gpu.address_space<workgroup>>
  sarek.return
}

// -----

sarek.kernel @k() {
  // expected-error @+1 {{the kernel needs 4000000 bytes of per-thread memory, over this device's limit of 262144 bytes}}
  %mine = memref.alloca() : memref<1000x1000xf32>
  sarek.return
}
