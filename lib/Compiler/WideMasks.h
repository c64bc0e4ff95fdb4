// Without mask registers, LLVM packs a mask into bytes at the end of a block and spreads it out
// again in the next, in every step of a loop whose lanes diverge. This keeps the masks that pass
// between blocks as lanes of 32 bits, the form that comparisons give and blends take, as ISPC does.
// It does the same for logic on comparisons of both 32 and 64 bits, as in an argmax.
#ifndef SAREK_COMPILER_WIDEMASKS_H
#define SAREK_COMPILER_WIDEMASKS_H

namespace llvm {
class Module;
class Type;
} // namespace llvm

namespace sarek {

/// The width of a mask's lanes in a vector register, or 0 for any other type.
unsigned laneBitsOfMask(llvm::Type *type);

/// It comes after optimisation, which would narrow them again.
void widenMasks(llvm::Module &module);

} // namespace sarek

#endif // SAREK_COMPILER_WIDEMASKS_H
