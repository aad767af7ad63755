// Files as analysts get them, against what pandas reads in them.
#include "support/support.hpp"

#include <cmath>

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(every_question_has_its_answer) {
  const std::string folder = corpus("real-tables");
  const Json questions = Json::parse(read_file(folder + "/expected.json"));
  BOOST_TEST(questions.items().size() >= 11U);
  for (const Json& question : questions.items()) {
    Arguments arguments = question["arguments"].strings();
    arguments.insert(arguments.begin(), {"query", question["sql"].text(), "--format", "json"});
    const Outcome outcome = test::assay(arguments, {.directory = folder});
    BOOST_TEST(outcome.status == 0, question.dump() + outcome.err);
    if (outcome.status != 0) {
      continue;
    }
    const Json row = outcome.json()["rows"].items().at(0);
    for (size_t index = 0; const Json& expected : question["row"].items()) {
      BOOST_TEST(std::abs(row.items().at(index++).real() - expected.real()) < 1e-6,
                 question.dump() + " gave " + row.dump());
    }
  }
}
