#include "diff/compare.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/inspection.hpp"
#include "diff/change_list.hpp"
#include "diff/line_diff.hpp"
#include "diff/path_diff.hpp"
#include "diff/row_diff.hpp"
#include "diff/runner.hpp"
#include "diff/table_set.hpp"
#include "loader/format_options.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "tables/jobs.hpp"
#include "tables/provider.hpp"
#include "workers/host.hpp"
#include "workers/masked_text.hpp"

#include <array>
#include <future>

namespace assay {
namespace {

// Why two files have no text diff.
struct NoDiff {
  std::string note;
};

// One of the two files, as text that may be shown.
class Version {
public:
  Version(const JobContext& context, const Input& input, const Json& reading)
      : name_(printable(file_name(input.name()))) {
    bool whole = true;
    if (reading.has("encoding")) {
      decoded_ = input.decoded(reading["encoding"].text(), whole);
    }
    const Input& text = decoded_ ? *decoded_ : input;
    bytes_ = text.bytes();
    if (!whole || bytes_.find('\0') != std::string_view::npos || !is_utf8(bytes_)) {
      throw NoDiff{fmt::format("{} is not UTF-8 text; if it is text, name its encoding", name_)};
    }
    if (context.mask().empty()) {
      return;
    }
    const auto [format, mismatch] = identify(context.catalog(), input);
    const auto masked = MaskedText::of(context, format, text, reading);
    if (!masked) {
      throw NoDiff{fmt::format("the text is withheld: {} is damaged or has no reader, so its "
                               "masked fields cannot be told from the rest",
                               name_)};
    }
    masked_ = masked->show(0, bytes_.size());
    bytes_ = masked_;
  }
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return bytes_; }

private:
  std::string name_;
  std::optional<Input> decoded_;
  std::string masked_;
  std::string_view bytes_;
};

std::string text_diff(const JobContext& context, const std::array<Input, 2>& inputs,
                      const ReadingRules& reading) {
  const auto exceeds = [&](size_t amount, std::string_view limit) {
    return context.policy().audience() == Audience::client &&
           amount > context.policy()[limit].count();
  };
  if (exceeds(std::max(inputs[0].bytes().size(), inputs[1].bytes().size()), "limits.diff_bytes")) {
    throw NoDiff{"a file is over limits.diff_bytes; the owner can run assay diff"};
  }
  const Version left(context, inputs[0], reading.for_file(inputs[0].name()));
  const Version right(context, inputs[1], reading.for_file(inputs[1].name()));
  const std::vector<std::string_view> left_lines = lines_of(left.text());
  const std::vector<std::string_view> right_lines = lines_of(right.text());
  if (exceeds(left_lines.size() + right_lines.size(), "limits.diff_lines")) {
    throw NoDiff{"together the files are over limits.diff_lines; the owner can run assay diff"};
  }
  const std::string hunks = unified_hunks(left_lines, right_lines, [&] { context.progress(); });
  return hunks.empty() ? "" : fmt::format("--- {}\n+++ {}\n{}", left.name(), right.name(), hunks);
}

struct CompareJob {
  std::string left;
  std::string right;
  ReadingOptions reading;
};

std::array<Input, 2> open_both(const JobContext& context, const CompareJob& job) {
  const std::string as = job.reading.as.value_or("");
  std::array inputs{context.open(job.left, as), context.open(job.right, as)};
  for (const Input& input : inputs) {
    require_allowed_size(context, input);
  }
  return inputs;
}

struct ByteComparison {
  Json result;
  std::vector<std::string> formats{};
};

ByteComparison compare_bytes(JobContext& context, const CompareJob& job) {
  const std::array inputs = open_both(context, job);
  std::array<std::string, 2> hashes;
  parallel_for(
      2, [&](uint64_t side, uint32_t) { hashes.at(side) = sha256_of(context, inputs.at(side)); });
  ByteComparison reply{Json::object({{"left", inputs[0].name()},
                                     {"right", inputs[1].name()},
                                     {"left_sha256", hashes[0]},
                                     {"right_sha256", hashes[1]},
                                     {"identical", hashes[0] == hashes[1]},
                                     {"left_size_bytes", inputs[0].stored().bytes().size()},
                                     {"right_size_bytes", inputs[1].stored().bytes().size()},
                                     {"text_diff", ""},
                                     {"text_diff_truncated", false}})};
  for (const Input& input : inputs) {
    const Offering* format = identify(context.catalog(), input).format;
    reply.formats.push_back(format != nullptr ? format->name : "");
    input.require_unchanged();
  }
  return reply;
}

struct TextComparison {
  std::optional<std::string> diff{};
  std::string note{};
};

TextComparison compare_text(JobContext& context, const CompareJob& job) {
  const std::array inputs = open_both(context, job);
  TextComparison reply;
  try {
    reply.diff = text_diff(context, inputs, ReadingRules(context.policy(), job.reading.to_json()));
    if (reply.diff->empty()) {
      reply.note = "the files differ only in masked values, or in their encoding or compression";
    }
  } catch (const NoDiff& reason) {
    reply.note = reason.note;
  }
  for (const Input& input : inputs) {
    input.require_unchanged();
  }
  return reply;
}

const Job bytes_job{"file comparison", compare_bytes};
const Job text_job{"text comparison", compare_text};

// Two files that differ, compared by what they hold.
class Meaning {
public:
  struct Side {
    tables::TableFile file;
    const Offering& format;
  };

  Meaning(Host& host, Control& control, Side before, Side after)
      : host_(host), control_(control), before_(std::move(before)), after_(std::move(after)) {}

  // Null if the two formats cannot be compared.
  Json summary() const {
    const bool are_tables =
        tables::holds_tables(before_.format) && tables::holds_tables(after_.format);
    const bool are_documents = before_.format.offers("reader") && after_.format.offers("reader");
    const bool are_records =
        before_.format.details["records"].is_true() || after_.format.details["records"].is_true();
    try {
      if (are_tables && (are_records || !are_documents)) {
        return of_tables();
      }
      return are_documents ? of_documents(are_tables) : Json();
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::cancelled) {
        throw;
      }
      return Json::object(
          {{"kind", "not_compared"},
           {"summary", fmt::format("the contents were not compared: {}", error.what())}});
    }
  }

private:
  Json told(const ChangeList& account, const char* kind) const {
    return Json::object({{"kind", kind},
                         {"summary", account.sentence(file_name(after_.file.path), "has")},
                         {"same", account.has_changes() ? Json(false)
                                  : account.is_same()   ? Json(true)
                                                        : Json()}});
  }

  Json of_tables() const {
    const Runner runner(host_, control_);
    const TableSet olds(runner, before_.file, before_.format);
    const TableSet news(runner, after_.file, after_.format);
    ChangeList account;
    for (const auto& [old_index, new_index] : pair_tables(olds.names(), news.names())) {
      if (old_index && new_index) {
        add_pair(olds, olds.load(*old_index), news, news.load(*new_index), account);
      } else if (old_index) {
        account.add_table(Json::object({{"name", olds.names()[*old_index]}}), {});
      } else if (new_index) {
        account.add_table({}, Json::object({{"name", news.names()[*new_index]}}));
      }
    }
    Json result = told(account, "tables");
    result.set("tables", account.tables());
    return result;
  }

  void add_pair(const TableSet& olds, const TableSet::Member& before, const TableSet& news,
                const TableSet::Member& after, ChangeList& account) const {
    const bool are_read = !before.outline.has("error") && !after.outline.has("error");
    account.add_table(before.outline, after.outline,
                      are_read ? compare_rows(host_, control_, before.table, after.table) : Json());
    if (!account.has_changes() && olds.spelling(before) != news.spelling(after)) {
      account.add_respelling();
    }
  }

  Json of_documents(bool may_be_tables) const {
    Json paths = compare_documents(host_, control_, before_.file.path, after_.file.path,
                                   after_.file.reading);
    ChangeList account;
    account.add_document(paths["before"], paths["after"], paths);
    Json result = told(account, "document");
    const bool are_lists = paths["are_lists"].is_true();
    for (const char* inner : {"before", "after", "are_lists"}) {
      paths.erase(inner);
    }
    if (may_be_tables && are_lists && account.has_changes()) {
      if (Json tables = changed_tables(); !tables.is_null()) {
        result = std::move(tables);
      }
    }
    result.set("paths", std::move(paths));
    return result;
  }

  // Columns and rows say more of a list of records than paths do, but not every list is one.
  Json changed_tables() const {
    try {
      Json result = of_tables();
      const Json::Array& tables = result["tables"].items();
      return tables.size() == 1 && tables.front()["status"].text() == "changed" ? result : Json();
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::cancelled) {
        throw;
      }
      return {};
    }
  }

  Host& host_;
  Control& control_;
  Side before_;
  Side after_;
};

} // namespace

Json compare_files(Host& host, Control& control, const std::string& left, const std::string& right,
                   const Json& arguments) {
  const auto reading = ReadingOptions::from(arguments);
  const CompareJob job{left, right, reading};
  const auto versions = [&] {
    return os::current_version(left).identity + os::current_version(right).identity;
  };
  const std::string versions_read = versions();
  auto [result, formats] = host.workers().run(bytes_job, job, control);
  const Offering* before = find_named(host.catalog().formats(), formats.at(0));
  const Offering* after = find_named(host.catalog().formats(), formats.at(1));
  if (before != nullptr && after != nullptr) {
    require_options_taken({before, after}, reading.to_json(), left);
  }
  if (result["identical"].is_true()) {
    return std::move(result);
  }

  // A second worker pays for its start only on larger files.
  const bool is_large = result["left_size_bytes"].count() > uint64_t{1} << 20U;
  auto comparing_text = std::async(is_large ? std::launch::async : std::launch::deferred,
                                   [&] { return host.workers().run(text_job, job, control); });
  Json meaning =
      before != nullptr && after != nullptr
          ? Meaning(host, control, {{left, reading}, *before}, {{right, reading}, *after}).summary()
          : Json();
  TextComparison text = comparing_text.get();
  if (versions() != versions_read) {
    tables::fail_as_changed(fmt::format("{} or {}", left, right));
  }
  result.set("text_diff", text.diff ? Json(std::move(*text.diff)) : Json());
  if (!text.note.empty()) {
    result.set("note", text.note);
  }
  if (!meaning.is_null()) {
    result.set("meaning", std::move(meaning));
  }
  return std::move(result);
}

} // namespace assay
