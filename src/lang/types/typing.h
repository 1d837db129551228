// The typing rules. Each takes a statement whose operands are valid, and adds its node to the graph
// or throws a Refusal that says why not.
#pragma once

#include <initializer_list>

#include "lang/types/site.h"

namespace uir {

// Any op but sugar, which desugar/ expands, and const.
NodeId build_node(const Site& site);

// Checks that an elementwise op, or sugar for one, has `count` values of one shape and one of the
// `allowed` dtypes.
void expect_elementwise(const Site& site);

// Classic lets no expression hold one param slot with two types.
void expect_consistent_params(const Site& site, NodeId result);

// The rules by family, a file each.
NodeId build_elementwise(const Site& site);
NodeId build_stack(const Site& site);
NodeId build_index(const Site& site);
NodeId build_assert(const Site& site);

NodeId build_param(const Site& site);
NodeId build_call(const Site& site);

NodeId build_movement(const Site& site);
NodeId build_window(const Site& site);
NodeId build_reduce(const Site& site);

NodeId build_storage(const Site& site);
NodeId build_view(const Site& site);
NodeId build_load(const Site& site);
NodeId build_store(const Site& site);
NodeId build_after(const Site& site);
NodeId build_range(const Site& site);
NodeId build_end(const Site& site);

NodeId build_mma(const Site& site);

}  // namespace uir
