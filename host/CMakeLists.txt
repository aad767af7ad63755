assay_require(CLI11 RapidJSON libseccomp libutf8proc libxxhash tomlplusplus)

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
    PkgConfig::libseccomp
    PkgConfig::libutf8proc
    PkgConfig::libxxhash
    PkgConfig::tomlplusplus
    SQLite::SQLite3
    ${CMAKE_DL_LIBS})
