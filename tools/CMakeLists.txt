add_subdirectory(Support)
add_subdirectory(sarek-compile)
add_subdirectory(sarek-opt)
add_subdirectory(sarek-run)
