#include "run/native/thread_pool.h"

#include <algorithm>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace uir {
namespace {

void expect_each_trip_once() {
  const LoopBody count = [](int32_t i, void* counts) { ++static_cast<int*>(counts)[i]; };
  for (int32_t trips = -2; trips < 200; ++trips) {
    std::vector<int> counts(200);
    parallel_for(trips, count, counts.data());
    std::vector<int> expected(200);
    std::fill_n(expected.begin(), std::max(trips, 0), 1);
    ASSERT_EQ(counts, expected) << trips;
  }
}

TEST(ThreadPool, RunsEachTripOnceEvenWithTwoCallers) {
  std::thread other(expect_each_trip_once);
  expect_each_trip_once();
  other.join();
}

}  // namespace
}  // namespace uir
