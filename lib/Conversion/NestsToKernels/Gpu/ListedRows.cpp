#include "Conversion/NestsToKernels/Gpu/ListedRows.h"

#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/GridMap.h"
#include "Dialect/Builder/Nests.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

namespace {

struct Output {
  /// An odd one spreads the rows over all banks.
  int64_t pitch() const { return length | 1; }

  Type element;
  int64_t length;
  Value flat = {}, tile = {};
};

using Outputs = llvm::MapVector<Value, Output>;

} // namespace

static void runPoint(ThreadBlock &block, FusedOp loop, Scalar point, const Outputs &outputs) {
  Emitter &e = block.e;
  IRMapping mapping;
  mapping.map(loop.getIndices(), delinearize(e, point, loop.getSizes()));
  for (Operation &op : loop.getBody()->without_terminator()) {
    auto store = dyn_cast<memref::StoreOp>(op);
    const auto *found = store ? outputs.find(store.getMemref()) : outputs.end();
    if (found == outputs.end()) {
      e.clone(op, mapping);
      continue;
    }
    const Output &output = found->second;
    e.store(mapping.lookupOrDefault(store.getValue()), output.tile,
            block.thread * output.pitch() + mapping.lookupOrDefault(store.getIndices().back()));
  }
}

bool sarek::tryListedRows(Launcher &launcher, FusedOp loop, ValueRange destinations) {
  // With no loop left inside, each row was a list.
  if (Cost(*loop.getBody()).holdsArrays)
    return false;
  Outputs outputs;
  int64_t bytes = 0;
  for (Value buffer : destinations) {
    auto type = cast<MemRefType>(buffer.getType());
    if (std::cmp_equal(type.getRank(), loop.getSizes().size() + 1) &&
        type.getShape().back() > GpuTuning::longestListAlone) {
      Output output = {type.getElementType(), type.getShape().back()};
      outputs.insert({buffer, output});
      bytes += output.pitch() * std::max(scalarBytes(output.element), 4U);
    }
  }
  if (outputs.empty())
    return false;
  const auto threads = llvm::bit_floor(std::min<unsigned>(
      GpuTuning::listBytes / bytes, std::min(GpuTuning::threads, launcher.target.maxBlockThreads)));
  if (threads < launcher.target.subgroupSize)
    return false;

  Emitter &e = launcher.e;
  Scalar count = e.product(loop.getSizes());
  for (auto &[buffer, output] : outputs)
    output.flat = asOneRow(e, buffer, count * output.length);
  launcher.as("a thread for each point, which writes through shared memory");
  launcher.grid(count.ceilDiv(threads), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Scalar first = block.id * threads, points = (count - first).min(threads);
    for (auto &[buffer, output] : outputs)
      output.tile = block.share(output.element, threads * output.pitch()).front();
    e.when(block.thread < points, [&] { runPoint(block, loop, first + block.thread, outputs); });
    block.barrier();
    for (const Output &output : llvm::make_second_range(outputs))
      e.loop(block.thread, points * output.length, threads, [&](Scalar at) {
        Scalar row = at.unsignedTo(e.getI32Type()).floorDiv(output.length);
        Scalar padding = row.unsignedTo(e.getIndexType()) * (output.pitch() - output.length);
        e.store(e.load(output.tile, at + padding), output.flat, first * output.length + at);
      });
  });
  return true;
}
