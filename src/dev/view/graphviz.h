// A listing as a picture. Loops are nested boxes. Memory versions are amber cylinders, and the
// edges that carry memory or effects are dashed, which sets them apart from values.
#pragma once

#include <string>

#include "dev/view/listing.h"

namespace uir {

// Text for `dot`. In its SVG, each statement has the classes KIND and rROW.
std::string to_graphviz(const Listing& listing);

// That, laid out by `dot`. Empty without `dot`, or if the graph is too large.
std::string to_svg(const Listing& listing);

}  // namespace uir
