# The system's Python, as the sandbox can read no other's library.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that filters run on")
find_package(Python3 3.11 COMPONENTS Interpreter Development.Embed)
if(NOT Python3_FOUND)
  message(WARNING "Python's headers were not found (libpython3-dev): building without filters")
  return()
endif()

# The plugin's own modules, each after those that it imports.
set(modules "")
foreach(name assay_allowed assay_checker assay_masked assay_rewriter assay_runner)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/source/${name}.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND modules "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded.hpp @ONLY CONTENT [=[
#pragma once
namespace assay::python {
constexpr const wchar_t* search_paths[] = {
    L"@Python3_STDLIB@", L"@Python3_STDLIB@/lib-dynload", L"/usr/lib/python3/dist-packages"};
constexpr struct {
  const char* name;
  const char* source;
} embedded_modules[] = {@modules@};
}
]=])

assay_bundled_plugin(Python3::Python ${CMAKE_DL_LIBS})
target_include_directories(python_plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
