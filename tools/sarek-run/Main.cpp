#include "Backend.h"
#include "CommandLine.h"
#include "Inputs.h"

#include "Support/Outputs.h"
#include "Support/Tool.h"
#include "Values/Literal.h"
#include "Values/Npy.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace sarek;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace {

Error checkCounts(const CommandLine &line, FunctionType entry) {
  auto mismatch = [&](StringRef flag, size_t given, StringRef noun, ArrayRef<Type> types) {
    return llvm::createStringError(
        formatv("@{0} has {1} {2}{3} ({4}) and needs one {5} for each, but got {6}",
                line.options.entry, types.size(), noun, types.size() == 1 ? "" : "s",
                llvm::join(llvm::map_to_vector(types, spellType), ", "), flag, given)
            .str());
  };
  if (line.inputs.size() != entry.getNumInputs())
    return mismatch("--input", line.inputs.size(), "argument", entry.getInputs());
  if (!line.outputs.empty() && line.outputs.size() != entry.getNumResults())
    return mismatch("--output", line.outputs.size(), "result", entry.getResults());
  return Error::success();
}

/// The statistics of one run, or with `repeat`, of the last with the median time of all.
Expected<RunStatistics> measure(Runnable &entry, unsigned repeat) {
  Executable &executable = *entry.executable;
  Expected<RunStatistics> statistics = executable.run();
  if (!statistics || repeat == 0)
    return statistics;
  llvm::fill(entry.profile, runtime::KernelProfile());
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

void writeReport(raw_ostream &out, StringRef device, const Runnable &entry,
                 const RunStatistics &run) {
  llvm::json::OStream json(out, /*IndentSize=*/2);
  auto milliseconds = [&](StringRef key, double value) {
    json.attributeBegin(key);
    json.rawValue(formatv("{0:F6}", value).str());
    json.attributeEnd();
  };
  json.object([&] {
    json.attribute("device", device);
    milliseconds("compile_ms", entry.executable->compileMilliseconds());
    json.attribute("cached", entry.built && entry.built->isCached());
    milliseconds("run_ms", run.milliseconds);
    json.attribute("launches", run.launches);
    json.attribute("peak_bytes", run.peakBytes);
  });
  out << "\n";
}

/// A line for each kernel that was launched, slowest first, with its means over the runs.
void printProfile(raw_ostream &out, const Runnable &entry, unsigned runs) {
  SmallVector<size_t> order;
  runtime::KernelProfile all;
  for (auto [number, kernel] : llvm::enumerate(entry.profile)) {
    if (kernel.launches > 0)
      order.push_back(number);
    all = {all.launches + kernel.launches, all.milliseconds + kernel.milliseconds,
           all.bytes + kernel.bytes};
  }
  if (order.empty()) {
    out << "no kernel was launched\n";
    return;
  }
  llvm::sort(order, [&](size_t a, size_t b) {
    return entry.profile[a].milliseconds > entry.profile[b].milliseconds;
  });

  auto print = [&](const runtime::KernelProfile &kernel, const Twine &name) {
    auto per = [](double amount, double unit) { return unit > 0 ? amount / unit : 0; };
    double megabytes = static_cast<double>(kernel.bytes) / 1e6;
    out << formatv("{0,10:F3} {1,5:F1} {2,9} {3,10:F3} {4,8:F1}  {5}\n", kernel.milliseconds / runs,
                   100 * per(kernel.milliseconds, all.milliseconds),
                   llvm::divideCeil(kernel.launches, runs), megabytes / runs,
                   per(megabytes, kernel.milliseconds), name.str());
  };
  out << "        ms     %  launches         MB     GB/s  kernel\n";
  for (size_t number : order) {
    const runtime::KernelOrigin &origin = entry.built->program().origins[number];
    print(entry.profile[number], origin.location + ": " + origin.schedule);
  }
  print(all, "in all");
}

Signedness signednessOf(const Runnable &entry, size_t result) {
  return entry.signature.results[result].isUnsigned ? Signedness::Unsigned : Signedness::Signed;
}

Error printResults(const Runnable &entry, ArrayRef<HostValue> results) {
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

ExitStatus execute(const CommandLine &line, const Backend &backend, Runnable &entry) {
  Executable &executable = *entry.executable;
  if (Error error = checkCounts(line, entry.type))
    return fail(UsageError, std::move(error));
  std::vector<std::string> files = line.outputs;
  if (line.report)
    files.push_back(*line.report);
  Expected<std::vector<Destination>> destinations = findDestinations(files);
  if (!destinations)
    return fail(UsageError, destinations.takeError());
  Expected<std::vector<HostValue>> inputs = readInputs(line.inputs, entry.type.getInputs());
  if (!inputs)
    return fail(UsageError, inputs.takeError());

  if (Error error = executable.setInputs(std::move(*inputs)))
    return fail(ProgramError, std::move(error));
  Expected<RunStatistics> statistics = measure(entry, line.repeat);
  if (!statistics)
    return fail(ProgramError, statistics.takeError());
  Expected<std::vector<HostValue>> results = executable.takeResults();
  if (!results)
    return fail(ProgramError, results.takeError());

  // Whatever the program printed comes first.
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    llvm::errs() << toolName
                 << ": warning: some of what the program printed could not be written\n";
  if (line.outputs.empty())
    if (Error error = printResults(entry, *results))
      return fail(ProgramError, std::move(error));
  auto write = [&](size_t position, raw_ostream &out) {
    if (position < line.outputs.size())
      writeNpy(out, (*results)[position], signednessOf(entry, position));
    else
      writeReport(out, backend.name(), entry, *statistics);
  };
  if (Error error = writeAll(*destinations, write))
    return fail(ProgramError, std::move(error));
  if (line.profile)
    printProfile(llvm::errs(), entry, std::max(line.repeat, 1U));
  return Success;
}

ExitStatus runProgram(const CommandLine &line) {
  Expected<BuildRequest> request = readSources(line.program, line.libraries);
  if (!request)
    return fail(UsageError, request.takeError());
  request->options = line.options;
  request->useCache = line.useCache;

  Expected<Backend> backend = Backend::open(line.device, line.threads);
  if (!backend)
    return fail(UsageError, backend.takeError());
  Runnable entry;
  if (ExitStatus status = backend->prepare(*request, line.profile, entry))
    return status;
  return execute(line, *backend, entry);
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
