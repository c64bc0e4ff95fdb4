// The schedules of `filter`, which pack what is kept before they write it.
//
// A filter arrives as a prefix that counts, an emit of the values at that count, and an emit of
// the last count. These are taken out of the loop. In their place each point *offers* a 0 or a 1
// and its values, as its contribution to the loop, so that the usual ways to walk a loop apply.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_FILTER_H
#define SAREK_CONVERSION_NESTSTOKERNELS_FILTER_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Launcher.h"

namespace sarek {

/// One of the filters that share a loop.
struct Filter {
  /// An `i32` that says whether the point is kept, and the point's values.
  mlir::Value isKept(const Values &contribution) const { return contribution[first]; }
  mlir::ValueRange values(const Values &contribution) const {
    return mlir::ValueRange(contribution).slice(first + 1, into.size());
  }
  llvm::SmallVector<mlir::Type> types() const;

  /// Where the values go, and the one-element buffers that get their number.
  Values into, counts;
  size_t first = 0;
};

struct Filters {
  /// The bytes of the values that one point offers.
  unsigned bytes() const;

  const FlatLoop &loop;
  llvm::ArrayRef<Filter> all;
  /// Adds a count, as an index, for each filter.
  const Operator &add;
};

/// Schedules `loop` if its prefixes are all filters, and it holds no hist. The results of its emits
/// must have been dropped.
bool tryFilter(Launcher &launcher, FusedOp loop, mlir::ValueRange destinations);

void scheduleCpuFilter(Launcher &launcher, const Filters &filters);
void scheduleGpuFilter(Launcher &launcher, const Filters &filters);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_FILTER_H
