#include "Support/Flags.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sarek;

Flag::Action sarek::appendTo(std::vector<std::string> &list) {
  return [&list](StringRef value) -> Error {
    list.push_back(value.str());
    return Error::success();
  };
}

static Expected<const Flag &> findFlag(ArrayRef<Flag> flags, StringRef name) {
  const Flag &nearest = *min_element(flags, [&](const Flag &a, const Flag &b) {
    return a.name.edit_distance(name) < b.name.edit_distance(name);
  });
  if (nearest.name == name)
    return nearest;
  std::string hint = nearest.name.edit_distance(name) <= 2
                         ? "did you mean '" + nearest.name.str() + "'?"
                         : "see --help";
  return createStringError("unknown option '" + name + "'; " + hint);
}

static Error consumeFlag(ArrayRef<Flag> flags, ArrayRef<const char *> &arguments,
                         StringSet<> &seen) {
  StringRef argument = arguments.consume_front();
  auto [name, value] = argument.split('=');
  Expected<const Flag &> flag = findFlag(flags, name == "-h" ? "--help" : name);
  if (!flag)
    return flag.takeError();

  if (flag->value.empty()) {
    if (argument != name)
      return createStringError(name + " takes no value");
    return flag->apply("");
  }
  // A value may start with one dash, as a negative number does.
  if (argument == name && !arguments.empty() && !StringRef(arguments.front()).starts_with("--"))
    value = arguments.consume_front();
  if (value.empty())
    return createStringError(name + " needs a value");
  if (!seen.insert(name).second && !flag->value.ends_with("..."))
    return createStringError(name + " is given twice");
  if (Error error = flag->apply(value))
    return createStringError(name + ": " + toString(std::move(error)));
  return Error::success();
}

Expected<std::string> sarek::parseFlags(ArrayRef<Flag> flags, ArrayRef<const char *> arguments,
                                        StringRef hint) {
  std::string program;
  StringSet<> seen;
  while (!arguments.empty()) {
    StringRef next = arguments.front();
    if (next.starts_with("-") && next != "-") {
      if (Error error = consumeFlag(flags, arguments, seen))
        return error;
    } else if (program.empty()) {
      program = arguments.consume_front();
    } else {
      return createStringError("unexpected '" + next + "' after the program '" + program + "'; " +
                               hint);
    }
  }
  return program;
}

void sarek::printFlags(ArrayRef<Flag> flags, raw_ostream &out) {
  for (const Flag &flag : flags)
    out << formatv("  {0,-22}{1}\n", flag.name + " " + flag.value.rtrim('.'), flag.help);
}
