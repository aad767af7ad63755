#include "tools/tool.hpp"

#include "base/text.hpp"
#include "policy/reading.hpp"

namespace assay {

const Envelope plain_envelope{[](const Tool&, Json result) { return result; },
                              [](const Tool&, const Error& error) {
                                return Reply{error.what(), true};
                              }};

std::vector<Argument> with_reading_options(std::vector<Argument> arguments, OptionListing listing) {
  for (const Field& option : reading_options()) {
    Argument& argument = arguments.emplace_back(Argument{option});
    argument.is_listed = listing != OptionListing::main_names ||
                         contains({"as", "encoding", "delimiter"}, option.name);
    if (listing != OptionListing::descriptions) {
      argument.field.description.clear();
    }
  }
  return arguments;
}

} // namespace assay
