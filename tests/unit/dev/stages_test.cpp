// Random programs go through every pass, on every target. tests/cli/fuzz.bats builds their C too.
#include <gtest/gtest.h>

#include "dev/gen/generate.h"
#include "dev/grade/judge.h"
#include "loops/nest/target.h"

namespace uir {
namespace {

constexpr double kPatience = 600;

void expect_agreement(const Input& test, const Route& route) {
  const Finding finding = judge(test, {.route = route, .seconds = kPatience});
  ASSERT_EQ(finding.result, Finding::Result::Passed) << finding.summary << "\n"
                                                     << finding.details << test.bytes;
}

void try_seeds(const Header& header, uint64_t count) {
  for (uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    Route route{
        {"cc"}, std::string(cpu_targets()[seed % cpu_targets().size()].name), seed % 3 == 0};
    if (seed % 4 == 0) route.skipped.insert("simplify");
    const std::string text = to_text(generate({.seed = seed, .header = header}));
    expect_agreement({.bytes = text, .dialect = header.dialect, .week = header.week}, route);
  }
}

TEST(Stages, KeepTheMeaningOfClassicPrograms) { try_seeds({}, 400); }
TEST(Stages, KeepTheMeaningOf10411Programs) { try_seeds({Dialect::Cmu10411}, 300); }
TEST(Stages, KeepTheMeaningOfWeekOnePrograms) { try_seeds({Dialect::Cmu10411, 1}, 60); }

TEST(Stages, KeepTheSignOfASumOfNegativeZeros) {
  expect_agreement({.bytes = "%x = buffer 3 dtype=f32 slot=0 data=[-0.0 -0.0 -0.0]\n"
                             "%v = load %x\n%sum = reduce %v op=add\n"
                             "%at = shrink %x 0 shape=[]\n%put = store %at %sum\n"
                             "%done = after %x %put\n"},
                   {{"cc"}});
}

}  // namespace
}  // namespace uir
