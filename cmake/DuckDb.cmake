# DuckDB, from its makers' npm packages: one has the library, and another its C header.
# It is loaded only when a statement needs it, so nothing links to it: see host/sql/duckdb/api.hpp.

# Takes one file out of an npm package, which is fetched once and must have this hash.
function(assay_take_from_npm package sha256 member destination)
  set(cache $ENV{HOME}/.cache/assay-packages)
  if(DEFINED ENV{XDG_CACHE_HOME})
    set(cache $ENV{XDG_CACHE_HOME}/assay-packages)
  endif()
  set(folder ${cache}/${sha256})
  if(NOT EXISTS ${folder}/package/${member})
    find_program(npm npm REQUIRED)
    file(MAKE_DIRECTORY ${folder})
    execute_process(COMMAND ${npm} pack --silent ${package} WORKING_DIRECTORY ${folder}
      OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(SHA256 ${folder}/${archive} found)
    if(NOT found STREQUAL sha256)
      message(FATAL_ERROR "${package} has the SHA-256 ${found}, and should have ${sha256}")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${folder}/${archive} DESTINATION ${folder}/partial
      PATTERNS package/${member})
    file(RENAME ${folder}/partial/package ${folder}/package)
    file(REMOVE_RECURSE ${folder}/${archive} ${folder}/partial)
  endif()
  configure_file(${folder}/package/${member} ${destination} COPYONLY)
endfunction()

assay_take_from_npm(@duckdb/node-bindings-linux-x64@1.5.6-r.1
  1b9f82478539bb9a1d1df44bd103121a12ae52142c07158dc52b97d2ec1d69ff
  libduckdb.so ${PROJECT_BINARY_DIR}/lib/assay/duckdb/libduckdb.so)
assay_take_from_npm(duckdb@1.4.4
  5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
  src/duckdb/src/include/duckdb.h ${PROJECT_BINARY_DIR}/duckdb/duckdb.h)

add_library(duckdb_header INTERFACE)
target_include_directories(duckdb_header SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/duckdb)
