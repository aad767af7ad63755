add_library(assay_sdk INTERFACE)
add_library(Assay::sdk ALIAS assay_sdk)
set_target_properties(assay_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(assay_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# Makes Assay::<name>, a static library of the sources in src/<name>.
function(assay_sdk_library name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(assay_${name} STATIC ${sources})
  add_library(Assay::${name} ALIAS assay_${name})
  set_target_properties(assay_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(assay_${name} PUBLIC ${ARGN})
  install(TARGETS assay_${name} EXPORT AssayTargets ARCHIVE DESTINATION lib)
endfunction()

assay_sdk_library(values assay_sdk)
assay_sdk_library(grid assay_values)
assay_sdk_library(server assay_sdk)

include(AssayPlugin.cmake)

# A plugin written for an earlier release builds with any later one of the same major version.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(AssayConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS assay_sdk EXPORT AssayTargets INCLUDES DESTINATION include)
install(EXPORT AssayTargets NAMESPACE Assay:: DESTINATION lib/cmake/Assay)
install(FILES AssayConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/AssayConfigVersion.cmake
  AssayPlugin.cmake exports.map DESTINATION lib/cmake/Assay)
install(DIRECTORY include/assay DESTINATION include)
install(DIRECTORY examples DESTINATION share/assay/sdk)
