module @Buffers {
  func.func private @countdown(%n: index, %steps: i32) -> i32 {
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %more = arith.cmpi sge, %n, %c1 : index
    %r = scf.if %more -> i32 {
      %less = arith.subi %n, %c1 : index
      %next = arith.addi %steps, %one : i32
      %s = func.call @countdown(%less, %next) : (index, i32) -> i32
      scf.yield %s : i32
    } else {
      scf.yield %steps : i32
    }
    return %r : i32
  }

  sarek.kernel @number(%xs: memref<?xi32>, %first: i32) {
    %i = sarek.intrinsic "global_thread_id"() : () -> index
    %x = func.call @countdown(%i, %first) : (index, i32) -> i32
    memref.store %x, %xs[%i] : memref<?xi32>
    sarek.return
  }

  func.func @numbered(%n: index, %first: i32) -> memref<?xi32> {
    %xs = memref.alloc(%n) : memref<?xi32>
    sarek.launch @number range(%n) args(%xs, %first : memref<?xi32>, i32)
    return %xs : memref<?xi32>
  }
}
