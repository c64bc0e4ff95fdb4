// A radix sort on a GPU.
//
// In each pass, a block sorts one tile by the digit, in shared memory, so that it writes runs of
// neighbours. It counts the digits of each subgroup, and sums the counts; thread `d` looks after
// digit `d`. Then lanes find the others that have their digit with ballots, and one of them claims
// slots for all.
//
// Where blocks may wait, one kernel first counts the digits of all passes, and a tile learns where
// its runs go by looking back at the tiles before it (Onesweep: Adinets and Merrill 2022).
// Elsewhere, each pass counts the digits of every tile and scans the counts.
#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/RadixSort.h"
#include "Conversion/NestsToKernels/Schedules.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

static Scalar addAtomically(Emitter &e, Value amount, Value counters, Value at) {
  return e.fold<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, amount, counters, at);
}

static Scalar shuffle(Emitter &e, ShuffleMode mode, Value value, Term operand) {
  return e.fold<ShuffleOp>(value.getType(), mode, value, e.index(operand));
}

/// The sum of the values of the threads before this one.
static Scalar sumBefore(ThreadBlock &block, Scalar mine) {
  Emitter &e = block.e;
  Scalar sum = mine;
  for (unsigned distance = 1; distance < block.subgroupSize; distance *= 2)
    sum = sum + e.select(block.lane >= distance, shuffle(e, ShuffleMode::Up, sum, distance), 0);
  Value totals = block.share(mine.getType(), block.subgroups).front();
  e.when(block.lane.eq(block.subgroupSize - 1), [&] { e.store(sum, totals, block.subgroup); });
  block.barrier();
  for (unsigned subgroup = 0; subgroup + 1 < block.subgroups; ++subgroup)
    sum = sum + e.select(block.subgroup > subgroup, e.load(totals, subgroup), 0);
  return sum - mine;
}

/// Every array passes through one shared array of these.
static IntegerType stagedWord(const RadixSort &sort) {
  bool isWide = llvm::any_of(sort.elements, [](Type type) { return scalarBytes(type) > 4; });
  return sort.e.getIntegerType(isWide ? 64 : 32);
}

/// Large tiles make long runs and few look-backs, but each key holds registers.
static unsigned keysPerThread(const RadixSort &sort) {
  const Target &target = sort.launcher.target;
  unsigned radix = sort.radix(), word = stagedWord(sort).getWidth() / 8;
  // A thread's share, less a counter for each subgroup, an offset, and room for the odd word.
  unsigned spare = target.sharedBytes / radix - 4 * (radix / target.subgroupSize) - 12;
  unsigned wanted = sort.elements.size() == 1 && word == 4 ? 20 : 12;
  return std::min(target.subgroupSize < 32 ? 8 : wanted, spare / word);
}

namespace {

/// The elements of one block. Each subgroup has a consecutive part, which its lanes take in turns.
class SortTile {
public:
  SortTile(ThreadBlock &block, const RadixSort &sort, Scalar number)
      : block(block), sort(sort), e(block.e), word(e.getI32Type()), items(keysPerThread(sort)),
        size(items * block.threads), start(number * size),
        present((sort.length - start).min(size).unsignedTo(word)),
        first((block.subgroup * (items * block.subgroupSize) + block.lane).unsignedTo(word)) {}

  /// This thread's elements of `array`. Those past its end repeat the last.
  Values load(Value array) const {
    Values loaded;
    for (unsigned item = 0; item < items; ++item)
      loaded.push_back(
          e.load(array, start + asIndex((first + item * block.subgroupSize).min(present - 1))));
    return loaded;
  }

  Scalar isPresent(unsigned item) const { return present - first > item * block.subgroupSize; }
  /// Emits `body(true)` for a whole tile, which needs no guards, and `body(false)` for the last.
  void byWholeness(function_ref<void(bool)> body) const {
    e.when(present.eq(size), [&] { body(true); }, [&] { body(false); });
  }

  /// Moves the tile to `pass.to`. `announce` is given the count of this thread's digit as soon as
  /// that is known; `locate` is given it later, and answers where the digit's run goes.
  void move(const RadixSort::Pass &pass, function_ref<void(Scalar)> announce,
            function_ref<Scalar(Scalar)> locate) {
    counters = block.share(word, int64_t{block.subgroups} * block.threads).front();
    staged = block.share(stagedWord(sort), size).front();
    Values keys = load(pass.from.front());
    countInSubgroups(digitsOf(keys, pass.shift));
    auto [count, runStart] = countInBlock(announce);
    // Adding a zero that no compiler can see makes it work the digits out again. Keeping them and
    // their addresses would take three times the registers.
    Scalar shift = pass.shift.unsignedTo(word) + (count >> 31);
    SmallVector<Scalar> slots;
    for (auto [key, digit] : llvm::zip_equal(keys, digitsOf(keys, asIndex(shift))))
      stage(key, slots.emplace_back(claimSlot(digit)));

    Scalar destination = locate(count);
    Value offsets = block.share(destination.getType(), block.threads).front();
    e.store(destination - runStart.unsignedTo(destination.getType()), offsets, block.thread);
    block.barrier();

    SmallVector<Scalar> places;
    keys = unstage(sort.elements.front());
    for (auto [item, key] : llvm::enumerate(keys))
      places.push_back(e.load(offsets, asIndex(sort.digit(key, pass.shift))) +
                       sortedSlot(item).unsignedTo(destination.getType()));
    write(keys, pass.to.front(), places);

    for (auto [from, to, element] :
         llvm::drop_begin(llvm::zip(pass.from, pass.to, sort.elements))) {
      Values values = load(from);
      block.barrier();
      for (auto [value, slot] : llvm::zip_equal(values, slots))
        stage(value, slot);
      block.barrier();
      write(unstage(element), to, places);
    }
  }

private:
  Scalar asIndex(Scalar number) const { return number.unsignedTo(e.getIndexType()); }
  Scalar counterOf(Scalar digit) const { return block.subgroup * block.threads + asIndex(digit); }
  Scalar sortedSlot(unsigned item) const { return block.thread + item * block.threads; }

  /// What is past the end takes the highest digit, and so the last slots.
  SmallVector<Scalar> digitsOf(ValueRange keys, Scalar shift) const {
    SmallVector<Scalar> digits;
    for (auto [item, key] : llvm::enumerate(keys))
      digits.push_back(e.select(isPresent(item), sort.digit(key, shift), sort.radix() - 1));
    return digits;
  }

  /// A bit for each lane of the subgroup that has the same digit as this one. For a few bits at a
  /// time, lane `i` works out which lanes have the value `i`, and each lane asks the one it needs.
  Scalar lanesWith(Scalar digit, Type mask) const {
    Scalar all = e.constant(0, mask) | llvm::maskTrailingOnes<uint64_t>(block.subgroupSize);
    Scalar same = all;
    unsigned laneBits = llvm::Log2_32(block.subgroupSize);
    for (unsigned low = 0; laneBits > 0 && low < sort.digitBits; low += laneBits) {
      Scalar likeLane = all;
      for (unsigned bit = 0; bit < laneBits && low + bit < sort.digitBits; ++bit) {
        Scalar clear = e.fold<BallotOp>((digit & (1U << (low + bit))).eq(0)).unsignedTo(mask);
        likeLane = likeLane & (clear ^ (block.lane & (1U << bit)).ne(0).signedTo(mask));
      }
      same = same & fromLane(likeLane, digit >> low);
    }
    return same;
  }

  Scalar fromLane(Scalar value, Scalar lane) const {
    return shuffle(e, ShuffleMode::Index, value, asIndex(lane & (block.subgroupSize - 1)));
  }

  /// The next slot in this subgroup's part of the digit's run. Lower lanes get lower slots.
  Scalar claimSlot(Scalar digit) const {
    IntegerType mask = e.getIntegerType(std::max(block.subgroupSize, 32U));
    Scalar lane = block.lane.unsignedTo(mask), peers = lanesWith(digit, mask);
    Scalar lower =
        e.fold<math::CtPopOp>(peers & ((e.constant(1, mask) << lane) - 1)).unsignedTo(word);
    Scalar highest =
        e.constant(mask.getWidth() - 1, mask) - e.fold<math::CountLeadingZerosOp>(peers);
    Values claimed = e.choose(
        highest.eq(lane),
        [&] { return Values{addAtomically(e, lower + 1, counters, counterOf(digit))}; },
        [&] { return Values{lower}; });
    return fromLane(e(claimed.front()), highest) + lower;
  }

  void countInSubgroups(ArrayRef<Scalar> digits) const {
    for (unsigned subgroup = 0; subgroup < block.subgroups; ++subgroup)
      e.store(e.constant(0, word), counters, block.thread + subgroup * block.threads);
    block.barrier();
    for (Scalar digit : digits)
      addAtomically(e, e.constant(1, word), counters, counterOf(digit));
    block.barrier();
  }

  /// Gives the count of this thread's digit and the slot where its run starts, and turns each
  /// subgroup's counter into the slot where that subgroup's part of the run starts.
  std::pair<Scalar, Scalar> countInBlock(function_ref<void(Scalar)> announce) const {
    SmallVector<Scalar> before = {e.constant(0, word)};
    for (unsigned subgroup = 0; subgroup < block.subgroups; ++subgroup)
      before.push_back(before.back() + e.load(counters, block.thread + subgroup * block.threads));
    Scalar count = before.pop_back_val();
    announce(count);
    Scalar runStart = sumBefore(block, count);
    for (auto [subgroup, earlier] : llvm::enumerate(before))
      e.store(runStart + earlier, counters, block.thread + subgroup * block.threads);
    block.barrier();
    return {count, runStart};
  }

  void stage(Value value, Scalar slot) const {
    e.store(e.toBits(value).unsignedTo(stagedWord(sort)), staged, asIndex(slot));
  }

  Values unstage(Type element) const {
    Values values;
    for (unsigned item = 0; item < items; ++item)
      values.push_back(e.fromBits(e.load(staged, sortedSlot(item)), element));
    return values;
  }

  void write(ValueRange values, Value array, ArrayRef<Scalar> places) const {
    byWholeness([&](bool isWhole) {
      for (unsigned item = 0; item < items; ++item)
        e.when((sortedSlot(item).unsignedTo(word) < present) | isWhole,
               [&] { e.store(values[item], array, asIndex(places[item])); });
    });
  }

  ThreadBlock &block;
  const RadixSort &sort;
  Emitter &e;
  Type word;
  const unsigned items, size;
  /// `first` is the place in the tile of this thread's first element.
  const Scalar start, present, first;
  Value counters, staged;
};

/// What each tile tells later ones about each digit, in one word: at first its own count, and then
/// where the runs of the next tile start.
class DigitLookBack {
public:
  static constexpr unsigned countBits = 30;

  DigitLookBack(ThreadBlock &block, Value words) : block(block), e(block.e), words(words) {}

  void publishCount(Scalar count) const {
    e.when(block.id > 0, [&] { publish(count | isCount); });
  }
  void publishEnd(Scalar end) const { publish(end | isEnd); }

  /// Where the run of this thread's digit starts. Not for the first tile.
  Scalar findStart() const {
    // Reading several tiles at once keeps up with the rate at which blocks start.
    constexpr unsigned window = 4;
    Values initial = {block.id, e.constant(0, e.getI32Type()), e.constant(1, e.getI1Type())};
    auto step = [&](Values state) {
      Scalar from = e(state[0]), sum = e(state[1]), goesOn = e(state[2]);
      SmallVector<Scalar> seen;
      for (unsigned back = 1; back <= window; ++back)
        seen.push_back(e.fold<AtomicLoadOp>(e.getI32Type(), words, wordOf((from - back).max(0))));
      Scalar mayTake = goesOn;
      for (Scalar word : seen) {
        Scalar takes = mayTake & word.ne(0), ends = takes & (word < 0);
        sum = sum + e.select(takes, word & (isCount - 1), 0);
        from = from - takes.unsignedTo(e.getIndexType());
        goesOn = goesOn & ~ends;
        mayTake = takes & ~ends;
      }
      e.when(seen.front().eq(0), [&] { e.make<PollOp>(); });
      return Values{from, sum, goesOn};
    };
    return e(e.loopWhile(initial, [](Values state) { return state[2]; }, step)[1]);
  }

private:
  static constexpr uint32_t isCount = 1U << countBits, isEnd = 1U << 31;

  Value wordOf(Scalar tile) const { return tile * block.threads + block.thread; }
  void publish(Scalar word) const { e.make<AtomicStoreOp>(word, words, wordOf(block.id)); }

  ThreadBlock &block;
  Emitter &e;
  Value words;
};

} // namespace

/// Counts the digits at each of `shifts` in every `step`th tile from this block's. Gives the count
/// of this thread's digit for each shift.
static Values countDigits(ThreadBlock &block, const RadixSort &sort, Value keys, ValueRange shifts,
                          Scalar tiles, Scalar step) {
  Emitter &e = block.e;
  Scalar zero = e.constant(0, e.getI32Type()), one = zero + 1;
  Values counters = block.share(SmallVector<Type>(shifts.size(), one.getType()), block.threads);
  e.storeEach(Values(shifts.size(), zero), counters, block.thread);
  block.barrier();
  e.loop(block.id, tiles, step, [&](Scalar number) {
    SortTile tile(block, sort, number);
    Values loaded = tile.load(keys);
    tile.byWholeness([&](bool isWhole) {
      for (unsigned item = 0; item < loaded.size(); ++item)
        e.when(tile.isPresent(item) | isWhole, [&] {
          for (auto [shift, ofShift] : llvm::zip_equal(shifts, counters))
            addAtomically(e, one, ofShift,
                          sort.digit(loaded[item], shift).unsignedTo(e.getIndexType()));
        });
    });
  });
  block.barrier();
  return e.loadEach(counters, block.thread);
}

static Values sortByLookingBack(const RadixSort &sort, Scalar tiles) {
  Launcher &launcher = sort.launcher;
  Emitter &e = sort.e;
  unsigned radix = sort.radix();
  Values shifts;
  for (unsigned shift = 0; shift < KeyOrder::bitsOf(sort.elements.front()); shift += sort.digitBits)
    shifts.push_back(e.index(shift));

  Value totals = launcher.allocateZeros(e.getI32Type(), shifts.size() * radix);
  Scalar blocks = tiles.min(launcher.gpu.stretchBlocks);
  launcher.as("a count of all digits").grid(blocks, radix, [&] {
    ThreadBlock block(e, launcher.target, radix);
    Values counts = countDigits(block, sort, sort.arrays.front(), shifts, tiles, blocks);
    for (auto [pass, count] : llvm::enumerate(counts))
      addAtomically(e, count, totals, block.thread + pass * radix);
  });

  return sort.forEachPass([&](const RadixSort::Pass &pass) {
    Value words = launcher.allocateZeros(e.getI32Type(), tiles * radix);
    launcher.as("a radix sort pass with look-back").grid(tiles, radix, [&] {
      ThreadBlock block(e, launcher.target, radix);
      DigitLookBack lookBack(block, words);
      auto locate = [&](Scalar count) {
        Values start = e.choose(
            block.id.eq(0),
            [&] {
              return Values{sumBefore(block, e.load(totals, pass.number * radix + block.thread))};
            },
            [&] { return Values{lookBack.findStart()}; });
        lookBack.publishEnd(count + start.front());
        return e(start.front());
      };
      e.make<PollOp>();
      SortTile(block, sort, block.id)
          .move(pass, [&](Scalar count) { lookBack.publishCount(count); }, locate);
    });
  });
}

/// Sets each element of `sums` to the sum of the `counts` before it.
static void sumCounts(Launcher &launcher, Value counts, Value sums, Scalar length) {
  Emitter &e = launcher.e;
  Type type = cast<MemRefType>(sums.getType()).getElementType();
  Value zero = e.constant(0, type);
  FusedOp scan = emitFused(e, length, sums.getType(), [&](Values at) {
    Value count = e.load(counts, at.front()).unsignedTo(type);
    auto prefix = e.make<PrefixOp>(type, at.front(), count, zero, /*exclusive=*/true);
    OpBuilder::InsertionGuard guard(e);
    Block *add = e.createBlock(&prefix.getRegion(), {}, {type, type}, {e.getLoc(), e.getLoc()});
    e.make<YieldOp>(e(add->getArgument(0)) + add->getArgument(1));
    return Values{prefix.getResult(0)};
  });
  scheduleGpuScan(launcher, FlatLoop(scan, sums));
  scan.erase();
}

static Values sortByCounting(const RadixSort &sort, Scalar tiles) {
  Launcher &launcher = sort.launcher;
  Emitter &e = sort.e;
  unsigned radix = sort.radix();
  Value counts = launcher.allocate(e.getI32Type(), tiles * radix).front();
  // No buffer on Vulkan has 2^32 bytes.
  Type place = e.getIntegerType(launcher.target.isVulkan() ? 32 : 64);
  Value starts = launcher.allocate(place, tiles * radix).front();

  return sort.forEachPass([&](const RadixSort::Pass &pass) {
    launcher.as("a count of one digit").grid(tiles, radix, [&] {
      ThreadBlock block(e, launcher.target, radix);
      e.storeEach(countDigits(block, sort, pass.from.front(), pass.shift, tiles, tiles), counts,
                  block.thread * tiles + block.id);
    });
    sumCounts(launcher, counts, starts, tiles * radix);
    launcher.as("a radix sort pass").grid(tiles, radix, [&] {
      ThreadBlock block(e, launcher.target, radix);
      e.make<PollOp>();
      SortTile(block, sort, block.id)
          .move(
              pass, [](Scalar) {},
              [&](Scalar) { return e.load(starts, block.thread * tiles + block.id); });
    });
  });
}

Values sarek::sortOnGpu(const RadixSort &sort) {
  unsigned tileSize = keysPerThread(sort) * sort.radix();
  Scalar tiles = sort.length.ceilDiv(tileSize);
  if (!sort.launcher.target.blocksMayWait)
    return sortByCounting(sort, tiles);
  return sort.e.choose(
      tiles * tileSize < (1U << DigitLookBack::countBits),
      [&] { return sortByLookingBack(sort, tiles); }, [&] { return sortByCounting(sort, tiles); });
}
