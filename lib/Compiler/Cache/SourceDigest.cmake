# Writes OUTPUT, a C file with a digest of INPUTS: a file whose lines are the compiler's settings,
# and the paths of the files that it is made from. Where those files lie does not count.
file(STRINGS ${INPUTS} lines ENCODING UTF-8)
foreach(line IN LISTS lines)
  if(NOT line MATCHES "^/")
    string(APPEND all "${line}\n")
  elseif(line MATCHES "\\.(a|so)[.0-9]*$")
    # These are too large to read on each build.
    file(SIZE ${line} size)
    file(TIMESTAMP ${line} time UTC)
    string(APPEND all "${size} ${time}\n")
  else()
    file(SHA256 ${line} digest)
    string(APPEND all "${digest}\n")
  endif()
endforeach()
string(SHA256 digest "${all}")
file(WRITE ${OUTPUT} "const char sarekSourceDigest[] = \"${digest}\";\n")
