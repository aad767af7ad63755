#pragma once

#include <assay/plugin.hpp>
#include <assay/repair.h>
#include <assay/text_store.hpp>

#include <vector>

namespace assay::sdk {

// Gathers edits into batches, copying their text.
class EditWriter {
public:
  explicit EditWriter(const assay_edit_sink* sink) : sink_(sink) {}

  void replace(uint32_t kind, uint64_t begin, uint64_t end, std::string_view replacement,
               std::string_view reason) {
    edits_.push_back({sizeof(assay_edit), kind, begin, end, text(store_.keep(replacement)),
                      text(store_.keep(reason))});
    if (edits_.size() == batch_size) {
      flush();
    }
  }

  void flush() {
    proceed_if_ok(sink_->accept(sink_->state, edits_.data(), edits_.size()));
    edits_.clear();
    store_.clear();
  }

private:
  static constexpr size_t batch_size = 256;

  const assay_edit_sink* sink_;
  std::vector<assay_edit> edits_;
  TextStore store_;
};

template <void (*Propose)(const Call&, EditWriter&)> Offer repair(std::string_view strategy) {
  static constexpr assay_repair table{sizeof table,
                                      [](const assay_call* call, const assay_edit_sink* sink) {
                                        return guarded(call, [&] {
                                          EditWriter writer(sink);
                                          Propose(Call(call), writer);
                                          writer.flush();
                                        });
                                      }};
  return {ASSAY_REPAIR_ID, strategy, &table};
}

} // namespace assay::sdk
