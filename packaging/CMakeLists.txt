# The man page and the completions come from the command table, so they cannot fall behind it.
add_executable(assay_describe completions.cpp describe.cpp man_page.cpp)
target_link_libraries(assay_describe PRIVATE assay_host)
target_compile_options(assay_describe PRIVATE -O0)

function(assay_install_description kind file destination)
  add_custom_command(OUTPUT ${file} COMMAND assay_describe ${kind} ${PROJECT_VERSION} > ${file}
    DEPENDS assay_describe)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()
assay_install_description(man assay.1 share/man/man1)
assay_install_description(bash assay.bash share/bash-completion/completions)
assay_install_description(zsh _assay share/zsh/site-functions)
assay_install_description(fish assay.fish share/fish/vendor_completions.d)
add_custom_target(descriptions ALL DEPENDS assay.1 assay.bash _assay assay.fish)

# The program finds its parts from its own place, so these folders are the same on every system.
install(TARGETS assay EXPORT AssayTargets DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/assay DESTINATION lib PATTERN runtime EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/assay DESTINATION share)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/assay)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/assay)
# The manual links to these.
foreach(page README CHANGELOG CONTRIBUTING)
  install(FILES ${PROJECT_SOURCE_DIR}/${page}.md DESTINATION share/doc/assay OPTIONAL)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/policies DESTINATION share/doc/assay PATTERN words EXCLUDE)

if(ASSAY_CONDA)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python3_EXECUTABLE}\" -I
    \"${CMAKE_CURRENT_SOURCE_DIR}/bundle_runtime.py\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")")
  # npm's registry takes no new name with capitals, so `npm update` cannot find a stranger's there.
  configure_file(package.json.in package.json @ONLY)
  configure_file(manifest.json.in manifest.json @ONLY)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME assay)
set(CPACK_PACKAGE_CONTACT "The Assay authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "audit, query, validate and repair local data files")
set(CPACK_PACKAGE_DESCRIPTION
"Assay examines data files under one policy, from the command line or as an
MCP server. Formats are handled by plugins, which run in a sandbox.

This package holds the program, the bundled plugins and policy packs, the
manual, and the SDK for writing plugins.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS python3-yaml)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
include(CPack)
