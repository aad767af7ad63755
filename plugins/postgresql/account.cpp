#include "account.hpp"

#include "node_tree.hpp"
#include "views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace assay::postgresql {
namespace {

using Oids = std::set<uint32_t>;
using Names = std::set<std::string_view>;

// Those that do nothing but what their functions, operators and types do. Some have two spellings,
// as version 15 renamed them.
const Names& known_nodes() {
  // clang-format off
  static const Names names{
      "AGGREF", "ALIAS", "ARRAY", "ARRAYCOERCEEXPR", "ARRAYEXPR", "BOOLEANTEST", "BOOLEXPR", "CASE",
      "CASEEXPR", "CASETESTEXPR", "CASEWHEN", "COALESCE", "COALESCEEXPR", "COERCEVIAIO", "COLLATE",
      "COLLATEEXPR", "COMMONTABLEEXPR", "CONST", "CTECYCLECLAUSE", "CTESEARCHCLAUSE",
      "DISTINCTEXPR", "FIELDSELECT", "FROMEXPR", "FUNCEXPR", "GROUPINGFUNC", "GROUPINGSET",
      "JOINEXPR", "JSONFORMAT", "JSONISPREDICATE", "MINMAX", "MINMAXEXPR", "NAMEDARGEXPR",
      "NULLIFEXPR", "NULLTEST", "OPEXPR", "PARAM", "QUERY", "RANGETBLENTRY", "RANGETBLFUNCTION",
      "RANGETBLREF", "RELABELTYPE", "ROW", "ROWCOMPARE", "ROWCOMPAREEXPR", "ROWEXPR", "RTE",
      "RTEPERMISSIONINFO", "SCALARARRAYOPEXPR", "SETOPERATIONSTMT", "SORTGROUPCLAUSE",
      "SQLVALUEFUNCTION", "SUBLINK", "SUBSCRIPTINGREF", "TABLESAMPLECLAUSE", "TARGETENTRY", "VAR",
      "WHEN", "WINDOWCLAUSE", "WINDOWFUNC"};
  // clang-format on
  return names;
}

// Of the server's own functions that are not immutable, those that depend only on the clock, on
// chance or on settings.
bool is_harmless(std::string_view function) {
  // clang-format off
  static const Names names{
      "age", "anytextcat", "array_sample", "array_shuffle", "array_to_json", "array_to_string",
      "bernoulli", "clock_timestamp", "concat", "concat_ws", "convert", "convert_from",
      "convert_to", "current_database", "current_schema", "extract", "format", "gen_random_uuid",
      "generate_series", "in_range", "length", "make_timestamptz", "money", "now", "numeric",
      "overlaps", "pg_sleep", "phraseto_tsquery", "plainto_tsquery", "quote_literal",
      "quote_nullable", "random", "random_normal", "row_to_json", "statement_timestamp", "system",
      "textanycat", "to_char", "to_date", "to_json", "to_jsonb", "to_number", "to_timestamp",
      "to_tsquery", "to_tsvector", "transaction_timestamp", "ts_headline", "ts_match_tq",
      "ts_match_tt", "version", "websearch_to_tsquery"};
  // clang-format on
  return names.contains(function) ||
         std::ranges::any_of(std::array{"date", "time", "interval", "json"},
                             [&](const char* family) { return function.starts_with(family); });
}

// Objects below number 16384 came with the server. Only a superuser can install an extension's
// compiled code, so its claim to be immutable is believed.
constexpr const char* functions_sql = R"(
  SELECT proname, oid < 16384 AND pronamespace = 'pg_catalog'::regnamespace, provolatile = 'i',
         prokind = 'f' AND prolang IN (SELECT oid FROM pg_language WHERE NOT lanispl AND NOT lanpltrusted)
           AND oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
  FROM pg_proc
  WHERE oid = ANY ($1::oid[] || ARRAY(SELECT oprcode::oid FROM pg_operator WHERE oid = ANY ($2::oid[]))))";

// to_json and its kin call such a cast, and the tree does not show it.
constexpr const char* json_casts_sql = R"(
  SELECT format_type(castsource, NULL) FROM pg_cast JOIN pg_proc ON pg_proc.oid = castfunc
  WHERE casttarget IN ('json'::regtype, 'jsonb'::regtype) AND castfunc >= 16384
    AND prolang IN (SELECT oid FROM pg_language WHERE lanispl OR lanpltrusted))";

// To make a value of a domain runs its checks, which a row or a range may hold too; a table's row
// type tells its columns; and regclass and its kin look names up in the catalogue.
constexpr const char* hiding_types_sql = R"(
  SELECT format_type(made.oid, NULL)
  FROM pg_type made JOIN pg_type item ON item.oid IN (made.oid, made.typelem)
  WHERE made.oid = ANY ($1::oid[])
    AND (item.typtype IN ('c', 'd') OR item.oid >= 16384 AND item.typtype NOT IN ('b', 'e')
         OR item.oid < 16384 AND item.typname ~ '^(reg(?!config)|aclitem|pg_(?!lsn))'))";

// A table and, if $2, all that inherit from it. A partition has the name of its whole.
constexpr const char* family_sql = R"(
  WITH RECURSIVE family(member) AS (
    SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member WHERE $2)
  SELECT DISTINCT part.relkind, nspname, whole.relname
  FROM family JOIN pg_class part ON part.oid = member
    JOIN pg_class whole ON whole.oid = coalesce(pg_partition_root(member)::oid, member)
    JOIN pg_namespace ON pg_namespace.oid = whole.relnamespace)";

constexpr const char* columns_sql = R"(
  SELECT attnum, attname,
         has_column_privilege(coalesce(pg_partition_root(attrelid)::oid, attrelid), attname, 'SELECT')
  FROM pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped)";

// In a set of columns, this number is the whole row. Those below it are the system's columns, such
// as ctid, which tells the rows' sizes.
constexpr uint32_t whole_row = 7;

struct TableUse {
  Oids columns;
  bool has_columns = false;
  bool with_heirs = false;
};

std::string array_of(const Oids& oids) { return fmt::format("{{{}}}", fmt::join(oids, ",")); }

class Account {
public:
  explicit Account(Connection& connection) : connection_(connection) {}

  std::vector<sdk::PlanItem> of(const std::vector<Node>& nodes) {
    if (const std::string_view effect = effect_of(nodes); !effect.empty()) {
      return {{.kind = ASSAY_PLAN_WRITES, .reason = std::string(effect)}};
    }
    for (const Node& node : nodes) {
      gather(node);
    }
    check_functions();
    for (const auto& row : connection_.look_up(hiding_types_sql, {array_of(types_)})) {
      hides("a value of the type " + row[0]);
    }
    // A table is the likelier cause, and the first reason is the one shown.
    std::vector<sdk::PlanItem> steps = std::exchange(items_, {});
    for (const auto& [table, use] : tables_) {
      add_table(std::to_string(table), use);
    }
    std::ranges::move(steps, std::back_inserter(items_));
    return std::move(items_);
  }

private:
  static std::string_view effect_of(const std::vector<Node>& nodes) {
    constexpr std::string_view select = "1";
    constexpr std::string_view original = "0";
    if (nodes.empty() || nodes.back().kind != "QUERY") {
      return "it is not a query";
    }
    for (const Node& node : nodes) {
      if (node.kind == "QUERY" &&
          (node.word("commandType") != select || node.word("querySource") != original)) {
        return "it does more than read";
      }
      if (node.kind == "ROWMARKCLAUSE") {
        return "it locks rows";
      }
    }
    return "";
  }

  void hides(std::string reason) { items_.push_back({.reason = std::move(reason)}); }

  void gather(const Node& node) {
    const auto add = [&](Oids& oids, std::initializer_list<std::string_view> fields) {
      for (const std::string_view field : fields) {
        std::ranges::copy(node.numbers(field), std::inserter(oids, oids.end()));
      }
    };
    if (node.kind == "COERCETODOMAIN") {
      hides("a cast to a domain");
    } else if (!known_nodes().contains(node.kind)) {
      hides(fmt::format("a step that Assay does not know ({})", node.kind));
    }
    add(functions_, {"funcid", "opfuncid", "aggfnoid", "winfnoid", "tsmhandler", "startInRangeFunc",
                     "endInRangeFunc"});
    add(operators_, {"opno", "opnos", "eqop", "sortop", "cycle_mark_neop"});
    add(types_, {"consttype", "funcresulttype", "funccoltypes", "row_typeid", "array_typeid"});
    if (node.kind != "FIELDSELECT") {
      add(types_, {"resulttype"});
    }
    for (const uint32_t table : node.numbers("relid")) {
      if (table != 0) {
        TableUse& use = tables_[table];
        add(use.columns, {"selectedCols"});
        use.has_columns = use.has_columns || node.fields.contains("selectedCols");
        use.with_heirs = use.with_heirs || node.word("inh") != "false";
      }
    }
  }

  void check_functions() {
    bool makes_json = false;
    for (const auto& row :
         connection_.look_up(functions_sql, {array_of(functions_), array_of(operators_)})) {
      const std::string& name = row[0];
      const bool is_builtin = row[1] == "t";
      const bool is_immutable = row[2] == "t";
      const bool is_compiled_extension = row[3] == "t";
      if (is_builtin ? (!is_immutable || name == "pg_partition_root") && !is_harmless(name)
                     : !is_immutable || !is_compiled_extension) {
        hides("the function " + name);
      }
      makes_json = makes_json || name.find("json") != name.npos;
    }
    for (const auto& row : makes_json ? connection_.look_up(json_casts_sql, {}) : Rows{}) {
      hides(fmt::format("the cast from {} to JSON", row[0]));
    }
  }

  void add_table(const std::string& oid, const TableUse& use) {
    const bool reads_all =
        !use.has_columns || (!use.columns.empty() && *use.columns.begin() <= whole_row);
    std::vector<std::string> columns{""};
    bool may_read = true;
    for (const auto& row : connection_.look_up(columns_sql, {oid})) {
      if (reads_all || use.columns.contains(whole_row + std::stoul(row[0]))) {
        columns.push_back(row[1]);
        may_read = may_read && row[2] == "t";
      }
    }
    const Rows family = connection_.look_up(family_sql, {oid, use.with_heirs ? "t" : "f"});
    if (family.empty()) {
      hides("a table that the catalogue does not have");
    }
    for (const auto& row : family) {
      const auto& [kind, schema, name] = std::tie(row[0], row[1], row[2]);
      if (schema != connection_.schema()) {
        hides(
            fmt::format("the table {}.{}, which is outside the connection's schema", schema, name));
      } else if (kind == "f") {
        hides("the foreign table " + name);
      } else if (kind.find_first_of("rpvm") == kind.npos) {
        hides(name + ", which is not a table");
      } else if (reads_all) {
        items_.push_back({ASSAY_PLAN_READS_ALL, name});
      } else {
        for (const std::string& column : columns) {
          items_.push_back({ASSAY_PLAN_READS, name, column});
        }
      }
    }
    // The tree does not show what a materialized view was made from.
    if (!family.empty() && family[0][0] == "m") {
      std::ranges::move(account_of(definition_of(oid, connection_), connection_),
                        std::back_inserter(items_));
    }
    // A view reads with its owner's rights, and the host knows only the account's columns.
    if (!may_read) {
      throw sdk::ServerError(ASSAY_SERVER_STATEMENT,
                             fmt::format("the account lacks SELECT on a column of {}; leave the "
                                         "column out, or have the owner grant it",
                                         family.empty() ? oid : family[0][2]));
    }
  }

  Connection& connection_;
  Oids functions_;
  Oids operators_;
  Oids types_;
  std::map<uint32_t, TableUse> tables_;
  std::vector<sdk::PlanItem> items_;
};

} // namespace

std::vector<sdk::PlanItem> account_of(std::string_view sql, Connection& connection) {
  const std::string tree = connection.analysed_tree(sql);
  // The rules of row security are the owner's, and only withhold rows.
  return Account(connection).of(nodes_in(tree, "securityQuals"));
}

} // namespace assay::postgresql
