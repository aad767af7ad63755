# The host is most of the build, and the tests spend their time in the plugins.
foreach(target assay_host host_headers)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL target_compile_options ${target} PRIVATE -O0)")
endforeach()
