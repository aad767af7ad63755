// A source plugin's open handle, whichever revision of the interface it has.
#pragma once

#include "loader/plugin_call.hpp"
#include "loader/typed_batch.hpp"

#include <map>

namespace assay {

// What a typed source says of a table before any row is read.
struct DeclaredTable {
  std::vector<sdk::Field> fields;
  std::optional<uint64_t> rows;
};

// What a scan asks for. A source may ignore the limit and the hints.
struct SourceScan {
  uint32_t table = 0;
  std::span<const uint32_t> columns{};
  bool in_order = false; // or else batches come on several threads at once
  uint64_t row_limit = ASSAY_NO_LIMIT;
  std::span<const assay_hint> hints{};
};

// Findings are left in the call, for the caller to judge.
class OpenSource {
public:
  using Listener = std::function<void(const assay_batch&)>;
  using TypedListener = std::function<void(const TypedBatch&)>;

  // `call` must outlive this.
  OpenSource(const Catalog& catalog, const Offering& format, PluginCall& call);

  bool is_typed() const { return typed_ != nullptr; }
  std::vector<std::string> tables();
  std::vector<std::string> columns(uint32_t table);
  void scan(const SourceScan& asked, const Listener& accept);

  // Only for a typed source.
  const DeclaredTable& describe(uint32_t table);
  void scan_typed(const SourceScan& asked, const TypedListener& accept);

private:
  template <typename Ask> std::vector<std::string> names(Ask&& ask);
  void finish(assay_status status);

  const Offering& format_;
  PluginCall& call_;
  const assay_typed_source* typed_ = nullptr;
  const assay_source* plain_ = nullptr;
  std::unique_ptr<void, void (*)(void*)> handle_{nullptr, nullptr};
  std::map<uint32_t, DeclaredTable> declared_;
};

} // namespace assay
