// A radix sort on the CPU.
//
// In each pass, every task counts the digits of its chunk, and then moves the chunk to where the
// counts say. Elements wait in a *line* for their digit and leave a whole line at a time, since 256
// streams of single writes would evict each other. A digit that all keys share gets no pass.
#include "Conversion/NestsToKernels/Cpu/Lanes.h"
#include "Conversion/NestsToKernels/Cpu/ScatteredUpdates.h"
#include "Conversion/NestsToKernels/RadixSort.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

namespace {

class CpuSort {
public:
  explicit CpuSort(const RadixSort &sort)
      : sort(sort), launcher(sort.launcher), e(sort.e), radix(sort.radix()),
        chunk(sort.length.ceilDiv(mostTasks).max(leastChunk).ceilDiv(width) * width),
        tasks(sort.length.ceilDiv(chunk)) {
    for (Type element : sort.elements)
      bytes += scalarBytes(element);
  }

  Values run() {
    Scalar differing = differingBits();
    Value counts = launcher.allocate(e.getIndexType(), tasks * radix).front();
    return sort.forEachPass(
        [&](const RadixSort::Pass &pass) {
          count(pass, counts);
          e.when(
              sort.length > CpuTuning::scatteredBytes / bytes, [&] { move(pass, counts, true); },
              [&] { move(pass, counts, false); });
        },
        [&](Scalar shift) { return ((differing >> e.toBits(shift)) & (radix - 1)).ne(0); });
  }

private:
  static constexpr unsigned mostTasks = CpuTuning::tasksWithState,
                            leastChunk = CpuTuning::leastWork, width = 16;

  /// Launches `body(task, start, end)` for each chunk.
  void forEachChunk(function_ref<void(Scalar, Scalar, Scalar)> body) {
    launcher.as("a radix sort, by chunks").tasks(tasks, [&] {
      Scalar task = e.fold<GlobalIdOp>(Axis::X), start = task * chunk;
      body(task, start, (start + chunk).min(sort.length));
    });
  }

  /// The bits in which some code differs from the first, as an `i64` on the host.
  Scalar differingBits() {
    Value keys = sort.arrays.front(), all = launcher.allocateZeros(e.getI64Type(), 1);
    forEachChunk([&](Scalar, Scalar start, Scalar end) {
      Lanes lanes(e, width);
      Scalar first = sort.order.code(e, e.load(keys, 0)), none = e.constant(0, first.getType());
      Values found = lanes.forEachVector(
          start, end, lanes.splat(none), [&](Scalar at, Value active, Values before) {
            Values bits = lanes.run(active, {}, [&](Scalar lane, const Values &) {
              return Values{sort.order.code(e, e.load(keys, at + lane)) ^ first};
            });
            return Values{e(before.front()) | lanes.pad(bits, active, none).front()};
          });
      lanes.run(nullptr, found, [&](Scalar, Values bits) {
        e.make<memref::AtomicRMWOp>(arith::AtomicRMWKind::ori,
                                    e(bits.front()).unsignedTo(e.getI64Type()), all,
                                    Values{e.index(0)});
        return Values();
      });
    });
    return e.load(all, 0);
  }

  /// Runs `body(indices, digits)` for a few keys at a time.
  void forEachDigit(const RadixSort::Pass &pass, Scalar start, Scalar end,
                    function_ref<void(ArrayRef<Scalar>, ValueRange)> body) {
    auto digitAt = [&](Scalar i) { return sort.digit(e.load(pass.from.front(), i), pass.shift); };
    auto visit = [&](Scalar from, Scalar to, function_ref<Value(Scalar)> digitOf) {
      forEachInGroups(e, from, to, [&](ArrayRef<Scalar> group) {
        body(group, llvm::map_to_vector(group, digitOf));
      });
    };
    if (!isa<FloatType>(sort.elements.front()))
      return visit(start, end, digitAt);

    // The code of a float takes several steps, which whole vectors take together.
    constexpr unsigned batch = 256;
    Lanes lanes(e, width);
    Values digits = lanes.scratch(e.getI32Type(), batch);
    e.loop(start, end, batch, [&](Scalar first) {
      Scalar count = (end - first).min(batch);
      lanes.forEachVector(0, count, {}, [&](Scalar at, Value active, const Values &none) {
        lanes.write(digits, at, active, {}, false, [&](Scalar lane, const Values &) {
          return Values{digitAt(first + at + lane)};
        });
        return none;
      });
      visit(first, first + count, [&](Scalar i) { return e.load(digits.front(), i - first); });
    });
  }

  Value zeroedCounters() {
    Value counters = Lanes(e, width).scratch(e.getIndexType(), radix).front();
    e.loop(0, radix, 1, [&](Scalar digit) { e.store(e.index(0), counters, digit); });
    return counters;
  }

  void count(const RadixSort::Pass &pass, Value counts) {
    forEachChunk([&](Scalar task, Scalar start, Scalar end) {
      Value mine = zeroedCounters();
      forEachDigit(pass, start, end,
                   [&](ArrayRef<Scalar>, ValueRange digits) { takePlaces(e, mine, digits); });
      e.loop(0, radix, 1,
             [&](Scalar digit) { e.store(e.load(mine, digit), counts, task * radix + digit); });
    });
  }

  /// For each digit, the place of the first element of `task` that has it.
  Value firstPlaces(Value counts, Scalar task) {
    Lanes lanes(e, width);
    Value places = zeroedCounters(), totals = zeroedCounters();
    e.loop(0, radix, width, [&](Scalar digit) {
      auto add = [&](Scalar other, Values sum) {
        return Values{e(sum.front()) + lanes.load(counts, other * radix + digit).front()};
      };
      Values earlier = e.loop(0, task, 1, lanes.splat(e.index(0)), add);
      lanes.store(earlier, places, digit);
      lanes.store(e.loop(task, tasks, 1, earlier, add), totals, digit);
    });
    e.loop(0, radix, 1, e.index(0), [&](Scalar digit, Values lower) {
      e.store(e.load(places, digit) + lower.front(), places, digit);
      return Values{e.load(totals, digit) + lower.front()};
    });
    return places;
  }

  void move(const RadixSort::Pass &pass, Value counts, bool bypassCache) {
    unsigned narrowest = 8;
    for (Type element : sort.elements)
      narrowest = std::min(narrowest, scalarBytes(element));
    // Only whole cache lines are worth sending straight to memory.
    unsigned line = std::max({64 / narrowest, llvm::bit_floor(128 / bytes), 1U});

    forEachChunk([&](Scalar task, Scalar start, Scalar end) {
      Lanes lanes(e, line);
      Value firsts = firstPlaces(counts, task), places = zeroedCounters();
      e.loop(0, radix, 1, [&](Scalar digit) { e.store(e.load(firsts, digit), places, digit); });
      Values lines = lanes.scratch(sort.elements, int64_t{radix} * line);
      auto slotOf = [&](Scalar digit, Scalar place) { return digit * line + place.mod(line); };
      auto writePart = [&](Scalar digit, Scalar from, Scalar to) {
        e.loop(from.max(e.load(firsts, digit)), to, 1, [&](Scalar place) {
          e.storeEach(e.loadEach(lines, slotOf(digit, place)), pass.to, place);
        });
      };
      auto writeLine = [&](Scalar digit, Scalar from) {
        e.when(
            from >= e.load(firsts, digit),
            [&] {
              lanes.write(pass.to, from, nullptr, lanes.load(lines, digit * line), bypassCache,
                          [](Scalar, const Values &waiting) { return waiting; });
            },
            [&] { writePart(digit, from, from + line); });
      };

      forEachDigit(pass, start, end, [&](ArrayRef<Scalar> group, ValueRange digits) {
        auto moved = llvm::map_to_vector(group, [&](Scalar i) { return e.loadEach(pass.from, i); });
        for (auto [values, bits, place] :
             llvm::zip_equal(moved, digits, takePlaces(e, places, digits))) {
          Scalar digit = e(bits).unsignedTo(e.getIndexType()), next = e(place) + 1;
          e.storeEach(values, lines, slotOf(digit, e(place)));
          e.when(next.mod(line).eq(0), [&] { writeLine(digit, next - line); });
        }
      });
      e.loop(0, radix, 1, [&](Scalar digit) {
        Scalar next = e.load(places, digit);
        writePart(digit, next - next.mod(line), next);
      });
      if (bypassCache)
        e.make<FenceOp>(Scope::Device);
    });
  }

  const RadixSort &sort;
  Launcher &launcher;
  Emitter &e;
  const unsigned radix;
  const Scalar chunk, tasks;
  /// Of one element of every array.
  unsigned bytes = 0;
};

} // namespace

Values sarek::sortOnCpu(const RadixSort &sort) { return CpuSort(sort).run(); }
