#include "check/given_options.hpp"

#include "base/text.hpp"
#include "contracts/codes.hpp"
#include "contracts/rules.hpp"
#include "loader/format_options.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

bool has_cells_typed(const contracts::Rules& rules, const FileResult& file,
                     const Offering& format) {
  return std::ranges::any_of(rules.for_file(file.path), [&](const Json* rule) {
    return !contracts::queries_of(*rule).empty() ||
           !contracts::table_codes_of(*rule, format).empty();
  });
}

bool was_read(const FileResult& file) {
  return file.verdict != Verdict::error && file.verdict != Verdict::skipped;
}

} // namespace

void require_unlocked_reading(const Policy& policy, const std::vector<FileResult>& files,
                              const Json& arguments) {
  const std::string& locker = policy.entry("files").locked_by;
  const Json given = reading_arguments(arguments);
  if (locker.empty() || given.members().empty()) {
    return;
  }
  const contracts::Rules rules(policy);
  for (const FileResult& file : files) {
    const std::vector<const Json*> matching = rules.for_file(file.path);
    Json ruled = Json::object();
    for (const Json* rule : matching) {
      ruled.update((*rule)["read"]);
      if (rule->has("format")) {
        ruled.set("as", (*rule)["format"]);
      }
    }
    for (const auto& [option, value] : given.members()) {
      if (!matching.empty() && value != ruled[option]) {
        refuse("Refused: {}: the {} option would change how the rule at {} reads it, and the rules "
               "are locked by {}; leave the option out, or ask whoever keeps that policy",
               file.path, option, (*matching.front())["origin"].text(), locker);
      }
    }
  }
}

void require_options_apply(const Host& host, const std::vector<FileResult>& files,
                           const Json& arguments) {
  const Json given = reading_arguments(arguments);
  // Of a file that was not read, the format is not known.
  if (given.members().empty() || files.empty() || !std::ranges::all_of(files, was_read)) {
    return;
  }
  const contracts::Rules rules(host.policy());
  for (const Json::Member& option : given.members()) {
    const bool is_typing = is_typing_option(option.key);
    const auto bears_on = [&](const FileResult& file) {
      const Offering* format = find_named(host.catalog().formats(), file.format);
      return format != nullptr && takes_option(*format, option.key) &&
             (!is_typing || has_cells_typed(rules, file, *format));
    };
    if (std::ranges::any_of(files, bears_on)) {
      continue;
    }
    if (is_typing) {
      fail("the {} option has no effect here, as no SQL rule reads a table; leave it out. A Table "
           "Schema says how its values are spelled in `decimalChar` and `format`",
           option.key);
    }
    if (files.size() == 1) {
      fail("{}: its format is {}, to which the {} option does not apply; leave the option out, or "
           "give the file the extension of what it holds",
           files.front().path, files.front().format, option.key);
    }
    fail("the {} option applies to none of these {}; leave it out", option.key,
         counted(files.size(), "file"));
  }
}

} // namespace assay
