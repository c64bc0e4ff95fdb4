#include "Conversion/NestsToKernels/RadixSort.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

/// A GPU's block has a thread for each digit, and counters for at most 16 subgroups.
static unsigned digitBitsFor(const Target &target) {
  return target.isGpu() ? std::min(llvm::Log2_32(16 * target.subgroupSize), 8U) : 8;
}

RadixSort::RadixSort(Launcher &launcher, ValueRange arrays, Scalar length, KeyOrder order,
                     Term bits)
    : launcher(launcher), e(launcher.e), order(order), digitBits(digitBitsFor(launcher.target)),
      length(length), passes(e.index(bits).ceilDiv(digitBits).max(1)) {
  for (Value array : arrays) {
    elements.push_back(getElementTypeOrSelf(array));
    this->arrays.push_back(
        e.fold<memref::CastOp>(MemRefType::get(ShapedType::kDynamic, elements.back()), array));
  }
}

Values RadixSort::run() const {
  return launcher.target.isGpu() ? sortOnGpu(*this) : sortOnCpu(*this);
}

Scalar RadixSort::digit(Value key, Term shift) const {
  Scalar code = order.code(e, key);
  return (code >> e.index(shift).unsignedTo(code.getType())).unsignedTo(e.getI32Type()) &
         (radix() - 1);
}

Values RadixSort::forEachPass(function_ref<void(const Pass &)> move,
                              function_ref<Value(Scalar)> isNeeded) const {
  // The state is the buffers to read, those to write, and those for the next pass to write.
  size_t count = arrays.size();
  Values first = launcher.allocate(elements, length);
  Values second = launcher.allocate(elements, e.select(passes > 1, length, 0));
  Values last =
      e.loop(0, passes, 1, concatenate(arrays, first, second), [&](Scalar number, Values state) {
        ArrayRef<Value> all = state;
        Pass pass{number, number * digitBits, Values(all.take_front(count)),
                  Values(all.slice(count, count))};
        auto advance = [&] {
          move(pass);
          return concatenate(pass.to, all.take_back(count), pass.to);
        };
        if (!isNeeded)
          return advance();
        return e.choose(number.eq(0) | isNeeded(pass.shift), advance, [&] { return state; });
      });
  last.truncate(count);
  return last;
}

void sarek::scheduleSort(Launcher &launcher, SortOp sort) {
  Emitter &e = launcher.e;
  Value keys = sort.getInputs().front();
  RadixSort radixSort(launcher, sort.getInputs(), e.dim(keys, 0),
                      {sort.getDescending(), sort.getIsUnsigned()},
                      KeyOrder::bitsOf(getElementTypeOrSelf(keys)));
  for (auto [result, sorted] : llvm::zip_equal(sort.getResults(), radixSort.run()))
    result.replaceAllUsesWith(e.fold<memref::CastOp>(result.getType(), sorted));
  sort.erase();
}
