#include "Inputs.h"

#include "Values/File.h"
#include "Values/Literal.h"
#include "Values/Npy.h"
#include "Values/Random.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace sarek;

namespace {

Expected<HostValue> blame(const Twine &culprit, Expected<HostValue> value) {
  if (value)
    return value;
  return createStringError(culprit + ": " + toString(value.takeError()));
}

Expected<HostValue> readNpyFile(StringRef path, mlir::Type type) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  auto notify = [&](const Twine &notice) {
    errs() << "sarek-run: note: '" << path << "': " << notice << "\n";
  };
  return blame("'" + path + "'", readNpy((*file)->getBuffer(), type, notify));
}

/// For what is not a valid literal, so that the error is about what the user meant.
bool isMeantAsFile(StringRef input) {
  if (sys::fs::exists(input) || input.ends_with_insensitive(".npy"))
    return true;
  StringRef extension = sys::path::extension(input).substr(1);
  return input.find_first_of("[({") == StringRef::npos &&
         (input.contains('/') || (!extension.empty() && all_of(extension, isAlpha)));
}

Expected<HostValue> readInput(StringRef input, mlir::Type type, uint64_t seed) {
  if (StringRef shape = input; shape.consume_front("random:"))
    return makeRandom(shape, type, seed);
  Expected<HostValue> literal = parseLiteral(input, type);
  if (literal || !isMeantAsFile(input))
    return literal;
  consumeError(literal.takeError());
  return readNpyFile(input, type);
}

} // namespace

Expected<std::vector<HostValue>> sarek::readInputs(ArrayRef<std::string> inputs,
                                                   ArrayRef<mlir::Type> types) {
  std::vector<HostValue> values;
  for (auto [position, input, type] : enumerate(inputs, types)) {
    Expected<HostValue> value = blame("input " + Twine(position + 1) + " (" + spellType(type) + ")",
                                      readInput(input, type, /*seed=*/position));
    if (!value)
      return value.takeError();
    values.push_back(std::move(*value));
  }
  return values;
}
