#include "base/sha256.hpp"
#include "diff/line_diff.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <set>

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(a_file_is_inspected_diagnosed_and_verified) {
  const Folder folder;
  folder.write("Good.JSON", "[1]");
  folder.write("bad.json", "{\"é\": 1,\n  oops}");
  folder.write("blob.bin", "x");

  const Json good = audit(folder, "inspect_file", at("Good.JSON"));
  BOOST_TEST(good["path"] == folder.path("Good.JSON"));
  BOOST_TEST(good["extension"] == ".json");
  BOOST_TEST(good["size_bytes"] == 3);
  BOOST_TEST(good["sha256"] == "080a9ed428559ef602668b4c00f114f1a11c3f6b02a435f0bdc154578e4d7f22");
  BOOST_TEST(good["validation"]["top_level_type"] == "list");

  const Json bad = audit(folder, "detect_corruption", at("bad.json"));
  BOOST_TEST(bad["valid"] == false);
  BOOST_TEST(Json::array({bad["line"], bad["column"], bad["position"]}) == Json::array({2, 3, 11}));

  for (const auto& [name, status] : {std::pair{"Good.JSON", "no_structural_issue_detected"},
                                     {"bad.json", "structural_validation_failed"},
                                     {"blob.bin", "not_fully_checked"}}) {
    BOOST_TEST(audit(folder, "diagnose_errors", at(name))["diagnosis"]["status"] == status);
  }
  BOOST_TEST(audit(folder, "detect_corruption", at("blob.bin"))["valid"].is_null());

  const auto verified = [&](const char* name, const Json& hash) {
    return audit(folder, "verify_integrity",
                 with(at(name), "expected_sha256", hash))["integrity_verified"];
  };
  BOOST_TEST(verified("Good.JSON", good["sha256"]) == true);
  BOOST_TEST(verified("blob.bin", sha256_hex("x")) == true);
  BOOST_TEST(verified("Good.JSON", sha256_hex("x")) == false);
  BOOST_TEST(verified("Good.JSON", nullptr) == false);
  BOOST_TEST(verified("bad.json", sha256_hex(read_file(folder.path("bad.json")))) == false);
}

BOOST_AUTO_TEST_CASE(first_bytes_count_as_well_as_names) {
  const Folder folder;
  folder.write("picture.csv", "\x89PNG\r\n\x1a\nrest");
  folder.write("Thumbs.db", "not a database at all");
  folder.write("a.db", "");
  const Json scan = audit(folder, "scan_data", at("."));
  BOOST_TEST(entry_named(scan, "picture.csv")["findings"].items().at(0)["code"] ==
             "format.mismatch");
  BOOST_TEST(entry_named(scan, "Thumbs.db")["checked"] == false);
  CHECK_MENTIONS(entry_named(scan, "a.db").dump(), "empty");
}

BOOST_AUTO_TEST_CASE(a_scan_counts_what_it_leaves_out) {
  const Folder folder;
  folder.write("a.json", "1");
  folder.write("z.json", "{");
  folder.write(".hidden.json", "{");
  folder.write("caf\xE9.json", "2");
  folder.write("sub/deep/b.json", "[1, 2, 3]");
  BOOST_REQUIRE(mkfifo(folder.path("pipe.json").c_str(), 0600) == 0);
  BOOST_REQUIRE(symlink("/etc/passwd", folder.path("link.txt").c_str()) == 0);

  const Json scan = audit(folder, "generate_report", at("."));
  BOOST_TEST(scan["report_type"] == "datadoctor-scan-report");
  BOOST_TEST(scan["files"].items().at(0)["path"] == folder.path("z.json"));
  const Json& summary = scan["summary"];
  BOOST_TEST(Json::array({summary["valid"], summary["invalid"], summary["skipped"],
                          summary["truncated"]}) == Json::array({3, 1, 3, false}));
  // A name that is not UTF-8 can be passed back as it was shown.
  BOOST_TEST(audit(folder, "detect_corruption",
                   at(entry_named(scan, "caf\\xE9.json")["path"].text()))["valid"] == true);
  CHECK_MENTIONS(call("inspect_file", at("pipe.json"), {"--root", folder.path()}).err, "pipe");

  for (const auto& [limit, value] :
       {std::pair{"max_files", 2}, {"max_depth", 1}, {"max_total_bytes", 4}}) {
    const Json cut = audit(folder, "scan_data", with(at("."), limit, value))["summary"];
    BOOST_TEST(cut["truncation_reasons"] == Json::array({limit}));
    BOOST_TEST(cut["truncated"] == true);
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_be_read_is_reported_and_the_rest_goes_on) {
  const Folder folder;
  folder.write("ok.json", "1");
  chmod(folder.write("closed.json", "1").c_str(), 0);
  folder.write("vault/a.json", "1");
  chmod(folder.path("vault").c_str(), 0);
  const Outcome outcome =
      test::assay({"scan", folder.path(), "--format", "json"}, {.unprivileged = true});
  BOOST_TEST(outcome.status == 3);
  BOOST_TEST(outcome.json()["summary"]["valid"] == 1);
  BOOST_TEST(outcome.json()["summary"]["errors"] == 2);
  BOOST_TEST(outcome.json()["summary"]["truncation_reasons"] ==
             Json::array({"unreadable_directory"}));
  CHECK_MENTIONS(outcome.json()["errors"].dump(), "permission denied");
}

BOOST_AUTO_TEST_CASE(five_thousand_files_come_in_pages_within_the_budget) {
  const Folder folder;
  for (int index = 0; index < 5000; ++index) {
    folder.write(fmt::format("{}/{}.json", index % 7, index), index == 4999 ? "{" : "[]");
  }
  Session session({"--root", folder.path()});
  for (const std::string tool : {"scan_data", "find_duplicates"}) {
    std::set<std::string> seen;
    for (Json cursor = ""; !cursor.is_null();) {
      const Json reply = session.call(tool, with(at("."), "cursor", cursor));
      BOOST_REQUIRE_MESSAGE(reply.dump().size() <= 24000 && reply.has("result"), reply);
      for (const Json& file : reply["result"]["files"].items()) {
        seen.insert(file["path"].text());
      }
      for (const Json& group : reply["result"]["groups"].items()) {
        for (const std::string& path : group["paths"].strings()) {
          seen.insert(path);
        }
      }
      cursor = reply["result"]["cursor"];
    }
    BOOST_TEST(seen.size() == (tool == "scan_data" ? 5000U : 4999U));
  }
  const Json first = session.call("scan_data", at("."))["result"];
  BOOST_TEST(first["summary"]["files_scanned"] == 5000);
  BOOST_TEST(first["files"].items().at(0)["valid"] == false);
  folder.write("0/0.json", "[1]");
  CHECK_MENTIONS(session.call("scan_data", with(at("."), "cursor", first["cursor"]))["text"].text(),
                 "stale");
}

BOOST_AUTO_TEST_CASE(duplicates_tell_copies_from_hard_links_and_near_misses) {
  const Folder folder;
  const std::string body(20000, 'x');
  folder.write("a", body + "1");
  folder.write("sub/b", body + "1");
  folder.write("near", body + "2");
  folder.write("alone", "of its own size");
  BOOST_REQUIRE(link(folder.path("a").c_str(), folder.path("c").c_str()) == 0);
  const Json found = audit(folder, "find_duplicates", at("."));
  BOOST_REQUIRE(found["duplicate_groups"] == 1);
  const Json& group = found["groups"].items().front();
  BOOST_TEST(group["sha256"] == sha256_hex(body + "1"));
  BOOST_TEST(Json::array({group["count"], group["copies"]}) == Json::array({3, 2}));
  BOOST_TEST(group["hard_links"] == Json::object({{folder.path("c"), folder.path("a")}}));
  BOOST_TEST(found["reclaimable_bytes"] == 20001);
  BOOST_TEST(found["scan_summary"]["bytes_hashed"] == 3 * 20001);
  BOOST_TEST(assay_in(folder, {"dups", "."}).status == 1);
  BOOST_TEST(assay_in(folder, {"dups", "sub", "sub"}).status == 0);
}

BOOST_AUTO_TEST_CASE(versions_are_compared_with_masks_on) {
  const Folder folder;
  const auto compare = [&](const std::string& name, std::string_view left, std::string_view right) {
    return audit(folder, "compare_versions",
                 Json::object({{"left_path", folder.write("old/" + name, left)},
                               {"right_path", folder.write("new/" + name, right)}}));
  };
  BOOST_TEST(compare("a.txt", "x\ny\n", "x\nz\n")["text_diff"] ==
             "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n");
  BOOST_TEST(compare("a.txt", "x", "x")["identical"] == true);
  BOOST_TEST(compare("a.txt", "x", "\xFF")["text_diff"].is_null());
  BOOST_TEST(compare("a.txt", "x", std::string(30000, '"'))["text_diff_truncated"] == true);

  for (const auto& [name, pattern] :
       {std::pair{"a.csv", "id,E-Mail\n{},\"SECRET\nSECRET\"\n"},
        {"a.csv.datadoctor.bak", "id,email\n{},SECRET\n"},
        {"a.json", R"({{"id": {}, "phone": {{"SECRET": ["SECRET"]}}}})"},
        {"a.yaml", "id: {}\nkeep: &a SECRET\nemail: *a\nphone:\n  SECRET: [SECRET]\n"},
        {"a.toml", "id = {}\n[customerName]\nSECRET = 'SECRET'\n"},
        {"a.xml", "<a id='{}' phone='SECRET'><email>SECRET</email></a>"}}) {
    const Json result =
        compare(name, fmt::format(fmt::runtime(pattern), 1), fmt::format(fmt::runtime(pattern), 2));
    CHECK_MENTIONS(result["text_diff"].text(), "***");
    BOOST_TEST(!mentions(result.dump(), "SECRET"), result);
  }
  for (const char* name : {"damaged.json", "unknown.dat"}) {
    CHECK_MENTIONS(compare(name, R"({"email": "SECRET")", "{}")["note"].text(), "withheld");
  }
}

BOOST_AUTO_TEST_CASE(excerpts_hide_masked_values_from_clients_only) {
  const Folder folder;
  folder.write("twice.json", R"({"a": 1, "email": "SECRET", "a": 2})");
  folder.write("broken.json", R"({"email": "SECRET" 1})");
  const auto finding = [&](const char* name) {
    return audit(folder, "detect_corruption", at(name))["findings"].items().at(0);
  };
  BOOST_TEST(finding("twice.json")["excerpt"] == R"({"a": 1, "email": ***, "a": 2})");
  BOOST_TEST(!finding("broken.json").has("excerpt"));
  CHECK_MENTIONS(assay_in(folder, {"check", "broken.json"}).out, "SECRET");
  BOOST_TEST(!mentions(assay_in(folder, {"check", "twice.json", "--mask", "email"}).out, "SECRET"));
}

BOOST_AUTO_TEST_CASE(patch_turns_the_old_file_into_the_new_by_our_diff) {
  std::mt19937 random(7);
  for (const auto& [lines, kinds] :
       {std::pair{0U, 1U}, {12U, 3U}, {300U, 40U}, {9000U, 5U}, {9000U, 1000000U}}) {
    std::string left;
    std::string right = "first\n";
    for (unsigned index = 0; index < lines; ++index) {
      const std::string line = fmt::format("{}\n", random() % kinds);
      left += random() % 10 == 0 ? "" : line;
      right += random() % 10 == 0 ? "" : line;
    }
    right += "no line end";
    const Folder folder;
    const std::string old_path = folder.write("old.txt", left);
    const Outcome diff = test::assay({"diff", old_path, folder.write("new.txt", right)});
    BOOST_TEST(diff.status == 1);
    BOOST_TEST(run({"patch", "--fuzz=0", old_path}, {.input = diff.out}).status == 0);
    BOOST_TEST((read_file(old_path) == right));
  }
}

BOOST_AUTO_TEST_CASE(a_diff_keeps_as_many_lines_as_any_could) {
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    const size_t kinds = 2 + random() % 20;
    std::array<std::string, 2> texts;
    for (std::string& text : texts) {
      for (size_t lines = random() % 300; lines > 0; --lines) {
        text += {static_cast<char>('a' + random() % kinds), '\n'};
      }
    }
    const auto left = lines_of(texts[0]);
    const auto right = lines_of(texts[1]);
    std::vector<size_t> common(right.size() + 1);
    for (const std::string_view line : left) {
      const std::vector<size_t> above = common;
      for (size_t at = 0; at < right.size(); ++at) {
        common[at + 1] = line == right[at] ? above[at] + 1 : std::max(common[at], above[at + 1]);
      }
    }
    const std::string hunks = unified_hunks(left, right, [] {});
    const size_t removed =
        std::ranges::count_if(lines_of(hunks), [](auto line) { return line.starts_with('-'); });
    BOOST_TEST(removed == left.size() - common.back());
  }
}

BOOST_AUTO_TEST_CASE(commands_end_with_the_documented_exit_codes) {
  const Folder folder;
  folder.write("good/a.json", "{}");
  folder.write("good/b.bin", "x");
  folder.write("bad/a\x1b[2J.csv", "a,b\n1,2\n3,4\n1,2,3\n");
  for (const auto& [words, status] :
       std::vector<std::pair<Arguments, int>>{{{"scan", "good"}, 0},
                                              {{"scan", "."}, 1},
                                              {{"scan", "good", "--max-files", "1"}, 3},
                                              {{"scan", "nowhere"}, 2},
                                              {{"scan", "good", "--max-files", "none"}, 2},
                                              {{"check", "good/a.json"}, 0},
                                              {{"check", "good/a.json", "good/b.bin"}, 3},
                                              {{"check", "good/a.json", "missing.json"}, 2},
                                              {{"diff", "good/a.json", "good/a.json"}, 0},
                                              {{"call", "scan_data", "{}"}, 2},
                                              {{"plugins", "list"}, 0},
                                              {{"check", "--help"}, 0},
                                              {{"scna"}, 2}}) {
    BOOST_TEST(assay_in(folder, words).status == status, Json(words));
  }
  CHECK_MENTIONS(assay_in(folder, {"scna"}).err, "did you mean `scan`");
  CHECK_MENTIONS(assay_in(folder, {"check", "-", "--as", "json"}, "[1,\n,]").out, "-:2:1: error[");
  BOOST_TEST(!mentions(assay_in(folder, {"scan", "."}).out, "\x1b"));
}

BOOST_AUTO_TEST_CASE(a_pipe_from_the_shell_is_read_like_standard_input) {
  const auto shell = [](const std::string& line) {
    return run({"/bin/bash", "-c", line, built("bin/assay")});
  };
  CHECK_MENTIONS(shell(R"("$0" check <(echo '[1,]') --as json)").out, "-:1:3: error[");
  CHECK_MENTIONS(shell(R"(echo [] | "$0" check /dev/stdin --as json)").out, "valid json");
  CHECK_MENTIONS(shell(R"("$0" diff <(echo a) <(echo b))").err, "only one input");
}

BOOST_AUTO_TEST_CASE(another_encoding_is_named_and_never_guessed) {
  const Folder folder;
  folder.write("a.csv", "name,n\ncaf\xE9,1\n");
  const Outcome refused = assay_in(folder, {"check", "a.csv"});
  CHECK_MENTIONS(refused.out, "a.csv:2:4");
  CHECK_MENTIONS(refused.out, "--encoding");
  BOOST_TEST(assay_in(folder, {"check", "a.csv", "--encoding", "windows-1252"}).status == 0);
  folder.write("p.toml", "[[files]]\nmatch = '*.csv'\nread = { encoding = 'latin1' }\n");
  BOOST_TEST(assay_in(folder, {"check", "a.csv", "--policy", "p.toml"}).status == 0);
}
