# DuckDB, from its makers' npm packages: one has the library, and another its C header.
# It is loaded only when a statement needs it, so nothing links to it: see host/sql/duckdb/api.hpp.

assay_take_from_npm(@duckdb/node-bindings-linux-x64@1.5.6-r.1
  1b9f82478539bb9a1d1df44bd103121a12ae52142c07158dc52b97d2ec1d69ff
  libduckdb.so ${PROJECT_BINARY_DIR}/lib/assay/duckdb/libduckdb.so)
assay_take_from_npm(duckdb@1.4.4
  5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
  src/duckdb/src/include/duckdb.h ${PROJECT_BINARY_DIR}/duckdb/duckdb.h)
set(ASSAY_DUCKDB_INCLUDE_DIR ${PROJECT_BINARY_DIR}/duckdb)
