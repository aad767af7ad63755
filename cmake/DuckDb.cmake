# DuckDB, from its makers' npm packages: one has the library, and another its C header.
# It is loaded only when a statement needs it, so nothing links to it: see host/sql/duckdb/api.hpp.

set(duckdb_x86_64 @duckdb/node-bindings-linux-x64@1.5.6-r.1
  1b9f82478539bb9a1d1df44bd103121a12ae52142c07158dc52b97d2ec1d69ff)
set(duckdb_aarch64 @duckdb/node-bindings-linux-arm64@1.5.6-r.1
  3a45a6305b3235a781ed9de25aa795a3862acd042782d1f864e1bdb656de212b)
if(NOT duckdb_${CMAKE_SYSTEM_PROCESSOR})
  message(FATAL_ERROR "Assay builds for x86_64 and aarch64, not for ${CMAKE_SYSTEM_PROCESSOR}")
endif()
assay_unpack_from_npm(duckdb ${duckdb_${CMAKE_SYSTEM_PROCESSOR}} libduckdb.so LICENSE)
configure_file(${duckdb}/libduckdb.so ${PROJECT_BINARY_DIR}/lib/assay/duckdb/libduckdb.so COPYONLY)
install(FILES ${duckdb}/LICENSE DESTINATION share/doc/assay/licences RENAME duckdb.txt)

set(ASSAY_DUCKDB_INCLUDE_DIR ${PROJECT_BINARY_DIR}/duckdb)
set(duckdb_header src/duckdb/src/include/duckdb.h)
assay_unpack_from_npm(duckdb duckdb@1.4.4
  5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed ${duckdb_header})
configure_file(${duckdb}/${duckdb_header} ${ASSAY_DUCKDB_INCLUDE_DIR}/duckdb.h COPYONLY)
