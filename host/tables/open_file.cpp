#include "tables/open_file.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "masks/lower_header.hpp"
#include "workers/documents.hpp"
#include "workers/reading_guard.hpp"
#include "workers/shapes.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

const Offering& source_format(const JobContext& context, const Input& input) {
  if (const uint64_t limit = context.policy()["limits.max_file_bytes"].count();
      limit > 0 && input.bytes().size() > limit) {
    refuse("{}: it is larger than the policy's limits.max_file_bytes of {}", input.name(), limit);
  }
  const auto [format, mismatch] = identify(context.catalog(), input);
  if (format == nullptr || !format->offers("source")) {
    fail("{}: no plugin reads this kind of file as a table; see assay plugins list", input.name());
  }
  if (mismatch != nullptr) {
    fail("{}: the name says {}, and the first bytes say {}; give the file the extension of what it "
         "holds, or export it again",
         input.name(), format->name, mismatch->name);
  }
  return *format;
}

std::string stem_of(std::string_view path) {
  const std::string_view name = file_name(without_backup_suffix(path));
  return std::string(name.substr(0, name.size() - extension_of(name).size()));
}

} // namespace

OpenFile::OpenFile(const JobContext& context, const std::string& path, Json reading)
    : input_(context.open(path)),
      source_(context, source_format(context, input_), input_, std::move(reading)) {
  list_tables(context.mask());
}

OpenFile::~OpenFile() = default;

// Where a format is read as a document too, a table's name is the path of keys that leads to it.
void OpenFile::list_tables(const Mask& mask) {
  const std::vector<std::string> listed = source_.tables();
  for (uint32_t index = 0; index < listed.size(); ++index) {
    std::vector<std::string> keys = split(listed[index], '.');
    const auto masked = std::ranges::find_if(keys, [&](const std::string& key) {
      return source_.format().offers("reader") && mask.hides(key);
    });
    if (masked == keys.end()) {
      tables_.push_back(listed[index].empty() ? stem_of(input_.name()) : listed[index]);
      origins_.push_back({index, ""});
      continue;
    }
    keys.erase(masked + 1, keys.end());
    if (const std::string name = join(keys, "."); !contains(tables_, name)) {
      tables_.push_back(name);
      origins_.push_back({index, keys.back()});
    }
  }
}

const TableShape& OpenFile::shape(uint32_t table) {
  if (table >= tables_.size()) {
    fail("{}: it has {}", input_.name(), counted(tables_.size(), "table"));
  }
  if (!shapes_.contains(table)) {
    const uint32_t index = origins_[table].index;
    auto shape = std::make_unique<TableShape>(shape_of(source_, index));
    // One table's damage must not be laid to the next.
    if (tables_.size() > 1) {
      source_.require_sound();
    }
    require_masks_hold(source_.context(), source_.format(), input_.name(), reading(), shape.get(),
                       index);
    for (size_t column = 0; column < shape->names.size(); ++column) {
      if (shape->columns[column].name_is_value) {
        shape->names[column].clear();
      }
    }
    shapes_.emplace(table, std::move(shape));
  }
  return *shapes_.at(table);
}

const std::vector<std::string>& OpenFile::column_names(uint32_t table) {
  return shape(table).names;
}

void OpenFile::scan(uint32_t table, const std::vector<uint32_t>& columns,
                    const std::function<void(const assay_batch&)>& accept, bool in_order) {
  const TableShape& found = shape(table);
  if (!found.is_grid || columns.empty()) {
    source_.scan(origins_[table].index, columns, accept, in_order);
    return;
  }
  std::vector<uint32_t> watched;
  std::ranges::set_union(columns, found.witnesses, std::back_inserter(watched));
  BatchHeaderWatch watch(found, watched, input_.name());
  const auto pass_on = [&](assay_batch batch) {
    watch.add(batch);
    std::vector<const assay_cell*> asked;
    for (size_t slot = 0; asked.size() < columns.size(); ++slot) {
      if (watched[slot] == columns[asked.size()]) {
        asked.push_back(batch.columns[slot]);
      }
    }
    batch.columns = asked.data();
    accept(batch);
  };
  source_.scan(origins_[table].index, watched, pass_on, in_order);
  watch.finish();
}

Json OpenFile::warnings() {
  PluginCall& call = source_.call();
  Json all = Json::array();
  std::vector<std::string> codes;
  for (const Finding& finding : call.findings().located(call.input())) {
    if (contains(codes, finding.code)) {
      continue;
    }
    codes.push_back(finding.code);
    // Only the line: an offset within it would tell the length of a masked value.
    Json& warning = all.push(Json::object({{"code", finding.code},
                                           {"message", finding.message},
                                           {"help", finding.help},
                                           {"count", call.findings().total(finding.code)}}));
    if (finding.line > 0) {
      warning.set("line", finding.line);
    }
  }
  return all;
}

} // namespace assay::tables
