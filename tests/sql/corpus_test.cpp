#include "support/session.hpp"

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(chinook_has_its_tables_rows_and_columns) {
  const std::string folder = corpus("sqlite-chinook");
  const Json expected = Json::parse(read_file(folder + "/expected.json"));
  const auto& [file, facts] = expected.members().at(0);
  Session session({"--db", folder + '/' + file});
  const Json described = session.call("describe_source", Json::object());
  BOOST_TEST(described["tables"].items().size() == facts["tables"].members().size());
  for (const Json& table : described["tables"].items()) {
    const Json& wanted = facts["tables"][table["name"].text()];
    BOOST_TEST(table["row_count"] == wanted["rows"]);
    const Json rows = session.call("preview_table", Json::object({{"table", table["name"]}}));
    BOOST_TEST(rows["columns"] == wanted["columns"]);
  }
  const Json best = session.call(
      "run_query",
      Json::object({{"sql", "SELECT Country, round(sum(Total), 2) FROM Customer JOIN "
                            "Invoice USING (CustomerId) GROUP BY 1 ORDER BY 2 DESC"}}));
  BOOST_TEST(best["rows"].items().at(0).dump() == R"(["USA",523.06])");
}
