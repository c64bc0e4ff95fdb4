#include "Compiler/Steps.h"

using namespace mlir;
using namespace sarek;

ArrayRef<Step> sarek::allSteps() {
  static const std::vector<Step> steps = {};
  return steps;
}
