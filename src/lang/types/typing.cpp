#include "lang/types/typing.h"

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
    case Op::After: return build_after(site);
    case Op::Range: return build_range(site);
    case Op::End: return build_end(site);
    case Op::Expand:
    case Op::Reshape:
    case Op::Permute:
    case Op::Pad:
    case Op::Stage: return build_movement(site);
    case Op::Reduce: return build_reduce(site);
    default: return build_elementwise(site);
  }
}

}  // namespace uir
