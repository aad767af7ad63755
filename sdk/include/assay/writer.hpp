#pragma once

#include <assay/column_view.hpp>
#include <assay/plugin.hpp>
#include <assay/writer.h>

#include <span>
#include <vector>

namespace assay::sdk {

// The file that a writer makes.
class Output {
public:
  explicit Output(const assay_output& output) : output_(output) {
    for (const ArrowSchema* column :
         std::span(output.schema->children, output.schema->n_children)) {
      const std::optional<DataType> type = data_type_of(*column);
      if (!type) {
        throw std::invalid_argument("a column has a type that it was not built for");
      }
      fields_.push_back({column->name, *type});
    }
  }

  const std::vector<Field>& fields() const { return fields_; }
  bool is_exact() const { return (output_.flags & ASSAY_WRITE_EXACT) != 0; }
  // How many bytes have been put.
  uint64_t size() const { return size_; }

  void put(std::string_view bytes) {
    size_ += bytes.size();
    proceed_if_ok(output_.bytes->accept(output_.bytes->state, text(bytes)));
  }

private:
  const assay_output& output_;
  std::vector<Field> fields_;
  uint64_t size_ = 0;
};

struct Rows {
  uint64_t first = 0; // how many came before
  size_t count = 0;
  std::vector<ColumnView> columns{};
};

namespace detail {

template <typename Writer> struct OpenWriter {
  OpenWriter(const assay_call* abi, const assay_output& given)
      : call(abi), output(given), writer(call, output) {}

  void write(const ArrowArray& batch) {
    rows = {rows.first + rows.count, static_cast<size_t>(batch.length)};
    for (const Field& field : output.fields()) {
      rows.columns.emplace_back(*batch.children[rows.columns.size()], field.type);
    }
    writer.write(rows);
  }

  Call call;
  Output output;
  Writer writer;
  Rows rows;
};

} // namespace detail

// `Writer` has:
//   Writer(const Call&, Output&);
//   void write(const Rows&);
//   void finish();
template <typename Writer> Offer writer(std::string_view name) {
  using Open = detail::OpenWriter<Writer>;
  static constexpr assay_writer table{
      sizeof table,
      [](const assay_call* call, const assay_output* output, void** handle) {
        return guarded(call, [&] { *handle = new Open(call, *output); });
      },
      [](void* handle, const ArrowArray* batch) {
        auto& self = *static_cast<Open*>(handle);
        return guarded(self.call.abi(), [&] { self.write(*batch); });
      },
      [](void* handle) {
        auto& self = *static_cast<Open*>(handle);
        return guarded(self.call.abi(), [&] { self.writer.finish(); });
      },
      [](void* handle) { delete static_cast<Open*>(handle); }};
  return {ASSAY_WRITER_ID, name, &table};
}

} // namespace assay::sdk
