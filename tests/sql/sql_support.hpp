// What the tests of SQL share.
#pragma once

#include "support/session.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <map>
#include <random>

namespace assay::test {

// Another program's connection to a database.
class OtherProgram {
public:
  OtherProgram(const std::string& path, const std::string& sql) {
    sqlite3_open(path.c_str(), &connection_);
    run("PRAGMA synchronous = off;" + sql);
  }
  OtherProgram(const OtherProgram&) = delete;
  OtherProgram& operator=(const OtherProgram&) = delete;
  ~OtherProgram() { sqlite3_close(connection_); }

  void run(const std::string& sql) const {
    BOOST_REQUIRE_MESSAGE(sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr) == 0,
                          sqlite3_errmsg(connection_));
  }

private:
  sqlite3* connection_ = nullptr;
};

inline void make_database(const std::string& path, const std::string& sql) {
  const OtherProgram program(path, sql);
}

// A server on one folder.
class Analyst : public Session {
public:
  explicit Analyst(const Folder& folder, Arguments flags = {}, Arguments environment = {})
      : Session(with_root(folder, std::move(flags)), std::move(environment)) {}

  // `sources` is a comma list.
  Json ask(const std::string& sql, const std::string& sources = "") {
    Json arguments = Json::object({{"sql", sql}});
    if (!dialect.empty()) {
      arguments.set("dialect", dialect);
    }
    for (size_t at = 0; at < sources.size();) {
      const size_t end = std::min(sources.find(',', at), sources.size());
      arguments.slot("sources").push(sources.substr(at, end - at));
      at = end + 1;
    }
    return call("run_query", arguments);
  }
  // The rows as JSON text, or the error's text.
  std::string rows(const std::string& sql, const std::string& sources = "") {
    const Json result = ask(sql, sources);
    return result.has("rows") ? result["rows"].dump() : result["text"].text();
  }

  std::string dialect; // of what it asks, if not the default

private:
  static Arguments with_root(const Folder& folder, Arguments flags) {
    flags.insert(flags.end(), {"--root", folder.path()});
    return flags;
  }
};

inline void check_has(const std::string& text, const std::string& part) {
  BOOST_CHECK_MESSAGE(mentions(text, part), "no `" << part << "` in: " << text.substr(0, 600));
}

// What may differ: hashes, times and the folder's own name.
inline void drop_incidentals(Json& value, const Folder& folder) {
  std::erase_if(value.members(), [](const Json::Member& member) {
    return mentions(member.key, "sha256") || member.key.ends_with("_utc");
  });
  for (Json::Member& member : value.members()) {
    drop_incidentals(member.value, folder);
  }
  for (Json& item : value.items()) {
    drop_incidentals(item, folder);
  }
  if (std::string text = value.text(); mentions(text, folder.path())) {
    value = text.erase(text.find(folder.path()), folder.path().size());
  }
}

// Fills each {name} in a pattern with one of that name's choices, which may have such holes too.
class Grammar {
public:
  using Rules = std::map<std::string, std::vector<std::string>>;
  explicit Grammar(Rules rules, unsigned seed = 7) : rules_(std::move(rules)), random_(seed) {}

  std::string expand(std::string text) {
    return expand_within(std::move(text), SIZE_MAX).value_or("");
  }
  // Nothing if the text grows longer than that.
  std::optional<std::string> expand_within(std::string text, size_t longest) {
    for (size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
      if (text.size() > longest) {
        return std::nullopt;
      }
      const size_t size = text.find('}', open) + 1 - open;
      const std::vector<std::string>& choices = rules_.at(text.substr(open + 1, size - 2));
      text.replace(open, size, choices[random_() % choices.size()]);
    }
    return text;
  }

private:
  Rules rules_;
  std::mt19937 random_;
};

} // namespace assay::test
