target_link_libraries(tables.tools PRIVATE SQLite::SQLite3)
