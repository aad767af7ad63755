#pragma once

#include <assay/plugin.hpp>
#include <assay/source.h>
#include <assay/text_store.hpp>

#include <cstring>
#include <span>
#include <vector>

namespace assay::sdk {

// Gathers the rows of one part into batches. Cell text must outlive the writer or be from `keep`.
class BatchWriter {
public:
  BatchWriter(const assay_batch_sink& sink, size_t column_count, uint64_t part, uint32_t place_kind)
      : sink_(sink), part_(part), place_kind_(place_kind), capacity_(column_count > 64 ? 64 : 512),
        cells_(column_count * stride()) {
    for (size_t column = 0; column < column_count; ++column) {
      columns_.push_back(&cells_[column * stride()]);
    }
    places_.reserve(capacity_);
  }

  // A copy that lasts until the current row has been delivered.
  std::string_view keep(std::string_view value) { return store_.keep(value); }

  // `slot` counts the columns asked for. A cell that is not set is NULL.
  void set(size_t slot, uint32_t kind, std::string_view value) {
    if (value.size() > UINT32_MAX) {
      throw std::length_error("a cell is larger than 4 GiB");
    }
    cells_[slot * stride() + places_.size()] = {value.data(), static_cast<uint32_t>(value.size()),
                                                kind};
  }

  void end_row(uint64_t place) {
    places_.push_back(place);
    if (places_.size() == capacity_) {
      flush();
    }
  }

  // Call once after the last row.
  void flush() {
    const assay_batch batch{sizeof batch,   place_kind_,     part_,
                            places_.size(), columns_.data(), places_.data()};
    proceed_if_ok(places_.empty() ? ASSAY_OK : sink_.accept(sink_.state, &batch));
    if (!cells_.empty()) {
      std::memset(cells_.data(), 0, cells_.size() * sizeof(assay_cell));
    }
    places_.clear();
    store_.clear();
  }

private:
  // Columns a power of two apart would compete for the same few lines of the cache.
  size_t stride() const { return capacity_ + 4; }

  const assay_batch_sink& sink_;
  uint64_t part_;
  uint32_t place_kind_;
  size_t capacity_;
  std::vector<assay_cell> cells_;
  std::vector<const assay_cell*> columns_;
  std::vector<uint64_t> places_;
  TextStore store_;
};

namespace detail {

inline void yield_all(const std::vector<std::string>& values, const assay_text_sink* sink) {
  for (const std::string& value : values) {
    proceed_if_ok(sink->accept(sink->state, text(value)));
  }
}

template <typename Source> struct OpenSource {
  explicit OpenSource(const assay_call* abi) : call(abi), source(call) {}

  template <typename Body> static assay_status use(void* handle, Body&& body) {
    auto& self = *static_cast<OpenSource*>(handle);
    return guarded(self.call.abi(), [&] { body(self.source); });
  }

  Call call;
  Source source;
};

} // namespace detail

// `Source` has:
//   explicit Source(const Call&);
//   std::vector<std::string> tables();
//   std::vector<std::string> columns(uint32_t table);
//   void scan(uint32_t table, std::span<const uint32_t> columns, const assay_batch_sink&);
template <typename Source> Offer source(std::string_view format) {
  using Open = detail::OpenSource<Source>;
  static constexpr assay_source table{
      sizeof table,
      [](const assay_call* call, void** handle) {
        return guarded(call, [&] { *handle = new Open(call); });
      },
      [](void* handle, const assay_text_sink* names) {
        return Open::use(handle, [&](Source& self) { detail::yield_all(self.tables(), names); });
      },
      [](void* handle, uint32_t index, const assay_text_sink* names) {
        return Open::use(handle,
                         [&](Source& self) { detail::yield_all(self.columns(index), names); });
      },
      [](void* handle, uint32_t index, const uint32_t* columns, uint32_t count,
         const assay_batch_sink* sink) {
        return Open::use(handle,
                         [&](Source& self) { self.scan(index, std::span(columns, count), *sink); });
      },
      [](void* handle) { delete static_cast<Open*>(handle); }};
  return {ASSAY_SOURCE_ID, format, &table};
}

// `Locate` returns the URI, or reports a finding and returns nothing.
template <std::optional<std::string> (*Locate)(const Call&)>
Offer database(std::string_view format) {
  static constexpr assay_database table{sizeof table,
                                        [](const assay_call* call, const assay_text_sink* sink) {
                                          return guarded(call, [&] {
                                            if (const auto uri = Locate(Call(call))) {
                                              detail::yield_all({*uri}, sink);
                                            }
                                          });
                                        }};
  return {ASSAY_DATABASE_ID, format, &table};
}

} // namespace assay::sdk
