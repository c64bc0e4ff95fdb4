# What `cmake --install` puts under a prefix, which may then be moved. Each tool adds itself.
include(CMakePackageConfigHelpers)

install(TARGETS Sarek SarekPlugin EXPORT Sarek DESTINATION lib)
set_target_properties(SarekPlugin PROPERTIES EXPORT_NAME Plugin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/sarek DESTINATION lib USE_SOURCE_PERMISSIONS OPTIONAL)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/sarek DESTINATION share OPTIONAL)

# Whatever is installed has to keep working, so the ops that only the compiler makes are left out.
set(headers ${PROJECT_SOURCE_DIR}/include/Sarek)
set(generated ${PROJECT_BINARY_DIR}/include/Sarek)
install(FILES ${headers}/sarek.h ${headers}/Builders.h ${headers}/Embedding.h ${headers}/Registry.h
        DESTINATION include/Sarek)
install(FILES ${headers}/IR/Layout.h ${headers}/IR/Types.h ${generated}/IR/Enums.h.inc
        DESTINATION include/Sarek/IR)
install(FILES ${headers}/IR/DerivativeOps.h DESTINATION include/Sarek/IR)
install(FILES ${generated}/IR/PublicDerivativeOps.h.inc DESTINATION include/Sarek/IR
        RENAME DerivativeOps.h.inc)
foreach(part Dialect AggregateOps ArrayOps IntrinsicOps KernelOps)
  install(FILES ${headers}/IR/${part}.h ${generated}/IR/${part}.h.inc DESTINATION include/Sarek/IR)
endforeach()

install(EXPORT Sarek NAMESPACE Sarek:: FILE SarekTargets.cmake DESTINATION lib/cmake/Sarek)
configure_file(cmake/SarekConfig.cmake.in package/SarekConfig.cmake @ONLY)
write_basic_package_version_file(package/SarekConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/Sarek)

# scikit-build-core installs this component alone, and makes the wheel of it.
if(SKBUILD)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
                  [[${PROJECT_SOURCE_DIR}/scripts/stage.sh]] wheel [[${PROJECT_BINARY_DIR}]]
                  \${CMAKE_INSTALL_PREFIX})"
          COMPONENT Wheel)
endif()
