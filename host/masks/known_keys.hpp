// What the mask makes of a key, remembered for keys that repeat.
#pragma once

#include "masks/labels.hpp"
#include "masks/looks.hpp"

#include <set>

namespace assay {

// For one thread.
class KnownKeys {
public:
  struct Key {
    const std::string* field = nullptr; // the masked name that hides its value
    Role role = Role::none;
    bool lists_columns = false; // as in {"columns": [...], "data": [[...]]}
  };

  // `facts` are the reader's, or null. They are read at the first key.
  KnownKeys(const Mask& mask, const Json* facts) : mask_(mask), facts_(facts) {}

  Key about(std::string_view key);
  // A copy that lasts as long as this. After the first thousand, names are not told apart.
  const std::string* keep(std::string_view field);

private:
  struct Answer {
    std::string text;
    Key key;
  };

  const Mask& mask_;
  const Json* facts_;
  LabelsAbove labels_;
  std::vector<Answer> answers_;
  std::set<std::string, std::less<>> fields_;
};

} // namespace assay
