// Keeps a 10-411 test a test, whatever a pass has done to it.
//
// Everything in a test must feed its assert. A pass can leave nodes that do not, and that must stay
// all the same: a buffer, its last version, %out, or a use that holds a load in place. Each of
// those is multiplied into a zero, and the asserted value is picked out of a stack by that zero.
#pragma once

#include <optional>

#include "ir/program.h"

namespace uir {

// The program with the same ids and a new assert if it needs one. What that assert does not use
// means nothing, and is not to be printed. None if the program did not come from a test, or if no
// test can say the same, as when a buffer's last version needs a param that no call gives.
std::optional<Program> tied_to_its_assert(const Program& program);

}  // namespace uir
