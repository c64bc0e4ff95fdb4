// How a GPU runs a grid that is larger than it can launch at once.
#ifndef SAREK_RUNTIME_GRIDPIECES_H
#define SAREK_RUNTIME_GRIDPIECES_H

#include "Runtime/Kernel.h"

#include <algorithm>

namespace sarek::runtime {

/// Covers `grid` with calls of `launch(start, piece)`, and stops at the first error.
template <typename Launch>
Result<> launchInPieces(const Grid &grid, const Grid &largest, Launch launch) {
  Grid start = {}, piece = {};
  auto fit = [&](int axis) {
    piece[axis] = std::min(grid[axis] - start[axis], largest[axis]);
    return piece[axis] > 0;
  };
  for (start[2] = 0; fit(2); start[2] += piece[2])
    for (start[1] = 0; fit(1); start[1] += piece[1])
      for (start[0] = 0; fit(0); start[0] += piece[0])
        if (Result<> launched = launch(start, piece); !launched)
          return launched;
  return {};
}

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_GRIDPIECES_H
