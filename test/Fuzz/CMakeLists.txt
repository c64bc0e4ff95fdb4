# Each NAMEFuzzer.cpp is a libFuzzer target, built into libexec/ when SAREK_SANITIZE names address.
# In any other build they only meet the warnings and the linters.
file(GLOB fuzzers CONFIGURE_DEPENDS *Fuzzer.cpp)
add_library(SarekFuzzers OBJECT ${fuzzers})
target_link_libraries(SarekFuzzers PRIVATE SarekOptions SarekMLIR)
target_precompile_headers(SarekFuzzers REUSE_FROM SarekPrecompiled)
add_dependencies(SarekFuzzers SarekGenerated)
if(NOT SAREK_SANITIZE MATCHES address)
  return()
endif()

# Only the parsers record coverage. What else these files refer to is dropped by the linker.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB parsers CONFIGURE_DEPENDS ${lib}/Dialect/IR/*.cpp ${lib}/Values/*.cpp)
list(FILTER parsers EXCLUDE REGEX "/(Builders|File|Random|Reinterpret).cpp$")
add_library(SarekParsers STATIC EXCLUDE_FROM_ALL ${parsers} ${lib}/Compiler/Cache/DiskCache.cpp
            ${lib}/Compiler/TextLimits.cpp ${lib}/Dialect/Registry/Registry.cpp
            ${lib}/Dialect/Transforms/VerifyLimits.cpp)
target_link_libraries(SarekParsers PUBLIC SarekOptions SarekMLIR)
target_compile_options(SarekParsers PUBLIC -fsanitize=fuzzer-no-link)
get_target_property(headers SarekPrecompiled PRECOMPILE_HEADERS)
target_precompile_headers(SarekParsers PRIVATE ${headers})
set_source_files_properties(${lib}/Compiler/Cache/DiskCache.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(SarekParsers SarekGenerated)

add_custom_target(sarek-fuzzers)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_library(${name}-objects OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name}-objects PUBLIC SarekParsers)
  target_precompile_headers(${name}-objects REUSE_FROM SarekParsers)
  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${name}-objects)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer -static-libsan LINKER:--gc-sections)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  add_dependencies(sarek-fuzzers ${name})
endforeach()
