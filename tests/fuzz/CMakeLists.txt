assay_require(libzip simdjson)
file(GLOB target_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_targets.cpp)
add_library(fuzz_targets OBJECT ${CMAKE_CURRENT_LIST_DIR}/bench.cpp ${target_sources})
target_include_directories(fuzz_targets
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host)
target_link_libraries(fuzz_targets PUBLIC xml_core PkgConfig::libzip)
target_link_libraries(fuzz.replay PRIVATE fuzz_targets)
set(fuzzed_plugins csv_plugin json_plugin parquet_plugin
  text_plugin ods_plugin xls_plugin xlsx_plugin xml_plugin zip_plugin)
add_dependencies(fuzz.replay ${fuzzed_plugins})

if(ASSAY_SANITIZE STREQUAL "fuzz")
  # Only the parts of the host that the targets reach.
  get_target_property(host_sources assay_host SOURCES)
  get_target_property(host_libraries assay_host LINK_LIBRARIES)
  list(FILTER host_sources INCLUDE REGEX
    "/host/(base/|detect/|loader/|masks/|schema/|os/|conformance/(trial|interfaces|.*_rules)|mcp/(request|id_finder)|workers/message|policy/(mask|policy)\\.)")
  list(FILTER host_sources EXCLUDE REGEX
    "/host/(schema/(advice|file_check|inline_jobs|service|store)|os/(forking|process|sandbox|socket|stop_signal|writing))")
  add_executable(fuzzer ${CMAKE_CURRENT_LIST_DIR}/fuzzer.cpp ${host_sources})
  target_include_directories(fuzzer PRIVATE ${PROJECT_BINARY_DIR}/host)
  target_link_libraries(fuzzer PRIVATE fuzz_targets ${host_libraries})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzer ${fuzzed_plugins})
  target_compile_options(fuzzer PRIVATE -O1)
  target_compile_options(fuzz_targets PRIVATE -O1)
  # RapidJSON adds to a null pointer to see whether its empty stack has room.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/host/base/json_text.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
