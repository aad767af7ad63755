#include "base/digest.hpp"
#include "conformance/interfaces.hpp"

#include <assay/column_data.hpp>
#include <assay/plugin.hpp>
#include <assay/writer.h>

namespace assay::conformance {
namespace {

using Kind = sdk::DataType::Kind;

constexpr size_t longest_value = 1000;

struct ByteWatcher {
  void see(assay_text given) { bytes += sdk::view(given); }

  Trial& trial;
  std::string bytes{};
};

// A value and a NULL of each type. The input is the binary one.
std::vector<sdk::ColumnData> sample_columns(std::string_view input) {
  std::vector<sdk::ColumnData> columns;
  for (const sdk::DataType type : {sdk::DataType{Kind::boolean, 1},
                                   {Kind::integer, 8},
                                   {Kind::real, 8},
                                   {Kind::decimal, 8, 2, 18},
                                   {Kind::decimal, 16, 2, 38},
                                   {Kind::date, 4},
                                   {Kind::time, 8, 6},
                                   {Kind::timestamp, 8, 6},
                                   {Kind::timestamp, 8, 6, 0, true},
                                   {Kind::duration, 8, 3},
                                   {Kind::duration, 8, 6},
                                   {Kind::text},
                                   {Kind::json},
                                   {Kind::binary}}) {
    const sdk::Int128 one = 1;
    sdk::ColumnData& column = columns.emplace_back(sdk::ColumnData{type});
    column.values.push_back(type.kind == Kind::binary ? input.substr(0, longest_value)
                            : type.kind == Kind::text ? canary
                            : type.kind == Kind::json ? "[1]"
                                                      : sdk::bytes_of(one).substr(0, type.width));
    column.present = {1, 0};
  }
  return columns;
}

} // namespace

void exercise_writer(Trial& trial, const void* table) {
  const auto& writer = *static_cast<const assay_writer*>(table);
  const std::vector<sdk::ColumnData> columns = sample_columns(sdk::view(trial.abi()->bytes));
  std::vector<sdk::Field> fields;
  for (const sdk::ColumnData& column : columns) {
    fields.push_back({fmt::format("c{}", fields.size()), column.type});
  }
  const sdk::ArrowExport schema(fields);
  const sdk::ArrowExport batch(columns, 2);
  ByteWatcher watcher{trial};
  const assay_text_sink sink{sizeof sink, &watcher, show_to<ByteWatcher>};
  const assay_output output{sizeof output, 0, schema.schema(), &sink};
  void* handle = nullptr;
  if (!trial.require(writer.open != nullptr && writer.write != nullptr &&
                         writer.finish != nullptr && writer.close != nullptr,
                     "one of the writer's functions is NULL") ||
      !trial.completed("open", writer.open(trial.abi(), &output, &handle))) {
    return;
  }
  if (!trial.found_damage() && trial.completed("write", writer.write(handle, batch.array())) &&
      !trial.found_damage() && trial.completed("finish", writer.finish(handle))) {
    trial.require(!watcher.bytes.empty(), "the writer yields no bytes");
    trial.absorb(quick_hash(watcher.bytes));
  }
  writer.close(handle);
}

} // namespace assay::conformance
