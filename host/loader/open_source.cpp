#include "loader/open_source.hpp"

#include "loader/library.hpp"
#include "loader/sinks.hpp"

#include <assay/plugin.hpp>

namespace assay {

OpenSource::OpenSource(const Catalog& catalog, const Offering& format, PluginCall& call)
    : format_(format), call_(call) {
  const auto open = [&](const auto& source) {
    void* handle = nullptr;
    const assay_status status = source.open(call.abi(), &handle);
    handle_ = {handle, source.close};
    finish(status);
    return &source;
  };
  if (find_table(catalog.plugin(format.plugin), ASSAY_TYPED_SOURCE_ID, format.name) != nullptr) {
    typed_ = open(load_table<assay_typed_source>(catalog, format, ASSAY_TYPED_SOURCE_ID));
  } else {
    plain_ = open(load_table<assay_source>(catalog, format, ASSAY_SOURCE_ID));
  }
}

void OpenSource::finish(assay_status status) {
  try {
    call_.finish(status);
  } catch (const BrokenBatch& broken) {
    throw PluginFailure(fmt::format("{}: the {} plugin broke a rule of the SDK ({}); run `assay "
                                    "plugins check` on it, and tell its author",
                                    call_.input().name(), format_.plugin, broken.what()));
  }
}

template <typename Ask> std::vector<std::string> OpenSource::names(Ask&& ask) {
  std::vector<std::string> all;
  Receiver receiver(call_, [&](assay_text text) { all.emplace_back(sdk::view(text)); });
  const auto sink = receiver.template sink<assay_text_sink>();
  finish(ask(&sink));
  return all;
}

std::vector<std::string> OpenSource::tables() {
  const auto list = is_typed() ? typed_->tables : plain_->tables;
  return names([&](const assay_text_sink* sink) { return list(handle_.get(), sink); });
}

std::vector<std::string> OpenSource::columns(uint32_t table) {
  if (!is_typed()) {
    return names(
        [&](const assay_text_sink* sink) { return plain_->columns(handle_.get(), table, sink); });
  }
  std::vector<std::string> all;
  for (const sdk::Field& field : describe(table).fields) {
    all.push_back(field.name);
  }
  return all;
}

const DeclaredTable& OpenSource::describe(uint32_t table) {
  if (const auto known = declared_.find(table); known != declared_.end()) {
    return known->second;
  }
  DeclaredTable declared;
  Receiver receiver(call_, [&](const ArrowSchema* schema, uint64_t rows) {
    declared = {checked_fields(schema),
                rows == ASSAY_UNKNOWN_ROWS ? std::nullopt : std::optional(rows)};
  });
  const auto sink = receiver.sink<assay_schema_sink>();
  finish(typed_->describe(handle_.get(), table, &sink));
  return declared_[table] = std::move(declared);
}

void OpenSource::scan(const SourceScan& asked, const Listener& accept) {
  if (is_typed()) {
    scan_typed(asked, [&](const TypedBatch& batch) { spell_as_cells(batch, accept); });
    return;
  }
  Receiver receiver(call_, [&](const assay_batch* batch) { accept(*batch); });
  auto sink = receiver.sink<assay_batch_sink>();
  sink.in_order = asked.in_order ? 1 : 0;
  finish(
      plain_->scan(handle_.get(), asked.table, asked.columns.data(), asked.columns.size(), &sink));
}

void OpenSource::scan_typed(const SourceScan& asked, const TypedListener& accept) {
  std::vector<sdk::DataType> types;
  for (const uint32_t column : asked.columns) {
    types.push_back(describe(asked.table).fields.at(column).type);
  }
  Receiver receiver(call_,
                    [&](const assay_typed_batch* batch) { accept(checked_batch(batch, types)); });
  auto sink = receiver.sink<assay_typed_batch_sink>();
  sink.in_order = asked.in_order ? 1 : 0;
  const assay_scan scan{sizeof scan,
                        asked.table,
                        asked.columns.data(),
                        static_cast<uint32_t>(asked.columns.size()),
                        static_cast<uint32_t>(asked.hints.size()),
                        asked.hints.data(),
                        asked.row_limit};
  finish(typed_->scan(handle_.get(), &scan, &sink));
}

} // namespace assay
