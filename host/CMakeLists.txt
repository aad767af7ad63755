assay_require(CLI11 RapidJSON libidn2 libpcre2-8 libseccomp libutf8proc libxxhash tomlplusplus)
include(schema/meta_schemas.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(assay_host STATIC ${sources})
target_include_directories(assay_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(assay_host
  PUBLIC Assay::sdk fmt::fmt Threads::Threads
  PRIVATE
    Boost::filesystem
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
    ${CMAKE_DL_LIBS})
