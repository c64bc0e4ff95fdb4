# The runtime links neither LLVM nor MLIR, and opens the CUDA driver and the Vulkan loader only
# when it runs.
find_package(TBB 2021 REQUIRED CONFIG)
find_path(SAREK_VULKAN_HEADERS vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(SarekRuntime STATIC ${sources})
target_link_libraries(SarekRuntime PUBLIC SarekOptions PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
target_include_directories(SarekRuntime SYSTEM PRIVATE ${SAREK_VULKAN_HEADERS})
# Every launch pays for this code, however the compiler around it was built.
target_compile_options(SarekRuntime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
