// Where a processor has no instruction for a masked access, LLVM branches on each lane, and the
// branches are slow and hard to predict. This rewrites such accesses so that they need none:
//
//   gather, scatter    idle lanes access a spare slot on the stack
//   load               the whole vector is read, if it lies in one page with an active lane
//
// Without mask registers, a masked store is slow even where there is an instruction. One that
// guards the edge of an array or a loop gets a branch to a plain store, for when all lanes are
// active. One that writes a single field of records is taken apart.
#ifndef SAREK_COMPILER_MASKEDACCESSES_H
#define SAREK_COMPILER_MASKEDACCESSES_H

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sarek {

/// It comes after optimisation, which would take a read past an array's end for impossible.
void unmaskAccesses(llvm::Module &module, const llvm::TargetMachine &machine,
                    bool hasMaskRegisters);

} // namespace sarek

#endif // SAREK_COMPILER_MASKEDACCESSES_H
