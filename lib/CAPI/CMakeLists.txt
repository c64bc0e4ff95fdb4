sarek_library(SarekCAPI OBJECT USES SarekCompiler)

# Every call pays for this code, however the compiler around it was built.
set_source_files_properties(Devices.cpp Programs.cpp Run.cpp PROPERTIES
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
