// Finds data races among the threads of one launch.
//
// Threads run one at a time, so one counter can stamp all that they do. An access happens before a
// thread's present if that thread made it, if a barrier of their common block came between, or if a
// chain of fences and atomics leads from one to the other. Chains are kept as a graph, and not as
// vector clocks, so that passing one on takes constant time however many threads it names.
//
// Each cell of memory remembers its last plain write, two reads and two atomic writes. So a report
// is always a true race, but a race with a forgotten access is missed.
#ifndef SAREK_INTERPRETER_RACEDETECTOR_H
#define SAREK_INTERPRETER_RACEDETECTOR_H

#include "Interpreter/Thread.h"
#include "llvm/ADT/DenseSet.h"

#include <queue>

namespace sarek::interp {

struct Stamp {
  /// Null if there was no access.
  mlir::Operation *op;
  uint32_t thread;
  uint32_t time : 30;
  uint32_t access : 2;
};

struct AccessHistory {
  struct Cell {
    Stamp write, reads[2], atomicWrites[2];
  };

  /// The bytes in a cell: as many as keep every access so far made of whole cells.
  int64_t cellBytes = 0;
  std::unique_ptr<Cell[], llvm::FreeDeleter> cells;
};

class RaceDetector {
public:
  /// A set of past accesses: a node of the graph, with all that it reaches. Zero is the empty set.
  using Past = uint32_t;

  /// What a thread knows of the past.
  struct Clock {
    /// Threads are numbered through the launch, block after block.
    uint32_t thread = 0;
    uint32_t lastBarrier = 0;
    Past known = 0;
    /// For each `Scope`: what its next atomic write publishes, and what its atomic reads have
    /// received for its next fence.
    Past released[2] = {}, received[2] = {};
  };

  explicit RaceDetector(uint32_t blockThreads) : blockThreads(blockThreads), nodes(1) {}
  ~RaceDetector();

  /// Makes room to record an access. Fails if there is no memory for that.
  bool watch(Buffer &buffer, int64_t offset, int64_t bytes);
  /// Records an access, and returns an earlier one that races with it, if there is one.
  const Stamp *access(Clock &clock, mlir::Operation *op, Buffer &buffer, int64_t offset,
                      int64_t bytes, Access access);
  /// Drops the history of a buffer that no thread will touch again.
  void forget(Buffer &buffer);
  /// An atomic store, unlike an update, does not pass on what earlier writes published.
  void endChain(const void *address);
  void fence(Clock &clock, bool isDeviceWide);
  /// Orders no memory, but one thread's fence now serves another's atomic.
  void meet(llvm::ArrayRef<Clock *> clocks);
  void barrier(llvm::ArrayRef<Clock *> clocks);

private:
  /// A fence, or with no time, only the union of its parents.
  struct Node {
    uint32_t thread = 0, time = 0, lastBarrier = 0;
    /// The time at which the node was made. It reaches nothing later.
    uint32_t made = 0;
    Past parents[2] = {};
  };

  /// The part of a past that has been searched, from its newest node back.
  struct Search {
    Past root = 0;
    std::priority_queue<Past> frontier;
    llvm::DenseSet<Past> seen;
    llvm::DenseMap<uint64_t, uint32_t> fenceOfThread, barrierOfBlock;
  };

  uint32_t blockOf(uint32_t thread) const { return thread / blockThreads; }
  Past join(Past a, Past b);
  void share(llvm::ArrayRef<Clock *> clocks, llvm::function_ref<Past &(Clock &)> pastOf);
  bool isOrderedInBlock(const Stamp &earlier, const Clock &clock) const;
  bool isOrdered(const Stamp &earlier, const Clock &clock);
  const Stamp *findRace(const AccessHistory::Cell &cell, const Clock &clock, Access access);
  void remember(Stamp (&pair)[2], const Stamp &stamp, const Clock &clock) const;
  void passChain(Clock &clock, const void *address, Access access);

  uint32_t blockThreads;
  uint32_t now = 0;
  std::vector<Node> nodes;
  Search search;
  /// What the atomic writes to an address have published, to the device and to single blocks.
  llvm::DenseMap<const void *, Past> publishedToDevice;
  llvm::DenseMap<std::pair<const void *, uint32_t>, Past> publishedToBlock;
  llvm::DenseMap<Buffer *, llvm::IntrusiveRefCntPtr<Buffer>> watched;
};

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_RACEDETECTOR_H
