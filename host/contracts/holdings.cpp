#include "contracts/holdings.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "loader/findings.hpp"
#include "tables/cache.hpp"
#include "tables/typing.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

// What the columns of the tables that a query has read hold.
class Holdings {
public:
  Holdings(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
           const sql::Answer& answer)
      : host_(host), control_(control), query_(query), answer_(answer),
        tells_types_apart_(names(text, "typeof")) {}

  // Of several columns with this name, the most doubtful counts.
  Holding of(const std::string& name) {
    const auto [known, is_new] = known_.try_emplace(name);
    for (size_t index = 0; is_new && index < answer_.reading.items().size(); ++index) {
      const std::string& table = answer_.reading.items()[index]["table"].text();
      known->second =
          std::max(known->second, query_.sources.front().is_database ? in_database(table, name)
                                                                     : in_file(table, name));
    }
    return known->second;
  }

private:
  static constexpr uint64_t most_markers = 20;

  // Whether the column has a value of these types, other than a marker such as n/a.
  bool has(const std::string& table, const std::string& name, std::string_view types) const {
    sql::Query probe = query_;
    probe.sql = fmt::format("SELECT DISTINCT {0} FROM {1} WHERE typeof({0}) IN ({2}) LIMIT {3}",
                            sql::quote_name(name), sql::quote_name(table), types, most_markers);
    bool found = false;
    const auto look = [&](const sql::Answer&, sql::Row row) {
      found = found || row[0].is_number() || !tables::is_missing_marker(row[0].text);
    };
    return sql::run_query(host_, control_, probe, look).row_count == most_markers || found;
  }

  Holding in_database(const std::string& table, const std::string& name) const {
    try {
      if (has(table, name, "'integer', 'real'")) {
        return !tells_types_apart_ && has(table, name, "'text'") ? Holding::figures_as_text
                                                                 : Holding::figures;
      }
      return has(table, name, "'text'") ? Holding::text : Holding::unknown;
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("no such ") == std::string_view::npos) {
        throw;
      }
      return Holding::unknown;
    }
  }

  Holding in_file(const std::string& table, const std::string& name) const {
    auto& cache = host_.state<tables::TableCache>();
    const tables::TableFile file{query_.sources.front().path, query_.arguments};
    const auto outlines = cache.outline(file, control_);
    const auto outline = std::ranges::find(outlines, table, &tables::TableOutline::name);
    for (uint32_t index = 0; outline != outlines.end() && index < outline->columns.size();
         ++index) {
      if (ascii_lower(outline->columns[index].name) == name) {
        return holding_of(table, name,
                          cache.load({.file = file,
                                      .table = static_cast<uint32_t>(outline - outlines.begin()),
                                      .columns = std::vector{index},
                                      .unmasked = true,
                                      .version = outline->version},
                                     control_));
      }
    }
    return Holding::unknown;
  }

  Holding holding_of(const std::string& table, const std::string& name,
                     const tables::LoadedTable& column) const {
    for (const Json& warning : column.receipt["warnings"].items()) {
      if (contains({"table.number-as-text", "table.date-as-text", "table.doubtful-date-order"},
                   warning["code"].text())) {
        return Holding::figures_as_text;
      }
    }
    const std::string& type = column.columns.items().at(0)["type"].text();
    if (type == "text") {
      return has(table, name, "'text'") ? Holding::text : Holding::unknown;
    }
    return type == "empty" ? Holding::unknown : Holding::figures;
  }

  Host& host_;
  Control& control_;
  const sql::Query& query_;
  const sql::Answer& answer_;
  bool tells_types_apart_;
  std::map<std::string, Holding> known_;
};

} // namespace

void add_text_uses(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
                   const sql::Answer& answer, Json& findings) {
  Holdings holdings(host, control, query, text, answer);
  for (const std::string& column : text_used_as_figures(
           text, [&](const std::string& name) { return holdings.of(name); },
           !query.sources.front().is_database)) {
    const Finding finding{
        .severity = Severity::unchecked,
        .code = "contract.text-as-number",
        .message = fmt::format("`{}` holds text, and the query compares or calculates with it as "
                               "numbers or dates, so it may miss rows or return wrong ones",
                               column),
        .help = "mend the cells, which a Table Schema finds; or set decimal_mark or date_order in "
                "the rule's `read`; or CAST the column in the query"};
    findings.push(finding.to_json());
  }
}

} // namespace assay::contracts
