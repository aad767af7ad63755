// An installed tree that has been moved, and plugins built against its SDK alone.
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/parser.hpp"
#include "support/support.hpp"

#include <libdeflate.h>

#include <cstdio>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

std::string must_run(const Arguments& command, const RunOptions& options = {}) {
  const Outcome outcome = run(command, options);
  BOOST_TEST_REQUIRE(outcome.status == 0, join(command, " ") << ": " << outcome.out << outcome.err);
  return outcome.out;
}

std::string installed(const std::string& path) {
  static const Folder folder;
  if (folder.list().empty()) {
    must_run({"cmake", "--install", built(""), "--prefix", folder.path("first")});
    BOOST_TEST_REQUIRE(
        std::rename(folder.path("first").c_str(), folder.path("moved here").c_str()) == 0);
  }
  return folder.path("moved here/" + path);
}

struct Example {
  explicit Example(const std::string& example) : name(example) {
    must_run({"cmake", "-S", installed("share/assay/sdk/examples/" + name), "-B",
              folder.path("build"), "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + installed("")});
    must_run({"cmake", "--build", folder.path("build")});
  }

  Outcome assay(Arguments words) const {
    words.insert(words.begin(), installed("bin/assay"));
    words.insert(words.end(), {"--plugin-dir", "build"});
    return run(words, {.directory = folder.path()});
  }

  void expect_conformance(const std::string& sample) const {
    must_run(
        {installed("bin/assay"), "plugins", "check", folder.path("build/" + name + ".so"), sample});
  }

  std::string name;
  Folder folder;
};

std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

std::string chunk(const std::string& type, const std::string& data = "") {
  const std::string body = type + data;
  return big_endian(data.size()) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

// The text of each fenced block in this language.
std::vector<std::string> blocks_of(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  const std::string opening = "```" + language + "\n";
  for (size_t at = 0; (at = page.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_moved_tree_finds_its_plugins_and_packs) {
  const Folder folder;
  const Outcome outcome = run(
      {installed("bin/assay"), "check", folder.write("a.xml", "<a></b>"), "--policy", "read-only"});
  BOOST_TEST(outcome.status == 1, outcome.err);
  BOOST_TEST(mentions(outcome.out, "error[xml."), outcome.out);
  const Json listed =
      Json::parse(must_run({installed("bin/assay"), "plugins", "list", "--format", "json"}));
  for (const Json& plugin : listed["plugins"].items()) {
    BOOST_TEST(plugin["path"].text().starts_with(installed("lib/assay/plugins/")));
  }
}

BOOST_AUTO_TEST_CASE(the_man_page_and_completions_cover_the_command_table) {
  const std::string page = read_file(installed("share/man/man1/assay.1"));
  const std::string zsh = read_file(installed("share/zsh/site-functions/_assay"));
  const std::string fish = read_file(installed("share/fish/vendor_completions.d/assay.fish"));
  const auto bash_offers = [](const std::string& line) {
    Arguments command = split("assay " + line, ' ');
    command.insert(
        command.begin(),
        {"bash", "-c",
         R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _assay; echo "${COMPREPLY[*]}")",
         installed("share/bash-completion/completions/assay.bash")});
    return split(trim(must_run(command)), ' ');
  };
  BOOST_TEST(bash_offers("plugins ch") == Arguments{"check"});
  BOOST_TEST(bash_offers("check a.csv --format te") == Arguments{"text"});
  for (const Command& command : all_commands()) {
    BOOST_TEST(mentions(page, "assay " + command.name));
    BOOST_TEST(contains(bash_offers(""), split(command.name, ' ').front()));
    const Arguments offered = bash_offers(command.name + " --");
    for (const Parameter& flag : all_flags(command)) {
      const std::string spelling = flag_spelling(flag.field.name);
      BOOST_TEST(contains(offered, spelling));
      BOOST_TEST(mentions(page, join(split(spelling, '-'), "\\-")));
      BOOST_TEST(mentions(zsh, spelling + "["));
      BOOST_TEST(mentions(fish, fmt::format("{} *\"' -l {} ", command.name, spelling.substr(2))));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_png_example_validates) {
  const Example png("png");
  const std::string signature = "\x89PNG\r\n\x1A\n";
  const std::string start = signature + chunk("IHDR", "\0\0\0\1\0\0\0\1\x08\3\0\0\0"s);
  const std::string palette = chunk("PLTE", "rgb");
  const std::string data = chunk("IDAT", "\x78\x9C\x63\x60\0\0\0\2\0\1"s);
  const std::string end = chunk("IEND");
  const std::string good = start + palette + data + end;
  png.expect_conformance(png.folder.write("good.png", good));
  BOOST_TEST(png.assay({"check", "good.png"}).status == 0);

  for (const auto& [bytes, code] : std::vector<std::pair<std::string, std::string>>{
           {"GIF89a", "error[png.signature]"},
           {good.substr(0, good.size() - 1), "error[png.truncated]"},
           {std::string(good).replace(good.find("rgb"), 1, "R"), "error[png.crc]"},
           {signature + palette + data + end, "error[png.order]"},
           {start + data + palette + end, "error[png.order]"},
           {start + palette + end, "error[png.order]"},
           {start + palette + data + chunk("tEXt", "a\0b"s) + data + end, "error[png.order]"},
           {good + "more", "warning[png.trailing]"}}) {
    png.folder.write("bad.png", bytes);
    const Outcome outcome = png.assay({"check", "bad.png"});
    BOOST_TEST(mentions(outcome.out, code), code << ": " << outcome.out << outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(the_fixed_width_example_answers_queries) {
  const Example report("fixed_width");
  const std::string text = "id   city       total\r\n"
                           "---- ---------- ------\r\n"
                           "1    São Paulo   12.50\r\n"
                           "\r\n"
                           "2    Oslo\r\n"
                           "3    São Paulo  1000.25\r\n";
  report.expect_conformance(report.folder.write("sales.fwf", text));
  const Arguments query{"query", "SELECT city, sum(total) AS sum FROM sales GROUP BY 1 ORDER BY 1",
                        "sales.fwf", "--format", "csv"};
  BOOST_TEST(report.assay(query).out == "city,sum\nOslo,\nSão Paulo,1012.75\n");

  report.folder.write("sales.fwf", text + "4    Rio de Janeiro 7\r\n");
  BOOST_TEST(mentions(report.assay({"check", "sales.fwf"}).out,
                      "sales.fwf:7:16: error[fixed_width.overflow]"));
  const Outcome refused = report.assay(query);
  BOOST_TEST(refused.status == 2);
  BOOST_TEST(mentions(refused.err, "text between two columns"), refused.err);
}

BOOST_AUTO_TEST_CASE(the_ampersand_example_repairs) {
  const Example repair("xml_ampersands");
  const std::string kept = "<!DOCTYPE a SYSTEM 'x?y>&z'><!-- & --><a>&lt;&#38;<![CDATA[&]]>";
  const std::string path = repair.folder.write("a.xml", kept + "<b c='?d&e=1'>R & D</b></a>");
  repair.expect_conformance(path);
  BOOST_TEST(repair.assay({"repair", "a.xml", "--write"}).status == 2);
  const Outcome outcome = repair.assay({"repair", "a.xml", "--write", "--accept", "guess"});
  BOOST_TEST(outcome.status == 0, outcome.err);
  BOOST_TEST(read_file(path) == kept + "<b c='?d&amp;e=1'>R &amp; D</b></a>");
}

BOOST_AUTO_TEST_CASE(the_tutorial_works_as_written) {
  const std::string page = read_file("docs/plugin-tutorial.md");
  const Folder folder;
  folder.write("CMakeLists.txt", blocks_of(page, "cmake").at(0));
  folder.write("sums.cpp", blocks_of(page, "cpp").at(0));
  const auto type = [&](const std::string& commands) {
    return run({"bash", "-ec", "PATH=$0:$PATH\n" + commands, installed("bin")},
               {.environment = {"CMAKE_GENERATOR=Ninja"}, .directory = folder.path()});
  };
  const std::vector<std::string> steps = blocks_of(page, "sh");
  const std::vector<std::string> shown = blocks_of(page, "text");
  const Outcome build = type(steps.at(0));
  BOOST_TEST_REQUIRE(build.status == 0, build.out << build.err);
  for (size_t step = 1; step < steps.size(); ++step) {
    const Outcome outcome = type(steps[step]);
    BOOST_TEST(outcome.out.starts_with(shown.at(step - 1)), outcome.out << outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(the_manual_s_spreadsheet_builds_on_the_installed_libraries) {
  const Folder folder;
  for (const std::string& block : blocks_of(read_file("docs/sdk.md"), "cpp")) {
    if (mentions(block, "grid::Workbook")) {
      folder.write("mine.cpp", block);
    }
  }
  folder.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\n"
                                 "find_package(Assay REQUIRED)\n"
                                 "assay_add_plugin(mine SOURCES mine.cpp LIBRARIES Assay::grid)\n");
  must_run({"cmake", "-S", folder.path(), "-B", folder.path("build"), "-G", "Ninja",
            "-DCMAKE_PREFIX_PATH=" + installed("")});
  must_run({"cmake", "--build", folder.path("build")});
  BOOST_TEST(must_run({installed("bin/assay"), "query", "SELECT sum(qty) n FROM Data",
                       folder.write("a.mine", "x"), "--plugin-dir", folder.path("build"),
                       "--format", "csv"}) == "n\n3\n");
}
