#include "loops/through_nest.h"

#include <utility>

#include "ir/copy.h"
#include "loops/nest/parts.h"
#include "loops/rangeify/rangeify.h"

namespace uir {

Program through_nest(Program program, const std::function<void(Nest&)>& pass) {
  const bool inherits = program.header.dialect != Dialect::Classic;
  Parts parts = split(inherits ? copy_of(program) : std::exchange(program, {}));
  if (inherits && has_varying_trips(parts)) return program;
  program = {};
  if (parts.checks && parts.kernel.body.empty()) {
    pass(*parts.checks);
    parts.kernel.program.header = parts.checks->program.header;
  } else {
    pass(parts.kernel);
    if (parts.checks) rangeify(*parts.checks);
  }
  return joined(parts);
}

}  // namespace uir
