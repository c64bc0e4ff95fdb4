#include "CommandLine.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace sarek;

namespace {

constexpr unsigned mostThreads = 4096;
constexpr unsigned mostRepeats = 10'000'000;

Error parseCount(StringRef text, unsigned most, unsigned &count) {
  if (text.getAsInteger(10, count) || count < 1 || count > most)
    return createStringError("expected a number from 1 to " + Twine(most) + ", but found '" + text +
                             "'");
  return Error::success();
}

Error parseDevice(StringRef name, std::string &device) {
  if (!Regex("^(auto|cpu|interp(:cuda)?|(cuda|vulkan)(:[0-9]+)?)$").match(name))
    return createStringError(
        "expected auto, cpu, cuda, cuda:N, vulkan, vulkan:N, interp or interp:cuda, but found '" +
        name + "'");
  device = name;
  return Error::success();
}

template <typename Field, typename Value>
Error set(Field &field, Value value) {
  field = value;
  return Error::success();
}

Error append(std::vector<std::string> &list, StringRef value) {
  list.push_back(value.str());
  return Error::success();
}

struct Flag {
  StringRef name;
  /// Empty if the flag takes no value. It ends in "..." if the flag may be repeated.
  StringRef value;
  StringRef help;
  Error (*apply)(CommandLine &line, StringRef value);
};

constexpr Flag flags[] = {
    {"--device", "NAME", "auto (the default), cpu, cuda[:N], vulkan[:N], interp or interp:cuda",
     [](CommandLine &line, StringRef name) { return parseDevice(name, line.device); }},
    {"--entry", "NAME", "the function to run; main by default",
     [](CommandLine &line, StringRef name) { return set(line.entry, name.str()); }},
    {"--input", "VALUE...", "one for each argument, in order; see below",
     [](CommandLine &line, StringRef value) { return append(line.inputs, value); }},
    {"--output", "FILE.npy...", "one for each result; with none, the results are printed",
     [](CommandLine &line, StringRef path) { return append(line.outputs, path); }},
    {"--library", "FILE.mlir...", "modules whose functions sarek.intrinsic may name",
     [](CommandLine &line, StringRef path) { return append(line.libraries, path); }},
    {"--unchecked", "", "drop the checks on each element, such as those of bounds",
     [](CommandLine &line, StringRef) { return set(line.unchecked, true); }},
    {"--threads", "N", "threads on the CPU; one for each core by default",
     [](CommandLine &line, StringRef n) { return parseCount(n, mostThreads, line.threads); }},
    {"--repeat", "N", "time N runs after one warm-up, and report the median",
     [](CommandLine &line, StringRef n) { return parseCount(n, mostRepeats, line.repeat); }},
    {"--report", "FILE.json", "write the device, times, launches and peak memory",
     [](CommandLine &line, StringRef path) { return set(line.report, path.str()); }},
    {"--no-cache", "", "compile afresh, and keep nothing",
     [](CommandLine &, StringRef) -> Error { return Error::success(); }},
    {"--list-devices", "", "list the devices of this machine",
     [](CommandLine &line, StringRef) { return set(line.action, CommandLine::ListDevices); }},
    {"--help", "", "print this page",
     [](CommandLine &line, StringRef) { return set(line.action, CommandLine::Help); }},
};

Expected<const Flag &> findFlag(StringRef name) {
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

/// Takes `--name`, `--name VALUE` or `--name=VALUE` from the front of `arguments`.
Error consumeFlag(ArrayRef<const char *> &arguments, StringSet<> &seen, CommandLine &line) {
  StringRef argument = arguments.consume_front();
  auto [name, value] = argument.split('=');
  Expected<const Flag &> flag = findFlag(name == "-h" ? "--help" : name);
  if (!flag)
    return flag.takeError();

  if (flag->value.empty()) {
    if (argument != name)
      return createStringError(name + " takes no value");
    return flag->apply(line, "");
  }
  // A value may start with one dash, as a negative number does.
  if (argument == name && !arguments.empty() && !StringRef(arguments.front()).starts_with("--"))
    value = arguments.consume_front();
  if (value.empty())
    return createStringError(name + " needs a value");
  if (!seen.insert(name).second && !flag->value.ends_with("..."))
    return createStringError(name + " is given twice");
  if (Error error = flag->apply(line, value))
    return createStringError(name + ": " + toString(std::move(error)));
  return Error::success();
}

} // namespace

Expected<CommandLine> sarek::parseCommandLine(ArrayRef<const char *> arguments) {
  CommandLine line;
  StringSet<> seen;
  while (!arguments.empty()) {
    StringRef next = arguments.front();
    if (next.starts_with("-") && next != "-") {
      if (Error error = consumeFlag(arguments, seen, line))
        return error;
    } else if (line.program.empty()) {
      line.program = arguments.consume_front();
    } else {
      return createStringError("unexpected '" + next + "' after the program '" + line.program +
                               "'; each value needs an --input of its own");
    }
  }
  if (line.action == CommandLine::Run && line.program.empty())
    return createStringError("no program is given; see --help");
  return line;
}

void sarek::printHelp(raw_ostream &out) {
  out << R"(Compiles a Sarek program and runs it.

Usage: sarek-run PROGRAM.mlir [--input VALUE]... [OPTION]...
       sarek-run --list-devices

Options:
)";
  for (const Flag &flag : flags)
    out << formatv("  {0,-22}{1}\n", flag.name + " " + flag.value.rtrim('.'), flag.help);
  out << R"(
A value is one of:
  a .npy file           its elements are converted, if each of them fits
  a literal             -7  2.5  true  nan  '[[1, 2], [3, 4]]'
                        '{x: 1, y: 2}'  '(1.5, 2)'  'Circle(2)'
  random:1000x16        floats in [0, 1) or integers in [0, 100), the same each time

Examples:
  sarek-run smooth.mlir --input '[4, 8, 2]' --input 0.5
  sarek-run smooth.mlir --input x.npy --input 0.5 --output y.npy
  sarek-run smooth.mlir --input random:100000000 --input 0.5 --repeat 10 --report /dev/stdout

The exit status is 0 on success, 1 for an error in the program or its run, and 2 for a wrong
command line or input file.
)";
}
