// With little room for temporaries, rangeify computes values again. That must change no bit.
#include <gtest/gtest.h>

#include "dev/gen/generate.h"
#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"
#include "unit/common/same_meaning.h"

namespace uir {
namespace {

TEST(Scratch, RandomProgramsKeepTheirMeaningWhenValuesAreTooLargeToStore) {
  std::set<std::string> recomputed;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Program source =
        read_program(to_text(generate({.seed = seed, .kind = TestKind::Render})));
    for (const int64_t scratch_bytes : {16, 256}) {
      Nest nest = linearize(read_program(source.source->text));
      bool has_changed = false;
      for (const Decision& decision : rangeify(nest, scratch_bytes)) {
        if (!decision.text.ends_with("too large to store")) continue;
        recomputed.insert(decision.text.substr(0, decision.text.find(' ')));
        has_changed = true;
      }
      if (!has_changed) continue;
      ASSERT_TRUE(same_meaning(source.source->text, text_of(nest))) << seed;
    }
  }
  for (const char* op : {"(reduce)", "(stack)", "(pad)", "(mul)"})
    EXPECT_TRUE(recomputed.contains(op)) << op;
}

}  // namespace
}  // namespace uir
