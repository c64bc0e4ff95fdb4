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
