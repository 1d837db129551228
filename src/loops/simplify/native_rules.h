// The rules that a pattern cannot say, because they are about any op, any number of operands or a
// shape. Each gives the node that should replace `id`, or kNoNode. rule_set.cpp names and orders
// them.
#pragma once

#include "loops/simplify/facts.h"

namespace uir::native {

// scalar_rules.cpp
NodeId fold_constants(Facts& facts, NodeId id);
NodeId known_value(Facts& facts, NodeId id);
NodeId constant_last(Facts& facts, NodeId id);
NodeId commuted_twin(Facts& facts, NodeId id);
NodeId two_values(Facts& facts, NodeId id);
NodeId collect_terms(Facts& facts, NodeId id);
NodeId release_hold(Facts& facts, NodeId id);
NodeId reuse_stored_value(Facts& facts, NodeId id);

// stack_rules.cpp
NodeId index_of_stack(Facts& facts, NodeId id);
NodeId index_of_index(Facts& facts, NodeId id);
NodeId index_of_elementwise(Facts& facts, NodeId id);
NodeId restack(Facts& facts, NodeId id);
NodeId fold_stacks(Facts& facts, NodeId id);

// movement_rules.cpp
NodeId idle_movement(Facts& facts, NodeId id);
NodeId move_of_broadcast(Facts& facts, NodeId id);
NodeId merge_movements(Facts& facts, NodeId id);
NodeId window_of_pad(Facts& facts, NodeId id);
NodeId reduce_of_one(Facts& facts, NodeId id);
NodeId expand_last(Facts& facts, NodeId id);

}  // namespace uir::native
