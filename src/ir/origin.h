// Where a node came from.
#pragma once

#include <cstdint>

namespace uir {

// An index into the statements of the text that was read (lang/text/source.h).
using StatementId = uint32_t;
constexpr StatementId kNoStatement = UINT32_MAX;

// An index into a graph's inlined calls (Graph::call_site).
using CallId = uint32_t;
constexpr CallId kNoCall = UINT32_MAX;

struct Origin {
  StatementId statement = kNoStatement;
  CallId call = kNoCall;  // the inlined call whose body held the statement
  // Null if the node is the statement's own result, and so has first claim to its name. Otherwise
  // a literal that is joined to that name: "acc" makes %sum_acc, and "" just numbers it.
  const char* role = nullptr;

  Origin derived(const char* new_role = "") const { return {statement, call, new_role}; }
};

}  // namespace uir
