// Runs decoded functions. A thread keeps its own call stack, so it can stop anywhere and go on
// later.
#ifndef SAREK_INTERPRETER_THREAD_H
#define SAREK_INTERPRETER_THREAD_H

#include "Interpreter/Memory.h"
#include "llvm/ADT/Hashing.h"

namespace sarek::interp {

class Thread;
struct Lane;

/// Where a frame keeps the datum of one SSA value.
using Slot = unsigned;
using Slots = llvm::SmallVector<Slot, 4>;

/// One step of a function. A plain `Instruction` does nothing, and serves as a place to jump to.
struct Instruction {
  virtual ~Instruction() = default;
  virtual void run(Thread &) const {}

  mlir::Operation *op = nullptr;
  const Instruction *next = nullptr;
};
using Label = Instruction *;

/// A function or a kernel. Its arguments are in its first slots.
struct Function {
  Label entry = nullptr;
  unsigned slotCount = 0;
  /// Whether its threads may wait for those of other blocks.
  bool polls = false;
  std::vector<std::unique_ptr<Instruction>> instructions;
};

/// What all the threads of one run share.
struct RunState {
  Heap heap;
  /// The buffers whose references are counted, until their last release.
  llvm::DenseMap<Buffer *, llvm::IntrusiveRefCntPtr<Buffer>> counted;
  uint64_t launches = 0;
  /// Grows whenever something happens that a waiting thread could notice.
  uint64_t progress = 0;
  /// Empty until the run fails.
  std::string error;
};

enum class Access { Read, Write, AtomicRead, AtomicWrite };

/// `file:line:column: severity: message`, at the innermost file location of `op`.
std::string locate(mlir::Operation *op, llvm::StringRef severity, const llvm::Twine &message);

class Thread {
public:
  enum class State { Running, Paused, AtBarrier, AtSubgroupOp, LeftBody, Finished, Failed };

  /// `lane` is null for the host's thread.
  Thread(RunState &run, const Function &function, Data arguments, Lane *lane = nullptr);

  LLVM_ATTRIBUTE_ALWAYS_INLINE Datum &operator[](Slot slot) { return slots[slot]; }
  LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t &bits(Slot slot) { return slots[slot].bits; }
  int64_t index(Slot slot) const { return static_cast<int64_t>(slots[slot].bits); }
  Array &array(Slot slot) const { return *slots[slot].array; }
  Sizes indices(llvm::ArrayRef<Slot> from) const;
  Data data(llvm::ArrayRef<Slot> from) const;
  void assign(llvm::ArrayRef<Slot> to, llvm::ArrayRef<Datum> values);

  // Control.

  /// Runs until the thread stops, fails or finishes.
  void resume();
  void stop(State reason);
  void jump(Label label) { next = label->next; }
  /// Runs from `body` until `leaveBody`. Returns false if the thread failed.
  bool runBody(Label body);
  void leaveBody() { state = State::LeftBody; }
  void call(const Function &callee, Data arguments, llvm::ArrayRef<Slot> resultSlots);
  void tailCall(const Function &callee, Data arguments);
  void returnWith(Data values);
  /// The op that is running, or at which the thread stopped.
  mlir::Operation *op() const { return current->op; }
  /// Equal for two moments at which the thread would do the same next.
  llvm::hash_code fingerprint() const;

  // Checks. Each returns whether the thread may go on.

  bool fail(const llvm::Twine &message);
  bool fail(const llvm::Twine &message, mlir::Operation *other, const llvm::Twine &note);
  bool hasFailed() const { return state == State::Failed; }
  bool checkIndex(int64_t index, int64_t size);
  bool checkSizes(llvm::ArrayRef<int64_t> sizes);
  /// A dynamic expected size matches any.
  bool checkShape(llvm::ArrayRef<int64_t> actual, llvm::ArrayRef<int64_t> expected);
  bool checkAlive(const Buffer &buffer);

  // Memory. These return null, false or nothing if the thread failed.

  /// Dense zeros, counted as memory that the run holds.
  ArrayPtr allocate(Element element, llvm::ArrayRef<int64_t> sizes);
  ArrayPtr allocateUnwritten(Element element, llvm::ArrayRef<int64_t> sizes, Buffer::Kind kind);
  ArrayPtr clone(const Array &source);
  bool copy(const Array &from, const Array &to);
  std::optional<int64_t> offsetOf(const Array &array, llvm::ArrayRef<Slot> indices);
  bool load(const Array &array, int64_t offset, Datum &into, Access access = Access::Read);
  bool store(const Array &array, int64_t offset, const Datum &value, Access access = Access::Write);

  RunState &run;
  Lane *const lane;
  State state = State::Paused;
  /// What the outermost function returned.
  Data results;

private:
  struct Frame {
    std::vector<Datum> slots;
    const Instruction *returnTo;
    llvm::ArrayRef<Slot> resultSlots;
  };

  void execute();
  bool failToAllocate(int64_t bytes);
  bool checkAccess(const Array &array, int64_t offset, Access access);

  std::vector<Frame> frames;
  Datum *slots = nullptr;
  const Instruction *current = nullptr, *next = nullptr;
  unsigned bodyDepth = 0;
};

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_THREAD_H
