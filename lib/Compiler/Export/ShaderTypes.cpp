#include "Compiler/Export/ShaderTypes.h"

#include "Compiler/Export/Names.h"
#include "Conversion/ToSPIRV/Module.h"
#include "Sarek/IR/Layout.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

using spirv::PointerType;
using spirv::StructType;

static std::optional<int64_t> constantOf(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)))
    return std::nullopt;
  return number.getSExtValue();
}

static Value constantLike(Emitter &e, Value value, int64_t number) {
  return e.make<spirv::ConstantOp>(value.getType(), e.getIntegerAttr(value.getType(), number));
}

namespace {

/// Takes the position of a word apart, into that of its record and its field.
class Positions {
public:
  explicit Positions(int64_t fields) : fields(fields) {}

  std::optional<int64_t> fieldOf(Value position) const {
    if (std::optional<int64_t> number = constantOf(position))
      return llvm::mod(*number, fields);
    Operation *op = position.getDefiningOp();
    if (fields == 1 || (isa_and_present<spirv::IMulOp>(op) && wholeFactorOf(op)))
      return 0;
    if (isa_and_present<spirv::UConvertOp, spirv::SConvertOp>(op))
      return fieldOf(op->getOperand(0));
    // A thread that has failed a check is sent to position 0, where any field will do.
    if (isa_and_present<spirv::SelectOp>(op))
      for (unsigned side : {1, 2})
        if (constantOf(op->getOperand(side)) == 0)
          return fieldOf(op->getOperand(3 - side));
    if (!isa_and_present<spirv::IAddOp>(op))
      return std::nullopt;
    std::optional<int64_t> left = fieldOf(op->getOperand(0)), right = fieldOf(op->getOperand(1));
    return left && right && *left + *right < fields ? std::optional(*left + *right) : std::nullopt;
  }

  /// Of a position whose field is known.
  Value recordOf(Value position) {
    if (fields == 1)
      return position;
    if (Value known = records.lookup(position))
      return known;
    Value record = divide(position);
    return records[position] = record;
  }

private:
  /// The factor of a product that is a number of whole records.
  std::optional<unsigned> wholeFactorOf(Operation *product) const {
    for (unsigned side : {1, 0})
      if (Value factor = product->getOperand(side);
          !factor.getDefiningOp<spirv::SelectOp>() && fieldOf(factor) == 0)
        return side;
    return std::nullopt;
  }

  Value divide(Value position) {
    Operation *op = position.getDefiningOp();
    Emitter e(op);
    if (std::optional<int64_t> number = constantOf(position))
      return constantLike(e, position, llvm::divideFloorSigned(*number, fields));
    if (isa<spirv::IMulOp>(op) && constantOf(op->getOperand(1)) == fields)
      return op->getOperand(0);

    Values operands = op->getOperands();
    for (auto [side, operand] : llvm::enumerate(operands))
      if (isa<spirv::IMulOp>(op) ? wholeFactorOf(op) == side : !operand.getType().isInteger(1))
        operand = recordOf(operand);
    if (isa<spirv::IAddOp>(op) && constantOf(operands[1]) == 0)
      return operands[0];
    // The fields of one record then share one index.
    auto key = std::pair(op->getName(), operands);
    for (auto &[seen, copy] : copies)
      if (seen == key && copy.getType() == position.getType() &&
          copy.getParentBlock() == op->getBlock() && copy.getDefiningOp()->isBeforeInBlock(op))
        return copy;
    Operation *copy = e.clone(*op);
    copy->setOperands(operands);
    return copies.emplace_back(key, copy->getResult(0)).second;
  }

  int64_t fields;
  DenseMap<Value, Value> records;
  std::vector<std::pair<std::pair<OperationName, Values>, Value>> copies;
};

/// A global variable, and all that reaches into it.
struct Array {
  spirv::GlobalVariableOp variable;
  SmallVector<spirv::AddressOfOp> addresses;
};

} // namespace

/// Two structs with the same members are one type, unless they have names.
static StructType distinctStruct(const Twine &name, ArrayRef<Type> members,
                                 ArrayRef<uint32_t> offsets) {
  auto literal = StructType::get(members, offsets);
  auto type = StructType::getIdentified(literal.getContext(),
                                        llvm::formatv("{0} {1}", name, Type(literal)).str());
  (void)type.trySetBody(members, offsets);
  return type;
}

static void retypeAccess(spirv::AccessChainOp access, Type field, Value record, int64_t number) {
  Emitter e(access);
  access.getIndicesMutable()
      .slice(access.getIndices().size() - 1, 1)
      .assign(Values{record, constantLike(e, record, number)});
  auto word = cast<PointerType>(access.getType());
  if (word.getPointeeType() == field)
    return;
  access.getResult().setType(PointerType::get(field, word.getStorageClass()));
  for (Operation *user : access->getUsers()) {
    e.setInsertionPoint(user);
    if (auto store = dyn_cast<spirv::StoreOp>(user)) {
      store.getValueMutable().set(e.fold<spirv::BitcastOp>(field, store.getValue()));
      continue;
    }
    Value loaded = user->getResult(0);
    loaded.setType(field);
    e.setInsertionPointAfter(user);
    auto bits = e.make<spirv::BitcastOp>(word.getPointeeType(), loaded);
    loaded.replaceAllUsesExcept(bits, bits);
  }
}

/// The struct, once the accesses use it; or null.
static StructType accessAsStructs(const Array &array, RecordType record) {
  uint64_t wordBytes = alignOf(record);
  SmallVector<Type> fields;
  SmallVector<uint32_t> offsets;
  bool hasVariant =
      record.walk([](VariantType) { return WalkResult::interrupt(); }).wasInterrupted();
  for (const NamedScalar &field : scalarsOf(record, "")) {
    if (hasVariant || sizeOf(field.type) != wordBytes)
      return nullptr;
    offsets.push_back(fields.size() * wordBytes);
    fields.push_back(field.type.isInteger(1) ? IntegerType::get(record.getContext(), 8)
                                             : typeInSpirv(field.type));
  }

  Positions positions(std::ssize(fields));
  SmallVector<std::pair<spirv::AccessChainOp, int64_t>> accesses;
  for (spirv::AddressOfOp address : array.addresses)
    for (Operation *user : address->getUsers()) {
      auto access = dyn_cast<spirv::AccessChainOp>(user);
      auto field = access ? positions.fieldOf(access.getIndices().back()) : std::nullopt;
      if (!field ||
          llvm::any_of(access->getUsers(),
                       [](Operation *op) { return !isa<spirv::LoadOp, spirv::StoreOp>(op); }) ||
          !cast<PointerType>(access.getType()).getPointeeType().isInteger(8 * wordBytes))
        return nullptr;
      accesses.emplace_back(access, *field);
    }
  for (auto [access, field] : accesses)
    retypeAccess(access, fields[field], positions.recordOf(access.getIndices().back()), field);
  return distinctStruct(llvm::formatv("{0}", Type(record)), fields, offsets);
}

/// Code that never runs may have a constant position outside its array, which compilers refuse.
static void clampConstantPositions(const Array &array) {
  auto sized = dyn_cast<spirv::ArrayType>(
      cast<PointerType>(array.addresses.front()->getResult(0).getType()).getPointeeType());
  int64_t size = sized ? sized.getNumElements() : INT32_MAX;
  for (spirv::AddressOfOp address : array.addresses)
    for (Operation *user : address->getUsers()) {
      OpOperand &position = user->getOpOperands().back();
      if (int64_t at = constantOf(position.get()).value_or(0);
          isa<spirv::AccessChainOp>(user) && (at < 0 || at >= size)) {
        Emitter e(user);
        position.set(constantLike(e, position.get(), 0));
      }
    }
}

static void declareStruct(Array &array, RecordType record) {
  if (array.addresses.empty())
    return;
  clampConstantPositions(array);
  auto pointer = cast<PointerType>(array.variable.getType());
  Type type = pointer.getPointeeType();
  if (auto shared = dyn_cast<spirv::ArrayType>(type)) {
    if (StructType element = record ? accessAsStructs(array, record) : nullptr)
      type = spirv::ArrayType::get(element, shared.getNumElements() / element.getNumElements());
  } else if (auto block = dyn_cast<StructType>(type);
             block && isa<spirv::RuntimeArrayType>(block.getElementType(0))) {
    Type data = block.getElementType(0);
    if (StructType element = record ? accessAsStructs(array, record) : nullptr)
      data = spirv::RuntimeArrayType::get(element, sizeOf(record));
    type = distinctStruct(array.variable.getSymName(), data, 0);
  }
  pointer = PointerType::get(type, pointer.getStorageClass());
  array.variable.setType(pointer);
  for (spirv::AddressOfOp address : array.addresses)
    address.getResult().setType(pointer);
}

void sarek::declareStructs(Operation *module, const RecordArrays &records) {
  llvm::MapVector<StringRef, Array> arrays;
  module->walk([&](spirv::GlobalVariableOp op) { arrays[op.getSymName()].variable = op; });
  module->walk([&](spirv::AddressOfOp op) { arrays[op.getVariable()].addresses.push_back(op); });
  for (auto &[name, array] : arrays)
    declareStruct(array, records.lookup(name));

  module->walk([](spirv::BitcastOp outer) {
    auto inner = outer.getOperand().getDefiningOp<spirv::BitcastOp>();
    if (inner && inner.getOperand().getType() == outer.getType())
      outer.replaceAllUsesWith(inner.getOperand());
  });
  module->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumResults() == 1 && op->getNumRegions() == 0 && op->use_empty() &&
        isMemoryEffectFree(op))
      op->erase();
  });
}

/// `word` is what an `i64` becomes, outside buffers.
static Type narrowed(Type type, Type word) {
  return TypeSwitch<Type, Type>(type)
      .Case([&](PointerType pointer) {
        bool isBuffer = pointer.getStorageClass() == spirv::StorageClass::StorageBuffer;
        return PointerType::get(
            narrowed(pointer.getPointeeType(), isBuffer ? VectorType::get(2, word) : word),
            pointer.getStorageClass());
      })
      .Case([&](spirv::RuntimeArrayType array) {
        return spirv::RuntimeArrayType::get(narrowed(array.getElementType(), word),
                                            array.getArrayStride());
      })
      .Case([&](spirv::ArrayType array) {
        return spirv::ArrayType::get(narrowed(array.getElementType(), word),
                                     array.getNumElements());
      })
      .Case([&](StructType block) {
        SmallVector<Type> members;
        SmallVector<uint32_t> offsets;
        for (auto [number, member] : llvm::enumerate(block.getElementTypes())) {
          members.push_back(narrowed(member, word));
          offsets.push_back(block.getMemberOffset(number));
        }
        return StructType::get(members, offsets);
      })
      .Default(type.isInteger(64) ? word : type);
}

/// Makes an access to an index in a buffer move both of its words.
static void accessPair(Operation *access) {
  Type pair = cast<PointerType>(access->getOperand(0).getType()).getPointeeType();
  Value index = isa<spirv::LoadOp>(access) ? access->getResult(0) : access->getOperand(1);
  if (index.getType() == pair)
    return;
  Emitter e(access);
  if (isa<spirv::StoreOp>(access)) {
    Value sign = e.make<spirv::ShiftRightArithmeticOp>(index, constantLike(e, index, 31));
    return access->setOperand(1, e.make<spirv::CompositeConstructOp>(pair, Values{index, sign}));
  }
  index.setType(pair);
  e.setInsertionPointAfter(access);
  auto low = e.make<spirv::CompositeExtractOp>(index, ArrayRef<int32_t>{0});
  index.replaceAllUsesExcept(low, low);
}

LogicalResult sarek::narrowIndices(Operation *module) {
  Type word = IntegerType::get(module->getContext(), 32);
  WalkResult result = module->walk([&](Operation *op) -> WalkResult {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          argument.setType(narrowed(argument.getType(), word));
    if (auto variable = dyn_cast<spirv::GlobalVariableOp>(op))
      variable.setType(narrowed(variable.getType(), word));
    if (auto constant = dyn_cast<spirv::ConstantOp>(op);
        constant && constant.getType().isInteger(64)) {
      int64_t number = constantOf(constant).value_or(0);
      if (!llvm::isInt<32>(number))
        return emitError(op->getLoc()) << "HLSL export cannot express the index " << number
                                       << ": it has only types of 32 bits";
      constant.setValueAttr(Builder(op).getI32IntegerAttr(static_cast<int32_t>(number)));
    }
    for (Value value : op->getResults())
      value.setType(narrowed(value.getType(), word));
    return WalkResult::advance();
  });
  module->walk([](Operation *op) {
    if (isa<spirv::LoadOp, spirv::StoreOp>(op))
      accessPair(op);
    else if (isa<spirv::UConvertOp, spirv::SConvertOp>(op) &&
             op->getOperand(0).getType() == op->getResult(0).getType())
      replaceOp(op, op->getOperand(0));
  });
  return failure(result.wasInterrupted());
}
