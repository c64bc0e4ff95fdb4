// What this process may use of the machine, which in a container is less than all of it.
#ifndef SAREK_RUNTIME_CPU_HOST_H
#define SAREK_RUNTIME_CPU_HOST_H

#include <cstdint>
#include <string>

namespace sarek::runtime {

std::string hostProcessorName();
unsigned hostCoreCount();
uint64_t hostMemoryBytes();

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CPU_HOST_H
