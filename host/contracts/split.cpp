#include "contracts/split.hpp"

#include "base/text.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "contracts/schema_check.hpp"
#include "contracts/table_check.hpp"
#include "loader/library.hpp"
#include "workers/masked_text.hpp"

#include <assay/validator.h>

#include <algorithm>

namespace assay::contracts {
namespace {

constexpr size_t most_broken_rows = 1'000'000;
constexpr size_t piece_bytes = size_t{1} << 20U;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Lets a validator list every broken row.
class UncappedEnvironment final : public PluginEnvironment {
public:
  explicit UncappedEnvironment(const JobContext& context) : context_(context) {}

  const Catalog& catalog() const override { return context_.catalog(); }
  const Json& settings(std::string_view plugin) const override { return context_.settings(plugin); }
  size_t max_findings() const override { return most_broken_rows; }
  bool advance(uint64_t bytes) const override { return context_.advance(bytes); }
  bool may_read(const std::string& path) const override { return context_.may_read(path); }

private:
  const JobContext& context_;
};

// The faults of single rows that the format's validator reads past. Throws Error for any other.
std::vector<Finding> broken_rows(const JobContext& context, const Offering& format,
                                 const Input& input, const Json& reading) {
  const UncappedEnvironment environment(context);
  PluginCall call(environment, format, input, reading);
  call.finish(load_table<assay_validator>(context.catalog(), format, ASSAY_VALIDATOR_ID)
                  .validate(call.abi()));
  std::vector<Finding> faults = call.findings().located(call.input());
  std::erase_if(faults, [](const Finding& fault) { return fault.severity == Severity::warning; });
  const bool are_all = faults.size() == call.findings().total(Severity::error);
  for (const Finding& fault : faults) {
    if (!are_all || !contains(format.details["reads_past"].strings(), fault.code)) {
      fail("its rows cannot be told apart: {}; mend that first", fault.summary());
    }
  }
  return faults;
}

void require_only_row_faults(const Json& report, const Offering& format) {
  for (const Json& finding : report["findings"].items()) {
    const auto is_its_test = [&](const Json& test) { return test["code"] == finding["code"]; };
    if (finding["severity"].text() == "error" &&
        std::ranges::none_of(report["facts"]["tests"].items(), is_its_test) &&
        !contains(format.details["reads_past"].strings(), finding["code"].text())) {
      fail("the fault is in the file as a whole, and not in single rows: {}{}; {}",
           finding.has("line") ? fmt::format("line {}: ", finding["line"].text()) : "",
           finding["message"].text(), finding["help"].text());
    }
  }
}

// What `line` and `reasons` start with, so that the table has no column of their names.
std::string free_prefix(const std::vector<tables::ColumnName>& columns) {
  std::string prefix = "_";
  while (std::ranges::any_of(columns, [&](const tables::ColumnName& column) {
    return column.name == prefix + "line" || column.name == prefix + "reasons";
  })) {
    prefix += '_';
  }
  return prefix;
}

class Splitter {
public:
  Splitter(const JobContext& context, const Binding& binding, const Offering& format,
           const Input& stored, TableFile& file, RowLog log)
      : context_(context), file_(file), text_(file.input()->bytes()), log_(std::move(log)),
        quote_(binding.reading["quote"].text().empty() ? '"' : binding.reading["quote"].text()[0]),
        original_(stored.bytes()), is_decoded_(original_ != text_), lines_(*file.input()),
        prefix_(free_prefix(file.columns(0))) {
    if (is_decoded_ && std::ranges::count(original_, '\0') > std::ranges::count(text_, '\0')) {
      fail("rows in UTF-16 or UTF-32 cannot keep their bytes; save the file as UTF-8");
    }
    if (!context.mask().empty()) {
      masked_ = MaskedText::of(context, &format, *file.input(), binding.reading);
      if (!masked_) {
        refuse("Refused: it is unclear which of its values are masked; mend its structure, or run "
               "with --no-mask");
      }
      result_.is_masked = masked_->touches_masked(0, UINT64_MAX);
    }
    std::ranges::sort(log_.places);
  }

  // A reader leaves out a row that has too many fields, so its start is found from the row before.
  void add_broken_rows(const std::vector<Finding>& faults) {
    std::vector<uint64_t> starts;
    for (const Finding& fault : faults) {
      const auto next = std::ranges::upper_bound(log_.places, fault.offset);
      const uint64_t known = std::max(next == log_.places.begin() ? 0 : *std::prev(next),
                                      starts.empty() ? 0 : starts.back());
      uint64_t start = known;
      bool is_quoted = false;
      for (uint64_t at = known; at < fault.offset; ++at) {
        is_quoted = is_quoted != (text_[at] == quote_);
        start = !is_quoted && (text_[at] == '\n' || text_[at] == '\r') ? at + 1 : start;
      }
      starts.push_back(start);
      log_.failures.emplace_back(start, log_.reasons.size());
      log_.reasons.push_back(fault.message);
    }
    const auto added = log_.places.insert(log_.places.end(), starts.begin(), starts.end());
    std::inplace_merge(log_.places.begin(), added, log_.places.end());
    log_.places.erase(std::unique(log_.places.begin(), log_.places.end()), log_.places.end());
  }

  SplitResult run() {
    std::ranges::sort(log_.failures);
    const std::vector<uint64_t>& places = log_.places;
    const uint64_t first = places.empty() ? text_.size() : places.front();
    add_bad_header(first);
    take(0, first, true);
    auto failure = log_.failures.begin();
    for (size_t row = 0; row < places.size(); ++row) {
      const uint64_t end = row + 1 < places.size() ? places[row + 1] : text_.size();
      std::vector<std::string> reasons;
      for (; failure != log_.failures.end() && failure->first == places[row]; ++failure) {
        reasons.push_back(log_.reasons[failure->second]);
      }
      take(places[row], end, reasons.empty());
      ++(reasons.empty() ? result_.good_rows : result_.bad_rows);
      if (!reasons.empty()) {
        add_bad_row(places[row], end, reasons);
      }
      if (piece_.good.size() + piece_.bad.size() >= piece_bytes) {
        context_.send_part(std::exchange(piece_, {}));
        context_.progress();
      }
    }
    context_.send_part(piece_);
    return result_;
  }

private:
  std::string shown(uint64_t begin, uint64_t end) const {
    return result_.is_masked ? masked_->show(begin, end)
                             : std::string(text_.substr(begin, end - begin));
  }

  // Goes past these bytes of the text. In another encoding, they are as many lines of the file.
  void take(uint64_t begin, uint64_t end, bool is_good) {
    size_t size = end - begin;
    if (is_decoded_) {
      size = end == text_.size() ? original_.size() : 0;
      for (const char byte : text_.substr(begin, end == text_.size() ? 0 : end - begin)) {
        size = byte == '\n' || byte == '\r' ? original_.find(byte, size) + 1 : size;
      }
    }
    if (is_good && result_.is_masked) {
      piece_.good += shown(begin, end);
    } else if (is_good) {
      piece_.good += original_.substr(0, size);
    }
    original_.remove_prefix(size);
  }

  void add_bad_header(uint64_t first_row) {
    const tables::Receipt& receipt = file_.receipt();
    if (!file_.is_untyped || receipt.header_row.value_or(1) == 0) {
      return;
    }
    uint64_t begin = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    piece_.bad = text_.substr(0, begin);
    for (uint64_t line = 1; line < receipt.header_row.value_or(1); ++line) {
      begin = std::min<uint64_t>(text_.find('\n', begin), first_row - 1) + 1;
    }
    piece_.bad +=
        fmt::format("{0}line{1}{0}reasons{1}{2}", prefix_, delimiter(), shown(begin, first_row));
  }

  // The reasons come first, so that they stay in their column however many fields the row has.
  void add_bad_row(uint64_t begin, uint64_t end, const std::vector<std::string>& reasons) {
    lines_.advance_to(begin);
    const std::string row = shown(begin, end);
    if (!file_.is_untyped) {
      const std::string_view members = std::string_view(row).substr(row.find('{') + 1);
      piece_.bad +=
          fmt::format(R"({{"{0}line":{1},"{0}reasons":{2}{3}{4})", prefix_, lines_.line(),
                      Json(reasons).dump(), trim(members).starts_with('}') ? "" : ",", members);
      return;
    }
    piece_.bad += fmt::format("{}{}{}", lines_.line(), delimiter(), quote_);
    for (const char byte : join(reasons, "; ")) {
      piece_.bad.append(byte == quote_ ? 2 : 1, byte);
    }
    piece_.bad += fmt::format("{}{}{}", quote_, delimiter(), row);
  }

  std::string delimiter() const {
    const std::string& found = file_.receipt().delimiter;
    return found.empty() ? "," : found;
  }

  const JobContext& context_;
  const TableFile& file_;
  std::string_view text_;
  RowLog log_;
  char quote_;
  std::string_view original_; // what is left of it
  bool is_decoded_;
  LineCounter lines_;
  std::string prefix_;
  std::optional<MaskedText> masked_;
  SplitPiece piece_;
  SplitResult result_;
};

SplitResult split_rows(JobContext& context, const Binding& given) {
  const TableContracts* contracts = table_contracts(context, given.schema);
  if (contracts == nullptr) {
    fail("the schema must be a Table Schema, a Data Package, or an ODCS or dbt file");
  }
  Binding binding = given;
  binding.reading = contracts->reading_for(given);
  if (binding.reading.has("range") || binding.reading.has("data_row") ||
      binding.reading["totals"].text() == "skip") {
    fail("the rows that `range`, `data_row` or `totals` leave out would pass unchecked; leave the "
         "option out");
  }
  const Input input = context.open(binding.path, binding.reading["as"].text());
  const Offering* format = identify(context.catalog(), input).format;
  if (!TableFile::holds_tables(format) || !format->details["text"].is_true() ||
      !format->details["records"].is_true()) {
    fail("only CSV, JSON Lines and other files with a line for each row can be split; save it as "
         "one with assay query -o");
  }
  const std::vector<Finding> broken = broken_rows(context, *format, input, binding.reading);
  const auto file = TableFile::open(context, binding.path, binding.reading);
  const Subject subject = contracts->subjects(binding, file->tables()).front();
  const Presenter present = [](const Input*, const std::vector<Finding>& findings) {
    Json listed = Json::array();
    for (const Finding& finding : findings) {
      listed.push(finding.to_json());
    }
    return listed;
  };
  RowLog log;
  Json report = check_table(context, contracts->completed(binding, *subject.contract), *file,
                            subject, present, &log);
  fail_what_was_left_out(report, *format, Rules(context.policy()).for_file(binding.path));
  require_only_row_faults(report, *format);

  Splitter splitter(context, binding, *format, input, *file, std::move(log));
  splitter.add_broken_rows(broken);
  SplitResult result = splitter.run();
  input.require_unchanged();
  for (const Finding& remark : subject.contract->remarks) {
    if (remark.severity == Severity::unchecked) {
      result.unapplied.push_back(remark.message);
    }
  }
  for (const QueryCheck& query : subject.contract->queries) {
    result.unapplied.push_back(fmt::format("assay split runs no SQL, so use assay check for: {}",
                                           query.kind == QueryCheck::Kind::freshness
                                               ? fmt::format("the freshness of `{}`", query.field)
                                               : query.shown_sql()));
  }
  return result;
}

} // namespace

const Job<Binding, SplitResult, SplitPiece> split_job{"split", split_rows};

} // namespace assay::contracts
