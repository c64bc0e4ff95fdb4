// Runs the threads of one launch.
//
// A few blocks are resident at a time, and a seeded schedule picks which of them takes the next
// turn. In a turn each thread runs up to a barrier, a subgroup op, an atomic or a poll. So blocks
// overtake each other as they do on a GPU, but in the same way on every run.
#ifndef SAREK_INTERPRETER_LAUNCH_H
#define SAREK_INTERPRETER_LAUNCH_H

#include "Interpreter/RaceDetector.h"

#include <array>

namespace sarek::interp {

class Launch;
struct ThreadBlock;
using Point = std::array<int64_t, 3>;

constexpr int64_t subgroupSize = 32;

/// One thread of a launch.
struct Lane {
  Lane(Launch &launch, ThreadBlock &block, int64_t number)
      : launch(launch), block(block), number(number) {}

  Launch &launch;
  ThreadBlock &block;
  /// Its place in its block, `x` fastest.
  int64_t number;
  Point threadId = {}, globalId = {};
  RaceDetector::Clock clock;
  /// What it brings to the subgroup op that it waits at, and what it brought to the last one.
  uint64_t offering = 0, offered = 0;
  std::optional<Thread> thread;
};

struct ThreadBlock {
  llvm::MutableArrayRef<Lane> subgroupOf(int64_t laneNumber);

  Point id;
  std::vector<Lane> lanes;
  llvm::DenseMap<mlir::Operation *, ArrayPtr> sharedArrays;
};

class Launch {
public:
  /// With no `blockShape`, `sizes` is a range of threads. Otherwise it is a grid of blocks.
  Launch(Thread &host, const Function &kernel, Data arguments, Point sizes,
         std::optional<Point> blockShape);

  /// If a thread fails, so does the host.
  void run();
  /// Fails the lane's thread if the access races with an earlier one.
  bool checkAccess(Lane &lane, Buffer &buffer, int64_t offset, int64_t bytes, Access access);

  const Point sizes;
  const std::optional<Point> blockShape;
  const int64_t blockThreads, threadCount;
  RaceDetector races;

private:
  std::unique_ptr<ThreadBlock> startBlock(int64_t number);
  /// Returns whether the block has threads left to run.
  bool takeTurn(ThreadBlock &block);
  void meetIfAllWait(llvm::MutableArrayRef<Lane> lanes, Thread::State reason);
  void failIfDeadlocked();
  bool hasFailed() const { return !host.run.error.empty(); }
  std::string nameThread(int64_t number) const;

  Thread &host;
  const Function &kernel;
  Data arguments;
  std::vector<std::unique_ptr<ThreadBlock>> resident;
};

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_LAUNCH_H
