// `baseline verify --drift`: ordinary updates pass, and each kind of large move fails.
#include "host/helpers.hpp"

#include <fmt/core.h>

#include <array>
#include <functional>
#include <random>

using namespace assay;
using namespace assay::test;

namespace {

struct Sale {
  int number;
  std::string day;
  std::string region;
  std::string amount;
  std::string email;
};

using Edit = std::function<void(Sale&)>;

std::string sales(int first, int count, const Edit& edit = {}) {
  constexpr std::array regions{"north", "north", "north", "south", "south", "east", "east", "west"};
  std::mt19937 random(first);
  std::string text = "number,day,region,amount,email\n";
  for (int number = first; number < first + count; ++number) {
    Sale sale{number, fmt::format("2026-{:02}-{:02}", 1 + number / 560, 1 + number / 20 % 28),
              regions.at(random() % regions.size()), std::to_string(10 + random() % 90),
              fmt::format("buyer{}@x.example", number % 3)};
    if (edit) {
      edit(sale);
    }
    text += fmt::format("{},{},{},{},{}\n", sale.number, sale.day, sale.region, sale.amount,
                        sale.email);
  }
  return text;
}

struct Sales : Folder {
  Sales() {
    write("d/sales.csv", sales(1, 400));
    write("d/notes.txt", "one");
    BOOST_TEST_REQUIRE(assay_in(*this, {"baseline", "save", "d", "--file", "b.json"}).status == 0);
  }

  Outcome verify(Arguments flags = {}) const {
    flags.insert(flags.begin(), {"baseline", "verify", "d", "--file", "b.json", "--drift"});
    return assay_in(*this, std::move(flags));
  }

  // The measures that fail this version of the table.
  std::string drifted(const std::string& text, Arguments flags = {}) const {
    write("d/sales.csv", text);
    flags.insert(flags.end(), {"--format", "json"});
    const Outcome outcome = verify(std::move(flags));
    const Json result = outcome.json();
    std::string found;
    for (const Json& measure : result["changes"].items().at(0)["drift"].items()) {
      if (measure["drifted"].is_true()) {
        found += fmt::format("{}({})", measure["measure"].text(), measure["column"].text());
      }
    }
    BOOST_TEST(outcome.status == (found.empty() ? 0 : 1), outcome.out);
    return found;
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(growth_and_fresh_drops_pass, Sales) {
  for (const int rows : {401, 440, 700, 390}) {
    BOOST_TEST(drifted(sales(1, rows)) == "");
  }
  for (int week = 1; week <= 12; ++week) {
    BOOST_TEST(drifted(sales(week * 400, 380 + week * 5)) == "");
  }
  BOOST_TEST(drifted(sales(1, 400, [](Sale& sale) { sale.amount += ".5"; })) == "");
}

BOOST_FIXTURE_TEST_CASE(large_moves_fail, Sales) {
  const auto after = [&](const Edit& edit) { return drifted(sales(1, 400, edit)); };
  const auto every = [](int step, std::string Sale::*cell, const std::string& value) {
    return [=](Sale& sale) { sale.*cell = sale.number % step == 0 ? value : sale.*cell; };
  };
  BOOST_TEST(drifted(sales(1, 200)) == "rows()");
  CHECK_MENTIONS(verify().out, "error    sales.csv: rows went from 400 to 200");
  BOOST_TEST(drifted(sales(1, 800)) == "rows()");
  BOOST_TEST(drifted(sales(1, 0)) == "rows()");
  BOOST_TEST(after(every(4, &Sale::amount, "")) == "nulls(amount)");
  BOOST_TEST(after(every(4, &Sale::email, "")) == "nulls(email)");
  BOOST_TEST(after(every(1, &Sale::amount, "soon")) == "type(amount)");
  BOOST_TEST(after(every(400, &Sale::amount, "-999")) == "range(amount)");
  BOOST_TEST(after(every(400, &Sale::day, "1970-01-01")) == "range(day)");
  BOOST_TEST(after(every(2, &Sale::amount, "0")) == "mean(amount)");
  BOOST_TEST(after([](Sale& sale) { sale.amount += "00"; }) == "range(amount)mean(amount)");
  BOOST_TEST(after(every(2, &Sale::region, "west")) == "categories(region)");
  BOOST_TEST(after([](Sale& sale) { sale.region = sale.region == "west" ? "W" : sale.region; }) ==
             "categories(region)");
  BOOST_TEST(after([](Sale& sale) { sale.region += std::to_string(sale.number); }) ==
             "distinct(region)");
  BOOST_TEST(drifted("count" + sales(1, 400).substr(6)) == "column(number)");
}

BOOST_FIXTURE_TEST_CASE(a_column_may_not_collapse_to_one_value, Sales) {
  const auto after = [&](const Edit& edit) { return drifted(sales(1, 400, edit)); };
  BOOST_TEST(after([](Sale& sale) { sale.amount = "55"; }) == "distinct(amount)");
  BOOST_TEST(after([](Sale& sale) { sale.day = "2026-01-01"; }) == "distinct(day)");
  BOOST_TEST(after([](Sale& sale) { sale.number = 7; }) == "distinct(number)");
}

BOOST_FIXTURE_TEST_CASE(each_drop_has_its_own_period_and_batch, Sales) {
  const auto drop = [](const char* row) {
    std::string text = "month,batch,week,currency\n";
    for (int count = 0; count < 50; ++count) {
      text += row;
    }
    return text;
  };
  write("d/sales.csv", drop("2026-10,run-9,10,EUR\n"));
  assay_in(*this, {"baseline", "save", "d", "--file", "b.json"});
  BOOST_TEST(drifted(drop("2026-11,run-10,14,EUR\n")) == "");
  BOOST_TEST(drifted(drop("2026-11,lost,14,USD\n")) == "categories(batch)categories(currency)");
}

BOOST_FIXTURE_TEST_CASE(a_file_with_no_table_may_not_lose_most_of_its_size, Sales) {
  write("d/notes.txt", "");
  BOOST_TEST(verify().status == 1);
  CHECK_MENTIONS(verify().out, "notes.txt: its size went from 3 to 0 bytes");
  CHECK_MENTIONS(verify({"--format", "html"}).out, "its size went from 3 to 0 bytes");
}

BOOST_FIXTURE_TEST_CASE(the_policy_sets_the_limits, Sales) {
  write("p.toml", "[drift]\nrows_lost = 0.02\nignore = ['Amount']");
  BOOST_TEST(drifted(sales(1, 390, [](Sale& sale) { sale.amount += "00"; }),
                     {"--policy", "p.toml"}) == "rows()");
}

BOOST_FIXTURE_TEST_CASE(files_may_come_and_change_but_not_go_or_break, Sales) {
  write("d/notes.txt", "two");
  write("d/new.json", "1");
  BOOST_TEST(verify().status == 0);
  CHECK_MENTIONS(verify({"--format", "junit"}).out, R"(failures="0")");
  write("d/new.json", "{");
  BOOST_TEST(verify().status == 1);
  run({"rm", path("d/new.json"), path("d/notes.txt")});
  BOOST_TEST(verify().status == 1);
  write("b.json", std::string(64, 'a') + "  sales.csv\n");
  CHECK_MENTIONS(verify().err, "checksum list");
}

BOOST_FIXTURE_TEST_CASE(no_masked_value_is_kept_or_told, Sales) {
  const std::string text = read_file(path("b.json"));
  CHECK_MENTIONS(text, R"("categories": {"east":)");
  BOOST_TEST(!mentions(text, "buyer"));
  write("d/sales.csv", sales(1, 400, [](Sale& sale) { sale.region = "ask " + sale.email; }));
  assay_in(*this, {"baseline", "save", "d", "--file", "masked.json"});
  BOOST_TEST(!mentions(read_file(path("masked.json")), "ask "));
  assay_in(*this, {"baseline", "save", "d", "--file", "b.json", "--no-mask"});
  write("d/sales.csv", sales(1, 400));
  BOOST_TEST(!mentions(verify({"--format", "json"}).out, "buyer"));
}

BOOST_FIXTURE_TEST_CASE(a_client_can_ask_for_drift, Sales) {
  write("d/sales.csv", sales(1, 100));
  const Json result = audit(*this, "verify_baseline",
                            with(with(at("d"), "baseline_path", "b.json"), "drift", true));
  BOOST_TEST(result["summary"]["drifted"] == 1);
  CHECK_MENTIONS(result.dump(), "rows went from 400 to 100");
}
