cmake_minimum_required(VERSION 3.25)
project(Assay VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -Werror -fstack-protector-strong)
if(ASSAY_CONDA)
  # These packages get updates, and a new warning must not stop a user's build.
  add_compile_options(-Wno-error -Wno-deprecated-declarations)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # The same answers as on x86-64: char has a sign, and a product is rounded before it is added.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
add_link_options(LINKER:--as-needed)

# The build tree has the layout of an install, so the program finds its parts the same way in both.
set(ASSAY_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/assay/plugins)

include(cmake/Dependencies.cmake)
include(cmake/Npm.cmake)
include(cmake/DuckDb.cmake)
include(cmake/Embed.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/PrecompiledHeaders.cmake)
add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(host)
add_subdirectory(packaging)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
