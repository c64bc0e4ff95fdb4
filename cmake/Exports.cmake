# The linker's version scripts, which keep all but the public names of libSarek.so hidden.

# sarek_names_in(FILE PATTERN RESULT) appends the first group of each match.
function(sarek_names_in file pattern result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX MATCHALL "${pattern}" names "${text}")
  list(TRANSFORM names REPLACE "${pattern}" "\\1")
  set(${result} ${${result}} ${names} PARENT_SCOPE)
endfunction()

function(sarek_version_script file)
  list(JOIN ARGN ";\n" patterns)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${file} CONTENT "{ global:\n${patterns};\nlocal: *; };\n")
endfunction()

block()
  set(headers ${PROJECT_SOURCE_DIR}/include/Sarek)
  sarek_names_in(${headers}/sarek.h "[ *](sarek[A-Z][A-Za-z]*)[(]" c_functions)
  sarek_version_script(Standalone.map ${c_functions} sarek_*_main)

  set(ops VjpOp JvpOp StopGradientOp)
  foreach(group Aggregate Array Intrinsic Kernel)
    sarek_names_in(${headers}/IR/${group}Ops.td "\ndef Sarek_([A-Za-z]+Op) " ops)
  endforeach()
  set(names ${ops} SarekDialect RecordType VariantType Registry
      registerDialects registerPasses compileModule
      buildMap buildFilter buildReduce buildScan buildHist buildStream
      isScalar isElement isArray scalarBytes holdsFloats
      sizeOf alignOf fieldOffsets unionOffset payloadOffsets tupleShapeName findTupleShape)
  foreach(enum Axis Scope ShuffleMode)
    list(APPEND names ${enum}Attr stringify${enum} symbolize${enum})
  endforeach()

  # MLIR tells types, traits and effects apart by the addresses of static variables in its headers.
  set(symbols _ZZN4mlir*E2id _ZGVZN4mlir*E2id _ZZN4mlir*E8instance _ZGVZN4mlir*E8instance)
  # In a mangled name, each word follows its length.
  foreach(name IN LISTS names)
    string(LENGTH ${name} length)
    set(word 5sarek${length}${name})
    list(APPEND symbols _ZN${word}* _ZNK${word}* _ZT?N${word}E _ZN4mlir6detail14TypeIDResolverIN${word}E*)
  endforeach()
  foreach(op IN LISTS ops)
    list(APPEND symbols _ZN5sarek??${op}Adaptor* _ZN5sarek6detail??${op}GenericAdaptorBase*)
  endforeach()
  sarek_version_script(Sarek.map ${c_functions} ${symbols})
endblock()
