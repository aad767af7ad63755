// Repairs that break their promises, to show that the host does not take their word.
#include <assay/repair.hpp>

ASSAY_MANIFEST(R"(
name = "careless"
description = "Repairs that the host must catch"

[repairs]
rounds = { formats = ["json"], lossless = true }
breaks = { formats = ["json"] }
overlaps = { formats = ["json"] }
)");

namespace {

using assay::sdk::Call;
using assay::sdk::EditWriter;

void rounds(const Call&, EditWriter& edits) { edits.replace(ASSAY_EDIT_SYNTAX, 2, 4, "", "tidy"); }
void breaks(const Call&, EditWriter& edits) { edits.replace(ASSAY_EDIT_SYNTAX, 0, 1, "", "tidy"); }
void overlaps(const Call& call, EditWriter& edits) {
  rounds(call, edits);
  rounds(call, edits);
}

} // namespace

ASSAY_OFFERS(assay::sdk::repair<rounds>("rounds"), assay::sdk::repair<breaks>("breaks"),
             assay::sdk::repair<overlaps>("overlaps"))
