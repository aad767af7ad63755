# The detectors' word lists, as one compiled table: policies/words/, Faker's names and places, and
# the system's English dictionary.
assay_unpack_from_npm(faker @faker-js/faker@9.9.0
  79e6e32f8df8ab47c158d877053aa88eca7fa7749eb246facf622bed1c2b2d43 dist LICENSE)
find_program(node node REQUIRED)
find_program(python python3 REQUIRED)
find_file(dictionary american-english PATHS /usr/share/dict REQUIRED)
find_file(dictionary_licence copyright PATHS /usr/share/doc/wamerican NO_DEFAULT_PATH REQUIRED)
file(GLOB word_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/policies/words/*.toml)

set(scripts ${CMAKE_CURRENT_LIST_DIR})
add_custom_command(OUTPUT compiled_words.cpp
  COMMAND ${node} ${scripts}/faker_words.cjs ${faker} > faker_words.json
  COMMAND ${python} ${scripts}/compile_words.py compiled_words.cpp faker_words.json ${dictionary}
    ${word_files}
  DEPENDS ${scripts}/faker_words.cjs ${scripts}/compile_words.py ${dictionary} ${word_files})
add_library(compiled_words STATIC compiled_words.cpp)
target_include_directories(compiled_words PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

install(FILES ${faker}/LICENSE DESTINATION share/doc/assay/licences RENAME faker.txt)
install(FILES ${dictionary_licence} DESTINATION share/doc/assay/licences RENAME scowl.txt)
