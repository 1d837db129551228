// The order in which to import a graph's nodes, which a file may list in any order.
#pragma once

#include <vector>

#include <schema.pb.h>

namespace uir::onnx {

using Nodes = google::protobuf::RepeatedPtrField<proto::Node>;

// Each node's index, after those whose outputs it or its subgraphs use, and otherwise as listed.
// Nodes that are on a cycle, or wait for one, are left out.
std::vector<int> node_order(const Nodes& nodes);

}  // namespace uir::onnx
