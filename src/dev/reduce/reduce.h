// Shrinks a program for as long as it still shows a bug.
//
// A valid program stays valid and gains nothing from a later week, and if its asserts held they
// keep holding. A test of render-cuda stays in kernel form. An invalid program can only lose lines.
#pragma once

#include <functional>
#include <string>

#include "lang/text/input.h"

namespace uir {

// A candidate is the original with other bytes.
using StillFails = std::function<bool(const Input& candidate)>;
using OnProgress = std::function<void(const std::string& text)>;

// `on_progress` gets each smaller text as it is found, so `still_fails` may throw to stop early.
void reduce(const Input& original, const StillFails& still_fails, const OnProgress& on_progress);

}  // namespace uir
