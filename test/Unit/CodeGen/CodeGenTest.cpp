// Faults of LLVM's that depend on how registers fall, which no source program could pin down.
#include "Compiler/CodeGen.h"

#include "Compiler/Jit.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace sarek;

namespace {

/// Holds each number in a register until after a branch, where it first needs a large frame.
std::string lateFrame(int count) {
  std::string loads, stores;
  for (int n = 0; n < count; ++n) {
    loads += llvm::formatv("%at{0} = llvm.getelementptr %p[{0}] : (!llvm.ptr) -> !llvm.ptr, i64\n"
                           "%v{0} = llvm.load volatile %at{0} : !llvm.ptr -> i64\n",
                           n);
    stores += llvm::formatv("llvm.store volatile %v{0}, %at{0} : i64, !llvm.ptr\n", n);
  }
  return R"(
    llvm.func @copy(%p: !llvm.ptr) {
      %length = llvm.mlir.constant(8192 : i64) : i64
      %array = llvm.alloca %length x i64 : (i64) -> !llvm.ptr
    )" + loads +
         R"(
      %skips = llvm.icmp "eq" %v0, %length : i64
      llvm.cond_br %skips, ^end, ^store
    ^store:
      %place = llvm.getelementptr %array[%v0] : (!llvm.ptr, i64) -> !llvm.ptr, i64
      llvm.store volatile %v0, %place : i64, !llvm.ptr
    )" + stores +
         R"(
      llvm.br ^end
    ^end:
      llvm.return
    })";
}

TEST(CodeGen, ProbingTheStackKeepsLiveRegisters) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<LLVM::LLVMDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(lateFrame(8), &context);
  ASSERT_TRUE(module);
  std::string object = llvm::cantFail(generateCode(*module, Target::host(), Effort::Full));
  std::unique_ptr<Jit> jit = llvm::cantFail(Jit::create());
  auto *copy = reinterpret_cast<void (*)(int64_t *)>(llvm::cantFail(jit->load(object, "copy")));

  const std::vector<int64_t> original = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<int64_t> numbers = original;
  copy(numbers.data());
  EXPECT_EQ(numbers, original);
}

} // namespace
