#include "Interpreter/Launch.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace mlir;
using namespace sarek::interp;
using State = Thread::State;

/// A range has no blocks that its kernel can see, but is run in groups of this many threads.
static constexpr int64_t rangeBlockThreads = 64;
static constexpr int64_t mostBlockThreads = 1 << 16, mostThreads = int64_t{1} << 32;

static int64_t volume(Point sizes) { return denseBytes({.bytes = 1}, sizes); }

static Point pointAt(int64_t number, Point sizes) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

MutableArrayRef<Lane> ThreadBlock::subgroupOf(int64_t laneNumber) {
  return MutableArrayRef(lanes)
      .drop_front(laneNumber - laneNumber % subgroupSize)
      .take_front(subgroupSize);
}

Launch::Launch(Thread &host, const Function &kernel, Data arguments, Point sizes,
               std::optional<Point> blockShape)
    : sizes(sizes), blockShape(blockShape),
      blockThreads(blockShape ? volume(*blockShape) : rangeBlockThreads),
      threadCount(denseBytes({.bytes = blockShape ? blockThreads : 1}, sizes)), races(blockThreads),
      host(host), kernel(kernel), arguments(std::move(arguments)) {}

std::string Launch::nameThread(int64_t number) const {
  auto spell = [](int64_t number, Point sizes) -> std::string {
    Point point = pointAt(number, sizes);
    size_t rank = sizes[2] > 1 ? 3 : 2;
    if (sizes[1] == 1 && sizes[2] == 1)
      return std::to_string(number);
    return llvm::formatv("({})", llvm::make_range(point.begin(), point.begin() + rank));
  };
  if (!blockShape)
    return "thread " + spell(number, sizes);
  return "thread " + spell(number % blockThreads, *blockShape) + " of block " +
         spell(number / blockThreads, sizes);
}

bool Launch::checkAccess(Lane &lane, Buffer &buffer, int64_t offset, int64_t bytes, Access access) {
  Thread &thread = *lane.thread;
  if (bytes == 0)
    return true;
  if (!races.watch(buffer, offset, bytes))
    return thread.fail("out of memory: cannot watch " + Twine(buffer.size) + " bytes for races");
  const Stamp *earlier = races.access(lane.clock, thread.op(), buffer, offset, bytes, access);
  if (!earlier)
    return true;
  constexpr const char *verbs[] = {"reads", "writes", "atomically reads", "atomically writes"};
  return thread.fail(llvm::formatv("data race: {} {} bytes {} to {} of {} memory",
                                   nameThread(lane.clock.thread), verbs[static_cast<int>(access)],
                                   offset, offset + bytes - 1,
                                   buffer.kind == Buffer::Kind::Shared ? "shared" : "global"),
                     earlier->op,
                     llvm::formatv("{} {} there too, and nothing orders the two",
                                   nameThread(earlier->thread), verbs[earlier->access]));
}

std::unique_ptr<ThreadBlock> Launch::startBlock(int64_t number) {
  auto block = std::make_unique<ThreadBlock>();
  block->id = pointAt(number, sizes);
  int64_t first = number * blockThreads, count = std::min(blockThreads, threadCount - first);
  // Threads point at their lanes, which therefore must not move.
  block->lanes.reserve(count);
  for (int64_t inBlock = 0; inBlock < count; ++inBlock) {
    Lane &lane = block->lanes.emplace_back(*this, *block, inBlock);
    lane.clock.thread = first + inBlock;
    if (blockShape) {
      lane.threadId = pointAt(inBlock, *blockShape);
      for (size_t axis = 0; axis < 3; ++axis)
        lane.globalId[axis] = block->id[axis] * (*blockShape)[axis] + lane.threadId[axis];
    } else {
      lane.globalId = pointAt(first + inBlock, sizes);
    }
    lane.thread.emplace(host.run, kernel, arguments, &lane);
  }
  return block;
}

void Launch::meetIfAllWait(MutableArrayRef<Lane> lanes, State reason) {
  Lane *waiting = nullptr;
  for (Lane &lane : lanes) {
    if (lane.thread->state == State::Paused)
      return;
    if (!waiting && lane.thread->state == reason)
      waiting = &lane;
  }
  if (!waiting)
    return;

  Operation *place = waiting->thread->op();
  SmallVector<RaceDetector::Clock *, subgroupSize> clocks;
  for (Lane &lane : lanes) {
    Thread &thread = *lane.thread;
    if (thread.op() != place) {
      waiting->thread->fail(llvm::formatv("{} waits at a {} that not all of its {} reaches",
                                          nameThread(waiting->clock.thread),
                                          place->getName().stripDialect(),
                                          reason == State::AtBarrier ? "block" : "subgroup"),
                            thread.op(),
                            nameThread(lane.clock.thread) +
                                (thread.state == State::Finished ? " ended here" : " waits here"));
      return;
    }
    thread.state = State::Paused;
    lane.offered = lane.offering;
    clocks.push_back(&lane.clock);
  }
  if (reason == State::AtBarrier)
    races.barrier(clocks);
  else
    races.meet(clocks);
}

bool Launch::takeTurn(ThreadBlock &block) {
  bool isLive = false;
  for (size_t first = 0; first < block.lanes.size() && !hasFailed(); first += subgroupSize) {
    MutableArrayRef<Lane> subgroup = block.subgroupOf(first);
    for (Lane &lane : subgroup) {
      Thread &thread = *lane.thread;
      if (thread.state == State::Paused)
        thread.resume();
      if (thread.hasFailed())
        return false;
      isLive |= thread.state != State::Finished;
    }
    meetIfAllWait(subgroup, State::AtSubgroupOp);
  }
  if (!hasFailed())
    meetIfAllWait(block.lanes, State::AtBarrier);
  return isLive;
}

/// If all threads come back to the same state with no memory changed, they will do so for ever.
void Launch::failIfDeadlocked() {
  constexpr int longestCycle = 64;
  auto fingerprint = [&] {
    llvm::hash_code hash = 0;
    for (const std::unique_ptr<ThreadBlock> &block : resident)
      for (const Lane &lane : block->lanes)
        hash = llvm::hash_combine(hash, lane.thread->fingerprint(), lane.offering, lane.offered);
    return hash;
  };
  llvm::hash_code start = fingerprint();
  uint64_t progress = host.run.progress;
  for (int round = 0; round < longestCycle; ++round) {
    for (const std::unique_ptr<ThreadBlock> &block : resident)
      if (!takeTurn(*block) || hasFailed() || host.run.progress != progress)
        return;
    if (fingerprint() != start)
      continue;
    Lane &lane = *llvm::find_if(resident.front()->lanes,
                                [](Lane &lane) { return lane.thread->state == State::Paused; });
    lane.thread->fail("deadlock: " + nameThread(lane.clock.thread) +
                          " waits for a write that no running thread will make",
                      host.op(), "in this launch");
    return;
  }
}

void Launch::run() {
  if (blockThreads > mostBlockThreads || threadCount > mostThreads) {
    host.fail(llvm::formatv("the interpreter runs at most {} threads in a block and {} in a launch",
                            mostBlockThreads, mostThreads));
    return;
  }
  // Where blocks look back, more than a subgroup can see at once must be unfinished together.
  size_t mostResident = kernel.polls ? subgroupSize + 8 : 4;
  int64_t blockCount = llvm::divideCeil(threadCount, blockThreads), started = 0;
  std::mt19937 schedule(host.run.launches);
  uint64_t idleTurns = 0, patience = 256 * mostResident;

  while (!hasFailed() && (started < blockCount || !resident.empty())) {
    while (started < blockCount && resident.size() < mostResident)
      resident.push_back(startBlock(started++));
    uint64_t progress = host.run.progress;
    auto block = resident.begin() + schedule() % resident.size();
    if (!takeTurn(**block)) {
      for (const ArrayPtr &shared : (*block)->sharedArrays.values())
        if (shared)
          races.forget(*shared->buffer);
      resident.erase(block);
      idleTurns = 0;
    } else if (host.run.progress != progress) {
      idleTurns = 0;
    } else if (++idleTurns == patience && !hasFailed()) {
      failIfDeadlocked();
      patience *= 2;
    }
  }
  if (hasFailed())
    host.state = State::Failed;
}
