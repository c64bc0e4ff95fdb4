add_subdirectory(sarek-opt)
add_subdirectory(sarek-run)
