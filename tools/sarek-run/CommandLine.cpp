#include "CommandLine.h"

#include "Support/Flags.h"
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

std::vector<Flag> flagsOf(CommandLine &line) {
  return {
      {"--device", "NAME", "auto (the default), cpu, cuda[:N], vulkan[:N], interp or interp:cuda",
       [&](StringRef name) { return parseDevice(name, line.device); }},
      {"--entry", "NAME", "the function to run; main by default", storeIn(line.options.entry)},
      {"--input", "VALUE...", "one for each argument, in order; see below", appendTo(line.inputs)},
      {"--output", "FILE.npy...", "one for each result; with none, the results are printed",
       appendTo(line.outputs)},
      {"--library", "FILE.mlir...", "modules whose functions sarek.intrinsic may name",
       appendTo(line.libraries)},
      {"--unchecked", "", "drop the checks on each element, such as those of bounds",
       setTo(line.options.unchecked, true)},
      {"--explain", "", "say what became one kernel, its schedule, and the checks that remain",
       setTo(line.options.explain, true)},
      {"--profile", "", "give each kernel's line, schedule, launches, time and bandwidth",
       setTo(line.profile, true)},
      {"--threads", "N", "threads on the CPU; one for each core by default",
       [&](StringRef n) { return parseCount(n, mostThreads, line.threads); }},
      {"--repeat", "N", "time N runs after one warm-up, and report the median",
       [&](StringRef n) { return parseCount(n, mostRepeats, line.repeat); }},
      {"--report", "FILE.json", "write the device, times, launches and peak memory",
       storeIn(line.report)},
      {"--no-cache", "", "compile afresh, and keep nothing", setTo(line.useCache, false)},
      {"--list-devices", "", "list the devices of this machine",
       setTo(line.action, CommandLine::ListDevices)},
      {"--help", "", "print this page", setTo(line.action, CommandLine::Help)},
  };
}

} // namespace

Expected<CommandLine> sarek::parseCommandLine(ArrayRef<const char *> arguments) {
  CommandLine line;
  if (Error error = parseFlags(flagsOf(line), arguments, "each value needs an --input of its own")
                        .moveInto(line.program))
    return error;
  if (line.action == CommandLine::Run && line.program.empty())
    return createStringError("no program is given; see --help");
  if (line.options.explain && line.device == "interp")
    return createStringError("--explain needs a device that compiles; interp makes no kernels");
  if (line.profile && StringRef(line.device).starts_with("interp"))
    return createStringError("--profile needs a device that runs compiled kernels, not " +
                             line.device);
  return line;
}

void sarek::printHelp(raw_ostream &out) {
  out << R"(Compiles a Sarek program and runs it.

Usage: sarek-run PROGRAM.mlir [--input VALUE]... [OPTION]...
       sarek-run --list-devices

Options:
)";
  CommandLine unused;
  printFlags(flagsOf(unused), out);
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
