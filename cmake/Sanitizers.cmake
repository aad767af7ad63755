# Builds for finding faults, each in a folder of its own: see docs/testing.md.
set(ASSAY_SANITIZE "" CACHE STRING "address or thread (g++), or fuzz (clang)")
if(NOT ASSAY_SANITIZE)
  return()
endif()

if(ASSAY_SANITIZE STREQUAL "address")
  # Traps and calls compile much faster than messages and inline checks. ASan reports a trap as one
  # of its own finds, and also covers the three checks that are left out.
  set(checks -fsanitize=address,undefined -fno-sanitize=null,object-size,pointer-overflow
    -fsanitize-undefined-trap-on-error --param=asan-instrumentation-with-call-threshold=0)
elseif(ASSAY_SANITIZE STREQUAL "thread")
  set(checks -fsanitize=thread)
elseif(ASSAY_SANITIZE STREQUAL "fuzz")
  # Those two checks compare type names by address, which differs between plugin and host.
  set(checks -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr,function
    -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS)
else()
  message(FATAL_ERROR "ASSAY_SANITIZE must be address, thread or fuzz")
endif()

# Instrumented code draws false warnings, and the ordinary build sees the true ones.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
add_compile_options(${checks} -w -fno-omit-frame-pointer)
add_compile_definitions(ASSAY_SANITIZED)
add_link_options(${checks})

# Runs once every target is defined.
function(assay_finish_sanitized_targets)
  if(ASSAY_SANITIZE STREQUAL "address")
    # The tests' own code is not what is being tried, and instrumenting it is slow.
    get_property(programs DIRECTORY tests PROPERTY BUILDSYSTEM_TARGETS)
    list(FILTER programs INCLUDE REGEX "\\.")
    foreach(target test_headers faulty_plugin lines_plugin ${programs})
      target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
    endforeach()
    foreach(plugin faulty_plugin lines_plugin)
      target_sources(${plugin} PRIVATE tests/support/plain_crashes.c)
    endforeach()

    add_library(sanitizer_hooks OBJECT tests/support/sanitizer_hooks.cpp)
    target_include_directories(sanitizer_hooks PRIVATE host)
    target_compile_definitions(sanitizer_hooks
      PRIVATE ASSAY_SANITIZER_LOG="${PROJECT_BINARY_DIR}/reports.log")
    target_link_libraries(assay_host INTERFACE $<TARGET_OBJECTS:sanitizer_hooks> sanitizer_hooks)
  endif()
endfunction()
cmake_language(DEFER CALL assay_finish_sanitized_targets)
