#include "contracts/sql_check.hpp"

#include "base/text.hpp"
#include "contracts/query_sources.hpp"
#include "contracts/report.hpp"
#include "masks/text_masker.hpp"
#include "sql/query.hpp"
#include "sql/sql_text.hpp"
#include "tables/cache.hpp"
#include "tables/table.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace assay::contracts {
namespace {

constexpr std::string_view rowid_name = "rowid";

struct LinesJob {
  tables::LoadedTable table;
  std::vector<uint64_t> rowids{};
};

std::vector<uint64_t> find_lines(JobContext&, const LinesJob& job) {
  const tables::Table table(job.table);
  std::vector<uint64_t> lines;
  for (const uint64_t rowid : job.rowids) {
    lines.push_back(rowid - 1 < table.places().size() ? table.places()[rowid - 1] : 0);
  }
  return lines;
}

const Job lines_job{"lines of rows", find_lines};

// SELECT * FROM t WHERE ... gives rows of t, so it can say which without being asked.
std::string with_rowid(const std::string& statement) {
  const sql::SqlText text(statement);
  if (!text[0].is("select") || !text[1].is("*") || !text[2].is("from") || !text[4].is("where")) {
    return statement;
  }
  int depth = 0;
  for (const sql::Token& token : text.tokens()) {
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth == 0 &&
        (token.is("group") || token.is("union") || token.is("except") || token.is("intersect"))) {
      return statement;
    }
  }
  return text.replaced({{{1, 2}, fmt::format(" {}, * ", rowid_name)}});
}

std::string described(const Mask& mask, const sql::Answer& answer, sql::Row row, size_t left_out) {
  constexpr size_t most_columns = 12;
  constexpr size_t longest_value = 60;
  // The rule has computed on the real texts.
  TextMasker masker(mask);
  std::vector<std::string> parts;
  for (size_t index = 0; index < row.size() && parts.size() < most_columns; ++index) {
    if (left_out == row.size() || answer.columns[index] != answer.columns[left_out]) {
      const MaskedString* hidden = masker.hide(row[index].text);
      const Json value =
          hidden != nullptr ? Json(hidden->text) : sql::cell_json(row[index], answer.types[index]);
      parts.push_back(fmt::format("{}={}", cut_to_bytes(answer.columns[index], longest_value),
                                  cut_to_bytes(value.dump(), longest_value)));
    }
  }
  return join(parts, ", ");
}

// Of the one table of the checked file that the query reads. Null if there is none, or several.
const tables::Receipt* own_receipt(const sql::Query& query, const sql::Answer& answer) {
  const auto is_own = [&](const tables::Receipt& receipt) {
    return query.sources.size() == 1 || receipt.source == query.sources.front().name;
  };
  return std::ranges::count_if(answer.reading, is_own) == 1
             ? &*std::ranges::find_if(answer.reading, is_own)
             : nullptr;
}

// Turns the `rowid` of each finding into its line, or its sheet and row.
void place_rows(Host& host, Control& control, const sql::Query& query, const sql::Answer& answer,
                Json& findings) {
  auto& cache = host.state<tables::TableCache>();
  const Source& source = query.sources.front();
  const tables::TableFile file{source.path, source.reading};
  const auto outlines = cache.outline(file, control);
  const auto outline =
      std::ranges::find(outlines, own_receipt(query, answer)->table, &tables::TableOutline::name);
  if (outline == outlines.end() || std::ranges::any_of(outline->columns, [](const auto& column) {
        return ascii_lower(column.name) == rowid_name;
      })) {
    return;
  }
  LinesJob job{cache.load({.file = file,
                           .table = static_cast<uint32_t>(outline - outlines.begin()),
                           .columns = std::vector<uint32_t>(),
                           .with_places = true,
                           .unmasked = true,
                           .version = outline->version},
                          control)};
  for (const Json& finding : findings.items()) {
    job.rowids.push_back(finding["rowid"].count());
  }
  const std::vector<uint64_t> lines = host.workers().run(lines_job, job, control);
  const bool is_text = find_named(host.catalog().formats(), source.type)->details["text"].is_true();
  for (size_t index = 0; Json & finding : findings.items()) {
    finding.erase("rowid");
    if (const uint64_t line = lines.at(index++); line > 0) {
      if (!is_text) {
        finding.set("member", outline->name);
      }
      finding.set("line", line);
    }
  }
}

// Whether this warning of the receipt leaves open what the query would have found.
bool spoils(const sql::SqlText& text, sql::Dialect dialect, const Json& warning) {
  const std::string& code = warning["code"].text();
  // An odd cell is NULL for DuckDB, and for SQLite greater than any number.
  const bool is_odd = code == "table.odd-cell" || code == "table.error-cell";
  return (is_odd ? dialect == sql::Dialect::duckdb || !text.mentions("typeof")
                 : contains({"table.doubtful-decimal-mark", "table.doubtful-time-zone"}, code)) &&
         text.mentions(warning["column"].text());
}

Finding finding_with_column(const Json& warning) {
  Finding finding = finding_of_warning(warning);
  if (warning.has("column")) {
    finding.message = fmt::format("`{}`: {}", warning["column"].text(), finding.message);
  }
  return finding;
}

// A rule that took a value for one of another type has not tested it. The other misreads leave the
// verdict as SQL has it, and are shown.
void weigh_misread(Finding& finding) {
  static const std::map<std::string, std::pair<const char*, Severity>> codes{
      {"sql.blank-text", {"contract.doubtful-sql", Severity::warning}},
      {"sql.float-comparison", {"contract.doubtful-sql", Severity::warning}},
      {"sql.floating-point", {"contract.doubtful-sql", Severity::warning}},
      {"sql.integer-division", {"contract.doubtful-sql", Severity::warning}},
      {"sql.month-overflow", {"contract.doubtful-sql", Severity::warning}},
      {"sql.date-arithmetic", {"contract.text-as-number", Severity::unchecked}},
      {"sql.text-as-number", {"contract.text-as-number", Severity::unchecked}},
      {"sql.mixed-comparison", {"contract.mixed-comparison", Severity::unchecked}},
      {"sql.not-a-date", {"contract.not-a-date", Severity::unchecked}},
      {"table.time-form", {"table.time-form", Severity::unchecked}}};
  if (const auto found = codes.find(finding.code); found != codes.end()) {
    std::tie(finding.code, finding.severity) = found->second;
  }
}

void add_reading_warnings(const sql::SqlText& text, const sql::Answer& answer, Json& findings) {
  const Json reading = sql::reading_json(answer);
  for (const Json& receipt : reading.items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      Finding finding = finding_with_column(warning);
      weigh_misread(finding);
      if (spoils(text, answer.dialect, warning)) {
        finding.severity = Severity::unchecked;
      }
      findings.push(finding.to_json());
    }
  }
}

Json test_of(const QueryCheck& check, const Finding& fault, bool passes) {
  Json test = Json::object({{"code", fault.code}, {"message", fault.message}, {"passed", passes}});
  if (!check.field.empty()) {
    test.set("field", check.field);
  }
  return test;
}

// The server counts the rows at fault, so that they need not all be fetched.
uint64_t count_rows(Host& host, Control& control, sql::Query query) {
  const sql::SqlText text(query.sql);
  const std::string rows = text[text.size() - 1].is(";")
                               ? text.replaced({{{text.size() - 1, text.size()}, ""}})
                               : query.sql;
  query.sql = fmt::format("SELECT count(*) FROM ({}\n) at_fault", rows);
  query.is_raw_from_server = true;
  uint64_t count = 0;
  sql::run_query(host, control, query,
                 [&](const sql::Answer&, sql::Row row) { count = row.front().integer; });
  return count;
}

Json check_rows(Host& host, Control& control, const QueryCheck& check, sql::Query query) {
  const sql::SqlText text(query.sql);
  const Source& source = query.sources.front();
  const bool has_lines = !source.is_database && !source.is_server;
  query.sql = !has_lines ? query.sql : with_rowid(query.sql);
  // Beside other tables, a `rowid` is surely the checked one's only if that is all that is
  // selected.
  const bool selects_own = query.sql != text.text() && text[3].key == ascii_lower(source.name);

  const Finding fault{.severity = check.severity(),
                      .code = "contract.sql",
                      .message = check.message.empty() ? "the rule's query returned this row"
                                                       : check.message};
  const uint64_t limit = host.policy()["limits.max_findings"].count();
  Json findings = Json::array();
  const auto add = [&](const sql::Answer& so_far, sql::Row row) {
    if (findings.items().size() == limit) {
      return;
    }
    Json& finding = findings.push(fault.to_json());
    size_t rowid = std::ranges::find(so_far.columns, rowid_name) - so_far.columns.begin();
    if (!has_lines || own_receipt(query, so_far) == nullptr ||
        (so_far.reading.size() != 1 && !selects_own) || rowid == row.size()) {
      rowid = row.size();
    } else {
      finding.set("rowid", sql::cell_json(row[rowid], {}));
    }
    if (const std::string values = described(host.mask(), so_far, row, rowid); !values.empty()) {
      finding.set("value", values);
    }
  };
  query.max_rows = source.is_server ? limit : query.max_rows;
  sql::Answer answer = sql::run_query(host, control, query, add);
  if (source.is_server && answer.truncated) {
    answer.row_count = count_rows(host, control, query);
  }
  if (answer.row_count > limit) {
    findings.items().back().set("count", answer.row_count - limit + 1);
  }
  if (answer.row_count > 0 && findings.items().front().has("rowid")) {
    place_rows(host, control, query, answer, findings);
  }
  add_reading_warnings(text, answer, findings);
  Json counts = Json::object({{"failing_rows", answer.row_count}});
  if (const tables::Receipt* own = own_receipt(query, answer); own != nullptr && own->rows) {
    counts.set("rows", *own->rows);
  }
  Json report = report_of(std::move(findings));
  Json& facts = report.set("facts", Json::object({{"kind", "SQL"}}));
  facts.update(counts);
  facts.slot("tests").push(test_of(check, fault, answer.row_count == 0)).update(counts);
  return report;
}

Json check_measure(Host& host, Control& control, const QueryCheck& check, sql::Query query) {
  Json value;
  query.max_rows = 2;
  query.is_raw_from_server = true;
  const sql::Answer answer =
      sql::run_query(host, control, query, [&](const sql::Answer& so_far, sql::Row row) {
        value = sql::cell_json(row.front(), so_far.types.front());
      });
  if (answer.row_count != 1 || answer.columns.size() != 1) {
    fail("the query for a measure must return one value: {}", check.shown_sql());
  }
  auto [finding, passes] = check.judge(value);
  if (answer.dialect == sql::Dialect::server && !answer.masked_columns.empty()) {
    finding.message = check.statement();
  }
  Json findings = passes ? Json::array() : Json::array({finding.to_json()});
  // A passed check may be shown without masks, so it tells no value.
  finding.message = check.statement();
  add_reading_warnings(sql::SqlText(query.sql), answer, findings);
  Json report = report_of(std::move(findings));
  report.set("facts", Json::object({{"kind", "Measure"},
                                    {"tests", Json::array({test_of(check, finding, passes)})}}));
  return report;
}

} // namespace

void require_usable_sql(Host& host, Control& control, const Json& rule) {
  const sql::SqlText text(rule["sql"].text());
  const auto end =
      std::ranges::find_if(text.tokens(), [](const auto& token) { return token.is(";"); });
  if (text.tokens().end() - end > 1 ||
      !(text[0].is("select") || text[0].is("with") || text[0].is("from"))) {
    fail("`sql` must be one SELECT that returns the rows at fault");
  }
  if (const auto fault = sql::syntax_fault(host, control, text.text(), rule["dialect"].text())) {
    fail("`sql` does not parse: {}", *fault);
  }
}

Json check_typing(Host& host, Control& control, const std::vector<std::string>& codes,
                  const std::string& path, const Json& arguments) {
  auto& cache = host.state<tables::TableCache>();
  const tables::TableFile file{path, ReadingOptions::from(arguments)};
  const auto outlines = cache.outline(file, control);
  Json findings = Json::array();
  for (uint32_t index = 0; index < outlines.size(); ++index) {
    const tables::LoadedTable table = cache.load(
        {.file = file, .table = index, .unmasked = true, .version = outlines[index].version},
        control);
    for (const tables::Warning& warning : table.receipt.warnings) {
      Finding finding = finding_with_column(warning.to_json());
      finding.member = outlines.size() > 1 ? table.name : "";
      if (contains(codes, finding.code)) {
        findings.push(finding.to_json());
      }
    }
  }
  return findings;
}

Json check_query(Host& host, Control& control, const QueryCheck& check, const QueryTarget& target) {
  const sql::Query query = query_for(host, control, check, target);
  return check.kind == QueryCheck::Kind::rows ? check_rows(host, control, check, query)
                                              : check_measure(host, control, check, query);
}

} // namespace assay::contracts
