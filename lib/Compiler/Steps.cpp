#include "Compiler/Steps.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/Vectorize/Vectorize.h"

using namespace mlir;
using namespace sarek;

ArrayRef<Step> sarek::allSteps() {
  static const std::vector<Step> steps = {
      {"lower-arithmetic", lowerArithmetic},
      {"vectorize", vectorize},
  };
  return steps;
}
