#include "Interpreter/Decoder.h"

#include "Sarek/IR/AggregateOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace sarek::interp;

Function &Program::add(FunctionOpInterface op) {
  Function *&function = known[op];
  if (!function)
    function = &functions.emplace_back(op, Function()).second;
  return *function;
}

const Function &Program::lookUp(Operation *user, SymbolRefAttr name) {
  return add(symbols.lookupNearestSymbolFrom<FunctionOpInterface>(user, name));
}

LogicalResult Program::decode(FunctionOpInterface entry) {
  add(entry);
  // Decoding a function adds those that it calls.
  for (size_t done = 0; done < functions.size(); ++done)
    if (failed(Decoder(*this, functions[done].second).decodeFunction(functions[done].first)))
      return failure();
  return success();
}

ArrayPtr Source::takeToUpdate(Thread &thread) const {
  ArrayPtr array = take(thread).array;
  bool isUnique = array->UseCount() == 1 && array->buffer->UseCount() == 1 && array->isDense();
  return isUnique ? array : thread.clone(*array);
}

Data sarek::interp::takeAll(Thread &thread, ArrayRef<Source> sources) {
  Data values;
  for (const Source &source : sources)
    values.push_back(source.take(thread));
  return values;
}

void Decoder::reject(const Twine &reason) {
  if (!std::exchange(hasFailed, true))
    emitError(currentOp->getLoc(), reason);
}

bool Decoder::checkTypes(TypeRange types) {
  for (Type type : types) {
    auto vector = dyn_cast<VectorType>(type);
    bool isKnownArray = isa<RankedTensorType, MemRefType>(type) || (vector && !vector.isScalable());
    if (isElement(isKnownArray ? cast<ShapedType>(type).getElementType() : type))
      continue;
    std::string name;
    llvm::raw_string_ostream(name) << type;
    reject("the interpreter does not know the type '" + name + "'");
  }
  return !hasFailed;
}

LogicalResult Decoder::decodeFunction(FunctionOpInterface op) {
  currentOp = op;
  if (op.isExternal())
    reject("function '" + op.getName() + "' has no body");
  if (!checkTypes(op.getArgumentTypes()))
    return failure();
  slots(op.getArguments());
  place(function.entry = newLabel());
  for (Operation &inner : op.front())
    decodeOp(inner);
  return failure(hasFailed);
}

void Decoder::decodeOp(Operation &op) {
  Operation *outer = std::exchange(currentOp, &op);
  if (checkTypes(op.getResultTypes()) && !decodeElementwiseOp(*this, &op) &&
      !decodeControlOp(*this, &op) && !decodeValueOp(*this, &op) && !decodeViewOp(*this, &op) &&
      !decodeArrayOp(*this, &op) && !decodeBufferOp(*this, &op) && !decodeKernelOp(*this, &op) &&
      !decodeAggregateOp(*this, &op) && !decodeMovingOp(*this, &op))
    reject("the interpreter does not know the op '" + op.getName().getStringRef() + "'");
  currentOp = outer;
}

void Decoder::decodeBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    decodeOp(op);
}

void Decoder::decodeBranch(Region &region, Label end) {
  if (!region.empty()) {
    decodeBlock(region.front());
    emitAssign(region.getParentOp()->getResults(), region.front().getTerminator()->getOpOperands());
  }
  emitJump(end);
}

Label Decoder::decodeApart(llvm::iterator_range<Block::iterator> ops, ValueRange arguments) {
  Label entry = newLabel();
  Instruction *outer = std::exchange(last, entry);
  // A body may state sizes that the types of its op's inputs leave open.
  for (Value argument : arguments)
    if (auto type = dyn_cast<ShapedType>(argument.getType()))
      emit([array = slot(argument), shape = type.getShape()](Thread &t) {
        t.checkShape(t.array(array).sizes, shape);
      });
  for (Operation &op : ops)
    decodeOp(op);
  emit([](Thread &t) { t.leaveBody(); });
  last = outer;
  return entry;
}

Body Decoder::decodeBody(Region &region) {
  Block &block = region.front();
  return {decodeApart(block.without_terminator(), block.getArguments()),
          slots(block.getArguments()), slots(block.getTerminator()->getOperands())};
}

Slot Decoder::slot(Value value) {
  auto [entry, isNew] = slotOf.try_emplace(value, function.slotCount);
  function.slotCount += isNew;
  return entry->second;
}

Slots Decoder::slots(ValueRange values) {
  Slots result;
  for (Value value : values)
    result.push_back(slot(value));
  return result;
}

Slots Decoder::slots(ArrayRef<OpFoldResult> indices) {
  Slots result;
  for (OpFoldResult index : indices) {
    if (auto value = dyn_cast<Value>(index)) {
      result.push_back(slot(value));
      continue;
    }
    result.push_back(function.slotCount++);
    emit([to = result.back(), bits = bitsOf(cast<Attribute>(index))](Thread &t) {
      t.bits(to) = bits;
    });
  }
  return result;
}

Slots Decoder::sizes(ShapedType type, ValueRange dynamicSizes) {
  return slots(getMixedValues(type.getShape(), dynamicSizes, type.getContext()));
}

bool sarek::interp::isBranching(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, MatchOp>(op);
}

/// Whether nothing can read the value again before it is next defined.
static bool isLastUse(OpOperand &operand) {
  Value value = operand.get();
  for (Operation *user = operand.getOwner();; user = user->getParentOp()) {
    Block *block = user->getBlock();
    for (OpOperand &other : value.getUses()) {
      Operation *peer = block->findAncestorOpInBlock(*other.getOwner());
      if (peer && &other != &operand && (peer == operand.getOwner() || user->isBeforeInBlock(peer)))
        return false;
    }
    if (block == value.getParentBlock())
      return true;
    if (!isBranching(user->getParentOp()))
      return false;
  }
}

Source Decoder::source(OpOperand &operand) {
  return {slot(operand.get()), isa<TensorType>(operand.get().getType()) && isLastUse(operand)};
}

Sources Decoder::sources(MutableArrayRef<OpOperand> operands) {
  Sources result;
  for (OpOperand &operand : operands)
    result.push_back(source(operand));
  return result;
}

void Decoder::emitAssign(ValueRange to, MutableArrayRef<OpOperand> from) {
  if (to.size() == 1)
    emit([to = slot(to[0]), from = source(from[0])](Thread &t) { t[to] = from.take(t); });
  else if (!to.empty())
    emit([to = slots(to), from = sources(from)](Thread &t) { t.assign(to, takeAll(t, from)); });
}

void Decoder::emitLoad(Value result, Value array, Slots indices) {
  emit([to = slot(result), from = slot(array), indices](Thread &t) {
    if (std::optional<int64_t> offset = t.offsetOf(t.array(from), indices))
      t.load(t.array(from), *offset, t[to]);
  });
}

void Decoder::emitJump(Label label) {
  emit([=](Thread &t) { t.jump(label); });
}

Instruction *Decoder::own(Instruction *instruction) {
  instruction->op = currentOp;
  return function.instructions.emplace_back(instruction).get();
}

void Decoder::place(Instruction *instruction) {
  if (last)
    last->next = instruction;
  last = instruction;
}
