find_library(SLEEF_LIBRARY sleef REQUIRED)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)

sarek_library(SarekCompiler USES SarekConversion SarekInterpreter SarekRuntime SarekValues ${SLEEF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(SarekCompiler SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})

# SPIRV-Cross, for exported source. Debian's package has no CMake files.
find_path(SPIRV_CROSS_INCLUDE_DIR spirv_cross/spirv_glsl.hpp REQUIRED)
target_include_directories(SarekCompiler SYSTEM PRIVATE ${SPIRV_CROSS_INCLUDE_DIR})
foreach(part hlsl msl glsl core)
  find_library(SPIRV_CROSS_${part}_LIBRARY spirv-cross-${part} REQUIRED)
  target_link_libraries(SarekCompiler PRIVATE ${SPIRV_CROSS_${part}_LIBRARY})
endforeach()

# The cache's key holds a digest of all that the compiler is built from.
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*.h ${PROJECT_SOURCE_DIR}/lib/*.cpp
     ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/include/*.td)
file(GLOB upstream ${LLVM_LIBRARY_DIR}/libLLVMCore.* ${LLVM_LIBRARY_DIR}/libLLVMCodeGen.*
     ${LLVM_LIBRARY_DIR}/libMLIRIR.* ${LLVM_LIBRARY_DIR}/libMLIR.so*)
list(APPEND inputs ${upstream})
list(JOIN inputs "\n" lines)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
file(GENERATE OUTPUT DigestInputs.txt CONTENT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} \
${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} LLVM ${LLVM_PACKAGE_VERSION}\n${lines}\n")
add_custom_command(OUTPUT SourceDigest.c
  COMMAND ${CMAKE_COMMAND} -DINPUTS=DigestInputs.txt -DOUTPUT=SourceDigest.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/Cache/SourceDigest.cmake
  DEPENDS Cache/SourceDigest.cmake ${CMAKE_CURRENT_BINARY_DIR}/DigestInputs.txt ${inputs})
add_library(SarekSourceDigest OBJECT SourceDigest.c)
target_sources(SarekCompiler PRIVATE $<TARGET_OBJECTS:SarekSourceDigest>)
