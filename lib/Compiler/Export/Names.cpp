#include "Compiler/Export/Names.h"

#include "Dialect/Transforms/ScalarForm.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sarek;

SourceName SourceName::of(Value value) {
  Location location = value.getLoc();
  auto named = dyn_cast<NameLoc>(location);
  if (!named)
    return {};
  auto typed = dyn_cast<FusedLocWith<TypeAttr>>(named.getChildLoc());
  return {named.getName().str(), typed ? typed.getMetadata().getValue() : Type()};
}

void SourceName::giveTo(Value value) const {
  Location place = value.getLoc();
  if (auto inText = place->findInstanceOf<FileLineColRange>())
    place = inText;
  if (type)
    place = FusedLoc::get(value.getContext(), ArrayRef(place), TypeAttr::get(type));
  value.setLoc(NameLoc::get(StringAttr::get(value.getContext(), name), place));
}

/// The location of an argument is its `%`, and that of an op follows its `%name =`.
static StringRef nameInText(Value value, ArrayRef<StringRef> lines, StringRef file) {
  auto place = dyn_cast<FileLineColRange>(value.getLoc());
  if (!place || place.getFilename() != file || place.getStartLine() - 1 >= lines.size())
    return {};
  StringRef line = lines[place.getStartLine() - 1];
  size_t start = place.getStartColumn() - 1;
  if (isa<OpResult>(value))
    start = line.take_front(start).rfind('%');
  line = line.substr(start);
  if (!line.consume_front("%"))
    return {};
  return line.take_while([](char c) { return llvm::isAlnum(c) || StringRef("$._-").contains(c); });
}

void sarek::recoverNames(ModuleOp module, llvm::MemoryBufferRef text) {
  SmallVector<StringRef> lines;
  text.getBuffer().split(lines, '\n');
  auto recover = [&](Value value, const Twine &otherwise) {
    std::string name = SourceName::of(value).name;
    if (name.empty())
      name = nameInText(value, lines, text.getBufferIdentifier());
    bool isNumber = llvm::all_of(name, llvm::isDigit);
    SourceName{isNumber ? otherwise.str() : name, value.getType()}.giveTo(value);
  };
  module.walk([&](Operation *op) {
    if (isa<SharedOp, memref::AllocaOp, memref::AllocOp>(op))
      recover(op->getResult(0), "array");
    if (auto function = dyn_cast<FunctionOpInterface>(op); function && !function.isExternal())
      for (BlockArgument argument : function.getArguments())
        recover(argument, "arg" + Twine(argument.getArgNumber()));
  });
}

SmallVector<NamedScalar> sarek::scalarsOf(Type type, StringRef name) {
  SmallVector<NamedScalar> scalars;
  auto within = [&](StringRef part) {
    return name.empty() ? part.str() : (name + "_" + part).str();
  };
  if (auto record = dyn_cast<RecordType>(type)) {
    for (auto [field, fieldType] : llvm::zip(record.getFieldNames(), record.getFieldTypes()))
      scalars.append(scalarsOf(fieldType, within(record.isTuple() && !name.empty()
                                                     ? field.strref().drop_front()
                                                     : field.strref())));
  } else if (isa<VariantType>(type)) {
    ScalarForms forms;
    for (auto [number, scalar] : llvm::enumerate(forms.typesOf(type)))
      scalars.push_back({within(number ? "payload" + std::to_string(number - 1) : "tag"), scalar});
  } else {
    scalars.push_back({name.str(), type});
  }
  return scalars;
}

std::string NameSet::claim(StringRef wanted) {
  std::string name = wanted.str();
  for (unsigned number = 1; !taken.insert(name).second; ++number)
    name = (wanted.rtrim('_') + "_" + Twine(number)).str();
  return name;
}

/// The keywords and built-in names of the three languages, and of C++, on which MSL rests. One list
/// serves all, so that a kernel has the same names in each.
static bool isReserved(StringRef name) {
  static constexpr StringLiteral words =
      " active alignas alignof and and_eq array asm asm_fragment assert atomic attribute auto"
      " bitand bitor break buffer case cast catch cbuffer centroid class coherent column_major"
      " common compile compile_fragment compl compute concept const const_cast constant consteval"
      " constexpr constinit continue decltype default define defined delete device devicecoherent"
      " discard do dynamic_cast else enum explicit export extern external false filter flat for"
      " fragment friend fxgroup globallycoherent goto groupshared highp if in indices inline inout"
      " input interface invariant kernel layout line lineadj linear lowp main matrix mediump metal"
      " mutable namespace new noexcept noinline nointerpolation nonprivate noperspective not not_eq"
      " nullptr operator or or_eq out output override packed packoffset partition pass patch"
      " payload pixelfragment point precise precision primitives private protected ptrdiff_t public"
      " queuefamilycoherent ray_data readonly register reinterpret_cast requires resource restrict"
      " return row_major sample shadercallcoherent shared signed simd size_t sizeof smooth snorm"
      " stateblock stateblock_state static static_assert static_cast string struct subgroupcoherent"
      " subroutine superp switch tbuffer technique technique10 technique11 template this thread"
      " thread_local threadgroup threadgroup_imageblock throw triangle triangleadj true try typedef"
      " typeid typename uniform union unorm unsigned using varying vector vertex vertexfragment"
      " vertices virtual void volatile while workgroupcoherent writeonly xor xor_eq"
      " BlendState Buffer ByteAddressBuffer CompileShader ConstantBuffer DepthStencilState"
      " DepthStencilView INFINITY InputPatch MAXFLOAT NAN NULL OutputPatch RasterizerState"
      " RenderTargetView SubpassInput SubpassInputMS ";
  static const llvm::Regex families(
      "^((packed_|min1[026])?u?(bool|char|short|int|long|half|b?float|double|dword|fixed)"
      "([0-9]+(x[0-9])?(_t[0-9x]*)?)?|[a-z]?[0-9]*(vec|mat)[0-9](x[0-9])?|vec|atomic_[a-z]+"
      "|(i|u|[ifu][0-9]+)?(sampler|image|texture|subpassInput)([0-9A-Z_].*)?|(wchar|char[0-9]+)_t"
      "|(RW)?(Texture|Sampler)([0-9A-Z].*)?|(RW|Append|Consume)?(Structured|ByteAddress)?Buffer"
      "|(Point|Line|Triangle)Stream|(Compute|Domain|Geometry|Hull|Pixel|Vertex)Shader"
      "|(FLT|DBL|HALF|U?INT|U?LONG|U?SHRT|[SU]?CHAR|FP|M|METAL)_[A-Z0-9_]+|HUGE_VAL.?)$");
  return words.contains((" " + name + " ").str()) || families.match(name);
}

std::string sarek::toAscii(StringRef name) {
  // glslang takes up to 1024 letters.
  constexpr size_t longest = 256;
  std::string identifier;
  const auto *at = name.bytes_begin();
  while (at != name.bytes_end() && identifier.size() < longest) {
    llvm::UTF32 letter = *at;
    if (llvm::convertUTF8Sequence(&at, name.bytes_end(), &letter, llvm::strictConversion))
      ++at;
    if (letter > 127)
      identifier += llvm::formatv("u{0:X-4}", letter);
    else if (llvm::isAlnum(static_cast<char>(letter)))
      identifier += static_cast<char>(letter);
    else if (!identifier.ends_with('_'))
      identifier += '_';
  }
  return identifier;
}

std::string sarek::toIdentifier(StringRef name) {
  std::string identifier = toAscii(name);
  // C++ and SPIRV-Cross keep most names that start with `_`.
  static const llvm::Regex reservedStart("^($|[0-9_]|gl_|GL_|spv|SPIRV_|SV_)");
  if (reservedStart.match(identifier))
    return (identifier.starts_with('_') ? "v" : "v_") + identifier;
  return isReserved(identifier) ? identifier + "_" : identifier;
}
