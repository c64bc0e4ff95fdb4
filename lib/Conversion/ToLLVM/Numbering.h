// The numbers by which compiled code names kernels and places of failure to the runtime.
#ifndef SAREK_CONVERSION_TOLLVM_NUMBERING_H
#define SAREK_CONVERSION_TOLLVM_NUMBERING_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace sarek {

class Numbering {
public:
  struct Site {
    std::string location, message;
    unsigned detailCount = 0;
  };

  /// Numbers a whole flat program, whose kernels may then be lowered one at a time.
  explicit Numbering(mlir::ModuleOp module);

  /// The site of an assertion, an allocation or a launch, or of a copy of one. That of a GPU kernel
  /// stands for the loop limit of a Vulkan driver.
  int32_t siteOf(mlir::Operation *op) const;
  int32_t kernelNumber(llvm::StringRef name) const { return kernels.at(name).number; }
  /// Whether a kernel has a loop that may wait for another thread.
  bool mayWait(llvm::StringRef name) const { return kernels.at(name).mayWait; }
  llvm::ArrayRef<Site> sites() const { return siteList; }

private:
  struct Kernel {
    int32_t number;
    bool mayWait;
  };
  using Key = std::pair<mlir::Location, mlir::Attribute>;
  static Key keyOf(mlir::Operation *op);

  llvm::SmallVector<Site, 0> siteList;
  llvm::DenseMap<Key, int32_t> siteNumbers;
  llvm::StringMap<Kernel> kernels;
};

/// `file:line:column` of the innermost place in `location`.
std::string describe(mlir::Location location);

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_NUMBERING_H
