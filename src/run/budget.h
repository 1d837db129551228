// The memory and the steps that one run may use.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/origin.h"

namespace uir {

// Points at the first of many.
using SharedWords = std::shared_ptr<uint32_t>;

// Throws InvalidInput if a run may not hold this many bytes.
void require_run_bytes(size_t bytes, Origin origin);

class Budget {
 public:
  explicit Budget(uint64_t steps) : steps_left_(steps) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

  // Zeros, which count against limits::kRunBytes for as long as they live. They must not outlive
  // the budget.
  SharedWords allocate(int64_t words, Origin origin);

  void spend(uint64_t steps) {
    if (steps > steps_left_) give_up();
    steps_left_ -= steps;
  }

 private:
  [[noreturn]] static void give_up();

  uint64_t steps_left_;
  size_t live_bytes_ = 0;
};

}  // namespace uir
