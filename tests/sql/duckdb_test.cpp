// DuckDB as the engine: its answers against DuckDB's own on the same files, its masks and its
// limits.
#include "base/text.hpp"
#include "sql/duckdb/api.hpp"
#include "sql/sql_support.hpp"

#include <cmath>

namespace assay::test {
namespace {

using sql::duckdb::Owned;
using Rows = std::vector<std::vector<std::string>>;

// The library with no Assay around it: it reads and types the files itself.
class PlainDuckDb {
public:
  PlainDuckDb() {
    BOOST_REQUIRE(DUCKDB(open)(nullptr, database_.address()) == DuckDBSuccess);
    BOOST_REQUIRE(DUCKDB(connect)(database_.get(), connection_.address()) == DuckDBSuccess);
  }

  Rows rows(const std::string& sql) {
    Owned<duckdb_result> result(DUCKDB(destroy_result));
    BOOST_REQUIRE_MESSAGE(DUCKDB(query)(connection_.get(), sql.c_str(), result.address()) ==
                              DuckDBSuccess,
                          sql << ": " << DUCKDB(result_error)(result.address()));
    Rows rows(DUCKDB(row_count)(result.address()));
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t column = 0; column < DUCKDB(column_count)(result.address()); ++column) {
        const char* text = DUCKDB(value_varchar)(result.address(), column, row);
        rows[row].push_back(text == nullptr ? "null" : sql::duckdb::take_text(text));
      }
    }
    return rows;
  }

private:
  Owned<duckdb_database> database_{DUCKDB(close)};
  Owned<duckdb_connection> connection_{DUCKDB(disconnect)};
};

// DuckDB alone reads decimals as floating point, so its last digits may differ.
bool is_same(const Json& ours, const std::string& theirs) {
  const std::string text = ours.is_string() ? ours.text() : ours.dump();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return text == theirs || (end == &*text.end() && std::abs(number - std::atof(theirs.c_str())) <=
                                                       1e-9 * std::max(1.0, std::abs(number)));
}

void write_orders(const Folder& folder, const std::string& name, const std::string& domain) {
  std::mt19937 random(5);
  const auto sometimes = [&](const std::string& text) { return random() % 11 == 0 ? "" : text; };
  std::string csv = "id,kind,qty,big,price,rate,day,seen,paid,note,email\n";
  for (int id = 1; id <= 3000; ++id) {
    csv += join({std::to_string(id), sometimes(std::string(1, "abcAB"[random() % 5])),
                 sometimes(std::to_string(static_cast<int>(random() % 40) - 5)),
                 std::to_string(random() % 900000000),
                 sometimes(fmt::format("{}.{:02}", random() % 90000, random() % 100)),
                 fmt::format("0.{:04}", random() % 9999 + 1),
                 sometimes(fmt::format("{}-{:02}-{:02}", 1968 + random() % 60, random() % 12 + 1,
                                       random() % 28 + 1)),
                 fmt::format("2026-03-{:02} {:02}:{:02}:07", random() % 28 + 1, random() % 24,
                             random() % 60),
                 sometimes(random() % 3 == 0 ? "true" : "false"),
                 fmt::format("größe of parcel {}", random() % 50),
                 sometimes(fmt::format("user{}@{}.example", random() % 70, domain))},
                ",") +
           '\n';
  }
  folder.write(name, csv);
}

Grammar::Rules statements() {
  return {
      {"key",
       {"kind", "lower(kind)", "qty % 3", "year(day)", "paid", "date_trunc('week', seen)",
        "hour(seen)", "strftime(day, '%m')", "price > 500", "right(note, 1)"}},
      {"value",
       {"qty", "big", "price", "rate", "qty * price", "big * qty", "big * big",
        "price * rate * rate", "price / nullif(qty, 0)", "big * price * price", "price - rate",
        "coalesce(price, rate)", "-price", "day - DATE '2000-01-01'", "length(note)",
        "CASE WHEN paid THEN price ELSE qty END", "qty // 2"}},
      {"total",
       {"count(*)", "count({value})", "sum({value})", "avg({value})", "min({value})",
        "max({value})", "median({value})", "quantile_cont({value}, 0.9)", "stddev({value})",
        "count(DISTINCT {key})", "max(day)", "min(seen)", "max(note)", "sum(paid)",
        "sum({value}) FILTER ({where})",
        "CASE WHEN count(*) > 300 THEN sum(price) ELSE sum(rate) END", "sum(price) / count(*)"}},
      {"where",
       {"true", "kind = 'a'", "kind IN ('A', 'zz')", "kind ILIKE 'b'", "qty BETWEEN 3 AND 20",
        "price > 45000.5", "rate <= '0.12345'", "day < '1990-06-01'", "seen >= '2026-03-14 12:00'",
        "paid", "price IS NULL", "note LIKE '%l 1%'", "qty IN (SELECT id FROM t WHERE id < 9)",
        "price > (SELECT avg(price) FROM t)", "({where} OR {where})", "NOT {where} AND {where}"}},
      {"query",
       {"SELECT {key} k, {total}, {total} FROM t WHERE {where} GROUP BY k ORDER BY k",
        "SELECT {total}, {total} FROM t WHERE {where}",
        "SELECT id, {value}, {key}, day, seen FROM t WHERE {where} ORDER BY id DESC LIMIT 30",
        "SELECT DISTINCT {key} FROM t WHERE {where} ORDER BY 1",
        ("SELECT id, sum({value}) OVER (PARTITION BY {key} ORDER BY id) FROM t "
         "ORDER BY 1 OFFSET 2980"),
        "SELECT sum({value}) FROM t UNION ALL SELECT sum({value}) FROM t ORDER BY 1",
        ("WITH u AS (SELECT * FROM t WHERE {where}) SELECT count(*), sum(a.price * b.rate) FROM u "
         "a "
         "LEFT JOIN t b ON a.qty = b.id"),
        "SELECT * FROM t WHERE {where} LIMIT 5"}}};
}

Grammar::Rules uses_of_a_mask() {
  return {
      {"from",
       {"t", "(SELECT * FROM t)", "(FROM t UNION ALL FROM t)",
        "(SELECT id, kind, CASE WHEN id > 9 THEN email END email FROM t)",
        "(SELECT id, kind, x.email FROM (SELECT id, kind, t x FROM t))",
        "(SELECT id, kind, lag(email) OVER (ORDER BY id) email FROM t)"}},
      {"test",
       {"email IS NULL", "email LIKE 'user1%'", "email = 'user1@a.example'", "email > 'user3'",
        "length(email) > 15", "email IN (SELECT email FROM t WHERE id < 5)",
        "email::VARCHAR LIKE 'u%'", "concat(email) < 'u'", "coalesce(email, 'x') = 'x'",
        "email <> (SELECT email FROM t WHERE id = 2)", "kind IN (email)",
        "contains([email]::VARCHAR, 'user')", "hash(email) % 2 = 0",
        "email < (SELECT email FROM t WHERE id = 2)",
        "to_json(struct_pack(email)) LIKE '%user2%'"}},
      {"query",
       {"SELECT count(*) FROM {from} WHERE {test}",
        "SELECT count(DISTINCT email), count(email) FROM {from}",
        "SELECT count(*) n FROM {from} GROUP BY email ORDER BY n DESC LIMIT 9",
        "SELECT id FROM {from} ORDER BY email, id LIMIT 5",
        "SELECT count(*) FROM {from} a JOIN t b USING (email)",
        "SELECT count(*) FROM {from} a JOIN t b ON a.email < b.email AND b.id < 9",
        "SELECT arg_min(id, (email, id)) FROM {from}",
        "SELECT count(*) FROM (SELECT email FROM {from} EXCEPT SELECT email FROM t WHERE id < 50)",
        "SELECT max(r) FROM (SELECT count(*) OVER (PARTITION BY email) r FROM {from})",
        "SELECT sum(r * id) FROM (SELECT id, rank() OVER (ORDER BY email) r FROM {from})",
        "SELECT count(*) FROM (SELECT email FROM {from} INTERSECT SELECT 'user1@a.example')",
        "SELECT count(*) FROM (SELECT DISTINCT * FROM {from})",
        "SELECT count(*) FROM (PIVOT (SELECT kind, email FROM {from}) ON kind)"}}};
}

} // namespace

BOOST_AUTO_TEST_CASE(generated_statements_get_the_answers_of_duckdb_on_the_same_file) {
  const Folder folder;
  write_orders(folder, "t.csv", "a");
  Analyst analyst(folder, {"--no-mask"});
  PlainDuckDb plain;
  plain.rows(fmt::format("CREATE TABLE t AS FROM '{}'", folder.path("t.csv")));
  Grammar grammar(statements());
  for (int round = 0; round < 400; ++round) {
    const std::string sql = grammar.expand("{query}");
    const Rows expected = plain.rows(sql);
    const Json answer = analyst.ask(sql);
    const bool agrees =
        answer.has("rows") &&
        std::ranges::equal(answer["rows"].items(), expected,
                           [](const Json& ours, const auto& theirs) {
                             return std::ranges::equal(ours.items(), theirs, is_same);
                           });
    BOOST_TEST(agrees, sql << ": " << answer.dump().substr(0, 300) << " against "
                           << (expected.empty() ? "" : join(expected.front(), ",")));
  }
}

BOOST_AUTO_TEST_CASE(a_masked_column_gives_the_true_answer_or_a_refusal) {
  const Folder folder;
  const Folder policies;
  write_orders(folder, "t.csv", "a");
  Analyst owner(folder, {"--no-mask"});
  for (const std::string mode : {"token", "refuse"}) {
    Analyst client(
        folder, {"--policy",
                 policies.write("p.toml", "mask.detect = ['email']\nmask.mode = '" + mode + "'")});
    Grammar grammar(uses_of_a_mask());
    int answered = 0;
    for (int round = 0; round < 150; ++round) {
      const std::string sql = grammar.expand("{query}");
      const std::string answer = client.rows(sql);
      const bool is_refused = answer.starts_with("Refused: `email`");
      answered += is_refused ? 0 : 1;
      BOOST_TEST((is_refused || answer == owner.rows(sql)), mode << ": " << sql << ": " << answer);
    }
    BOOST_TEST((mode == "refuse" || answered > 50), answered);
  }
}

// A large table's group keys are handed over as ENUMs where that makes no difference.
BOOST_AUTO_TEST_CASE(group_keys_of_a_large_table_behave_as_text) {
  const Folder folder;
  std::string csv = "kind,n\n";
  for (int row = 0; row < 120000; ++row) {
    csv += std::array{"pear,1\n", "fig,2\n", ",3\n", "Plum,4\n"}[row % 4];
  }
  folder.write("t.csv", csv);
  Analyst analyst(folder);
  const std::string grouped = "SELECT kind, max(n) m FROM t GROUP BY 1 ORDER BY 1";
  BOOST_TEST(analyst.rows(grouped) == R"([["Plum",4],["fig",2],["pear",1],[null,3]])");
  check_has(analyst.rows("EXPLAIN " + grouped), "PERFECT_HASH_GROUP_BY");
  const std::string renamed = " FROM (" + grouped + ") AS g(k, m)";
  BOOST_TEST(analyst.rows("SELECT count(*)" + renamed + " WHERE k > 'a' OR k IN ('x')") == "[[2]]");
  BOOST_TEST(analyst.rows("SELECT max(typeof(k)), max(coalesce(k, 'z'))" + renamed) ==
             R"([["VARCHAR","z"]])");
  BOOST_TEST(analyst.rows("SELECT column_type FROM (DESCRIBE " + grouped + ") LIMIT 1") ==
             R"([["VARCHAR"]])");
}

BOOST_AUTO_TEST_CASE(columns_of_many_values_keep_their_empty_and_odd_cells_and_their_masks) {
  const Folder folder;
  std::string csv = "full,gaps,odd,note\n";
  for (int row = 0; row < 210000; ++row) {
    const std::string number = std::to_string(row % 70000);
    csv += join({number, row == 9 ? "" : number, row == 9 ? "nine" : number,
                 fmt::format("box {}{}", number, row % 1000 == 511 ? " for ann@x.example" : "")},
                ",") +
           '\n';
  }
  folder.write("t.csv", csv);
  Analyst analyst(folder);
  BOOST_TEST(analyst.rows(R"(SELECT sum("full"), count(gaps), count(odd), sum(odd) FROM t)") ==
             "[[7349895000,209999,209999,7349894991]]");
  BOOST_TEST(
      analyst.rows("SELECT count_if(note LIKE '%@%'), count_if(note LIKE '% tok%') FROM t") ==
      "[[0,210]]");
}

BOOST_AUTO_TEST_CASE(an_overflow_late_in_a_long_result_repeats_no_row) {
  const Folder folder;
  std::string csv = "n\n";
  for (int number = 1; number <= 60000; ++number) {
    csv += fmt::format("{}\n", number);
  }
  const Outcome outcome =
      assay({"query", "SELECT n * n FROM t", folder.write("t.csv", csv), "--format", "csv"});
  BOOST_TEST(std::ranges::count(outcome.out, '\n') == 60001, outcome.err);
  BOOST_TEST(outcome.out.ends_with("\n3600000000\n"));
}

BOOST_AUTO_TEST_CASE(a_statement_larger_than_memory_spills_and_leaves_nothing) {
  const Folder folder;
  const Folder temporary;
  const Arguments command{
      "query",
      "SELECT count(*) n FROM (SELECT DISTINCT repeat('x', 200) || i FROM range(1200000) r(i))",
      folder.write("t.csv", "a\n1\n"),
      "--format",
      "csv",
      "--policy",
      folder.write("p.toml", "limits.worker_memory_mb = 300")};
  const Outcome outcome = assay(command, {.environment = {"TMPDIR=" + temporary.path()}});
  BOOST_TEST(outcome.out + outcome.err == "n\n1200000\n");
  BOOST_TEST(os::list_directory(temporary.path()).empty());
  check_has(assay(command, {.environment = {"TMPDIR=" + temporary.path("absent")}}).err, "absent");
}

BOOST_AUTO_TEST_CASE(a_statement_stops_at_its_time_limit_and_the_next_is_answered) {
  const Folder folder;
  folder.write("t.csv", "a\n1\n");
  Analyst analyst(folder, {}, {"DATABRIDGE_TIMEOUT_S=1"});
  check_has(analyst.rows("SELECT sum(a.range * b.range) FROM range(1000000) a, range(10000000) b"),
            "timed out after 1 s");
  BOOST_TEST(analyst.rows("SELECT a FROM t") == "[[1]]");
}

BOOST_AUTO_TEST_CASE(a_rule_has_the_dialect_of_its_policy_version) {
  const Folder folder;
  const std::string file =
      folder.write("t.csv", "price,qty,total,email\n1.10,3,3.30,a@x.example\n");
  const auto check = [&](const std::string& head, const std::string& rule) {
    return assay(
        {"check", file, "--mask", "email", "--policy",
         folder.write("p.toml", fmt::format("{}\n[[files]]\nmatch = '*.csv'\n{}", head, rule))});
  };
  const std::string halves = "sql = 'SELECT * FROM data WHERE qty / 2 = 1.5'";
  BOOST_TEST(check("version = 2", "sql = 'SELECT * FROM data WHERE price * qty <> total'").status ==
             0);
  BOOST_TEST(check("version = 1", halves).status == 0);
  BOOST_TEST(check("", halves).status == 0);
  BOOST_TEST(check("version = 2", halves + "\ndialect = 'sqlite'").status == 0);
  BOOST_TEST(check("version = 2\nsql.dialect = 'sqlite'", halves).status == 0);
  BOOST_TEST(check("version = 1", halves + "\ndialect = 'duckdb'").status == 1);
  const Outcome broken = check("version = 2", halves);
  BOOST_TEST(broken.status == 1);
  check_has(broken.out, "t.csv:2");
  check_has(broken.out, R"(total=3.3, email="***")");
  const Outcome derived = check("version = 2", "sql = \"SELECT upper(email) e, count(email) n FROM "
                                               "data WHERE email LIKE 'a%' GROUP BY ALL\"");
  check_has(derived.out, R"(e="***", n=1)");
  check_has(check("version = 2", "sql = 'SELECT FROM WHERE'").err, "does not parse");
  check_has(check("version = 3", halves).err, "upgrade Assay");
}

} // namespace assay::test
