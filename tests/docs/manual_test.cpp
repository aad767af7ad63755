// The manual is held to the product: its examples run, its tables are whole and its links lead
// somewhere.
#include "base/text.hpp"
#include "cli/command.hpp"
#include "host/helpers.hpp"
#include "os/system.hpp"
#include "tools/table.hpp"

#include <set>

using namespace assay;
using namespace assay::test;

namespace {

std::vector<std::string> pages() {
  std::vector<std::string> names{"README.md", "CONTRIBUTING.md"};
  for (const std::string& name : list_files("docs")) {
    if (name.ends_with(".md")) {
      names.push_back("docs/" + name);
    }
  }
  return names;
}

// Whether `text` is `pattern`, in which "..." stands for any text.
bool fits(std::string_view text, std::string_view pattern) {
  const size_t gap = pattern.find("...");
  if (gap == std::string_view::npos || text.substr(0, gap) != pattern.substr(0, gap)) {
    return text == pattern;
  }
  for (size_t skipped = gap; skipped <= text.size(); ++skipped) {
    if (fits(text.substr(skipped), pattern.substr(gap + 3))) {
      return true;
    }
  }
  return false;
}

// The page's headings, as a link spells them.
std::vector<std::string> anchors_of(const std::string& page) {
  std::vector<std::string> anchors;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (!line.starts_with("##")) {
      continue;
    }
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char byte : line.substr(line.find(' ') + 1)) {
      if (std::isalnum(byte) != 0 || byte == ' ' || byte == '-') {
        anchor += byte == ' ' ? '-' : static_cast<char>(std::tolower(byte));
      }
    }
  }
  return anchors;
}

// One reader, working through a page in a copy of docs/examples/.
class Reader {
public:
  Reader() { run({"cp", "-r", "docs/examples", folder_.path("examples")}); }

  // A block with title="NAME" is saved under that name. In a console block, each "$ " line is run,
  // and must print the lines below it. Returns how many ran.
  size_t follow(const std::string& kind, const std::string& block) {
    if (const auto words = split(kind, '"'); words.size() == 3 && words[0].ends_with("title=")) {
      folder_.write("examples/" + words[1], block);
    }
    size_t count = 0;
    for (size_t start = 0; kind == "console" && start < block.size(); ++count) {
      size_t output = block.find('\n', start) + 1;
      while (block[output - 2] == '\\') {
        output = block.find('\n', output) + 1;
      }
      const size_t end = std::min(block.find("\n$ ", output - 1), block.size() - 1) + 1;
      const std::string command = block.substr(start + 2, output - start - 2);
      const Outcome outcome =
          run({"bash", "-c", "exec 2>&1; PATH=" + built("bin") + ":$PATH; " + command},
              {.environment = {"HOME=" + folder_.path()}, .directory = folder_.path("examples")});
      BOOST_TEST(fits(outcome.out, block.substr(output, end - output)), command << "printed:\n"
                                                                                << outcome.out);
      start = end;
    }
    return count;
  }

private:
  Folder folder_;
};

} // namespace

BOOST_AUTO_TEST_CASE(every_example_prints_what_the_page_shows) {
  size_t examples = 0;
  for (const std::string& page : pages()) {
    BOOST_TEST_INFO_SCOPE(page);
    Reader reader;
    std::optional<std::string> kind;
    std::string block;
    for (const std::string& line : split(read_file(page), '\n')) {
      if (!line.starts_with("```")) {
        block += line + '\n';
        continue;
      }
      examples += kind ? reader.follow(*kind, block) : 0;
      kind = kind ? std::nullopt : std::optional(line.substr(3));
      block.clear();
    }
  }
  BOOST_TEST(examples > 20U);
}

BOOST_AUTO_TEST_CASE(the_tools_page_has_each_tool_with_its_arguments) {
  std::vector<std::string> rows;
  for (const std::string& line : split(read_file("docs/tools.md"), '\n')) {
    if (line.starts_with("| `") && line.find('_') < line.find('`', 3)) {
      rows.push_back(line);
    }
  }
  BOOST_TEST(rows.size() == all_tools().size());
  const std::vector<Argument> reading = with_reading_options({});
  for (const Tool& tool : all_tools()) {
    std::vector<std::string> names;
    for (const Argument& argument : tool.arguments) {
      const std::string& name = argument.field.name;
      const auto is_it = [&](const Argument& option) { return option.field.name == name; };
      if (std::none_of(reading.begin(), reading.end(), is_it)) {
        names.push_back(fmt::format("`{}{}`", name, argument.field.required ? "" : "?"));
      } else if (!contains(names, "reading")) {
        names.emplace_back("reading");
      }
    }
    CHECK_MENTIONS(join(rows, "\n"), fmt::format("| `{}` | {} |", tool.name, join(names, " ")));
  }
}

BOOST_AUTO_TEST_CASE(the_commands_page_has_each_command) {
  for (const Command& command : all_commands()) {
    CHECK_MENTIONS(read_file("docs/commands.md"), "| `assay " + command.name);
  }
}

BOOST_AUTO_TEST_CASE(includes_run_as_the_architecture_page_says) {
  const std::string page = read_file("docs/architecture.md");
  const auto place_of = [&](std::string_view path) {
    return page.find(fmt::format("`{}/`", path.substr(0, path.find('/'))), page.find("| Folder |"));
  };
  constexpr std::string_view include = "#include \"";
  for (const std::string& name : list_files("host")) {
    for (const std::string& line : split(read_file("host/" + name), '\n')) {
      if (mentions(name, "/") && line.starts_with(include) && mentions(line, "/") &&
          line.ends_with(".hpp\"")) {
        BOOST_TEST(place_of(name) != std::string::npos, name);
        BOOST_TEST(place_of(line.substr(include.size())) <= place_of(name), name << ": " << line);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(each_folder_has_an_overview_that_names_real_files) {
  std::set<std::string> folders;
  for (const std::string& name : list_files("host")) {
    if (mentions(name, "/")) {
      folders.insert("host/" + name.substr(0, name.find('/') + 1));
    }
  }
  for (const std::string& folder : folders) {
    BOOST_TEST_REQUIRE(os::status_of(folder + "README.md").has_value(), folder);
    for (const std::string& name : split(read_file(folder + "README.md"), '`')) {
      const bool is_source = name.ends_with(".hpp") || name.ends_with(".cpp");
      BOOST_TEST((!is_source || os::status_of(folder + name)), folder << " has no " << name);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_link_leads_to_a_file_and_a_heading) {
  for (const std::string& page : pages()) {
    const std::string text = read_file(page);
    for (size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      if (mentions(link, "://")) {
        continue;
      }
      BOOST_TEST_INFO_SCOPE(page << " links to " << link);
      const size_t mark = link.find('#');
      const std::string here = join_path(os::current_directory(), page);
      const std::string target =
          mark == 0 ? here : normal_path(parent_path(here), link.substr(0, mark));
      BOOST_TEST((os::status_of(target) && (mark == std::string::npos ||
                                            contains(anchors_of(target), link.substr(mark + 1)))));
    }
  }
}
