#include "tools/tool.hpp"

#include "policy/reading.hpp"

namespace assay {

const Envelope plain_envelope{[](const Tool&, Json result) { return result; },
                              [](const Tool&, const Error& error) {
                                return Reply{error.what(), true};
                              }};

std::vector<Argument> with_reading_options(std::vector<Argument> arguments) {
  for (Field option : reading_options()) {
    option.description.clear();
    arguments.push_back({std::move(option)});
  }
  return arguments;
}

std::vector<Argument> with_described_reading_options(std::vector<Argument> arguments) {
  for (const Field& option : reading_options()) {
    arguments.push_back({option});
  }
  return arguments;
}

} // namespace assay
