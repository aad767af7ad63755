// Two schemas that differ only in masked values must give a client the same output, on any server.
#pragma once

#include "base/text.hpp"
#include "servers/client.hpp"

#include <re2/re2.h>

#include <functional>

namespace assay::test {

struct TwinServer {
  // Runs one statement that may write.
  std::function<void(const std::string& sql)> run;
  // A [[connections]] entry named `warehouse`, which grants all tables of the schema.
  std::function<std::string(const std::string& schema)> connection;
  Arguments environment{};
};

// The twins' masked values are equal in the same rows, as tokens show that. They differ in length,
// order and spelling.
inline void make_twin(const TwinServer& server, const std::string& schema, bool is_first) {
  std::vector<std::string> rows;
  for (int id = 1; id <= 12; ++id) {
    const int person = id % 10;
    const std::string email = is_first ? fmt::format("ann{}@first.example.com", person)
                                       : fmt::format("zacharias{}@second.example.org", 9 - person);
    rows.push_back(fmt::format(
        "({}, '{}', {}, '{}', '{}')", id, email, is_first ? 710000 + person : 9300000 - person,
        id % 3 == 0 ? "DE" : "FR", id % 4 == 0 ? "write to " + email + " today" : "no news"));
  }
  server.run("CREATE SCHEMA " + schema);
  server.run(fmt::format("CREATE TABLE {}.staff (id integer, email varchar, pay integer, country "
                         "varchar, note varchar)",
                         schema));
  server.run(fmt::format("INSERT INTO {}.staff VALUES {}", schema, join(rows, ", ")));
  for (const char* view :
       {"renamed AS SELECT id, pay AS figure", "halved AS SELECT id, pay / 2 AS half",
        "cut AS SELECT id, substr(note, 10, 6) AS piece", "passed AS SELECT id, pay",
        "swapped AS SELECT pay AS id, id AS pay", "mixed AS SELECT id + pay AS id, pay"}) {
    server.run(fmt::format("CREATE VIEW {0}.{1} FROM {0}.staff", schema, view));
  }
  server.run(fmt::format("CREATE VIEW {0}.nested AS SELECT * FROM {0}.swapped", schema));
  server.run(fmt::format("CREATE VIEW {0}.stacked AS SELECT id, pay FROM {0}.staff "
                         "UNION ALL SELECT pay, id FROM {0}.staff",
                         schema));
  server.run(
      fmt::format("CREATE VIEW {0}.rich AS SELECT id FROM {0}.staff WHERE pay > 800000", schema));
}

inline std::vector<std::string> twin_statements() {
  return {
      "SELECT * FROM staff ORDER BY id",
      "SELECT country, count(*) AS n FROM staff GROUP BY 1 ORDER BY 1",
      "SELECT count(DISTINCT email) AS n FROM staff",
      "SELECT id FROM staff WHERE email LIKE 'a%' ORDER BY id",
      "SELECT id FROM staff WHERE email = 'ann1@first.example.com'",
      "SELECT id FROM staff WHERE pay > 800000 ORDER BY id",
      "SELECT id FROM staff WHERE pay IN (710001, 710002) ORDER BY id",
      "SELECT id FROM staff ORDER BY email, id",
      "SELECT max(length(email)) AS n, sum(pay) AS total FROM staff",
      "SELECT CAST(email AS integer) AS n FROM staff",
      "SELECT CAST(note AS integer) AS n FROM staff WHERE id = 4",
      "SELECT 1 / (pay - 710001) AS n FROM staff ORDER BY id",
      "SELECT id FROM staff WHERE note LIKE '%first%' ORDER BY id",
      "SELECT id FROM staff WHERE note = 'write to ann4@first.example.com today'",
      R"(SELECT id FROM staff WHERE note IN ('no news', 'write to ann4@first.example.com today')
         ORDER BY id)",
      "SELECT id FROM staff a WHERE EXISTS (SELECT 1 FROM staff b WHERE b.pay < a.pay) ORDER BY id",
      "SELECT * FROM renamed ORDER BY id",
      "SELECT * FROM halved ORDER BY id",
      "SELECT * FROM cut ORDER BY id",
      "SELECT * FROM passed ORDER BY id",
      "SELECT id FROM swapped ORDER BY id",
      "SELECT id FROM mixed ORDER BY id",
      "SELECT id FROM nested ORDER BY id",
      "SELECT id FROM stacked ORDER BY id",
      "SELECT count(*) AS n FROM rich"};
}

// What a client is told, call by call.
inline std::vector<std::string> twin_outputs(const Client& client, const std::string& schema) {
  client.write("guesses.csv", "guess,remark\n710001,no news\n");
  std::vector<std::string> outputs;
  const auto add = [&](const std::string& subject, const Outcome& outcome) {
    std::string text = subject + ": " + outcome.out + outcome.err;
    RE2::GlobalReplace(&text, schema, "twin");
    RE2::GlobalReplace(&text, "tok_[0-9a-z]+", "token");
    outputs.push_back(std::move(text));
  };
  for (const std::string& sql : twin_statements()) {
    add(sql, client.query(sql));
    add(sql, client.query(sql, "duckdb"));
  }
  for (const char* sql : {"SELECT id FROM staff JOIN guesses ON pay = guess",
                          "SELECT id FROM staff JOIN guesses ON note = remark ORDER BY id"}) {
    add(sql, client.tool(
                 "run_query",
                 Json::object({{"sql", sql}, {"sources", Json::array({"warehouse", "guesses"})}}),
                 {"--root", client.path()}));
  }
  add("all", client.tool("describe_source", Json::object()));
  for (const char* table : {"staff", "renamed", "passed", "rich"}) {
    for (const char* tool : {"describe_table", "preview_table", "profile_table"}) {
      add(tool, client.tool(tool, Json::object({{"table", table}})));
    }
  }
  add("privacy", client.command({"privacy", "warehouse"}));
  return outputs;
}

inline void check_twins(const TwinServer& server) {
  make_twin(server, "twin_a", true);
  make_twin(server, "twin_b", false);
  for (const std::string mode : {"token", "refuse"}) {
    const auto outputs_of = [&](const std::string& schema) {
      const std::string masks = fmt::format("[mask]\nmode = \"{}\"\n[[files]]\nmatch = "
                                            "\"warehouse\"\nmask = {{ hide = [\"staff.pay\"] }}\n",
                                            mode);
      return twin_outputs(Client(masks + server.connection(schema), server.environment), schema);
    };
    const std::vector<std::string> first = outputs_of("twin_a");
    const std::vector<std::string> second = outputs_of("twin_b");
    for (size_t index = 0; index < first.size(); ++index) {
      BOOST_TEST(first[index] == second[index]);
    }
    // Refusals alone would be equal too.
    BOOST_TEST(says(first[1], "no news"));
    BOOST_TEST(says(first[2], R"([["DE",4],["FR",8]])"));
    BOOST_TEST(std::ranges::any_of(first, [](const std::string& output) {
      return output.starts_with("SELECT * FROM passed") && says(output, R"("rows":[[1,)");
    }));
  }
}

} // namespace assay::test
