// What each stage of the pipeline must have done, apart from keeping the program's meaning.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "dev/equiv/compare.h"

namespace uir {

// Any simplifier may leave a call, and still be right. Ours promises not to.
enum class Calls : uint8_t { MayStay, MustGo };

// Says what `after` still has, or has gained, that this pass should not give. Empty if nothing.
std::string unfinished_job(std::string_view pass, const Program& before, const Program& after,
                           Calls calls);

// Narrows a comparison to what this pass has to keep.
CompareOptions options_for_pass(std::string_view pass, const Program& after,
                                CompareOptions options);

}  // namespace uir
