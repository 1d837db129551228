// The web page: the files of web/, with the stages put in as JSON. It fetches nothing.
#pragma once

#include <string>
#include <vector>

#include "dev/view/stages.h"

namespace uir {

std::string to_html(const Header& header, const Target& target, const std::vector<Stage>& stages);

}  // namespace uir
