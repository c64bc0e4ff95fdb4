add_subdirectory(sarek-opt)
