#include "Conversion/NestsToKernels/Cpu/ScatteredUpdates.h"

#include "Conversion/NestsToKernels/Tuning.h"

using namespace mlir;
using namespace sarek;

void sarek::forEachInGroups(Emitter &e, Term from, Scalar to,
                            function_ref<void(ArrayRef<Scalar>)> body) {
  constexpr unsigned group = CpuTuning::updatesTogether;
  Scalar grouped = to - (to - from).mod(group);
  e.loop(from, grouped, group, [&](Scalar first) {
    body(llvm::map_to_vector(llvm::seq(group), [&](unsigned i) { return first + i; }));
  });
  e.loop(grouped, to, 1, body);
}

Values sarek::takePlaces(Emitter &e, Value counters, ValueRange numbers) {
  Values places;
  for (Value number : numbers) {
    Scalar counter = e(number).unsignedTo(e.getIndexType()), place = e.load(counters, counter);
    e.store(place + 1, counters, counter);
    places.push_back(place);
  }
  return places;
}
