#include "tables/open_file.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "loader/library.hpp"
#include "workers/documents.hpp"

#include <assay/plugin.hpp>

#include <algorithm>
#include <atomic>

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

// Gaps and shared text cost a file almost nothing, but each is a cell to load.
class ExpansionLimit {
public:
  ExpansionLimit(uint64_t ratio, const Input& input, bool shares_text)
      : name_(input.name()), ratio_(ratio), shares_text_(shares_text),
        most_bytes_(std::max(always_allowed, ratio * input.bytes().size())) {}

  // Any number of threads at once.
  void count(const assay_batch& batch, size_t columns) {
    uint64_t bytes = batch.rows * columns * bytes_per_cell;
    for (size_t slot = 0; shares_text_ && slot < columns; ++slot) {
      for (const assay_cell& cell : std::span(batch.columns[slot], batch.rows)) {
        bytes += cell.size;
      }
    }
    if ((bytes_ += bytes) > most_bytes_) {
      refuse("{}: its cells, the empty ones too, take over {} times the file's size; query fewer "
             "columns, or have the owner raise limits.max_table_ratio",
             name_, ratio_);
    }
  }

private:
  static constexpr uint64_t always_allowed = uint64_t{2} << 30U;
  static constexpr uint64_t bytes_per_cell = 16;

  const std::string& name_;
  uint64_t ratio_;
  bool shares_text_;
  uint64_t most_bytes_;
  std::atomic<uint64_t> bytes_ = 0;
};

std::string stem_of(std::string_view path) {
  const std::string_view name = file_name(without_backup_suffix(path));
  return std::string(name.substr(0, name.size() - extension_of(name).size()));
}

} // namespace

template <typename Ask> std::vector<std::string> OpenFile::names(Ask&& ask) {
  std::vector<std::string> all;
  auto keep = [&](assay_text text) {
    return call_.shield([&] { all.emplace_back(sdk::view(text)); });
  };
  const assay_text_sink sink{sizeof sink, &keep, [](void* state, assay_text text) {
                               return (*static_cast<decltype(keep)*>(state))(text);
                             }};
  finish(ask(&sink));
  return all;
}

OpenFile::OpenFile(const JobContext& context, const std::string& path, Json reading)
    : max_ratio_(context.policy()["limits.max_table_ratio"].count()), input_(context.open(path)),
      reading_(std::move(reading)), format_(source_format(context, input_)),
      source_(load_table<assay_source>(context.catalog(), format_, ASSAY_SOURCE_ID)),
      call_(context, format_, input_, reading_), handle_(nullptr, source_.close) {
  finish(ASSAY_OK); // the text may not have decoded
  void* handle = nullptr;
  const assay_status status = source_.open(call_.abi(), &handle);
  handle_.reset(handle);
  finish(status);
  list_tables(context.mask());
}

// Where a format is read as a document too, a table's name is the path of keys that leads to it.
void OpenFile::list_tables(const Mask& mask) {
  const std::vector<std::string> listed =
      names([&](const assay_text_sink* sink) { return source_.tables(handle_.get(), sink); });
  for (uint32_t index = 0; index < listed.size(); ++index) {
    std::vector<std::string> keys = split(listed[index], '.');
    const auto masked = std::ranges::find_if(
        keys, [&](const std::string& key) { return format_.offers("reader") && mask.hides(key); });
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

void OpenFile::finish(assay_status status) {
  call_.finish(status);
  const Findings& findings = call_.findings();
  if (findings.total(Severity::error) + findings.total(Severity::unchecked) == 0) {
    return;
  }
  const Finding first = findings.located(call_.input()).front();
  fail("{}: {}{}{}{}", input_.name(), first.member.empty() ? "" : first.member + ": ",
       first.line == 0 ? "" : fmt::format("line {}: ", first.line), first.message,
       first.help.empty() ? "" : "; " + first.help);
}

const std::vector<std::string>& OpenFile::column_names(uint32_t table) {
  if (table >= tables_.size()) {
    fail("{}: it has {}", input_.name(), counted(tables_.size(), "table"));
  }
  if (!column_names_.contains(table)) {
    column_names_.emplace(table, names([&](const assay_text_sink* sink) {
                            return source_.columns(handle_.get(), origins_[table].index, sink);
                          }));
  }
  return column_names_.at(table);
}

void OpenFile::scan(uint32_t table, const std::vector<uint32_t>& columns,
                    const std::function<void(const assay_batch&)>& accept, bool in_order) {
  ExpansionLimit limit(max_ratio_, input_, !is_text());
  auto deliver = [&](const assay_batch* batch) {
    return call_.shield([&] {
      limit.count(*batch, columns.size());
      accept(*batch);
    });
  };
  const assay_batch_sink sink{sizeof sink, in_order ? 1U : 0U, &deliver,
                              [](void* state, const assay_batch* batch) {
                                return (*static_cast<decltype(deliver)*>(state))(batch);
                              }};
  finish(
      source_.scan(handle_.get(), origins_.at(table).index, columns.data(), columns.size(), &sink));
  input_.require_unchanged();
}

Json OpenFile::warnings() {
  Json all = Json::array();
  std::vector<std::string> codes;
  for (const Finding& finding : call_.findings().located(call_.input())) {
    if (contains(codes, finding.code)) {
      continue;
    }
    codes.push_back(finding.code);
    // Only the line: an offset within it would tell the length of a masked value.
    Json& warning = all.push(Json::object({{"code", finding.code},
                                           {"message", finding.message},
                                           {"help", finding.help},
                                           {"count", call_.findings().total(finding.code)}}));
    if (finding.line > 0) {
      warning.set("line", finding.line);
    }
  }
  return all;
}

} // namespace assay::tables
