add_subdirectory(Dialect)
add_subdirectory(Values)
add_subdirectory(Conversion)
add_subdirectory(Compiler)
