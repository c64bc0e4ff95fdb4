# The archive that `sarek-compile --emit library` links into each library: the runtime, and the
# part of the C interface that needs no LLVM.
add_library(SarekLibraryRuntime STATIC Devices.cpp Calls.cpp
            ../CAPI/Devices.cpp ../CAPI/Programs.cpp ../CAPI/Run.cpp $<TARGET_OBJECTS:SarekRuntime>)
target_link_libraries(SarekLibraryRuntime PRIVATE SarekOptions)
target_compile_options(SarekLibraryRuntime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
set_target_properties(SarekLibraryRuntime PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sarek)
add_dependencies(sarek-data SarekLibraryRuntime)
