// The sizes past which a program is refused. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace uir::limits {

constexpr size_t kStatements = 10'000'000;
constexpr size_t kRank = 32;
// A value may be far larger than memory, as the products of a matmul are.
constexpr int64_t kElements = int64_t{1} << 48;
// Every element that is stored must have an i32 offset, and every loop an i32 trip count.
constexpr int64_t kStoredElements = INT32_MAX;
constexpr size_t kRunBytes = size_t{8} << 30;
// A C program's static data must stay under 2 GiB to link.
constexpr int64_t kScratchBytes = 2'000'000'000;
constexpr size_t kInlinedNodes = 4'000'000;
// Passes recurse on loop depth, and on nothing else.
constexpr size_t kLoopDepth = 256;
constexpr size_t kParamsInExpression = 1024;
// nvcc refuses a kernel that declares more.
constexpr int64_t kSharedBytes = 48 << 10;

}  // namespace uir::limits
