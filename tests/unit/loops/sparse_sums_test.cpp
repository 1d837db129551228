// The interpreter and rangeify both add a small pad to a sum in place. A `stage` on each pad makes
// them do it the long way, which must give the same bits.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"
#include "support/random.h"
#include "unit/common/same_meaning.h"

namespace uir {
namespace {

// The buffer that it reads holds mostly -0.0. Some sums have an element that is in every term.
std::string sum_of_pads(uint64_t seed, bool is_staged) {
  Random random(seed);
  std::string text = "%X = buffer 30 dtype=f32 slot=0 data=[";
  for (int i = 0; i < 30; ++i) text += random.percent(85) ? "-0.0 " : fmt::format("{}.1 ", i * i);
  text += "]\n%flat = load %X\n%x = reshape %flat shape=[5 6]\n";
  const int64_t reach = random.one_of({0, 3, 3});
  const int64_t terms = random.between(2, 24);
  for (int64_t i = 0; i < terms; ++i) {
    const int64_t rows = random.between(1, 2);
    const int64_t columns = random.between(1, 3);
    const int64_t top = random.between(0, reach);
    const int64_t left = random.between(0, reach);
    text += fmt::format("%in{} = shrink %x {} {} shape=[{} {}]\n", i, random.below(4),
                        random.below(4), rows, columns);
    text += fmt::format("%pad{0} = pad %in{0} pads=[{1} {2} {3} {4}]\n", i, top, 5 - top - rows,
                        left, 6 - left - columns);
    if (is_staged) text += fmt::format("%staged{0} = stage %pad{0}\n", i);
    std::string a = fmt::format("%{}{}", is_staged ? "staged" : "pad", i);
    std::string b = i == 0 ? a : fmt::format("%sum{}", i - 1);
    if (random.percent(5)) a = "%x";
    if (random.percent(50)) std::swap(a, b);
    text += fmt::format("%sum{} = add {} {}\n", i, a, b);
  }
  // A partial sum that is used again must not have been added to.
  const std::string last = fmt::format("%sum{}", terms - 1);
  const std::string other = random.percent(30) ? fmt::format("%sum{}", terms / 2) : last;
  return text + fmt::format(R"(%Y = buffer 60 dtype=f32 slot=1
    %both = stack {} {}
    %y = reshape %both shape=[60]
    %put = store %Y %y
    %done = after %Y %put)",
                            last, other);
}

TEST(SparseSums, HaveTheBitsOfDenseOnes) {
  int added_in_place = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const std::string dense = sum_of_pads(seed, /*is_staged=*/true);
    const std::string sparse = sum_of_pads(seed, /*is_staged=*/false);
    ASSERT_TRUE(same_meaning(dense, sparse)) << sparse;
    Nest nest = linearize(read_program(sparse));
    for (const Decision& decision : rangeify(nest))
      added_in_place += decision.text.ends_with("added in place") ? 1 : 0;
    ASSERT_TRUE(same_meaning(dense, text_of(nest))) << sparse;
  }
  EXPECT_GT(added_in_place, 20);
}

}  // namespace
}  // namespace uir
