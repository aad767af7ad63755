#pragma once

#include "tables/cache.hpp"
#include "tables/provider.hpp"
#include "tables/typing.hpp"

#include <mutex>

namespace assay::tables {

// What the first rows of all unmasked columns agree on, so that `3,50` in one column settles
// `1.200` in another. It does not depend on which columns are being loaded.
class TableLocale {
public:
  TableLocale(const JobContext& context, const TableRequest& request,
              const std::vector<ColumnName>& names, std::string version)
      : context_(context), request_(request), names_(names), version_(std::move(version)) {}

  // Reads the rows when first asked. Any thread may call it.
  Locale get();

private:
  Locale read() const;

  const JobContext& context_;
  const TableRequest& request_;
  const std::vector<ColumnName>& names_;
  std::string version_;
  std::mutex mutex_; // guards `locale_`
  std::optional<Locale> locale_;
};

} // namespace assay::tables
