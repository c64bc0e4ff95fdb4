// Cuts long LLVM functions into pieces, since many of LLVM's passes take time that grows faster
// than the function: scheduling, register allocation, and the analysis of loops.
//
//   define @f(%x) {                   define @f(%x) {
//     %a = ...                          %frame = alloca; store %x; call @f.0(%frame, 0) }
//     ...                      =>     define @f.0(%frame, %entry) {
//     %b = fadd %a, %x                  %a = ...; store %a; musttail call @f.1(%frame, 0) }
//     ret }                           define @f.1(%frame, %entry) {
//                                       %b = fadd (load %a), (load %x); ret }
//
// A branch to another piece is a jump, and values pass through the frame, as spilled ones would.
// A loop that fits in a piece is never cut, so only long paths pay for either.
#ifndef SAREK_COMPILER_SPLITFUNCTIONS_H
#define SAREK_COMPILER_SPLITFUNCTIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace sarek {

void splitLongFunctions(llvm::Module &module, bool hasMaskRegisters);

/// Cuts very long blocks, since LLVM selects a block's instructions and allocates its registers in
/// quadratic time. Each part falls through to the next. Returns whether it cut any.
bool splitLongBlocks(llvm::Module &module);

} // namespace sarek

#endif // SAREK_COMPILER_SPLITFUNCTIONS_H
