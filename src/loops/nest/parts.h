// A program as two nests that a pass can rewrite apart, so that no assert has a say in the C.
//
// The kernel is what the buffers need, and is the same with the asserts and %out as without them.
// The checks are what those need. They share no value and no alloc with the kernel, but they do
// read the buffers as it finds and leaves them, so an assert on a result judges the kernel's own
// loops.
#pragma once

#include <optional>
#include <vector>

#include "loops/nest/nest.h"

namespace uir {

struct Parts {
  // What one of the checks' buffers stands for: one of the kernel's, after so many stores.
  struct Input {
    static constexpr size_t kAll = SIZE_MAX;

    size_t buffer;
    size_t stores;
  };

  Nest kernel;
  std::optional<Nest> checks;
  std::vector<Input> inputs;
  // If not, the checks read the buffers between stores too, and a pass must keep each such store.
  bool may_use_loops = true;
};

// Inlines calls, and leaves no dead statement.
Parts split(Program program);
// The kernel comes first in the result, and is not touched.
Program joined(const Parts& parts);

// Whether either part has them (delinearize.h).
bool has_varying_trips(const Parts& parts);

}  // namespace uir
