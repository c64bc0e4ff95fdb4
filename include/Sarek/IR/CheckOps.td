// Run-time checks. The compiler makes these ops.
#ifndef SAREK_IR_CHECKOPS_TD
#define SAREK_IR_CHECKOPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_CheckOp : Sarek_Op<"check", [NoMemoryEffect, AllTypesMatch<["value", "result"]>]> {
  let summary = "Passes a value on if a condition holds, and fails the run if not";
  let description = [{
    The access or division that needs the check uses its *result*. The op has no memory effect and
    is not speculatable, so duplicates merge, unused checks vanish, and nothing that depends on one
    is hoisted past it. The message is as in `sarek.assert`.

    ```mlir
    %inside = arith.cmpi ult, %i, %n : index
    %j = sarek.check %i : index if %inside, "index {} is out of bounds for size {}"(%i, %n : index, index)
    ```
  }];
  let arguments = (ins Sarek_Scalar:$value, I1:$condition, StrAttr:$message,
                       Variadic<AnySignlessIntegerOrIndex>:$details);
  let results = (outs Sarek_Scalar:$result);
  let assemblyFormat = [{
    $value `:` type($value) `if` $condition `,` $message (`(` $details^ `:` type($details) `)`)?
    attr-dict
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Sarek_AssertOp : Sarek_Op<"assert", [MemoryEffects<[MemWrite]>]> {
  let summary = "Fails the run unless a condition holds";
  let description = [{
    Unlike `sarek.check` it stays until it is proven, so later code may rely on the condition. The
    first `{}`s of the message stand for the details, at most four, printed as signed integers.

    ```mlir
    sarek.assert %same, "lengths {} and {} differ"(%n, %m : index, index)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message,
                       Variadic<AnySignlessIntegerOrIndex>:$details);
  let assemblyFormat = "$condition `,` $message (`(` $details^ `:` type($details) `)`)? attr-dict";
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Sarek_PollOp : Sarek_Op<"poll", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Ends this thread if the run has failed, and lets other threads run if not";
  let description = [{
    A thread that fails a check ends at once. So a loop that waits for another thread, or whose
    length depends on what another thread should have written, polls.
  }];
  let assemblyFormat = "attr-dict";
}

#endif // SAREK_IR_CHECKOPS_TD
