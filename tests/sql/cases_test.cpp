// Runs the cases in tests/sql/cases/*.toml through `assay query`. Adding one needs no compile.
//
//   [[input]]
//   files."t.csv" = "a\n1\n"              # or databases."shop.db" = "CREATE TABLE ..."
//   flags = ["--mask", "email"]           # for all its cases; a case may have more
//   [[input.case]]
//   sql = "SELECT sum(a) FROM t"
//   dialects = ["duckdb", "sqlite"]       # each is tried; without this key, the default one
//   rows = "[[1]]"                        # as JSON; also `columns`
//   warnings = ["table.odd-cell"]         # all the codes in the receipt; none without this key
//   error = ["no such column"]            # parts of the message, if it must fail
#include "base/text.hpp"
#include "base/toml_document.hpp"
#include "sql/sql_support.hpp"

#include <set>

namespace assay::test {
namespace {

// 20, 20.0 and 20.00 are one answer.
void drop_trailing_zeros(Json& value) {
  std::string digits = value.text();
  if (value.is_number() && mentions(digits, ".") && !mentions(digits, "e")) {
    digits.erase(digits.find_last_not_of('0') + 1);
    value = Json::number(digits.substr(0, digits.size() - (digits.ends_with('.') ? 1 : 0)));
  }
  for (Json& item : value.items()) {
    drop_trailing_zeros(item);
  }
}

std::string codes_in(const Json& answer) {
  std::set<std::string> codes;
  for (const Json& receipt : answer["reading"].items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      codes.insert(warning["code"].text());
    }
  }
  return join({codes.begin(), codes.end()}, " ");
}

void check_case(const Json& wanted, const Outcome& outcome) {
  if (wanted.has("error")) {
    BOOST_TEST(outcome.status == 2, outcome.out);
    for (const std::string& part : wanted["error"].strings()) {
      check_has(outcome.err, part);
    }
    return;
  }
  BOOST_TEST(outcome.status == 0, outcome.err);
  if (outcome.status != 0) {
    return;
  }
  Json answer = outcome.json();
  BOOST_REQUIRE(wanted.has("rows") || wanted.has("columns") || wanted.has("warnings"));
  for (const char* key : {"rows", "columns"}) {
    if (wanted.has(key)) {
      Json expected = Json::parse(wanted[key].text());
      drop_trailing_zeros(expected);
      drop_trailing_zeros(answer.slot(key));
      BOOST_TEST(answer[key].dump() == expected.dump());
    }
  }
  std::vector<std::string> codes = wanted["warnings"].strings();
  std::ranges::sort(codes);
  BOOST_TEST(codes_in(answer) == join(codes, " "));
}

void check_input(const Json& input, const std::string& file) {
  const Folder folder;
  Arguments shared = input["flags"].strings();
  for (const auto& [name, text] : input["files"].members()) {
    shared.push_back(folder.write(name, text.text()));
  }
  for (const auto& [name, sql] : input["databases"].members()) {
    make_database(shared.emplace_back(folder.path(name)), sql.text());
  }
  for (const Json& wanted : input["case"].items()) {
    for (const std::string& dialect :
         wanted.has("dialects") ? wanted["dialects"].strings() : Arguments{""}) {
      Arguments arguments{"query", wanted["sql"].text(), "--format", "json"};
      for (const Arguments& more :
           {shared, wanted["flags"].strings(),
            dialect.empty() ? Arguments{} : Arguments{"--dialect", dialect}}) {
        arguments.insert(arguments.end(), more.begin(), more.end());
      }
      BOOST_TEST_CONTEXT(file << " " << dialect << ": " << wanted["sql"].text()) {
        check_case(wanted, assay(arguments));
      }
    }
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(every_case_gives_its_answer) {
  const std::string folder = "tests/sql/cases/";
  for (const std::string& name : list_files(folder)) {
    const Json cases = TomlDocument::parse(read_file(folder + name), name).root;
    BOOST_TEST(!cases["input"].items().empty(), name);
    for (const Json& input : cases["input"].items()) {
      check_input(input, name);
    }
  }
}

} // namespace assay::test
