// Random programs, each with the opening comment that makes it one of the course's tests.
#pragma once

#include <cstdint>
#include <optional>

#include "dev/draft/draft.h"
#include "dev/draft/test_kind.h"

namespace uir {

struct GenerateOptions {
  uint64_t seed = 0;
  Header header;                 // no op is from a later week than header.week
  std::optional<TestKind> kind;  // the seed picks one otherwise
  bool invalid = false;          // one small change away from a valid program
  bool network = false;          // a render test that suits --fast-math: see network.h
};

// Whether the week and the kind allow `network`.
bool allows_network(const GenerateOptions& options);

// The same options give the same program on every machine. Throws UsageError for a render test in
// week 1, which has no memory, for render-cuda before week 8, and for a network that is not
// allowed.
Draft generate(const GenerateOptions& options);

}  // namespace uir
