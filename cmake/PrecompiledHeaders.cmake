# Most of a small file's build time goes on library headers, so these are compiled once.
# Programs and libraries can share them only if both are built with the same flag.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)

# Makes the target `name`, from which others reuse the usual headers and these.
function(assay_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <atomic> <charconv> <cmath>
    <condition_variable> <deque> <functional> <list> <map> <memory> <mutex> <numeric> <optional>
    <set> <span> <stdexcept> <string> <thread> <unordered_map> <vector> <fmt/core.h> ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt)
endfunction()

assay_precompile(usual_headers)
assay_precompile(host_headers <boost/pfr/core.hpp>)
