# Each folder here becomes one GoogleTest executable, libexec/<Area>Tests.
add_custom_target(sarek-unit-tests)

file(GLOB_RECURSE all_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(TRANSFORM all_sources REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)

foreach(area IN LISTS areas)
  set(sources ${all_sources})
  list(FILTER sources INCLUDE REGEX "^${area}/")
  add_library(${area}Tests-objects OBJECT ${sources})
  target_link_libraries(${area}Tests-objects PUBLIC GTest::gmock GTest::gtest_main)
  if(area STREQUAL "Runtime")
    target_link_libraries(RuntimeTests-objects PUBLIC SarekRuntime)
    sarek_standalone_executable(RuntimeTests libexec)
    target_link_libraries(RuntimeTests-standalone PRIVATE RuntimeTests-objects)
  elseif(area STREQUAL "CAPI")
    target_link_libraries(CAPITests-objects PRIVATE SarekOptions)
    sarek_standalone_executable(CAPITests libexec)
    target_link_libraries(CAPITests-standalone PRIVATE CAPITests-objects)
  elseif(area STREQUAL "Embedding")
    target_link_libraries(EmbeddingTests-objects PUBLIC Sarek SarekOptions SarekMLIR)
    target_precompile_headers(EmbeddingTests-objects REUSE_FROM SarekPrecompiled)
  else()
    target_link_libraries(${area}Tests-objects PUBLIC SarekCompiler)
    target_precompile_headers(${area}Tests-objects REUSE_FROM SarekPrecompiled)
  endif()

  add_executable(${area}Tests)
  target_link_libraries(${area}Tests PRIVATE ${area}Tests-objects)
  if(area STREQUAL "CAPI")
    target_link_libraries(CAPITests PRIVATE Sarek)
  endif()
  set_target_properties(${area}Tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/libexec)
  add_dependencies(sarek-unit-tests ${area}Tests)
endforeach()

# The runtime's test kernels, as lists of words.
find_program(SAREK_GLSLANG NAMES glslangValidator glslang REQUIRED)
set(shader ${CMAKE_CURRENT_SOURCE_DIR}/Runtime/TestKernels.comp)
foreach(number RANGE 2)
  add_custom_command(OUTPUT TestKernel${number}.inc DEPENDS ${shader}
    COMMAND ${SAREK_GLSLANG} --quiet --target-env vulkan1.1 -DKERNEL=${number} -x
            -o TestKernel${number}.inc ${shader})
  target_sources(RuntimeTests-objects PRIVATE TestKernel${number}.inc)
endforeach()
target_include_directories(RuntimeTests-objects SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
                                                               ${SAREK_VULKAN_HEADERS})
