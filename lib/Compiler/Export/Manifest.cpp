#include "Compiler/Export/Manifest.h"

#include "Compiler/Export/Entries.h"
#include "Conversion/Flatten/View.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/Types.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;
namespace json = llvm::json;

Json::Json(const json::Value &value) : text(llvm::formatv("{0}", value)) {}

Json::Json(StringRef string)
    : Json(json::Value(json::isUTF8(string) ? string.str() : json::fixUTF8(string))) {}

Json::Json(Type type)
    : Json(TypeSwitch<Type, std::string>(type)
               .Case<RecordType, VariantType>([](auto named) { return named.getName().str(); })
               .Default([](Type scalar) { return llvm::formatv("{0}", scalar).str(); })) {}

Json::Json(ArrayRef<std::string> parts, StringRef brackets, bool isTall) {
  std::string inside = llvm::join(parts, isTall ? ",\n" : ", ");
  text = brackets.front();
  for (char letter : isTall ? "\n" + inside : inside)
    text += letter == '\n' ? "\n  " : std::string(1, letter);
  text += (isTall ? "\n" : "") + brackets.drop_front().str();
}

Json Json::object(ArrayRef<Member> members) {
  auto parts = llvm::map_to_vector(members, [](const Member &member) {
    return Json(member.first).text + ": " + member.second.text;
  });
  return {parts, "{}", llvm::any_of(parts, [](StringRef part) { return part.contains('\n'); })};
}

Json Json::array(ArrayRef<Json> items) {
  auto parts = llvm::map_to_vector(items, [](const Json &item) { return item.text; });
  return {parts, "[]", !parts.empty() && parts.front().starts_with('{')};
}

namespace {

using Steps = std::vector<Json>;

class FunctionWriter {
public:
  FunctionWriter(func::FuncOp function, TypeRange resultTypes,
                 const DenseSet<Location> &writtenKernels)
      : function(function), resultTypes(resultTypes), writtenKernels(writtenKernels) {}

  Json write(ArrayRef<SourceName> arguments) {
    std::vector<Json::Member> members = {{"name", exportedName(function)},
                                         {"arguments", describeArguments(arguments)}};
    nameBuffers();
    function.walk([&](gpu::LaunchFuncOp launch) { nameKernelArguments(launch); });

    Steps steps = stepsOf(function.front());
    Json results = describeResults(steps);
    if (obstacle) {
      emitWarning(obstacle->getLoc())
          << "a manifest has no step for '" << obstacle->getName() << "' on the host, so it lists "
          << "the kernels of @" << exportedName(function) << " but not how to launch them";
    } else {
      members.emplace_back("steps", Json::array(steps));
      members.emplace_back("results", results);
    }
    return Json::object(members);
  }

private:
  /// Deals flat values out to the source's types. An array, or an aggregate, is a buffer and its
  /// sizes; an aggregate adds one for its words.
  template <typename Visit>
  static void forEachValue(TypeRange types, ValueRange flat, Visit visit) {
    for (auto [number, type] : llvm::enumerate(types)) {
      auto array = dyn_cast<ShapedType>(type);
      size_t rank = array ? array.getRank() : 0;
      visit(number, type, flat.front(), flat.slice(1, rank));
      flat = flat.drop_front(1 + rank + isAggregate(getElementTypeOrSelf(type)));
    }
  }

  static Json describeValue(Json::Member first, Type type, Value value, ArrayRef<Json> shape) {
    std::vector<Json::Member> members = {first, {"type", getElementTypeOrSelf(type)}};
    if (isa<MemRefType>(value.getType()))
      members.emplace_back("shape", Json::array(shape));
    return Json::object(members);
  }

  Json describeArguments(ArrayRef<SourceName> arguments) {
    std::vector<Json> described;
    auto types = llvm::map_to_vector(arguments, [](const SourceName &from) { return from.type; });
    auto names = llvm::map_to_vector(
        arguments, [&](const SourceName &from) { return taken.claim(from.name); });
    forEachValue(
        types, function.getArguments(),
        [&](size_t number, Type type, Value value, ValueRange sizes) {
          sources[value] = {names[number], type};
          std::vector<Json> shape;
          for (auto [dimension, size] : llvm::enumerate(sizes)) {
            auto array = cast<ShapedType>(type);
            sources[size].name = taken.claim(names[number] + View::sizeSuffix(array, dimension));
            shape.push_back(array.isDynamicDim(dimension) ? Json(sources[size].name)
                                                          : Json(array.getDimSize(dimension)));
          }
          described.push_back(describeValue({"name", names[number]}, type, value, shape));
        });
    return Json::array(described);
  }

  Json describeResults(Steps &steps) {
    std::vector<Json> described;
    forEachValue(resultTypes, function.front().getTerminator()->getOperands(),
                 [&](size_t, Type type, Value value, ValueRange sizes) {
                   described.push_back(describeValue({"value", operand(value, steps)}, type, value,
                                                     operands(sizes, steps)));
                 });
    return Json::array(described);
  }

  static Value rootOf(Value value) {
    while (isa_and_present<memref::CastOp, ReinterpretOp>(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    return value;
  }

  void nameBuffers() {
    DenseMap<Value, Type> returned;
    forEachValue(
        resultTypes, function.front().getTerminator()->getOperands(),
        [&](size_t, Type type, Value value, ValueRange) { returned[rootOf(value)] = type; });
    function.walk([&](AllocOp buffer) {
      SourceName source = SourceName::of(buffer);
      if (source.name.empty())
        source = {returned.contains(buffer) ? "result" : "scratch", returned.lookup(buffer)};
      sources[buffer] = {taken.claim(source.name), source.type};
    });
  }

  void nameKernelArguments(gpu::LaunchFuncOp launch) {
    auto kernel = SymbolTable::lookupNearestSymbolFrom<gpu::GPUFuncOp>(launch, launch.getKernel());
    for (auto [argument, passed] : llvm::zip(kernel.getArguments(), launch.getKernelOperands())) {
      SourceName source = sources.lookup(rootOf(passed));
      if (source.name.empty())
        source.name = passed.getType().isIndex() ? "count" : "value";
      // One that a schedule made may have the location of a value that it is only derived from.
      if (!writtenKernels.contains(kernel.getLoc()) || SourceName::of(argument).name.empty())
        source.giveTo(argument);
    }
  }

  /// A name, or a number.
  Json operand(Value value, Steps &steps) {
    value = rootOf(value);
    APInt integer;
    APFloat real(0.0);
    if (matchPattern(value, m_ConstantInt(&integer)))
      return integer.getBitWidth() == 1 ? int64_t{integer.isOne()} : integer.getSExtValue();
    if (!matchPattern(value, m_ConstantFloat(&real)))
      return nameOf(value);
    if (real.isFinite() && !real.isNegZero())
      return json::Value(real.convertToDouble());
    // JSON has no word for these.
    std::string name = taken.claim("special");
    steps.push_back(let(name, value.getType(), "bitcast", {real.bitcastToAPInt().getSExtValue()}));
    return name;
  }

  std::vector<Json> operands(ValueRange values, Steps &steps) {
    std::vector<Json> all;
    for (Value value : values)
      all.push_back(operand(value, steps));
    return all;
  }

  std::string nameOf(Value value) {
    std::string &name = sources[value].name;
    if (name.empty())
      name = taken.claim("v" + std::to_string(temporaries++));
    return name;
  }

  static Json let(StringRef name, Type type, StringRef op, ArrayRef<Json> of) {
    return Json::object(
        {{"let", name}, {"type", getElementTypeOrSelf(type)}, {"op", op}, {"of", Json::array(of)}});
  }

  Steps stepsOf(Block &block) {
    Steps steps;
    for (Operation &op : block.without_terminator())
      if (!isa<arith::ConstantOp, memref::CastOp, ReinterpretOp, RetainOp, ReleaseOp>(op) &&
          !isOpTriviallyDead(&op) && !addStep(&op, steps) && !obstacle)
        obstacle = &op;
    return steps;
  }

  bool addStep(Operation *op, Steps &steps) {
    auto add = [&](ArrayRef<Json::Member> members) {
      steps.push_back(Json::object(members));
      return true;
    };
    auto define = [&](Value value, StringRef name, ValueRange from) {
      steps.push_back(let(nameOf(value), value.getType(), name, operands(from, steps)));
      return true;
    };
    auto list = [&](ValueRange values) { return Json::array(operands(values, steps)); };

    return TypeSwitch<Operation *, bool>(op)
        .Case([&](AllocOp buffer) {
          return !buffer.getContents() &&
                 add({{"allocate", nameOf(buffer)},
                      {"type", buffer.getType().getElementType()},
                      {"count", operand(buffer.getDynamicSizes().front(), steps)},
                      {"zeroed", buffer.getZeroed()}});
        })
        .Case([&](gpu::LaunchFuncOp launch) {
          return add({{"launch", launch.getKernelName().getValue()},
                      {"grid",
                       list({launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ()})},
                      {"arguments", list(launch.getKernelOperands())}});
        })
        .Case([&](AssertOp check) {
          return add({{"require", operand(check.getCondition(), steps)},
                      {"message", check.getMessage()},
                      {"details", list(check.getDetails())}});
        })
        .Case([&](scf::IfOp branch) {
          Steps then = stepsOf(*branch.thenBlock());
          Steps otherwise = branch.elseBlock() ? stepsOf(*branch.elseBlock()) : Steps();
          add({{"if", operand(branch.getCondition(), steps)},
               {"then", Json::array(then)},
               {"else", Json::array(otherwise)}});
          for (OpResult result : branch->getResults())
            define(result, "select",
                   {branch.getCondition(), branch.thenYield().getOperand(result.getResultNumber()),
                    branch.elseYield().getOperand(result.getResultNumber())});
          return true;
        })
        .Case([&](memref::LoadOp load) { return define(load, "load", op->getOperands()); })
        .Case<arith::CmpIOp, arith::CmpFOp>([&](auto compare) {
          StringRef kind = op->getName().stripDialect();
          return define(compare, (kind + " " + stringifyEnum(compare.getPredicate())).str(),
                        op->getOperands());
        })
        .Case([&](arith::MulUIExtendedOp product) {
          return define(product.getLow(), "muli", op->getOperands()) &&
                 define(product.getHigh(), "mului_high", op->getOperands());
        })
        .Default([&](Operation *) {
          return isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
                 op->getNumResults() == 1 &&
                 define(op->getResult(0), op->getName().stripDialect(), op->getOperands());
        });
  }

  func::FuncOp function;
  TypeRange resultTypes;
  const DenseSet<Location> &writtenKernels;
  NameSet taken;
  DenseMap<Value, SourceName> sources;
  unsigned temporaries = 0;
  /// The first op that no step can stand for.
  Operation *obstacle = nullptr;
};

} // namespace

Json sarek::describeFunction(func::FuncOp function, ArrayRef<SourceName> arguments,
                             TypeRange results, const DenseSet<Location> &writtenKernels) {
  return FunctionWriter(function, results, writtenKernels).write(arguments);
}
