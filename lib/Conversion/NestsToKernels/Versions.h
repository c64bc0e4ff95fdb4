// Ways to run one loop, among which the host chooses by its sizes.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_VERSIONS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_VERSIONS_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

class Versions {
public:
  /// `suits` says when this is the best of those that are left. The last version needs no test.
  void add(mlir::Value suits, std::function<void()> schedule) {
    versions.emplace_back(suits, std::move(schedule));
  }

  void scheduleFirstThatSuits(Emitter &e, size_t from = 0) const {
    const auto &[suits, schedule] = versions[from];
    if (from + 1 == versions.size())
      return schedule();
    e.when(suits, schedule, [&] { scheduleFirstThatSuits(e, from + 1); });
  }

private:
  std::vector<std::pair<mlir::Value, std::function<void()>>> versions;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_VERSIONS_H
