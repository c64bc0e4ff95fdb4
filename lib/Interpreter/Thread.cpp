#include "Interpreter/Thread.h"

#include "Interpreter/Launch.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek::interp;

static constexpr size_t deepestCalls = 100000;
/// Bodies of array ops, unlike calls, nest on the machine's own stack.
static constexpr unsigned deepestBodies = 2048;

std::string sarek::interp::locate(Operation *op, StringRef severity, const Twine &message) {
  std::string text = (severity + ": " + message).str();
  for (; op; op = op->getParentOp())
    if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
      return (place.getFilename().getValue() + ":" + Twine(place.getLine()) + ":" +
              Twine(place.getColumn()) + ": " + text)
          .str();
  return text;
}

Thread::Thread(RunState &run, const Function &function, Data arguments, Lane *lane)
    : run(run), lane(lane), current(function.entry) {
  call(function, std::move(arguments), {});
}

Sizes Thread::indices(ArrayRef<Slot> from) const {
  Sizes values;
  for (Slot slot : from)
    values.push_back(index(slot));
  return values;
}

Data Thread::data(ArrayRef<Slot> from) const {
  Data values;
  for (Slot slot : from)
    values.push_back(slots[slot]);
  return values;
}

void Thread::assign(ArrayRef<Slot> to, ArrayRef<Datum> values) {
  const Datum *value = values.data();
  for (Slot slot : to)
    slots[slot] = *value++;
}

void Thread::execute() {
  while (state == State::Running) {
    current = next;
    next = current->next;
    current->run(*this);
  }
}

void Thread::resume() {
  state = State::Running;
  execute();
}

void Thread::stop(State reason) {
  if (state != State::Running)
    return;
  if (bodyDepth == 0)
    state = reason;
  else if (reason != State::Paused)
    fail("threads cannot meet inside the body of an array op");
}

bool Thread::runBody(Label body) {
  if (bodyDepth == deepestBodies)
    return fail("array ops are nested more than " + Twine(deepestBodies) + " deep");
  const Instruction *owner = current, *afterOwner = next;
  ++bodyDepth;
  jump(body);
  execute();
  --bodyDepth;
  if (hasFailed())
    return false;
  current = owner;
  next = afterOwner;
  state = State::Running;
  return true;
}

void Thread::call(const Function &callee, Data arguments, ArrayRef<Slot> resultSlots) {
  if (frames.size() == deepestCalls) {
    fail("calls are nested more than " + Twine(deepestCalls) + " deep");
    return;
  }
  frames.push_back({{}, next, resultSlots});
  tailCall(callee, std::move(arguments));
}

void Thread::tailCall(const Function &callee, Data arguments) {
  std::vector<Datum> &frame = frames.back().slots;
  frame.clear();
  frame.resize(callee.slotCount);
  slots = frame.data();
  std::move(arguments.begin(), arguments.end(), slots);
  jump(callee.entry);
}

void Thread::returnWith(Data values) {
  next = frames.back().returnTo;
  ArrayRef<Slot> resultSlots = frames.back().resultSlots;
  frames.pop_back();
  if (frames.empty()) {
    results = std::move(values);
    state = State::Finished;
    ++run.progress;
    return;
  }
  slots = frames.back().slots.data();
  assign(resultSlots, values);
}

llvm::hash_code Thread::fingerprint() const {
  llvm::hash_code hash = llvm::hash_combine(current, state);
  for (const Frame &frame : frames) {
    hash = llvm::hash_combine(hash, frame.returnTo);
    for (const Datum &datum : frame.slots) {
      hash = llvm::hash_combine(hash, datum.bits);
      if (!datum.array)
        continue;
      const Buffer &buffer = *datum.array->buffer;
      hash = buffer.kind == Buffer::Kind::Value
                 ? llvm::hash_combine(hash, StringRef(buffer.bytes, buffer.size))
                 : llvm::hash_combine(hash, &buffer, datum.array->offset);
    }
  }
  return hash;
}

bool Thread::fail(const Twine &message) {
  state = State::Failed;
  run.error = locate(op(), "error", message);
  return false;
}

bool Thread::fail(const Twine &message, Operation *other, const Twine &note) {
  fail(message);
  run.error += "\n" + locate(other, "note", note);
  return false;
}

bool Thread::failToAllocate(int64_t bytes) {
  if (bytes == std::numeric_limits<int64_t>::max())
    return fail("out of memory: the array's size in bytes does not fit in 64 bits");
  return fail("out of memory: cannot allocate " + Twine(bytes) + " bytes");
}

bool Thread::checkIndex(int64_t index, int64_t size) {
  return (index >= 0 && index < size) ||
         fail("index " + Twine(index) + " is out of bounds for size " + Twine(size));
}

bool Thread::checkSizes(ArrayRef<int64_t> sizes) {
  for (int64_t size : sizes)
    if (size < 0)
      return fail("size " + Twine(size) + " is negative");
  return true;
}

bool Thread::checkShape(ArrayRef<int64_t> actual, ArrayRef<int64_t> expected) {
  for (auto [has, wants] : llvm::zip(actual, expected))
    if (has != wants && !ShapedType::isDynamic(wants))
      return fail("arrays have different lengths, " + Twine(has) + " and " + Twine(wants));
  return true;
}

bool Thread::checkAlive(const Buffer &buffer) {
  if (!buffer.freedBy)
    return true;
  if (isa<memref::DeallocOp>(buffer.freedBy))
    return fail("use of a buffer that was freed", buffer.freedBy, "it was freed here");
  return fail("internal error: use of a buffer after its last release", buffer.freedBy,
              "it was released here");
}

ArrayPtr Thread::allocate(Element element, ArrayRef<int64_t> sizes) {
  if (!checkSizes(sizes))
    return nullptr;
  ArrayPtr array = Array::allocate(element, sizes);
  if (!array) {
    failToAllocate(denseBytes(element, sizes));
    return nullptr;
  }
  array->buffer->origin = op();
  if (!lane)
    array->buffer->countIn(run.heap);
  return array;
}

ArrayPtr Thread::allocateUnwritten(Element element, ArrayRef<int64_t> sizes, Buffer::Kind kind) {
  ArrayPtr array = allocate(element, sizes);
  if (!array || !(array->buffer->trackWrites(false) || failToAllocate(array->buffer->size)))
    return nullptr;
  array->buffer->kind = kind;
  return array;
}

ArrayPtr Thread::clone(const Array &source) {
  ArrayPtr array = allocate(source.element, source.sizes);
  return array && copy(source, *array) ? array : nullptr;
}

bool Thread::copy(const Array &from, const Array &to) {
  Buffer &source = *from.buffer, &target = *to.buffer;
  if (!checkAlive(source) || !checkAlive(target) || !checkShape(from.sizes, to.sizes))
    return false;
  if (&source == &target) {
    ArrayPtr apart = clone(from);
    return apart && copy(*apart, to);
  }
  if (lane)
    for (Odometer at(from.sizes); !at.atEnd(); at.advance())
      if (!checkAccess(from, at.offsetIn(from), Access::Read) ||
          !checkAccess(to, at.offsetIn(to), Access::Write))
        return false;
  if (source.written && !target.written) {
    // All that is ever unwritten in the target comes from the source's allocation.
    target.origin = source.origin;
    if (!target.trackWrites(true))
      return failToAllocate(target.size);
  }
  copyElements(from, to);
  ++run.progress;
  return true;
}

std::optional<int64_t> Thread::offsetOf(const Array &array, ArrayRef<Slot> indices) {
  int64_t offset = array.offset;
  const int64_t *size = array.sizes.data(), *stride = array.strides.data();
  for (Slot slot : indices) {
    if (!checkIndex(index(slot), *size++))
      return std::nullopt;
    offset += index(slot) * *stride++;
  }
  return offset;
}

bool Thread::checkAccess(const Array &array, int64_t offset, Access access) {
  Buffer &buffer = *array.buffer;
  if (buffer.kind == Buffer::Kind::Value)
    return true;
  if (!checkAlive(buffer))
    return false;
  return !lane || buffer.kind == Buffer::Kind::Private ||
         lane->launch.checkAccess(*lane, buffer, offset, array.element.bytes, access);
}

bool Thread::load(const Array &array, int64_t offset, Datum &into, Access access) {
  if (!checkAccess(array, offset, access))
    return false;
  const Buffer &buffer = *array.buffer;
  if (buffer.written && std::memchr(buffer.written + offset, 0, array.element.bytes))
    return fail("read of unwritten memory, at byte " + Twine(offset) + " of its buffer",
                buffer.origin, "the memory was allocated here");
  into = array.element.read(buffer.bytes + offset);
  return true;
}

bool Thread::store(const Array &array, int64_t offset, const Datum &value, Access access) {
  if (!checkAccess(array, offset, access))
    return false;
  const Buffer &buffer = *array.buffer;
  if (buffer.written)
    std::memset(buffer.written + offset, 1, array.element.bytes);
  const void *bytes = value.array ? static_cast<const void *>(value.array->address()) : &value.bits;
  if (std::memcmp(buffer.bytes + offset, bytes, array.element.bytes) != 0) {
    array.element.write(buffer.bytes + offset, value);
    ++run.progress;
  }
  return true;
}
