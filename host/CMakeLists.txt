assay_require(CLI11 RapidJSON libidn2 libpcre2-8 libseccomp libutf8proc libxxhash tomlplusplus)
find_library(re2_library re2 REQUIRED)
include(detect/word_lists.cmake)
include(schema/meta_schemas.cmake)

assay_embed(default_policy ${PROJECT_SOURCE_DIR}/policies/default.toml)
assay_embed(report_script ../pages/dom.js report/marks.js report/plots.js report/page.js)
assay_embed(report_style ../pages/base.css report/page.css)
file(CONFIGURE OUTPUT version.hpp @ONLY CONTENT [=[
#pragma once
namespace assay {
constexpr const char* assay_version = "@PROJECT_VERSION@";
}
]=])

file(GLOB_RECURSE policies CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/policies/*)
list(FILTER policies EXCLUDE REGEX ^policies/words/) # compiled in, and no pack
foreach(policy IN LISTS policies)
  configure_file(${PROJECT_SOURCE_DIR}/${policy} ${PROJECT_BINARY_DIR}/share/assay/${policy} COPYONLY)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(assay_host STATIC ${sources})
target_precompile_headers(assay_host REUSE_FROM host_headers)
target_include_directories(assay_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(assay_host
  PUBLIC Assay::values fmt::fmt Threads::Threads
  PRIVATE
    Boost::filesystem
    Iconv::Iconv
    OpenSSL::Crypto
    PkgConfig::CLI11
    PkgConfig::RapidJSON
    PkgConfig::libidn2
    PkgConfig::libpcre2-8
    PkgConfig::libseccomp
    PkgConfig::libutf8proc
    PkgConfig::libxxhash
    PkgConfig::tomlplusplus
    SQLite::SQLite3
    compiled_words
    ${re2_library}
    ${CMAKE_DL_LIBS})

list(FILTER sources INCLUDE REGEX "/sql/duckdb/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-isystem;${ASSAY_DUCKDB_INCLUDE_DIR}")
# Their loops over rows are worth vector instructions, which -O2 alone leaves out.
set_property(SOURCE sql/duckdb/column_readers.cpp tables/gatherer.cpp tables/plain_numbers.cpp
  APPEND PROPERTY COMPILE_OPTIONS -ftree-vectorize)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay_host)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
get_property(bundled_plugins GLOBAL PROPERTY ASSAY_BUNDLED_PLUGINS)
add_dependencies(assay ${bundled_plugins})
