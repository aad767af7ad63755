target_link_libraries(sql.dialect PRIVATE SQLite::SQLite3)
target_link_libraries(sql.queries PRIVATE SQLite::SQLite3)
target_link_libraries(sql.masking PRIVATE SQLite::SQLite3)
target_link_libraries(sql.masked_layouts PRIVATE SQLite::SQLite3 PkgConfig::libzip)
