// Where files hold personal data, as their mask plans and a search of all their values tell.
#pragma once

#include "check/walk.hpp"
#include "detect/kind.hpp"
#include "sources/source.hpp"
#include "workers/job.hpp"

namespace assay {

// A column, a document's key, or the lines of a text. It never holds a value.
struct PersonalField {
  enum class Action : uint8_t { tokens, hidden, spans_replaced, shown };

  static PersonalField all_shown() {
    return {"*", {}, 0, "the policy shows all of it", Action::shown, true};
  }

  // With its table if the file has several, as the policy's `mask` lists take it.
  std::string name;
  detect::Kinds kinds{}; // none if only the policy's name for it tells
  double share = 0;      // of its values that are, or hold, one of the kinds
  std::string reason{};
  Action action = Action::hidden;
  bool is_acknowledged = false;
};
constexpr PersonalField::Action last_of(PersonalField::Action) {
  return PersonalField::Action::shown;
}

struct SearchedFile {
  enum class Status : uint8_t {
    searched,
    not_data,   // of no known format, and no text
    unsearched, // in whole or in part
  };

  std::string path;
  Status status = Status::searched;
  std::string problem{};
  std::vector<PersonalField> fields{};
};
constexpr SearchedFile::Status last_of(SearchedFile::Status) {
  return SearchedFile::Status::unsearched;
}

struct PrivacySearch {
  std::vector<SearchedFile> files;
  Coverage coverage;
};

// `paths` are resolved folders or files.
PrivacySearch search_for_personal_data(Host& host, Control& control,
                                       const std::vector<std::string>& paths,
                                       const std::vector<Source>& servers);

// Takes a file's path.
extern const Job<std::string, SearchedFile> privacy_job;
// Takes a server's table, and runs in the worker of its connection.
extern const Job<tables::TableFile, SearchedFile> server_privacy_job;

} // namespace assay
