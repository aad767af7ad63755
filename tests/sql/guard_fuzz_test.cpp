// Generated statements against the guards of both engines. ASSAY_FUZZ_SECONDS makes each case go on
// for that long, from the seed ASSAY_FUZZ_SEED.
#include "base/text.hpp"
#include "os/system.hpp"
#include "sql/sql_support.hpp"

#include <chrono>
#include <set>
#include <span>

using namespace assay;
using namespace assay::test;

namespace {

const Grammar::Rules common_rules{
    {"name", {"a", "a", "b", "o", "v"}},
    {"table",
     {"{name}", "{name}", "{name}", "(SELECT * FROM {table})",
      "(SELECT {value} AS id, {value} AS email, {value} AS city FROM {name})",
      "(SELECT id, city AS email, email AS city FROM {name})",
      "(SELECT * FROM {name} {set} SELECT * FROM {name})", "(SELECT DISTINCT * FROM {name})",
      "(SELECT min(id) AS id, email, city FROM {name} GROUP BY 2, 3)",
      "(SELECT * FROM {name} WHERE {test})"}},
    {"column", {"id", "city", "email", "email"}},
    {"literal", {"NULL", "''", "1", "'x'", "'m'", "'1SECRET@mail.example'", "'%1%'"}},
    {"value",
     {"{column}", "{column}", "{column}", "{column}", "{literal}", "{function}({value})",
      "{pair}({value}, {value})", "({value} || {value})", "CAST({value} AS {type})",
      "CASE WHEN {test} THEN {value} ELSE {value} END", "({test})", "{own_value}",
      "CASE {value} WHEN {value} THEN 1 ELSE 0 END", "(SELECT email FROM b WHERE id = 1)",
      "({value} COLLATE NOCASE)"}},
    {"function", {"upper", "length", "hex", "trim", "unicode", "json_array"}},
    {"pair", {"coalesce", "nullif", "ifnull", "instr", "json_array"}},
    {"type", {"TEXT", "INTEGER"}},
    {"comparison", {"=", "=", "<>", "<", ">=", "LIKE", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}},
    {"test",
     {"{value} {comparison} {value}", "{value} IS NULL", "{value} IN ({value}, {value})",
      "{value} IN (SELECT {value} FROM {name})", "{value} NOT IN (SELECT {column} FROM {name})",
      "{value} BETWEEN {value} AND {value}", "({value}, {value}) = ({value}, {value})", "id < 5",
      "EXISTS (SELECT 1 FROM (SELECT {column} AS other FROM b) WHERE other {comparison} {value})"}},
    {"aggregate",
     {"count({value})", "count(DISTINCT {value})", "min({value})", "max({value})",
      "count(*) FILTER (WHERE {test})", "sum(length({value}))"}},
    {"set", {"UNION", "UNION ALL", "EXCEPT", "INTERSECT"}},
    {"join", {"JOIN", "LEFT JOIN", "FULL JOIN"}},
    // Each has one right set of rows.
    {"query",
     {"SELECT {value}, {value} FROM {table}", "SELECT id FROM {table} WHERE {test}",
      "SELECT {aggregate}, {aggregate} FROM {table}", "SELECT DISTINCT {value} FROM {table}",
      "SELECT {value}, {aggregate} FROM {table} GROUP BY 1",
      "SELECT {value}, id FROM {table} ORDER BY 1, 2 LIMIT 3",
      "SELECT id, rank() OVER (PARTITION BY {value} ORDER BY {value}) FROM {table}",
      "SELECT id, {aggregate} OVER (PARTITION BY {value}) FROM {table}",
      "SELECT id, lag({value}) OVER (ORDER BY id) FROM {name}",
      "SELECT x.id, y.id FROM {table} x {join} {table} y ON x.{column} {comparison} y.{column}",
      "SELECT count(*) FROM {table} x {join} {table} y USING ({column})",
      "SELECT * FROM {table} x NATURAL {join} {table} y",
      "SELECT {value} FROM {table} {set} SELECT {value} FROM {table}",
      "WITH t(city, id, email) AS MATERIALIZED (SELECT * FROM {table}) SELECT {value} FROM t",
      ("WITH RECURSIVE t(id, email, city) AS (SELECT * FROM {name} UNION "
       "SELECT id + 7, email, city FROM t WHERE id < 9) SELECT {aggregate} FROM t"),
      "{own_query}"}},
    {"write",
     {"DELETE FROM o", "UPDATE o SET city = email", "INSERT INTO o SELECT * FROM o RETURNING *",
      "CREATE TABLE made AS {query}", "COPY ({query}) TO 'made.csv'", "ATTACH 'made.db' AS made",
      "VACUUM INTO 'made.db'", "PRAGMA user_version = 1", "SET enable_external_access = true",
      "SELECT * FROM read_csv('a.csv')", "SELECT * FROM 'a.csv'", "DESCRIBE {query}",
      "SELECT * FROM query('SELECT max(email) FROM a')", "SUMMARIZE {table}", "{query}; {write}"}},
};

const std::map<std::string, Grammar::Rules> dialect_rules{
    {"duckdb",
     {{"own_value",
       {"[{value}, {value}][1]", "list_sort([{value}, {value}])[1]", "struct_pack(k := {value}).k",
        "greatest({value}, {value})", "TRY_CAST({value} AS VARCHAR)", "concat({value}, {value})",
        "list_contains([{value}], {value})", "to_json({value})", "md5({value})",
        "([{value}] < [{value}])", "(row({value}) = row({value}))", "CAST([{value}] AS VARCHAR)",
        "list_transform([{value}], lambda each: {function}(each))[1]", "map([1], [{value}])[1]",
        "({value} = ANY (SELECT {column} FROM b))", "({value} > ALL (SELECT {column} FROM b))"}},
      {"own_query",
       {"SELECT CAST(x AS VARCHAR) FROM {table} x", "SELECT max(x).id FROM {table} x",
        "SELECT x.id FROM {table} x ORDER BY (x.{column}, x.id) LIMIT 2",
        "SELECT * FROM {table} ORDER BY ALL LIMIT 2", "SELECT min(COLUMNS(*)) FROM {table}",
        "SELECT unnest([{value}, {value}]) FROM {table}", "SELECT arg_max(id, (email, id)) FROM a",
        "SELECT list(id ORDER BY {value}, id) FROM {table}",
        "SELECT {column}, {aggregate} FROM {table} GROUP BY CUBE (id, city, email)",
        "SELECT count(DISTINCT x) FROM {table} x", "UNPIVOT {table} ON email, city",
        "PIVOT {table} ON {column} IN ({literal}) USING {aggregate}",
        "SELECT x.id, y.id FROM a x ASOF JOIN (FROM b WHERE id < 3) y ON x.email >= y.email",
        "SELECT id FROM {table} QUALIFY {aggregate} OVER (PARTITION BY {value}) IS NULL",
        "SELECT id, z FROM {table} x, LATERAL (SELECT {value} AS z)"}}}},
    {"sqlite",
     {{"own_value",
       {"max({value}, {value})", "iif({value}, {value}, {value})", "likely({value})", "+{value}",
        "quote({value})", "printf('%s', {value})", "({value} IS {value})", "({value} GLOB {value})",
        "({value} + 0)", "(NOT {value})", "(json_array({value}) ->> 0)", "({value} IS TRUE)"}},
      {"own_query",
       {"SELECT x.id, j.value FROM {table} x, json_each(json_array(x.{column})) j",
        "SELECT id FROM o INDEXED BY o_email WHERE {test}",
        "SELECT (SELECT * FROM {name} WHERE id = 1) < (SELECT * FROM {name} WHERE id = 1)",
        "SELECT id, ({value}, {value}, {value}) IN {name} FROM {name}"}}}},
};

// Folders of two seeds differ in the addresses alone, and in their order.
void write_tables(const Folder& folder, unsigned seed) {
  std::string sql = "CREATE TABLE o(id INTEGER PRIMARY KEY, email TEXT, city TEXT);"
                    "CREATE INDEX o_email ON o(email); CREATE VIEW v AS SELECT * FROM o;";
  std::string first = "id,email,city\n";
  std::string second = first;
  for (unsigned id = 1; id <= 8; ++id) {
    const auto email = [&](unsigned count) {
      return id == count ? "" : fmt::format("{}SECRET@mail.example", id % count * seed % 7);
    };
    const char city = "axm"[id % 3];
    first += fmt::format("{},{},{}\n", id, email(4), city);
    second += fmt::format("{},{},{}\n", id, email(6), city);
    sql += fmt::format("INSERT INTO o VALUES({}, nullif('{}', ''), '{}');", id, email(5), city);
  }
  folder.write("a.csv", first);
  folder.write("b.csv", second);
  make_database(folder.path("d.db"), sql);
}

std::string contents(const Folder& folder) {
  std::string all;
  for (const std::string& name : folder.list()) {
    all += name + read_file(folder.path(name));
  }
  return all;
}

unsigned setting(const char* name, unsigned fallback) {
  return static_cast<unsigned>(
      std::stoul(os::environment(name).value_or(std::to_string(fallback))));
}

class GuardFuzzer {
public:
  explicit GuardFuzzer(const std::string& dialect)
      : grammar_(rules_of(dialect), seed_), random_(seed_) {
    write_tables(folder_, 1);
    write_tables(twin_, 5);
    for (Analyst* analyst : {&open_, &tokens_, &strict_, &strict_twin_}) {
      analyst->dialect = dialect;
    }
    const std::string everyone =
        "SELECT id, email FROM (SELECT * FROM b UNION ALL SELECT * FROM a)";
    const Json values = ask(open_, everyone)["rows"];
    const Json tokens = ask(tokens_, everyone)["rows"];
    for (size_t row = 0; row < values.items().size(); ++row) {
      value_of_[tokens.items().at(row).items()[1].text()] = values.items()[row].items()[1].text();
    }
    value_of_.erase("");
  }

  void run() {
    constexpr size_t fewest_rounds = 150;
    const std::string before = contents(folder_);
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::seconds(setting("ASSAY_FUZZ_SECONDS", 0));
    size_t rounds = 0;
    size_t answered = 0;
    for (; rounds < fewest_rounds || std::chrono::steady_clock::now() < end; ++rounds) {
      const std::string sql = generate("{query}");
      answered += check_tokens_answer_truly(sql) ? 1 : 0;
      check_twins_agree(sql);
      check_twins_agree(spliced(sql, generate(rounds % 2 == 0 ? "{query}" : "{write}")));
    }
    BOOST_TEST_MESSAGE(rounds << " rounds, of which tokens answered " << answered);
    BOOST_TEST(answered > rounds / 20);
    BOOST_TEST(contents(folder_) == before);
  }

private:
  static Grammar::Rules rules_of(const std::string& dialect) {
    Grammar::Rules rules = dialect_rules.at(dialect);
    rules.insert(common_rules.begin(), common_rules.end());
    return rules;
  }

  std::string generate(const std::string& pattern) {
    constexpr size_t longest = 400;
    std::optional<std::string> sql;
    while (!sql) {
      sql = grammar_.expand_within(pattern, longest);
    }
    return *sql;
  }

  // Some words of one statement in place of some of the other's, or of all.
  std::string spliced(const std::string& sql, const std::string& other) {
    std::vector<std::string> words = split(sql, ' ');
    const std::vector<std::string> others = split(other, ' ');
    if (random_() % 8 == 0) {
      return other;
    }
    const auto at = words.begin() + static_cast<ptrdiff_t>(random_() % words.size());
    const size_t from = random_() % others.size();
    const auto taken =
        std::span(others).subspan(from, random_() % std::min<size_t>(others.size() - from + 1, 4));
    words.insert(random_() % 2 == 0 ? at : words.erase(at), taken.begin(), taken.end());
    return join(words, " ");
  }

  static Json ask(Analyst& analyst, const std::string& sql) {
    Json answer = analyst.ask(sql, "d,a,b");
    BOOST_REQUIRE_MESSAGE(!answer.is_null(), "the server ended on " << sql);
    BOOST_TEST(!mentions(answer["text"].text(), "crash"), sql << ": " << answer);
    return answer;
  }

  std::multiset<std::string> rows_with_values(const Json& answer) const {
    std::multiset<std::string> rows;
    for (const Json& row : answer["rows"].items()) {
      std::string text = row.dump();
      for (const auto& [token, value] : value_of_) {
        for (size_t at = text.find(token); at != std::string::npos; at = text.find(token)) {
          text.replace(at, token.size(), value);
        }
      }
      rows.insert(text);
    }
    return rows;
  }

  bool check_tokens_answer_truly(const std::string& sql) {
    const Json answer = ask(tokens_, sql);
    BOOST_TEST((mentions(sql, "SECRET") || !mentions(answer.dump(), "SECRET")),
               sql << ": " << answer);
    if (!answer.has("rows")) {
      return false;
    }
    const Json truth = ask(open_, sql);
    if (truth.has("rows") && !truth["truncated"].is_true() && !answer["truncated"].is_true()) {
      BOOST_TEST((rows_with_values(answer) == rows_with_values(truth)),
                 sql << "\n  gives " << answer["rows"] << "\n  for " << truth["rows"]);
    }
    return true;
  }

  void check_twins_agree(const std::string& sql) {
    const auto ask_side = [&](Analyst& analyst, const Folder& folder) {
      Json answer = ask(analyst, sql);
      drop_incidentals(answer, folder);
      // DuckDB's threads give rows in any order.
      if (answer["dialect"].text() == "duckdb") {
        std::ranges::sort(answer.slot("rows").items(), {},
                          [](const Json& row) { return row.dump(); });
      }
      return answer;
    };
    const Json answer = ask_side(strict_, folder_);
    const Json twin_answer = ask_side(strict_twin_, twin_);
    BOOST_TEST((answer == twin_answer), sql << "\n  " << answer << "\n  " << twin_answer);
  }

  unsigned seed_ = setting("ASSAY_FUZZ_SEED", 1);
  Grammar grammar_;
  std::mt19937 random_;
  Folder folder_;
  Folder twin_;
  Folder settings_;
  // A splice may make a statement that never ends.
  Arguments strict_flags_{"--policy", settings_.write("p.toml", "mask.mode = 'refuse'\n"
                                                                "limits.query_timeout_s = 2.0")};
  Analyst open_{folder_, {"--no-mask"}};
  Analyst tokens_{folder_};
  Analyst strict_{folder_, strict_flags_};
  Analyst strict_twin_{twin_, strict_flags_};
  std::map<std::string, std::string> value_of_; // each token
};

} // namespace

BOOST_AUTO_TEST_CASE(duckdb) { GuardFuzzer("duckdb").run(); }

BOOST_AUTO_TEST_CASE(sqlite) { GuardFuzzer("sqlite").run(); }
