// The extensions of x86-64 that a library's code may use. The compiler turns all others off, so
// checking these is enough.
#ifndef SAREK_COMPILER_LIBRARY_CPUFEATURES_H
#define SAREK_COMPILER_LIBRARY_CPUFEATURES_H

#include <cstdint>
#include <string_view>

namespace sarek::library {

struct CpuFeature {
  enum Register : uint8_t { Eax, Ebx, Ecx, Edx };
  /// The bits of XCR0 that say that the system saves a set of registers.
  enum State : uint8_t { Any = 0, Avx = 0x06, Avx512 = 0xe6 };

  /// LLVM's name.
  std::string_view name;
  /// Where CPUID reports it.
  uint32_t leaf, subleaf;
  Register word;
  unsigned bit;
  State state = Any;
};

constexpr CpuFeature cpuFeatures[] = {
    {"sse3", 1, 0, CpuFeature::Ecx, 0},
    {"ssse3", 1, 0, CpuFeature::Ecx, 9},
    {"fma", 1, 0, CpuFeature::Ecx, 12, CpuFeature::Avx},
    {"cx16", 1, 0, CpuFeature::Ecx, 13},
    {"sse4.1", 1, 0, CpuFeature::Ecx, 19},
    {"sse4.2", 1, 0, CpuFeature::Ecx, 20},
    {"movbe", 1, 0, CpuFeature::Ecx, 22},
    {"popcnt", 1, 0, CpuFeature::Ecx, 23},
    {"avx", 1, 0, CpuFeature::Ecx, 28, CpuFeature::Avx},
    {"f16c", 1, 0, CpuFeature::Ecx, 29, CpuFeature::Avx},
    {"bmi", 7, 0, CpuFeature::Ebx, 3},
    {"avx2", 7, 0, CpuFeature::Ebx, 5, CpuFeature::Avx},
    {"bmi2", 7, 0, CpuFeature::Ebx, 8},
    {"avx512f", 7, 0, CpuFeature::Ebx, 16, CpuFeature::Avx512},
    {"avx512dq", 7, 0, CpuFeature::Ebx, 17, CpuFeature::Avx512},
    {"avx512ifma", 7, 0, CpuFeature::Ebx, 21, CpuFeature::Avx512},
    {"avx512cd", 7, 0, CpuFeature::Ebx, 28, CpuFeature::Avx512},
    {"avx512bw", 7, 0, CpuFeature::Ebx, 30, CpuFeature::Avx512},
    {"avx512vl", 7, 0, CpuFeature::Ebx, 31, CpuFeature::Avx512},
    {"avx512vbmi", 7, 0, CpuFeature::Ecx, 1, CpuFeature::Avx512},
    {"avx512vbmi2", 7, 0, CpuFeature::Ecx, 6, CpuFeature::Avx512},
    {"gfni", 7, 0, CpuFeature::Ecx, 8},
    {"avx512vnni", 7, 0, CpuFeature::Ecx, 11, CpuFeature::Avx512},
    {"avx512bitalg", 7, 0, CpuFeature::Ecx, 12, CpuFeature::Avx512},
    {"avx512vpopcntdq", 7, 0, CpuFeature::Ecx, 14, CpuFeature::Avx512},
    {"avx512fp16", 7, 0, CpuFeature::Edx, 23, CpuFeature::Avx512},
    {"avxvnni", 7, 1, CpuFeature::Eax, 4, CpuFeature::Avx},
    {"avx512bf16", 7, 1, CpuFeature::Eax, 5, CpuFeature::Avx512},
    {"sahf", 0x80000001, 0, CpuFeature::Ecx, 0},
    {"lzcnt", 0x80000001, 0, CpuFeature::Ecx, 5},
    {"sse4a", 0x80000001, 0, CpuFeature::Ecx, 6},
    {"xop", 0x80000001, 0, CpuFeature::Ecx, 11, CpuFeature::Avx},
    {"fma4", 0x80000001, 0, CpuFeature::Ecx, 16, CpuFeature::Avx},
};

} // namespace sarek::library

#endif // SAREK_COMPILER_LIBRARY_CPUFEATURES_H
