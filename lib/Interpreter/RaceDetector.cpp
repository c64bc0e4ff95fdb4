#include "Interpreter/RaceDetector.h"

#include <numeric>

using namespace mlir;
using namespace sarek::interp;
using Cell = AccessHistory::Cell;

static constexpr unsigned toBlock = 0, toDevice = 1;

RaceDetector::~RaceDetector() {
  for (Buffer *buffer : watched.keys())
    delete std::exchange(buffer->history, nullptr);
}

void RaceDetector::forget(Buffer &buffer) {
  delete std::exchange(buffer.history, nullptr);
  watched.erase(&buffer);
}

RaceDetector::Past RaceDetector::join(Past a, Past b) {
  if (a < b)
    std::swap(a, b);
  if (b == 0 || a == b || llvm::is_contained(nodes[a].parents, b))
    return a;
  nodes.push_back({.made = now, .parents = {a, b}});
  return nodes.size() - 1;
}

bool RaceDetector::isOrderedInBlock(const Stamp &earlier, const Clock &clock) const {
  return !earlier.op || earlier.thread == clock.thread ||
         (earlier.time < clock.lastBarrier && blockOf(earlier.thread) == blockOf(clock.thread));
}

bool RaceDetector::isOrdered(const Stamp &earlier, const Clock &clock) {
  if (isOrderedInBlock(earlier, clock))
    return true;
  if (search.root != clock.known) {
    search = Search();
    search.root = clock.known;
    search.frontier.push(clock.known);
  }
  while (!search.frontier.empty() && nodes[search.frontier.top()].made > earlier.time) {
    const Node &node = nodes[search.frontier.top()];
    search.frontier.pop();
    // The newest nodes come first, so the first entry for a thread or a block is its latest.
    if (node.time) {
      search.fenceOfThread.try_emplace(node.thread, node.time);
      search.barrierOfBlock.try_emplace(blockOf(node.thread), node.lastBarrier);
    }
    for (Past parent : node.parents)
      if (parent && search.seen.insert(parent).second)
        search.frontier.push(parent);
  }
  return earlier.time < search.fenceOfThread.lookup(earlier.thread) ||
         earlier.time < search.barrierOfBlock.lookup(blockOf(earlier.thread));
}

bool RaceDetector::watch(Buffer &buffer, int64_t offset, int64_t bytes) {
  if (!buffer.history) {
    buffer.history = new AccessHistory;
    watched[&buffer] = &buffer;
  }
  AccessHistory &history = *buffer.history;
  int64_t coarse = history.cellBytes;
  if (coarse == 0 || offset % coarse != 0 || bytes % coarse != 0) {
    int64_t fine = std::gcd(coarse, std::gcd(offset, bytes));
    int64_t count = llvm::divideCeil(buffer.size, fine);
    auto *cells = static_cast<Cell *>(std::calloc(count, sizeof(Cell)));
    if (!cells)
      return false;
    for (int64_t cell = 0; coarse != 0 && cell < count; ++cell)
      cells[cell] = history.cells[cell * fine / coarse];
    history.cells.reset(cells);
    history.cellBytes = fine;
  }
  return true;
}

const Stamp *RaceDetector::findRace(const Cell &cell, const Clock &clock, Access access) {
  if (!isOrdered(cell.write, clock))
    return &cell.write;
  if (access == Access::Read || access == Access::Write)
    for (const Stamp &write : cell.atomicWrites)
      if (write.op && !isOrdered(write, clock))
        return &write;
  if (access == Access::Write || access == Access::AtomicWrite)
    for (const Stamp &read : cell.reads)
      if (read.op && (access == Access::Write || Access(read.access) == Access::Read) &&
          !isOrdered(read, clock))
        return &read;
  return nullptr;
}

/// Keeps the newest access, and an older one that a barrier is least likely to order.
void RaceDetector::remember(Stamp (&pair)[2], const Stamp &stamp, const Clock &clock) const {
  if (!isOrderedInBlock(pair[0], clock) &&
      (isOrderedInBlock(pair[1], clock) || blockOf(pair[0].thread) != blockOf(clock.thread)))
    pair[1] = pair[0];
  pair[0] = stamp;
}

void RaceDetector::passChain(Clock &clock, const void *address, Access access) {
  std::pair inBlock = {address, blockOf(clock.thread)};
  if (access == Access::AtomicRead) {
    clock.received[toBlock] = join(clock.received[toBlock], publishedToBlock.lookup(inBlock));
    clock.received[toDevice] = join(clock.received[toDevice], publishedToDevice.lookup(address));
  } else if (clock.released[toBlock]) {
    publishedToBlock[inBlock] = join(publishedToBlock.lookup(inBlock), clock.released[toBlock]);
    publishedToDevice[address] = join(publishedToDevice.lookup(address), clock.released[toDevice]);
  }
}

void RaceDetector::endChain(const void *address) { publishedToDevice.erase(address); }

const Stamp *RaceDetector::access(Clock &clock, Operation *op, Buffer &buffer, int64_t offset,
                                  int64_t bytes, Access access) {
  Stamp stamp = {op, clock.thread, now, static_cast<uint32_t>(access)};
  Cell *cell = &buffer.history->cells[offset / buffer.history->cellBytes];
  for (Cell *end = cell + bytes / buffer.history->cellBytes; cell != end; ++cell) {
    if (const Stamp *earlier = findRace(*cell, clock, access))
      return earlier;
    if (access == Access::Write)
      *cell = {.write = stamp};
    else
      remember(access == Access::AtomicWrite ? cell->atomicWrites : cell->reads, stamp, clock);
  }
  if (access == Access::AtomicRead || access == Access::AtomicWrite)
    passChain(clock, buffer.bytes + offset, access);
  return nullptr;
}

void RaceDetector::fence(Clock &clock, bool isDeviceWide) {
  clock.known = join(clock.known, std::exchange(clock.received[toBlock], 0));
  if (isDeviceWide)
    clock.known = join(clock.known, std::exchange(clock.received[toDevice], 0));
  ++now;
  nodes.push_back({clock.thread, now, clock.lastBarrier, now, {clock.known}});
  // A thread that is handed another's fence still publishes it after a fence of its own.
  Past fence = nodes.size() - 1;
  clock.released[toBlock] = join(clock.released[toBlock], fence);
  if (isDeviceWide)
    clock.released[toDevice] = join(clock.released[toDevice], fence);
}

void RaceDetector::meet(ArrayRef<Clock *> clocks) {
  if (nodes.size() == 1)
    return;
  for (unsigned scope : {toBlock, toDevice}) {
    share(clocks, [=](Clock &clock) -> Past & { return clock.released[scope]; });
    share(clocks, [=](Clock &clock) -> Past & { return clock.received[scope]; });
  }
}

void RaceDetector::share(ArrayRef<Clock *> clocks, function_ref<Past &(Clock &)> pastOf) {
  Past all = 0, previous = 0;
  for (Clock *clock : clocks)
    if (Past past = pastOf(*clock); past != std::exchange(previous, past))
      all = join(all, past);
  for (Clock *clock : clocks)
    pastOf(*clock) = all;
}

void RaceDetector::barrier(ArrayRef<Clock *> clocks) {
  meet(clocks);
  share(clocks, [](Clock &clock) -> Past & { return clock.known; });
  ++now;
  for (Clock *clock : clocks)
    clock->lastBarrier = now;
}
