#include "Runtime/Memory/ByteSize.h"

#include <cstdio>

std::string sarek::runtime::formatBytes(uint64_t bytes) {
  const char *prefix = "KMGTPE";
  double amount = static_cast<double>(bytes) / KiB;
  for (; amount >= 1024; ++prefix)
    amount /= 1024;
  char text[32];
  std::snprintf(text, sizeof(text), "%.1f %ciB", amount, *prefix);
  return text;
}
