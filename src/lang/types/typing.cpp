#include "lang/types/typing.h"

#include "ir/error.h"

namespace uir {

NodeId build_node(const Site& site) {
  switch (site.op) {
    case Op::Param: return build_param(site);
    case Op::Call: return build_call(site);
    case Op::Assert: return build_assert(site);
    case Op::Stack: return build_stack(site);
    case Op::Index: return build_index(site);
    case Op::Buffer:
    case Op::Alloc: return build_storage(site);
    case Op::View:
      site.expect_at_least(1, "memory or a value, and then offsets");
      return is_memory(site[0].op) ? build_view(site) : build_window(site);
    case Op::Load: return build_load(site);
    case Op::Store: return build_store(site);
    case Op::Mma: return build_mma(site);
    case Op::After: return build_after(site);
    case Op::Range: return build_range(site);
    case Op::End: return build_end(site);
    case Op::Expand:
    case Op::Reshape:
    case Op::Permute:
    case Op::Pad:
    case Op::Stage: return build_movement(site);
    case Op::Reduce: return build_reduce(site);
    case UIR_ELEMENTWISE_OPS: return build_elementwise(site);
    case Op::Const:  // the checker makes these itself
    case UIR_SUGAR_OPS:
    case Op::Window:  // these are never in text
    case Op::Read:
    case Op::Write:
    case Op::Hold: break;
  }
  throw InternalError(site.graph().origin(), "an op has no rule for its type");
}

}  // namespace uir
