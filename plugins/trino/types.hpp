// Trino's types and values as Assay's.
#pragma once

#include "client.hpp"

namespace assay::trino {

struct Type {
  explicit Type(Element signature);

  std::string name;
  std::vector<uint64_t> numbers; // as the 10 and 2 of decimal(10, 2)
  std::vector<Type> parts;       // of an array, a map or a row
  std::string field;             // its name within a row, if it has one
};

class ResultColumns {
public:
  explicit ResultColumns(Array columns);

  const std::vector<sdk::ServerColumn>& described() const { return described_; }
  void add_row(Array row, sdk::ResultWriter& writer) const;

private:
  std::vector<Type> types_;
  std::vector<sdk::ServerColumn> described_;
};

} // namespace assay::trino
