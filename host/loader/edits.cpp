#include "loader/edits.hpp"

#include "loader/library.hpp"
#include "loader/sinks.hpp"

#include <assay/plugin.hpp>

#include <span>

namespace assay {

bool apply_edits(const Catalog& catalog, const Offering& strategy, PluginCall& call,
                 const std::function<void(std::string_view)>& write,
                 const std::function<void(const assay_edit&)>& note) {
  const std::string_view input = call.input().bytes();
  uint64_t done = 0;
  const auto apply = [&](const assay_edit& edit) {
    if (edit.size != sizeof edit || edit.begin < done || edit.end < edit.begin ||
        edit.end > input.size() || edit.kind < ASSAY_EDIT_SYNTAX || edit.kind > ASSAY_EDIT_LOSS) {
      throw PluginFailure(fmt::format(
          "the {} repair gave an edit that is malformed or out of order; report it to its author",
          strategy.name));
    }
    write(input.substr(done, edit.begin - done));
    note(edit);
    write(sdk::view(edit.replacement));
    done = edit.end;
  };
  Receiver receiver(call, [&](const assay_edit* edits, uint64_t count) {
    for (const assay_edit& edit : std::span(edits, count)) {
      apply(edit);
    }
  });
  const auto sink = receiver.sink<assay_edit_sink>();
  call.finish(
      load_table<assay_repair>(catalog, strategy, ASSAY_REPAIR_ID).propose(call.abi(), &sink));
  if (call.findings().has_faults()) {
    return false;
  }
  write(input.substr(done));
  return true;
}

} // namespace assay
