#include "tables/names.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "masks/table_shape.hpp"

#include <unordered_map>
#include <unordered_set>

namespace assay::tables {
namespace {

using Names = std::vector<std::string>;

std::vector<ColumnName> made_unique(const Names& written, const Mask& mask) {
  std::unordered_set<std::string> reserved;
  for (const std::string& name : written) {
    reserved.insert(ascii_lower(trim(name)));
  }
  std::unordered_set<std::string> seen;
  std::unordered_map<std::string, size_t> last_numbers;
  std::vector<ColumnName> columns;
  EmbeddedJson json(mask);
  for (const std::string& padded : written) {
    // A row of data that is taken for the header may hold JSON with masked keys.
    const bool is_document = json.masked_field(padded) != nullptr;
    const std::string given(is_document ? "" : trim(padded));
    const std::string base = given.empty() ? fmt::format("column_{}", columns.size() + 1) : given;
    std::string name = base;
    // A name that the file has is never taken by one that is made up.
    if (!(given.empty() ? reserved : seen).insert(ascii_lower(base)).second) {
      size_t& number = last_numbers.emplace(ascii_lower(base), 1).first->second;
      do {
        name = fmt::format("{}_{}", base, ++number);
      } while (!reserved.insert(ascii_lower(name)).second);
    }
    columns.push_back(
        {name, is_document || mask.hides(base) || (name != base && mask.hides(name))});
  }
  return columns;
}

} // namespace

std::vector<ColumnName> name_columns(const JobContext& context, OpenFile& file, uint32_t table) {
  const TableShape& shape = file.shape(table);
  if (const std::string& key = file.masked_key(table); !key.empty()) {
    refuse("Refused: the table lies below a masked key. {}", context.mask().explain(key));
  }
  std::vector<ColumnName> columns = made_unique(shape.names, context.mask());
  for (size_t index = 0; index < columns.size(); ++index) {
    columns[index].masked = columns[index].masked || !shape.columns[index].label.empty();
  }
  return columns;
}

Names repeated_names(const Names& written) {
  std::unordered_map<std::string_view, size_t> uses;
  Names repeated;
  for (const std::string& name : written) {
    if (!trim(name).empty() && ++uses[trim(name)] == 2) {
      repeated.emplace_back(trim(name));
    }
  }
  return repeated;
}

} // namespace assay::tables
