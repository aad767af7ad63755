target_include_directories(sql.duckdb SYSTEM PRIVATE ${ASSAY_DUCKDB_INCLUDE_DIR})
target_link_libraries(sql.dialect PRIVATE SQLite::SQLite3)
target_link_libraries(sql.queries PRIVATE SQLite::SQLite3)
target_link_libraries(sql.masking PRIVATE SQLite::SQLite3)
target_link_libraries(sql.cases PRIVATE SQLite::SQLite3)
target_link_libraries(sql.sqlite_guards PRIVATE SQLite::SQLite3)

if(NOT ASSAY_SANITIZE)
  foreach(name IN ITEMS sql.masking sql.sqlite_guards sql.dialect)
    add_test(NAME ${name}.current_sqlite WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${CMAKE_CURRENT_LIST_DIR}/with_current_sqlite ${PROJECT_BINARY_DIR} $<TARGET_FILE:${name}>)
    set_tests_properties(${name}.current_sqlite PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endif()
