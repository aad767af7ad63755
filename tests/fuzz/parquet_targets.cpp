#include "fuzz/bench.hpp"
#include "fuzz/targets.hpp"

namespace assay::fuzz {

void try_parquet(std::string_view bytes) {
  const Bench bench("parquet", Json::object({{"max_expanded_bytes", 1 << 20}}));
  const bool is_valid = bench.validate(bytes).is_valid;
  require(bench.exercise("source", bytes) != 0 || !is_valid, "a valid file can be read");
}

} // namespace assay::fuzz
