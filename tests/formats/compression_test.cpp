// Compression below every format, and the members of a ZIP.
#include "support/drop.hpp"
#include "support/session.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

struct Codec {
  std::string name;
  std::string extension;
};
const std::vector<Codec> codecs{
    {"gzip", ".gz"}, {"zstd", ".zst"}, {"bzip2", ".bz2"}, {"xz", ".xz"}};

const std::string orders = "id,total\n1,10\n2,32\n";
const std::string total = "SELECT count(*), sum(total) FROM orders";

struct Packed : Drop {
  std::string pack(const Codec& codec, const std::string& name, const std::string& bytes) const {
    write("plain", bytes);
    shell(fmt::format("{} -1 -c < plain > '{}{}' && rm plain", codec.name, name, codec.extension));
    return name + codec.extension;
  }
  std::string gzip(const std::string& name, const std::string& bytes) const {
    return pack(codecs.front(), name, bytes);
  }
  Json checked(const std::string& name, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"check", name, "--format", "json"});
    return command(std::move(flags)).json();
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(each_kind_is_queried_and_judged_as_what_it_holds, Packed) {
  for (const Codec& codec : codecs) {
    BOOST_TEST_CONTEXT(codec.name) {
      const std::string name = pack(codec, "orders.csv", orders);
      BOOST_TEST(rows(total, {name}) == "[[2,42]]");
      const Json file = checked(name);
      BOOST_TEST(file["validation"]["format"] == "csv");
      BOOST_TEST(file["validation"]["compression"] == codec.name);
      BOOST_TEST(file["size_bytes"].count() == read_file(path(name)).size());
      BOOST_TEST(says(run({"sha256sum", path(name)}), file["sha256"].text()));

      const Outcome broken = command({"check", pack(codec, "broken.json", "{\n\"a\": tru}")});
      BOOST_TEST(broken.status == 1);
      BOOST_TEST(says(broken, ":2:"));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(streams_that_follow_each_other_are_one_file, Packed) {
  for (const Codec& codec : codecs) {
    const std::string first = read_file(path(pack(codec, "a", orders)));
    const std::string second = read_file(path(pack(codec, "b", "3,100\n")));
    const std::string name = write("orders.csv" + codec.extension, first + second);
    BOOST_TEST(rows(total, {name}) == "[[3,142]]");
    write("orders.csv" + codec.extension, first + "junk" + second);
    BOOST_TEST(says(rows(total, {name}), codec.name + ".trailing-bytes"));
  }
}

BOOST_FIXTURE_TEST_CASE(no_cut_or_flipped_bit_gives_a_pass_on_other_rows, Packed) {
  for (const Codec& codec : codecs) {
    const std::string whole = read_file(path(pack(codec, "whole", orders)));
    for (size_t size = 0; size < whole.size(); ++size) {
      write(fmt::format("cut/{}.csv{}", size, codec.extension), whole.substr(0, size));
    }
    const std::string name =
        write("orders.csv" + codec.extension, whole.substr(0, whole.size() - 2));
    BOOST_TEST(says(rows(total + " LIMIT 1", {name}), codec.name + ".truncated"));
    for (size_t place = 0; place < whole.size(); place += 7) {
      std::string flipped = whole;
      flipped[place] ^= 4;
      const std::string answer = rows(total, {write("orders.csv" + codec.extension, flipped)});
      BOOST_TEST((answer == "[[2,42]]" || mentions(answer, "orders.csv")), answer);
    }
  }
  const Json scan = command({"scan", "cut", "--format", "json"}).json();
  BOOST_TEST(scan["files"].items().size() > 200U);
  for (const Json& file : scan["files"].items()) {
    BOOST_TEST(file["valid"] == false, file.dump());
  }
}

BOOST_FIXTURE_TEST_CASE(a_large_file_is_whole_and_the_expansion_limit_holds, Packed) {
  std::string many = "id,total\n";
  for (int row = 0; row < 300000; ++row) {
    many += fmt::format("{:x>60},2\n", row % 100);
  }
  BOOST_TEST(rows(total, {gzip("orders.csv", many)}) == "[[300000,600000]]");
  for (const Codec& codec : codecs) {
    write("policy.toml",
          fmt::format("[plugins.{}]\nmax_expanded_bytes = 10\nmax_ratio = 0\n", codec.name));
    const std::string name = pack(codec, "orders.csv", orders);
    BOOST_TEST(says(rows(total, {name, "--policy", "policy.toml"}), "expansion-limit"));
    BOOST_TEST(command({"check", name, "--policy", "policy.toml"}).status == 3);
  }
}

BOOST_FIXTURE_TEST_CASE(what_holds_no_known_format_is_judged_as_packed_data, Packed) {
  BOOST_TEST(checked(gzip("dump.sql", "\xFF"))["validation"]["format"] == "gzip");
  BOOST_TEST(checked(gzip("a.json", "{"), {"--as", "gzip"})["validation"]["valid"] == true);
  BOOST_TEST(rows(total, {gzip("orders", orders), "--as", "csv"}) == "[[2,42]]");
  BOOST_TEST(rows("SELECT * FROM t", {gzip("t.tsv", "a,b\tc\nx,y\tz\n")}) == R"([["x,y","z"]])");
}

BOOST_FIXTURE_TEST_CASE(the_other_commands_see_inside_too, Packed) {
  gzip("orders.csv", orders);
  write("new.csv", orders + "3,5\n");
  BOOST_TEST(says(command({"diff", "orders.csv.gz", "new.csv"}), "gained 1 row"));
  BOOST_TEST(says(command({"profile", "orders.csv.gz"}), "2 rows"));
  write("schema.json", R"({"fields": [{"name": "id"},
                           {"name": "total", "type": "integer", "constraints": {"maximum": 20}}]})");
  BOOST_TEST(says(command({"check", "orders.csv.gz", "--schema", "schema.json"}), "table.maximum"));
  BOOST_TEST(says(command({"repair", gzip("a.json", "{a: 1}"), "--write"}), "unpack it first"));

  shell("mkdir drop && cp orders.csv.gz drop");
  BOOST_TEST(command({"baseline", "save", "drop", "--file", "base.json"}).status == 0);
  gzip("drop/orders.csv", "id\n1\n");
  BOOST_TEST(says(command({"baseline", "verify", "drop", "--file", "base.json"}), "total"));
}

BOOST_FIXTURE_TEST_CASE(rules_masks_and_secrets_hold_for_what_is_inside, Packed) {
  write("policy.toml", R"(
[[files]]
match = "orders.csv"
read = { encoding = "windows-1252" }
sql = "SELECT * FROM orders WHERE total > 20"
)");
  const std::string latin = "name,email,total\nM\xFCller,ann@example.com,32\n";
  write("orders.csv", latin);
  write("credentials.csv", "a\n1\n");
  gzip("orders.csv", latin);
  gzip("token.json", R"([{"a": 1}])");
  shell("zip -q drop.zip orders.csv credentials.csv && rm orders.csv credentials.csv");
  for (const std::string name : {"orders.csv.gz", "drop.zip/orders.csv"}) {
    BOOST_TEST(says(command({"check", name, "--policy", "policy.toml"}), "contract.sql"));
    const Outcome preview = tool("preview_table", fmt::format(R"({{"source": "{}"}})", name),
                                 {"--policy", "policy.toml"});
    BOOST_TEST(says(preview, "32"));
    BOOST_TEST(!says(preview, "ann@"));
  }
  BOOST_TEST(command({"check", "drop.zip", "--policy", "policy.toml"}).status == 3);
  for (const std::string name : {"token.json.gz", "drop.zip/credentials.csv"}) {
    BOOST_TEST(says(tool("preview_table", fmt::format(R"({{"source": "{}"}})", name)), "withheld"));
  }
  for (const Outcome& outcome :
       {tool("list_sources", "{}"), tool("preview_table", R"({"source": "drop.zip/none.csv"})")}) {
    BOOST_TEST(says(outcome, "orders"));
    BOOST_TEST(!says(outcome, "credentials"));
    BOOST_TEST(!says(outcome, "token"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_zip_is_a_folder, Packed) {
  write("2026/orders.csv", orders);
  write("2026/more.csv", "total,id\n8,3\n");
  write("bad.json", "[1,\n2,,]");
  write("__MACOSX/._bad.json", "\xFF");
  gzip("inner.csv", orders);
  shell("zip -qr drop.zip 2026 bad.json __MACOSX inner.csv.gz && zip -qj one.zip 2026/orders.csv");
  BOOST_TEST(rows(total, {"drop.zip/2026/orders.csv"}) == "[[2,42]]");
  BOOST_TEST(rows(total, {"orders=drop.zip/inner.csv.gz"}) == "[[2,42]]");
  BOOST_TEST(rows(total, {"orders=drop.zip/2026/*.csv"}) == "[[3,50]]");
  BOOST_TEST(rows(total, {"orders=drop.zip/2026"}) == "[[3,50]]");
  BOOST_TEST(rows(total, {"one.zip"}) == "[[2,42]]");
  BOOST_TEST(says(rows(total, {"drop.zip"}), "name one, as in drop.zip/2026/more.csv"));
  BOOST_TEST(says(rows(total, {"drop.zip/2026/order.csv"}), "did you mean `2026/orders.csv`"));

  BOOST_TEST(command({"check", "one.zip", "drop.zip/2026/orders.csv"}).status == 0);
  const Json findings = checked("drop.zip")["validation"]["findings"];
  BOOST_REQUIRE(findings.items().size() == 1);
  BOOST_TEST(findings.items()[0]["member"] == "bad.json");
  BOOST_TEST(findings.items()[0]["line"] == 2);
  BOOST_TEST(says(command({"repair", "drop.zip/bad.json", "--write"}), "unpack it first"));

  std::string damaged = read_file(path("one.zip"));
  damaged[damaged.find("2,32")] = '9';
  BOOST_TEST(says(rows(total, {write("one.zip", damaged) + "/orders.csv"}), "zip.crc"));
}

BOOST_FIXTURE_TEST_CASE(a_server_sees_that_an_archive_has_changed, Packed) {
  Session session({"--root", path()});
  const Json asked = Json::object({{"sql", total}, {"source", "drop.zip/orders"}});
  for (const auto& [more, expected] : {std::pair{"", "[[2,42]]"}, {"3,1\n", "[[3,43]]"}}) {
    write("orders.csv", orders + more);
    shell("zip -qm drop.zip orders.csv && sleep 0.05");
    BOOST_TEST(session.call("run_query", asked)["rows"].dump() == expected);
  }
}
