# The runtime links neither LLVM nor MLIR, and opens the CUDA driver only when it runs.
find_package(TBB 2021 REQUIRED CONFIG)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(SarekRuntime STATIC ${sources})
target_link_libraries(SarekRuntime PUBLIC SarekOptions PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
# Every launch pays for this code, however the compiler around it was built.
target_compile_options(SarekRuntime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
