// Each target takes any bytes, and throws std::logic_error if a property does not hold for them.
#pragma once

#include <array>
#include <string_view>

namespace assay::fuzz {

void try_csv(std::string_view bytes);
void try_json(std::string_view bytes);
void try_json_repair(std::string_view bytes);
void try_xml(std::string_view bytes);
void try_xlsx(std::string_view bytes);
void try_parquet(std::string_view bytes);
void try_xls(std::string_view bytes);
void try_ods(std::string_view bytes);
void try_schema(std::string_view bytes);
void try_rpc(std::string_view bytes);
void try_worker(std::string_view bytes);
void try_detect(std::string_view bytes);

struct Target {
  std::string_view name; // and of its folder in inputs/
  void (*run)(std::string_view bytes);
};

inline constexpr std::array targets{Target{"csv", try_csv},
                                    Target{"json", try_json},
                                    Target{"json_repair", try_json_repair},
                                    Target{"xml", try_xml},
                                    Target{"xlsx", try_xlsx},
                                    Target{"xls", try_xls},
                                    Target{"ods", try_ods},
                                    Target{"schema", try_schema},
                                    Target{"rpc", try_rpc},
                                    Target{"worker", try_worker},
                                    Target{"parquet", try_parquet},
                                    Target{"detect", try_detect}};

} // namespace assay::fuzz
