// Unique and foreign keys of a server's table. Worker side.
#pragma once

#include "contracts/row_judge.hpp"
#include "pushdown/field_sql.hpp"

#include <unordered_set>

namespace assay::pushdown {

// The columns of a table that make a key, read as the fields of the key's own table say.
struct KeyColumns {
  const ServerTable* table;
  std::vector<FieldSql> parts{};
};

// The server compares the keys, if SQL can tell which values are the same key. If not, as where
// `1,000` stands beside `1000`, the distinct values come here, up to a limit.
class KeyCheck {
public:
  // Called with values that so many rows fail by. Some calls have no values.
  using Listener = std::function<void(Row values, uint64_t rows)>;

  // Without `referenced`, the key must be unique.
  KeyCheck(const Link& link, KeyColumns own, std::optional<KeyColumns> referenced);

  // Throws StatementError if there can be no verdict.
  void run(const Listener& on_failing);

  const KeyColumns& own() const { return own_; }
  bool is_unique() const { return !referenced_; }

  // The rest is for finding the rows again, after `run`.
  bool is_on_server() const { return !own_keys_.empty(); }
  // On the server: one for each part, NULL if the row has no key.
  const std::vector<std::string>& own_keys() const { return own_keys_; }
  // On the server: a join to the referenced keys, as `alias`.k0 and so on.
  std::string join_to(const std::string& alias, const std::vector<std::string>& keys) const;
  // Here: starts a pass, in which `failing_among` gets every row's values once.
  void rewind();
  uint64_t failing_among(Row values, uint64_t rows);

private:
  using Hash = std::pair<uint64_t, uint32_t>;
  struct HashOfHash {
    size_t operator()(const Hash& hash) const noexcept { return hash.first; }
  };

  bool choose_keys();
  bool settle_doubts(const ServerTable& table, const FieldSql& part, KeySql& key) const;
  void run_on_server(const Listener& on_failing) const;
  void for_each_value(const KeyColumns& columns, bool is_kept, const Listener& visit) const;
  static std::optional<Hash> hash_of(const KeyColumns& columns, Row values);

  const Link* link_;
  KeyColumns own_;
  std::optional<KeyColumns> referenced_;
  std::vector<std::string> own_keys_;
  std::vector<std::string> referenced_keys_;
  std::unordered_set<Hash, HashOfHash> known_;
};

} // namespace assay::pushdown
