# Makes NAME.hpp, in which `NAME` is the text of the files, joined. Scripts become one module, so
# their imports of each other are dropped. `NAME_hash` admits that text in a Content-Security-Policy.
function(assay_embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    get_filename_component(file ${file} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" part "${part}")
    string(APPEND text "${part}")
  endforeach()
  assay_sha256_base64(hash "${text}")
  file(CONFIGURE OUTPUT ${name}.hpp @ONLY CONTENT [=[
#pragma once
#include <string_view>
namespace assay {
constexpr std::string_view @name@ = R"embedded(@text@)embedded";
constexpr std::string_view @name@_hash = "sha256-@hash@";
}
]=])
endfunction()

# CMake gives digests in hexadecimal only.
function(assay_sha256_base64 result text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(index RANGE 42)
    math(EXPR start "${index} / 2 * 3")
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    math(EXPR six_bits "(0x${twelve_bits} >> (6 - ${index} % 2 * 6)) & 63")
    string(SUBSTRING ${alphabet} ${six_bits} 1 letter)
    string(APPEND encoded ${letter})
  endforeach()
  set(${result} "${encoded}=" PARENT_SCOPE)
endfunction()
