#include "report/short_paths.hpp"

#include <map>

namespace assay::report {
namespace {

constexpr std::string_view before_path = " `'\"(=";
constexpr std::string_view after_name = "/ `'\"):,;";

class Shortener {
public:
  // Each place gets as many of its last names as tell it from the others.
  Shortener(std::string here, const std::set<std::string>& places) : here_(std::move(here)) {
    std::map<std::string_view, size_t> endings;
    for (const std::string_view place : places) {
      for (size_t at = place.find('/'); at != place.npos; at = place.find('/', at + 1)) {
        ++endings[place.substr(at)];
      }
    }
    for (const std::string_view place : places) {
      size_t at = place.rfind('/');
      while (at > 0 && endings[place.substr(at)] > 1) {
        at = place.rfind('/', at - 1);
      }
      names_.emplace(place, place.substr(at + 1));
    }
  }

  std::string operator()(std::string_view text) const {
    std::string shorter;
    for (size_t at = 0; at < text.size();) {
      const bool starts_path =
          text[at] == '/' && (at == 0 || before_path.find(text[at - 1]) != text.npos);
      if (const size_t taken = starts_path ? append_short(text.substr(at), shorter) : 0) {
        at += taken;
      } else {
        shorter += text[at++];
      }
    }
    return shorter;
  }

  // Not an excerpt or a value, which are the file's own words.
  void apply_to(Json::Array& items) const {
    for (Json& item : items) {
      for (const char* key : {"message", "help", "rule", "table", "text"}) {
        if (Json* text = item.find(key)) {
          *text = (*this)(text->text());
        }
      }
    }
  }

private:
  // Returns how much of `path` it has replaced.
  size_t append_short(std::string_view path, std::string& text) const {
    if (path.starts_with(here_ + '/')) {
      return here_.size() + 1;
    }
    for (size_t end = 0; end < path.size();) {
      end = std::min(path.find_first_of(after_name, end + 1), path.size());
      if (const auto known = names_.find(path.substr(0, end)); known != names_.end()) {
        text += known->second;
        return end;
      }
    }
    return 0;
  }

  std::string here_;
  std::map<std::string, std::string, std::less<>> names_;
};

} // namespace

Report with_short_paths(Report report, const std::string& here,
                        const std::set<std::string>& places) {
  const Shortener shorten(here, places);
  report.subject = shorten(report.subject);
  for (std::string& note : report.notes) {
    note = shorten(note);
  }
  shorten.apply_to(report.profiles);
  report.entry = [shorten, whole = std::move(report.entry)](size_t index) {
    Entry entry = whole(index);
    entry.path = shorten(entry.path);
    for (Json::Array* items : {&entry.findings, &entry.checks, &entry.drift}) {
      shorten.apply_to(*items);
    }
    return entry;
  };
  return report;
}

} // namespace assay::report
