// The file's dtype is matched with the program's type once, which gives a list of moves. Those are
// then made for each element.
#include "Values/Npy.h"

#include "Values/NpyHeader.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace sarek;
using llvm::Error;
using llvm::formatv;

namespace {

template <typename... Values>
Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(formatv(format, std::forward<Values>(values)...).str());
}

/// A number or a variant, in the file's element and in the program's.
struct Move {
  const Dtype *source;
  uint64_t from;
  const Schema *target;
  uint64_t to;
  /// Such as `position.x`; empty for the element itself.
  std::string field;
  /// Of a variant, whose `source` is its tag.
  uint64_t payloadFrom = 0;
  uint64_t payloadBytes = 0;

  NumberFormat sourceFormat() const {
    return source->kind == Dtype::Bytes ? target->format : source->format;
  }
  bool keepsBits() const {
    NumberFormat have = sourceFormat();
    NumberFormat want = target->format;
    return target->kind == Schema::Scalar && have.bytes == want.bytes &&
           (have.isInteger() ? want.isInteger() : have.isFloat() && have == want);
  }
  bool rounds() const {
    NumberFormat have = sourceFormat();
    NumberFormat want = target->format;
    return have.isFloat() && want.isFloat() &&
           APFloat::semanticsPrecision(want.semantics()) <
               APFloat::semanticsPrecision(have.semantics());
  }

  Move into(const Dtype &sourceField, const Schema &targetField) const {
    return {&sourceField, from + sourceField.offset, &targetField, to + targetField.offset,
            path(sourceField.name)};
  }
  std::string path(StringRef name) const { return (field.empty() ? "" : field + ".") + name.str(); }
  std::string subject() const { return field.empty() ? "each element" : "field '" + field + "'"; }
};

using Moves = std::vector<Move>;

const Dtype *fieldNamed(const Dtype &structure, StringRef name) {
  auto found = llvm::find_if(structure.fields, [&](const Dtype &f) { return f.name == name; });
  return found == structure.fields.end() ? nullptr : &*found;
}

Error plan(const Move &move, Moves &moves);

Error planRecord(const Move &move, Moves &moves) {
  llvm::StringMap<const Dtype *> fields;
  for (const Dtype &field : move.source->fields)
    if (!fields.try_emplace(field.name, &field).second)
      return makeError("the file has the field '{0}' twice", move.path(field.name));
  for (const Schema &wanted : move.target->parts) {
    const Dtype *found = fields.lookup(wanted.name);
    if (!found)
      return makeError("field '{0}' is missing from the file", move.path(wanted.name));
    if (Error error = plan(move.into(*found, wanted), moves))
      return error;
  }
  for (const Dtype &found : move.source->fields)
    if (!move.target->partNamed(found.name))
      return makeError("the file has a field '{0}', but the record has only {1}",
                       move.path(found.name), move.target->partNames());
  return Error::success();
}

Error planTuple(const Move &move, Moves &moves) {
  ArrayRef<Dtype> found = move.source->fields;
  ArrayRef<Schema> wanted = move.target->parts;
  if (found.size() < wanted.size())
    return makeError("field '{0}' is missing from the file", move.path(wanted[found.size()].name));
  if (found.size() > wanted.size())
    return makeError("the file has a field '{0}', which is one too many for {1}",
                     move.path(found[wanted.size()].name), spellType(move.target->type));
  for (auto [source, target] : llvm::zip_equal(found, wanted))
    if (Error error = plan(move.into(source, target), moves))
      return error;
  return Error::success();
}

Error planVariant(Move move, Moves &moves) {
  const Schema &variant = *move.target;
  for (const Dtype &found : move.source->fields)
    if (found.name != "tag" && found.name != "payload")
      return makeError("the file has a field '{0}', but a variant has only tag, payload",
                       move.path(found.name));
  const Dtype *tag = fieldNamed(*move.source, "tag");
  if (!tag)
    return makeError("field '{0}' is missing from the file", move.path("tag"));
  if (tag->kind != Dtype::Numeric || !tag->format.isInteger())
    return makeError("field '{0}' is {1}, but has to be an integer", move.path("tag"),
                     tag->spelling);

  // The payload may lack its trailing padding. Any other size means another type.
  uint64_t most = variant.size - variant.payloadOffset();
  uint64_t least = 0;
  for (const Schema &payload : variant.parts)
    if (!payload.parts.empty())
      least = std::max(least, payload.parts.back().offset + payload.parts.back().size);
  if (const Dtype *payload = fieldNamed(*move.source, "payload")) {
    if (payload->kind != Dtype::Bytes || payload->size < least || payload->size > most)
      return makeError("field '{0}' is {1}, but has to be {2} raw bytes ('V{2}')",
                       move.path("payload"), payload->spelling, most);
    move.payloadFrom = move.from + payload->offset;
    move.payloadBytes = payload->size;
  } else if (least > 0) {
    return makeError("field '{0}' is missing from the file", move.path("payload"));
  }
  move.source = tag;
  move.from += tag->offset;
  moves.push_back(move);
  return Error::success();
}

Error plan(const Move &move, Moves &moves) {
  const Dtype &source = *move.source;
  const Schema &target = *move.target;
  bool isRawBrainFloat = target.format.kind == NumberFormat::BrainFloat &&
                         source.kind == Dtype::Bytes && source.size == target.size;
  if (target.kind == Schema::Scalar && (source.kind == Dtype::Numeric || isRawBrainFloat)) {
    moves.push_back(move);
    return Error::success();
  }
  if (target.kind == Schema::Scalar || source.kind != Dtype::Structure)
    return makeError("{0} is {1}, which cannot become {2}", move.subject(), source.spelling,
                     spellType(target.type));
  if (target.kind == Schema::Variant)
    return planVariant(move, moves);
  return target.kind == Schema::Record ? planRecord(move, moves) : planTuple(move, moves);
}

/// What is wrong with one element: the field, and the rest of a sentence about it.
struct Misfit {
  std::string field;
  std::string complaint;
};

std::string notACase(const Twine &tag, const Schema &variant) {
  return formatv("is {0}, but the tags of {1} are 0 to {2}", tag, variant.partNames(),
                 variant.parts.size() - 1);
}

/// Raw bytes may hold any bits, but not all are a tag or a boolean. The misfit's field is relative.
std::optional<Misfit> checkRaw(const Schema &element, const char *bytes) {
  if (element.kind == Schema::Scalar) {
    auto first = static_cast<unsigned char>(*bytes);
    if (element.format.kind == NumberFormat::Bool && first > 1)
      return Misfit{"", formatv("is {0}, which does not fit in i1", unsigned{first})};
    return std::nullopt;
  }
  ArrayRef<Schema> parts = element.parts;
  if (element.kind == Schema::Variant) {
    const Schema *held = element.caseAt(bytes);
    if (!held)
      return Misfit{".tag", notACase(Twine(Schema::tagAt(bytes)), element)};
    parts = *held;
  }
  for (const Schema &part : parts)
    if (std::optional<Misfit> misfit = checkRaw(part, bytes + part.offset))
      return Misfit{"." + part.name + misfit->field, misfit->complaint};
  return std::nullopt;
}

std::optional<Misfit> makeMove(const Move &move, const char *source, char *target) {
  NumberFormat format = move.sourceFormat();
  std::array<char, 8> number{};
  std::memcpy(number.data(), source + move.from, format.bytes);
  if (move.source->bigEndian)
    std::reverse(number.begin(), number.begin() + format.bytes);
  char *to = target + move.to;

  const Schema &wanted = *move.target;
  if (move.keepsBits()) {
    std::memcpy(to, number.data(), format.bytes);
    return std::nullopt;
  }
  Number value = loadNumber(format, number.data());
  if (wanted.kind == Schema::Scalar) {
    if (storeNumber(value, wanted.format, to))
      return std::nullopt;
    return Misfit{move.field, formatv("is {0}, which does not fit in {1}",
                                      spellNumber(format, number.data()), spellType(wanted.type))};
  }

  if (!storeNumber(value, Schema::tagFormat, to) || !wanted.caseAt(to))
    return Misfit{move.path("tag"), notACase(spellNumber(format, number.data()), wanted)};
  std::memcpy(to + wanted.payloadOffset(), source + move.payloadFrom, move.payloadBytes);
  std::optional<Misfit> misfit = checkRaw(wanted, to);
  if (misfit)
    misfit->field = move.path("payload") + misfit->field;
  return misfit;
}

/// Steps through an array's indices in row-major order, and tracks where the file has each.
class Cursor {
public:
  explicit Cursor(const NpyHeader &header)
      : shape(header.shape), index(shape.size()), strides(shape.size()) {
    uint64_t stride = header.dtype.size;
    for (size_t step = 0; step < shape.size(); ++step) {
      size_t dimension = header.fortranOrder ? step : shape.size() - 1 - step;
      strides[dimension] = stride;
      stride *= shape[dimension];
    }
  }

  uint64_t offset() const { return position; }

  void advance() {
    for (size_t dimension = shape.size(); dimension-- > 0;) {
      position += strides[dimension];
      if (++index[dimension] < shape[dimension])
        return;
      position -= strides[dimension] * shape[dimension];
      index[dimension] = 0;
    }
  }

  std::string describe(StringRef field) const {
    std::string element =
        index.empty() ? "the value" : formatv("element [{0}]", llvm::iterator_range(index)).str();
    return field.empty() ? element : "field '" + field.str() + "' of " + element;
  }

private:
  ArrayRef<int64_t> shape;
  SmallVector<int64_t> index;
  SmallVector<uint64_t> strides;
  uint64_t position = 0;
};

Error moveElements(const NpyHeader &header, const char *source, const Schema &element,
                   const Moves &moves, MutableArrayRef<char> target) {
  if (element.kind == Schema::Scalar && moves.front().keepsBits() && !header.dtype.bigEndian &&
      !header.fortranOrder) {
    std::memcpy(target.data(), source, target.size());
    return Error::success();
  }
  Cursor cursor(header);
  for (char *to = target.begin(); to != target.end(); to += element.size, cursor.advance())
    for (const Move &move : moves)
      if (std::optional<Misfit> misfit = makeMove(move, source + cursor.offset(), to))
        return makeError("{0} {1}", cursor.describe(misfit->field), misfit->complaint);
  return Error::success();
}

} // namespace

llvm::Expected<HostValue> sarek::readNpy(StringRef file, Type type,
                                         function_ref<void(const Twine &)> notify) {
  llvm::Expected<NpyHeader> header = consumeNpyHeader(file);
  if (!header)
    return header.takeError();
  Schema element = Schema::of(getElementTypeOrSelf(type));
  Moves moves;
  if (Error error = plan({&header->dtype, 0, &element, 0}, moves))
    return error;

  uint64_t promised = header->dtype.size;
  for (int64_t size : header->shape)
    promised = llvm::SaturatingMultiply<uint64_t>(promised, size);
  if (file.size() < promised)
    return makeError("the file is truncated: its header promises {0} bytes of data, but {1} follow",
                     promised, file.size());

  llvm::Expected<HostValue> value = allocateAs(type, header->shape);
  if (!value)
    return value;
  if (Error error = moveElements(*header, file.begin(), element, moves, value->bytes()))
    return error;

  std::set<std::string> roundings;
  for (const Move &move : moves)
    if (move.rounds())
      roundings.insert(move.source->spelling + " to " + spellType(move.target->type));
  for (const std::string &rounding : roundings)
    notify("rounding " + rounding);
  if (file.size() > promised)
    notify("ignoring " + Twine(file.size() - promised) + " bytes after the array");
  return value;
}
