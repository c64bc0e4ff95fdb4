#include "Backend.h"
#include "CommandLine.h"
#include "Inputs.h"

#include "Support/Outputs.h"
#include "Support/Tool.h"
#include "Values/Literal.h"
#include "Values/Npy.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace sarek;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace {

Expected<func::FuncOp> findEntry(ModuleOp module, StringRef name, StringRef file) {
  SmallVector<StringRef> others;
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    if (function.getName() == name)
      return function;
    others.push_back(function.getName());
  }
  std::string hint =
      others.empty() ? "it defines no functions" : "--entry may name " + llvm::join(others, ", ");
  return llvm::createStringError("'" + file + "' has no function @" + name + "; " + hint);
}

LogicalResult checkSignature(func::FuncOp entry) {
  for (ArrayRef<Type> types : {entry.getArgumentTypes(), entry.getResultTypes()})
    for (Type type : types)
      if (!isHostType(type))
        return entry.emitError() << "an entry function takes and returns scalars, aggregates, and "
                                    "ranked tensors or memrefs of them, but @"
                                 << entry.getName() << " has " << type;
  return success();
}

Error checkCounts(const CommandLine &line, func::FuncOp entry) {
  auto mismatch = [&](StringRef flag, size_t given, StringRef noun, ArrayRef<Type> types) {
    return llvm::createStringError(
        formatv("@{0} has {1} {2}{3} ({4}) and needs one {5} for each, but got {6}",
                entry.getName(), types.size(), noun, types.size() == 1 ? "" : "s",
                llvm::join(llvm::map_to_vector(types, spellType), ", "), flag, given)
            .str());
  };
  if (line.inputs.size() != entry.getNumArguments())
    return mismatch("--input", line.inputs.size(), "argument", entry.getArgumentTypes());
  if (!line.outputs.empty() && line.outputs.size() != entry.getNumResults())
    return mismatch("--output", line.outputs.size(), "result", entry.getResultTypes());
  return Error::success();
}

/// The statistics of one run, or with `repeat`, of the last with the median time of all.
Expected<RunStatistics> measure(Executable &executable, unsigned repeat) {
  Expected<RunStatistics> statistics = executable.run();
  if (!statistics || repeat == 0)
    return statistics;
  std::vector<double> times;
  while (times.size() < repeat) {
    if (statistics = executable.run(); !statistics)
      return statistics;
    times.push_back(statistics->milliseconds);
  }
  llvm::sort(times);
  statistics->milliseconds = (times[(repeat - 1) / 2] + times[repeat / 2]) / 2;
  return statistics;
}

void writeReport(raw_ostream &out, StringRef device, double compileMilliseconds,
                 const RunStatistics &run) {
  llvm::json::OStream json(out, /*IndentSize=*/2);
  auto milliseconds = [&](StringRef key, double value) {
    json.attributeBegin(key);
    json.rawValue(formatv("{0:F6}", value).str());
    json.attributeEnd();
  };
  json.object([&] {
    json.attribute("device", device);
    milliseconds("compile_ms", compileMilliseconds);
    json.attribute("cached", false);
    milliseconds("run_ms", run.milliseconds);
    json.attribute("launches", run.launches);
    json.attribute("peak_bytes", run.peakBytes);
  });
  out << "\n";
}

Signedness signednessOf(func::FuncOp entry, size_t result) {
  return entry.getResultAttr(result, "sarek.unsigned") ? Signedness::Unsigned : Signedness::Signed;
}

Error printResults(func::FuncOp entry, ArrayRef<HostValue> results) {
  llvm::raw_fd_ostream &out = llvm::outs();
  for (auto [position, result] : llvm::enumerate(results)) {
    printLiteral(out, result, signednessOf(entry, position));
    out << "\n";
  }
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error ? llvm::createStringError("cannot print the results: " + error.message())
               : Error::success();
}

ExitStatus execute(const CommandLine &line, func::FuncOp entry, const Backend &backend,
                   Executable &executable) {
  if (Error error = checkCounts(line, entry))
    return fail(UsageError, std::move(error));
  std::vector<std::string> files = line.outputs;
  if (line.report)
    files.push_back(*line.report);
  Expected<std::vector<Destination>> destinations = findDestinations(files);
  if (!destinations)
    return fail(UsageError, destinations.takeError());
  Expected<std::vector<HostValue>> inputs = readInputs(line.inputs, entry.getArgumentTypes());
  if (!inputs)
    return fail(UsageError, inputs.takeError());

  if (Error error = executable.setInputs(std::move(*inputs)))
    return fail(ProgramError, std::move(error));
  Expected<RunStatistics> statistics = measure(executable, line.repeat);
  if (!statistics)
    return fail(ProgramError, statistics.takeError());
  Expected<std::vector<HostValue>> results = executable.takeResults();
  if (!results)
    return fail(ProgramError, results.takeError());

  // Whatever the program printed comes first.
  std::fflush(stdout);
  if (line.outputs.empty())
    if (Error error = printResults(entry, *results))
      return fail(ProgramError, std::move(error));
  auto write = [&](size_t position, raw_ostream &out) {
    if (position < line.outputs.size())
      writeNpy(out, (*results)[position], signednessOf(entry, position));
    else
      writeReport(out, backend.name(), executable.compileMilliseconds(), *statistics);
  };
  if (Error error = writeAll(*destinations, write))
    return fail(ProgramError, std::move(error));
  return Success;
}

ExitStatus runProgram(const CommandLine &line) {
  SourceProgram program;
  if (ExitStatus status = program.load(line.program, line.libraries))
    return status;
  ModuleOp module = *program.module;

  CompileOptions options{.unchecked = line.unchecked, .explain = line.explain};
  options.entry = line.entry.value_or(options.entry);
  Expected<func::FuncOp> entry = findEntry(module, options.entry, line.program);
  if (!entry)
    return fail(UsageError, entry.takeError());
  if (failed(checkSignature(*entry)))
    return ProgramError;

  Expected<Backend> backend = Backend::open(line.device, line.threads);
  if (!backend)
    return fail(UsageError, backend.takeError());
  std::unique_ptr<Executable> executable = backend->prepare(module, options);
  return executable ? execute(line, *entry, *backend, *executable) : ProgramError;
}

} // namespace

extern "C" int sarek_run_main(int argc, char **argv) {
  toolName = "sarek-run";
  Expected<CommandLine> line = parseCommandLine(ArrayRef<const char *>(argv + 1, argv + argc));
  if (!line)
    return fail(UsageError, line.takeError());
  if (line->action == CommandLine::Run)
    return callWithDeepStack([&] { return runProgram(*line); });
  if (line->action == CommandLine::ListDevices)
    Backend::printAll(llvm::outs());
  else
    printHelp(llvm::outs());
  return Success;
}
