#include "Runtime/CPU/Host.h"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace sarek::runtime {

std::string hostProcessorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (size_t colon = line.find(": "); line.starts_with("model name") && colon != line.npos)
      return line.substr(colon + 2);
  return "host processor";
}

// A control group with no limit has "max" or -1 in place of a number. Each limit has a file in
// version 2 of the interface and another in version 1.

unsigned hostCoreCount() {
  int64_t cores = tbb::info::default_concurrency();
  int64_t quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    cores = std::min(cores, (quota + period - 1) / period);
  return static_cast<unsigned>(cores);
}

uint64_t hostMemoryBytes() {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const char *path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (int64_t limit = 0; std::ifstream(path) >> limit && limit > 0)
      bytes = std::min(bytes, limit);
  return bytes;
}

} // namespace sarek::runtime
