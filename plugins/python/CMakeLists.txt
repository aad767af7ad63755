# Python's modules are found from its library, so that the two can be moved together.
execute_process(OUTPUT_VARIABLE search_paths COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${Python3_EXECUTABLE} -I -c [=[
import os, sysconfig, yaml
libraries = sysconfig.get_config_var("LIBDIR")
standard = os.path.dirname(os.__file__)
for path in standard, standard + "/lib-dynload", os.path.dirname(yaml.__path__[0]):
    print(f'"{os.path.relpath(path, libraries)}",')
]=])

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
constexpr const char* search_paths[] = {@search_paths@};
constexpr struct {
  const char* name;
  const char* source;
} embedded_modules[] = {@modules@};
}
]=])

assay_bundled_plugin(Python3::Python ${CMAKE_DL_LIBS})
target_include_directories(python_plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
